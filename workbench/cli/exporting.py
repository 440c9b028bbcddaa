"""`export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.base.progress_bar import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import options, output
from workbench.cli.groups import option_group
from workbench.cli.importing import load_tokenizer, with_statement_options
from workbench.formats.catalogue import FORMATS, format_named

if TYPE_CHECKING:
    from workbench.formats.source import Statement
    from workbench.tokenizer.tokenizer import Tokenizer


def _token(role: str) -> object:
    return Option(metavar="TOKEN", help=f"The special token for {role}; '' for none.")


def _roles(
    unknown_token: Annotated[str | None, _token("unknown text")] = None,
    padding_token: Annotated[str | None, _token("padding")] = None,
    start_token: Annotated[str | None, _token("the start of a text")] = None,
    end_token: Annotated[str | None, _token("the end of a text")] = None,
    mask_token: Annotated[str | None, _token("a masked token")] = None,
    add_start: Annotated[bool | None, Option(help="Make the file add the start token.")] = None,
    add_end: Annotated[bool | None, Option(help="Make the file add the end token.")] = None,
) -> dict[str, Any]:
    tokens = {"unknown": unknown_token, "padding": padding_token, "mask": mask_token}
    ends = {"start": start_token, "end": end_token, "add_start": add_start, "add_end": add_end}
    return tokens | ends


@with_statement_options
@option_group("roles", _roles)
def export(
    source: options.TokenizerArgument,
    typed: Annotated[str, Option("--output", "-o", metavar="PATH", help="A file or a folder.")],
    format_name: Annotated[
        str | None,
        Option(
            "--format", metavar="F", help=f"One of: {', '.join(FORMATS)}. Default: huggingface."
        ),
    ] = None,
    size: Annotated[int | None, Option(metavar="N", help="A smaller vocabulary size.")] = None,
    overwrite: options.Overwrite = False,
    allow_differences: options.AllowDifferences = False,
    project: options.SourceProject = None,
    *,
    roles: dict[str, Any],
    statement: "Statement",
) -> None:
    """Export a tokenizer, and check it in the library that loads it."""
    format_name = _default_format(Path(typed)) if format_name is None else format_name
    path = format_named(format_name).target(typed)
    tokenizer = load_tokenizer(source, project, statement)
    if size is not None:
        tokenizer = tokenizer.at_size(size)
    sample: list[str] = []
    if project is not None:
        from workbench.project.operations import sample_of
        from workbench.project.project import Project

        with Project.open(project) as opened:
            corpora = opened.experiment(source).corpora or opened.corpora()[:1]
            sample = finish_with_bar(sample_of(opened, corpora))
    export_and_report(
        tokenizer,
        path,
        format_name,
        overwrite,
        sample,
        allow_differences=allow_differences,
        **roles,
    )


def _default_format(path: Path) -> str:
    suffixes = {Path(it.file_names[0]).suffix for it in FORMATS.values() if not it.is_folder}
    if path.suffix.lower() in suffixes and not path.is_dir():
        raise WorkbenchError(f"{path.name} is named like another format's file. Give --format.")
    return "huggingface"


def export_and_report(
    tokenizer: "Tokenizer",
    path: Path,
    format_name: str,
    overwrite: bool,
    sample: Sequence[str],
    **choices: Any,
) -> None:
    from workbench.formats.exporting import export

    job = export(tokenizer, path, format_name, overwrite=overwrite, corpus_sample=sample, **choices)
    report = finish_with_bar(job)
    if report.warning:
        output.remark(f"Warning: {report.warning}")
    outcome = report.removal if report.warning else report
    print(f"Exported to {listed([str(file) for file in report.files])}. {outcome}".strip())
    print(f"\n{report.usage}")
