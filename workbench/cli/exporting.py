"""The command `export` writes a tokenizer's files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import options, output
from workbench.cli.importing import load_tokenizer
from workbench.families import options as rows
from workbench.formats.catalogue import FORMATS, format_named

if TYPE_CHECKING:
    from workbench.tokenizer.tokenizer import Tokenizer


_TOKENS = {
    "unknown": "unknown text",
    "padding": "padding",
    "start": "the start of a text",
    "end": "the end of a text",
    "mask": "a masked token",
}
_ROLES = [
    *(
        rows.Option(
            f"{role}_token", str, f"The special token for {use}; '' for none.", metavar="TOKEN"
        )
        for role, use in _TOKENS.items()
    ),
    *(
        rows.Option(f"add_{it}", bool, f"Make the file add the {it} token.")
        for it in ("start", "end")
    ),
]


@options.with_stated_options
@options.with_flags("roles", {row.name: row for row in _ROLES})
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
    stated: dict[str, Any],
) -> None:
    """Export a tokenizer, and check it in the library that loads it."""
    format_name = _default_format(Path(typed)) if format_name is None else format_name
    path = format_named(format_name).target(typed)
    tokenizer = load_tokenizer(source, project, stated)
    if size is not None:
        tokenizer = tokenizer.at_size(size)
    sample: list[str] = []
    if project is not None:
        from workbench.project.excerpts import sample_of
        from workbench.project.project import Project

        with Project.open(project) as opened:
            corpora = opened.experiment(source).corpora or opened.corpora()[:1]
            sample = finish_with_bar(sample_of(opened, corpora))
    choices = {name.removesuffix("_token"): value for name, value in roles.items()}
    choices |= {"overwrite": overwrite, "allow_differences": allow_differences}
    print(export_and_report(tokenizer, path, format_name, corpus_sample=sample, **choices))


def _default_format(path: Path) -> str:
    suffixes = {Path(it.file_names[0]).suffix for it in FORMATS.values() if not it.is_folder}
    if path.suffix.lower() in suffixes and not path.is_dir():
        raise WorkbenchError(f"{path.name} is named like another format's file. Give --format.")
    return "huggingface"


def export_and_report(tokenizer: "Tokenizer", path: Path, format_name: str, **choices: Any) -> str:
    """Export with a progress bar, print any warning, and return the report for the user."""
    from workbench.formats.exporting import export

    report = finish_with_bar(export(tokenizer, path, format_name, **choices))
    if report.warning:
        output.remark(f"Warning: {report.warning}")
    outcome = report.removal if report.warning else report
    done = f"Exported to {listed([str(file) for file in report.files])}. {outcome}".strip()
    return f"{done}\n\n{report.usage}"
