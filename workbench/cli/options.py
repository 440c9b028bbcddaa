"""Several commands share these arguments, and the flags that are made from rows of options.

The commands import the engine inside their bodies, so that `--help` does not wait for it.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from workbench.base.errors import WorkbenchError
from workbench.corpus.reading import Reading
from workbench.families import options as rows
from workbench.training.options import READING_OPTIONS, STATED_OPTIONS, TABLE_OPTIONS, reading_from

FILES_HELP = "Texts, documents, tables, folders and archives of them, or - for standard input."

OptionalFiles = Annotated[list[Path] | None, Argument(metavar="FILE...", help=FILES_HELP)]
FilesArgument = Annotated[list[Path], Argument(metavar="FILE...", help=FILES_HELP)]
TokenizerArgument = Annotated[
    str,
    Argument(
        metavar="TOKENIZER",
        help="A file, a folder or a Hub name or, with --project, an experiment's name.",
    ),
]
ImportArgument = Annotated[
    str, Argument(metavar="TOKENIZER", help="A file, a folder or a Hub name.")
]
SourceProject = Annotated[
    Path | None, Option("--project", metavar="P", help="The project that has the experiment.")
]
TargetProject = Annotated[
    Path | None,
    Option("--project", metavar="P", help="Store the result here; created if need be."),
]
Name = Annotated[str | None, Option(metavar="N", help="Its name in the project.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace exported files, and remove stale ones.")
]
AllowDifferences = Annotated[
    bool,
    Option("--allow-differences", help="Export even if the library gives other ids than ours."),
]


ProjectArgument = Annotated[Path, Argument(metavar="PROJECT", help="A project file.")]
Command = Callable[..., Any]
_METAVARS: dict[type, str] = {int: "N", float: "SHARE", str: "NAME", tuple: "TEXT"}


def with_flags(
    name: str, table: Mapping[str, rows.Option], combine: Callable[[dict[str, Any]], object] = dict
) -> Callable[[Command], Command]:
    """Offer a flag for each row in place of the command's parameter `name`.

    That parameter gets what `combine` makes of the options that were given.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> Any:
            given = {each: it for each in table if (it := arguments.pop(each)) is not None}
            return command(**arguments, **{name: combine(given)})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
        parameters = [*own, *map(_parameter, table.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _parameter(row: rows.Option) -> inspect.Parameter:
    text = row.help + f" One of: {', '.join(row.choices)}." * bool(row.choices)
    text += " Repeatable." * (row.kind is tuple)
    if default := row.shown_default or (row.kind is not bool and row.default):
        text += f" Default: {default}."
    flag = Option(
        f"{row.flag}/--no-{row.flag[2:]}" if row.kind is bool else row.flag,
        help=text,
        metavar=row.metavar or _METAVARS.get(row.kind),
        parser=_share if row.kind is float else None,
    )
    kind: Any = list[str] if row.kind is tuple else row.kind
    annotation: Any = Annotated[kind | None, flag]
    return inspect.Parameter(
        row.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _share(text: str) -> float:
    try:
        return rows.parse_share(text)
    except ValueError as error:
        raise BadParameter(f"{text!r} is not a share such as 0.05 or 5%.") from error


with_table_options = with_flags("reading", TABLE_OPTIONS, reading_from)
with_reading_options = with_flags("reading", READING_OPTIONS, reading_from)
with_stated_options = with_flags("stated", STATED_OPTIONS)


def require_project(project: Path | None, **options: object) -> None:
    """Refuse options that need a project if none is given."""
    for option, value in options.items():
        if project is None and value is not None:
            raise WorkbenchError(f"--{option} needs --project.")


def require_files_or_corpus(paths: object, stored: object, reading: Reading) -> None:
    """Refuse both or neither of files and stored corpora, and reading options for the latter."""
    if bool(paths) == bool(stored):
        raise WorkbenchError("Give either files, or --corpus with --project.")
    if stored and reading != Reading(sample=reading.sample, seed=reading.seed):
        raise WorkbenchError(
            "A project's corpus has been read already, so it takes no reading option but --sample."
        )
