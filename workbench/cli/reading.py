"""The options that say how files are read, which several commands share."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from workbench.cli import options
from workbench.cli.groups import option_group
from workbench.corpus.reading import FILE_TYPES, Reading

Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME", help="A column of text, by name or number. Repeatable."),
]


def _table_options(
    encoding: options.TextEncoding = "utf-8",
    column: Columns = None,
    header: Annotated[
        bool | None, Option(help="Whether a table has a header. Default: as it seems.")
    ] = None,
    file_type: Annotated[
        str | None,
        Option(metavar="TYPE", help=f"If the file does not show it: {', '.join(FILE_TYPES)}."),
    ] = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Count rows that cannot be read, and go on.")
    ] = False,
) -> Reading:
    return Reading(
        encoding=encoding,
        columns=tuple(column or ()),
        header=header,
        file_type=file_type,
        skip_bad_rows=skip_bad_rows,
    )


with_table_options = option_group("reading", _table_options)


@with_table_options
def _reading(
    document: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="What one document is: file (the default; in a table, a cell), paragraph or line.",
        ),
    ] = None,
    include: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="In folders, only names such as '*.txt'. Repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="In folders, pass over these names. Repeatable."),
    ] = None,
    keep_line_ends: Annotated[
        bool, Option("--keep-line-ends", help="Do not turn CRLF into LF.")
    ] = False,
    sample: Annotated[
        str | None, Option(metavar="SIZE", help="Use a random sample of this size, such as 10MB.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Chooses the sample. Default: 0.")] = None,
    *,
    reading: Reading,
) -> Reading:
    return replace(
        reading,
        document=document,
        include=tuple(include or ()),
        exclude=tuple(exclude or ()),
        keep_line_ends=keep_line_ends,
        sample=sample,
        seed=seed,
    )


with_reading_options = option_group("reading", _reading)
