"""Several commands share these arguments, and the flags that are made from rows of options.

The commands import the engine inside their bodies, so that `--help` does not wait for it.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.corpus.reading import Reading
from workbench.families import options as rows
from workbench.training.options import READING_OPTIONS, STATED_OPTIONS, TABLE_OPTIONS, reading_from

if TYPE_CHECKING:
    from workbench.project.lookup import Text
    from workbench.project.project import Project
    from workbench.tokenizer.tokenizer import Tokenizer


class Flags(NamedTuple):
    """A parameter that is annotated with this stands for a flag for each row of a table."""

    table: Mapping[str, rows.Option]
    combine: Callable[[dict[str, Any]], object] = dict
    """The function that makes the parameter's value from the options that were given."""


def flag(name: str, metavar: str, help: str, default: Any = None, **more: Any) -> Any:
    """Declare a command's own flag, as the default of its parameter."""
    return Option(default, *name.split(), metavar=metavar or None, help=help, **more)


def switch(name: str, help: str) -> Any:
    """Declare a command's own flag that takes no value."""
    return Option(False, name, help=help)


_FILES = "Texts, documents, tables, folders and archives of them, or - for standard input."
_TOKENIZER = (
    "A file, a folder or a Hub name or, with --project, an experiment. It may end in @SIZE."
)
_METAVARS: dict[type, str] = {int: "N", float: "SHARE", str: "NAME", tuple: "TEXT"}
_PARSED_AS: dict[type, Any] = {tuple: list[str], float: str}

OptionalFiles = Annotated[list[Path] | None, Argument(metavar="FILE", help=_FILES)]
FilesArgument = Annotated[list[Path], Argument(metavar="FILE", help=_FILES)]
TokenizerArgument = Annotated[str, Argument(metavar="TOKENIZER", help=_TOKENIZER)]
TableFlags = Annotated[Reading, Flags(TABLE_OPTIONS, reading_from)]
ReadingFlags = Annotated[Reading, Flags(READING_OPTIONS, reading_from)]
StatedFlags = Annotated[dict[str, Any], Flags(STATED_OPTIONS)]

SOURCE_PROJECT = flag("--project", "P", "The project that has the experiment.")
TARGET_PROJECT = flag("--project", "P", "Store the result here; created if need be.")
NAME = flag("--name", "N", "Its name in the project.")
JSON = switch("--json", "Print JSON.")
OVERWRITE = switch("--overwrite", "Replace exported files, and remove stale ones.")
REPLACE = switch("--overwrite", "Replace output files that exist.")
REPORTS = flag("-o --output", "FILE", "A report (.html), or tables (.csv, .md, .tex); repeatable.")
DIFFERENCES = switch("--allow-differences", "Export even if the library gives other ids than ours.")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command as Typer needs it, with flags in place of its `Flags` parameters."""
    own = dict(inspect.signature(command).parameters)
    notes = ((name, getattr(it.annotation, "__metadata__", [None])[0]) for name, it in own.items())
    groups = {name: note for name, note in notes if isinstance(note, Flags)}

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name, (table, combine) in groups.items():
            given = {each: it for each in table if (it := arguments.pop(each)) is not None}
            arguments[name] = combine(given)
        command(**arguments)

    parameters = [it for name, it in own.items() if name not in groups]
    parameters += [_parameter(row) for it in groups.values() for row in it.table.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _parameter(row: rows.Option) -> inspect.Parameter:
    text = row.help + f" One of: {', '.join(row.choices)}." * bool(row.choices)
    text += " Repeatable." * (row.kind is tuple)
    if default := row.shown_default or (row.kind is not bool and row.default):
        text += f" Default: {default}."
    name = f"{row.flag}/--no-{row.flag[2:]}" if row.kind is bool else row.flag
    option = flag(name, row.metavar or _METAVARS.get(row.kind, ""), text)
    kind, place = _PARSED_AS.get(row.kind, row.kind), inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(row.name, place, default=option, annotation=kind | None)


def require_project(project: Path | None, **options: object) -> None:
    """Refuse options that need a project if none is given."""
    for option, value in options.items():
        if project is None and value not in (None, False):
            raise WorkbenchError(f"--{option.replace('_', '-')} needs --project.")


def require_files_or_corpus(paths: object, stored: object, reading: Reading) -> None:
    """Refuse both or neither of files and stored corpora, and reading options for the latter."""
    if bool(paths) == bool(stored):
        raise WorkbenchError("Give either files, or --corpus with --project.")
    if stored and reading != Reading(sample=reading.sample, seed=reading.seed):
        raise WorkbenchError(
            "A project's corpus has been read already, so it takes no reading option but --sample."
        )


def open_project(path: Path, *, create: bool = False) -> "Project":
    """Open the project that an argument names."""
    from workbench.project.project import Project

    return Project.open(path, create=create)


@contextmanager
def target_project(path: Path, *, create: bool = True) -> Iterator["Project"]:
    """Open or create a project. One that is made here is removed if a failure leaves it empty."""
    is_new = not path.exists()
    with open_project(path, create=create) as project:
        try:
            yield project
        except BaseException:
            if is_new and not project.corpora() and not project.experiments():
                path.unlink()
            raise


def load_tokenizer(source: str, project: Path | None, stated: dict[str, Any]) -> "Tokenizer":
    """Return the tokenizer that an argument names, which may be an experiment of the project."""
    return named_tokenizer(source, open_project(project) if project else None, stated)[0]


def named_tokenizer(
    source: str, project: "Project | None", stated: dict[str, Any]
) -> tuple["Tokenizer", str]:
    """Return the tokenizer that an argument names, and a short name for it."""
    from workbench.project.lookup import tokenizer_named
    from workbench.project.planning import load_options_from

    tokenizer, _, name = finish_with_bar(
        tokenizer_named(source, project, load_options_from(stated))
    )
    return tokenizer, name


def named_text(
    names: Sequence[Path | str] | None, reading: Reading, project: "Project | None"
) -> "Text | None":
    """Return the text of the files, or the project's corpora, that arguments name."""
    from workbench.project.lookup import Text, sources_named

    return Text(sources_named(names, reading, project), project) if names else None
