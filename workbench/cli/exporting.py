"""`export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.cli import options
from workbench.errors import WorkbenchError
from workbench.formats.catalogue import FORMATS
from workbench.progress_bar import finish_with_bar

if TYPE_CHECKING:
    from workbench.models.tokenizer import Tokenizer


def export(
    source: options.TokenizerArgument,
    path: Annotated[Path, Option("--output", "-o", metavar="PATH", help="Where the files go.")],
    format_name: Annotated[
        str, Option("--format", metavar="F", help=f"One of: {', '.join(FORMATS)}.")
    ] = "huggingface",
    size: Annotated[int | None, Option(metavar="N", help="A smaller vocabulary size.")] = None,
    overwrite: options.Overwrite = False,
    project: options.SourceProject = None,
) -> None:
    """Export a tokenizer, and check it in the library that loads it."""
    tokenizer = options.load_tokenizer(source, project)
    if size is not None:
        tokenizer = tokenizer.at_size(size)
    sample: list[str] = []
    if project is not None:
        from workbench.project.operations import sample_of
        from workbench.project.project import Project

        with Project.open(project) as opened:
            sample = finish_with_bar(sample_of(opened, opened.experiment(source).corpora))
    export_and_report(tokenizer, path, format_name, overwrite, sample)


def export_and_report(
    tokenizer: "Tokenizer", path: Path, format_name: str, overwrite: bool, sample: Sequence[str]
) -> None:
    from workbench.formats import exporting

    job = exporting.export(tokenizer, path, format_name, overwrite=overwrite, corpus_sample=sample)
    report = finish_with_bar(job)
    if not report.identical:
        raise WorkbenchError(str(report))
    print(f"Exported to {path}. {report}")
