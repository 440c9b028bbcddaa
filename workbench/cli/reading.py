"""The options that say how files are read, which several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from workbench.cli import options
from workbench.corpus.reading import FILE_TYPES, Reading


def _reading(
    document: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="What one document is: line (the default for a text file), paragraph, "
            "or file (the default in a folder; in a table, a whole cell).",
        ),
    ] = None,
    encoding: options.TextEncoding = "utf-8",
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column of text, by name or number.")
    ] = None,
    file_type: Annotated[
        str | None,
        Option(metavar="TYPE", help=f"If the name does not show it: {', '.join(FILE_TYPES)}."),
    ] = None,
    include: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="In folders, only names such as '*.txt'. Repeatable."),
    ] = None,
    keep_line_ends: Annotated[
        bool, Option("--keep-line-ends", help="Do not turn CRLF and CR into LF.")
    ] = False,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Count rows that cannot be read, and go on.")
    ] = False,
    sample: Annotated[
        str | None, Option(metavar="SIZE", help="Use a random sample of this size, such as 10MB.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Chooses the sample. Default: 0.")] = None,
) -> Reading:
    return Reading(
        document=document,
        encoding=encoding,
        column=column,
        file_type=file_type,
        include=tuple(include or ()),
        keep_line_ends=keep_line_ends,
        skip_bad_rows=skip_bad_rows,
        sample=sample,
        seed=seed,
    )


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer those options in place of the command's parameter `reading`."""
    shared = inspect.signature(_reading).parameters
    own = inspect.signature(command).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = _reading(**{name: arguments.pop(name) for name in shared})
        command(**arguments, reading=reading)

    parameters = [*(each for each in own.values() if each.name != "reading"), *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
