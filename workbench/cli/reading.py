"""The options that say how files are read, which several commands share."""

from typing import Annotated

from typer import Option

from workbench.cli import options
from workbench.cli.groups import option_group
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
    header: Annotated[
        bool | None, Option(help="Whether CSV or TSV has a header. Default: as it seems.")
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
        header=header,
        file_type=file_type,
        include=tuple(include or ()),
        keep_line_ends=keep_line_ends,
        skip_bad_rows=skip_bad_rows,
        sample=sample,
        seed=seed,
    )


with_reading_options = option_group("reading", _reading)
