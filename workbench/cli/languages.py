"""The commands `tax` and `corpus --parallel` work on parallel text."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.importing import load_tokenizer
from workbench.corpus.reading import Reading

if TYPE_CHECKING:
    from workbench.analysis.languages.tax import Tax


@options.with_stated_options
@options.with_table_options
def tax(
    source: options.TokenizerArgument,
    folder: Annotated[
        str,
        Argument(
            metavar="FOLDER",
            help="A file for each language, or a table with a column for each; or, with "
            "--project, a parallel set.",
        ),
    ],
    reference: Annotated[
        str | None,
        Option(metavar="LANGUAGE", help="Its premium is 1. Default: English, or else the first."),
    ] = None,
    project: options.SourceProject = None,
    as_json: options.AsJson = False,
    *,
    reading: Reading,
    stated: dict[str, Any],
) -> None:
    """Measure what the same text costs in each language."""
    from workbench.analysis.languages.tax import measure_tax
    from workbench.corpus.parallel import read_parallel

    if project is None or Path(folder).exists():
        text = finish_with_bar(read_parallel(Path(folder), reading))
    else:
        from workbench.project.items import find_set
        from workbench.project.project import Project

        opened = Project.open(project)
        text = finish_with_bar(opened.read_parallel(find_set(opened.corpora(), folder)))
    result = finish_with_bar(measure_tax(load_tokenizer(source, project, stated), text, reference))
    for warning in filter(None, (text.notice, result.warning)):
        output.remark(f"Warning: {warning}")
    output.print_json(asdict(result)) if as_json else _print_tax(result)


def _print_tax(result: "Tax") -> None:
    from workbench.analysis.languages.tax import CONTEXT, PREMIUM
    from workbench.analysis.metrics.catalogue import flags_explained
    from workbench.base.wording import percentage
    from workbench.corpus.languages import language_name

    rows: list[Sequence[object]] = [("Language", "Tokens", "Premium", "Context", "Text lost")]
    for language, cost in result.languages.items():
        flag, name = result.flag(language), language_name(language)
        rows.append(
            (
                language if name == language else f"{language} ({name})",
                cost.tokens,
                PREMIUM.text(cost.premium, flag),
                CONTEXT.text(cost.context_share, flag),
                percentage(cost.lost),
            )
        )
    output.print_table(rows)
    print(f"\nGini coefficient: {result.gini_text}. The reference is {result.reference}.")
    if flags := flags_explained(result.languages.values()):
        print(flags)


def add_parallel_set(
    project: Path, paths: Sequence[Path], name: str | None, reading: Reading, *, as_json: bool
) -> None:
    """Add a folder or a table to a project as a parallel set, and print its totals."""
    from workbench.corpus.parallel import read_parallel
    from workbench.project.project import created_if_needed

    if len(paths) != 1 or reading.document or reading.sample or reading.include or reading.exclude:
        raise WorkbenchError(
            "--parallel takes one folder or table, and reads all of it line by line."
        )
    text = finish_with_bar(read_parallel(paths[0], replace(reading, keep_line_ends=False)))
    with created_if_needed(project) as opened:
        members = finish_with_bar(opened.add_parallel(text, name)).members
    if text.notice:
        output.remark(f"Warning: {text.notice}")
    figures: dict[str, object] = {"name": members[0].parallel_set, "languages": len(members)}
    for total in ("documents", "bytes", "words"):
        figures[total] = sum(getattr(corpus, total) for corpus in members)
    output.print_figures(figures, as_json=as_json)
