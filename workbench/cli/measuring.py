"""The commands `evaluate` and `tax` measure a tokenizer on text."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, load_tokenizer, switch
from workbench.reports.flags import explained
from workbench.training.options import RUN_OPTIONS

_FOLDER = (
    "A file for each language, or a table with a column for each; or, with --project, a parallel "
    "set."
)
_REFERENCE = "Its premium is 1. Default: English, or else the first."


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
    table = replace(tax_table([("", result)], names), notes=notes)
    output.show(asdict(result), table, as_json=as_json)
