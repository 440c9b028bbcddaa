"""This module reads CSV and TSV files."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice, tee

from workbench.base.wording import counted
from workbench.corpus.decoding import lines_of
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.corpus.reading import ReadingError
from workbench.corpus.tables.layout import Layout, find_layout
from workbench.corpus.tables.records import Record, records

_QUOTING_ADVICE = " (if its quotation marks are text, name the file type unquoted-tsv, or else tsv)"


def read_csv(file: OpenFile, file_type: str, choose: Chooser) -> Rows:
    """Yield the rows of a CSV or TSV file, with the columns that `choose` picks."""
    (lines,) = tee(lines_of(file.texts(), file.name), 1)
    if layout := find_layout(lines, file_type, file.reading):
        rows = records(lines, layout.dialect)
        if file_type == "tsv":
            # Only a writer that quotes cells doubles quotation marks.
            is_proven = any('""' in line for line in islice(copy(lines), 5000))
            rows = _with_quote_checks(rows, is_proven=is_proven or bool(file.reading.file_type))
        yield from data_rows(file, layout, rows, choose)


def data_rows(file: OpenFile, layout: Layout, rows: Iterable[Record], choose: Chooser) -> Rows:
    """Yield the chosen cells of the rows below the header, and report the rows that do not fit."""
    if layout.is_doubtful:
        first = ", ".join(layout.names)
        cause = f"The first row of {file.name}, “{first}”, may be a header or may be text."
        raise ReadingError(cause, "header")
    columns, width = choose(file, layout.names, layout.has_text), len(layout.names)
    file.report.title_rows += layout.title_rows
    for row in rows:
        texts = []
        if row.line < layout.first_line or _repeats(row.cells, layout.names):
            pass  # Files that were joined repeat their header.
        elif row.fault:
            file.bad_row(row.line, row.fault)
        elif row.is_empty:
            # A table of one column has no other way to write an empty text.
            texts = [[""]] if row.cells == [""] and width == 1 else []
            file.report.empty_rows += not texts
        elif layout.fits(row):
            texts = [[row.cells[at]] for at in columns]
        else:
            cells = counted(len(row.cells), "cell")
            file.bad_row(row.line, f"has {cells} where the table has {counted(width, 'column')}")
        yield row.line, texts


def _with_quote_checks(rows: Iterable[Record], *, is_proven: bool) -> Iterator[Record]:
    for row in rows:
        fault = row.fault
        if not is_proven and _swallows_rows(row.cells):
            fault = "has a quoted cell that seems to hold whole rows"
        yield row._replace(fault=fault + _QUOTING_ADVICE) if fault else row


def _swallows_rows(cells: list[str]) -> bool:
    """Return whether each line that a quoted cell runs over would be a whole row by itself."""
    lines = "\t".join(cells).split("\n")
    return len(lines) > 1 and all(line.count("\t") == len(cells) - 1 > 0 for line in lines)


def _repeats(cells: list[str], names: list[str]) -> bool:
    first = cells[0].removeprefix("\ufeff").strip('"') if cells else None
    return len(names) > 1 and first == names[0] and cells[1:] == names[1:]
