"""The commands `evaluate`, `tax` and `compare` measure tokenizers on text."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, load_tokenizer, switch
from workbench.reports.flags import explained
from workbench.training.options import RUN_OPTIONS

_FOLDER = (
    "A file for each language, or a table with a column for each; or, with --project, a parallel "
    "set."
)
_SEVERAL = "Files, folders, Hub names or, with --project, experiments. Each may end in @SIZE."
_OUTPUT = "A report (.html), data (.csv), tables (.md, .tex) or the figure (.svg); repeatable."
_REFERENCE = "The language that the others are compared with. Default: English, or else the first."


def evaluate(
    source: options.TokenizerArgument,
    paths: options.FilesArgument,
    reading: options.ReadingFlags,
    stated: options.StatedFlags,
    workers: Annotated[dict[str, Any], options.Flags({"threads": RUN_OPTIONS["threads"]})],
    project: Path | None = options.SOURCE_PROJECT,
    metrics: bool = switch("--metrics", "Add every other metric, which takes longer."),
    as_json: bool = options.JSON,
) -> None:
    """Count the tokens that a corpus takes."""
    from workbench.analysis.metrics.catalogue import evaluation_table, measure_all
    from workbench.analysis.metrics.evaluation import evaluate
    from workbench.corpus.sources import Files

    files, tokenizer = Files(paths, reading), load_tokenizer(source, project, stated)
    job = measure_all(tokenizer, files) if metrics else evaluate(tokenizer, files, **workers)
    result = finish_with_bar(job)
    output.remark_on_reading(files)
    output.warn(explained(result.flag))
    output.show(asdict(result), evaluation_table(result), as_json=as_json)


def tax(
    source: options.TokenizerArgument,
    folder: Annotated[str, Argument(metavar="FOLDER", help=_FOLDER)],
    reading: options.TableFlags,
    stated: options.StatedFlags,
    reference: str | None = flag("--reference", "LANGUAGE", _REFERENCE),
    project: Path | None = options.SOURCE_PROJECT,
    as_json: bool = options.JSON,
) -> None:
    """Measure what the same text costs in each language."""
    from workbench.analysis.languages.tax import measure_tax, tax_table
    from workbench.analysis.metrics.catalogue import flags_explained
    from workbench.corpus.languages import language_name
    from workbench.corpus.parallel import read_parallel
    from workbench.project.items import find_set

    if project is None or Path(folder).exists():
        text = finish_with_bar(read_parallel(Path(folder), reading))
    else:
        opened = options.open_project(project)
        text = finish_with_bar(opened.read_parallel(find_set(opened.corpora(), folder)))
    result = finish_with_bar(measure_tax(load_tokenizer(source, project, stated), text, reference))
    output.warn(text.notice, result.warning)
    known = {key: language_name(key) for key in result.languages}
    names = {key: key if name == key else f"{key} ({name})" for key, name in known.items()}
    summary = f"Gini coefficient: {result.gini_text}. The reference is {result.reference}."
    notes = [summary, flags_explained(result.languages.values())]
    table = replace(tax_table(result, names), notes=notes)
    output.show(asdict(result), table, as_json=as_json)


def compare(
    sources: Annotated[list[str], Argument(metavar="TOKENIZER", help=_SEVERAL)],
    reading: options.ReadingFlags,
    on: list[str] | None = flag("--on", "[NAME=]FILE", "A text to measure on; repeatable."),
    parallel: str | None = flag("--parallel", "FOLDER", _FOLDER),
    languages: list[str] | None = flag(
        "--language", "LANGUAGE", "Measure only this language; repeatable."
    ),
    reference: str | None = flag("--reference", "LANGUAGE", _REFERENCE),
    morphemes: Path | None = flag("--morphemes", "FILE", "Words with their gold morphs."),
    baseline: str | None = flag(
        "--baseline", "TOKENIZER", "Show how each tokenizer differs from this one."
    ),
    metric: str = flag(
        "--metric", "KEY", "The table's metric, such as premium.", "bytes_per_token"
    ),
    targets: list[Path] | None = flag("-o --output", "FILE", _OUTPUT),
    width: str = flag("--width", "WIDTH", "The figure's width: column or page.", "page"),
    overwrite: bool = options.REPLACE,
    project: Path | None = options.SOURCE_PROJECT,
    as_json: bool = options.JSON,
) -> None:
    """Measure several tokenizers on several texts, and say which differences are real."""
    from workbench.analysis.comparison.report import SUFFIXES
    from workbench.base.staging import write_whole
    from workbench.project import compare_request
    from workbench.project.command_line import quoted
    from workbench.reports.document import suffix_of
    from workbench.reports.panels import WIDTHS

    require_choice("width", width, WIDTHS)
    texts = dict(map(_name_and_file, on or ()))
    inputs = [*texts.values(), *(str(it) for it in (parallel, morphemes) if it)]
    output.require_reports(targets, inputs, overwrite, SUFFIXES)
    if len(texts) < len(on or ()):
        raise WorkbenchError("Two texts have one name. Give each as --on NAME=FILE.")
    job = compare_request.compare(
        [(None, source) for source in sources],
        texts,
        reading=reading,
        parallel=parallel,
        languages=languages or (),
        reference=reference,
        morphemes=morphemes,
        baseline=baseline,
        metric=metric,
        project=options.open_project(project) if project else None,
    )
    comparison, warnings = finish_with_bar(job)
    comparison = replace(comparison, command=quoted(["workbench", *sys.argv[1:]]))
    output.warn(*warnings)
    for target in targets or ():
        write_whole(target, finish_with_bar(comparison.written(suffix_of(target, SUFFIXES), width)))
    if as_json:
        results, scores = map(vars, comparison.results), comparison.morphemes
        figures = {"results": [*results], "morphemes": [it._asdict() for it in scores]}
        output.show(figures | {"verdicts": comparison.verdicts}, as_json=True)
    else:
        print(comparison)


def _name_and_file(given: str) -> tuple[str, str]:
    name, _, path = given.partition("=")
    return (name, path) if name and path and not Path(given).exists() else (given, given)
