"""This module reads CSV and TSV files."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice, tee

from workbench.base.wording import counted
from workbench.corpus.decoding import UNDECODABLE, lines_of
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.corpus.reading import ReadingError
from workbench.corpus.tables.layout import Layout, find_layout
from workbench.corpus.tables.records import Record, reader_of, records

_ROWS_PER_RUN = 256
_QUOTING_ADVICE = " (if its quotation marks are text, name the file type unquoted-tsv, or else tsv)"


def read_csv(file: OpenFile, file_type: str, choose: Chooser) -> Rows:
    """Yield the rows of a CSV or TSV file, with the columns that `choose` picks."""
    (lines,) = tee(lines_of(file.texts(), file.name), 1)
    if not (layout := find_layout(lines, file_type, file.reading)):
        return
    columns, line = chosen_columns(file, layout, choose), 1
    # Only a writer that quotes cells doubles quotation marks.
    is_proven = (
        file_type != "tsv"
        or bool(file.reading.file_type)
        or any('""' in it for it in islice(copy(lines), 5000))
    )
    while True:
        reader, texts = reader_of(copy(lines), layout.dialect), None
        if file.takes_runs and len(columns) == 1 and line >= layout.first_line:
            texts = _run_of_texts(reader, layout.names, columns[0])
        # A cell that spans lines may be a sign that quotation marks are text.
        if texts and (is_proven or reader.line_num == len(texts)):
            yield line, [texts]
            taken = reader.line_num
        else:
            rows = records(copy(lines), layout.dialect, line)
            rows = _with_quote_checks(rows, is_proven=is_proven) if file_type == "tsv" else rows
            yield from data_rows(file, layout, islice(rows, _ROWS_PER_RUN), columns)
            if (following := next(rows, None)) is None:
                return
            taken = following.line - line
        deque(islice(lines, taken), maxlen=0)
        line += taken


def _run_of_texts(reader: Iterator[list[str]], names: list[str], column: int) -> list[str] | None:
    """Return one column of the next rows, or None unless all of them are plainly data."""
    try:
        columns = [*zip(*islice(reader, _ROWS_PER_RUN), strict=True)]
    except (csv.Error, ValueError):
        return None
    is_data = (
        len(columns) == len(names)
        and not (names[-1] and names[-1] in columns[-1])
        and any(all(map(str.strip, cells)) for cells in columns)
    )
    return [*columns[column]] if is_data and UNDECODABLE not in "".join(columns[column]) else None


def chosen_columns(file: OpenFile, layout: Layout, choose: Chooser) -> list[int]:
    """Return the columns to read, and refuse a table that may or may not have a header."""
    if layout.is_doubtful:
        first = ", ".join(layout.names)
        cause = f"The first row of {file.name}, “{first}”, may be a header or may be text."
        raise ReadingError(cause, "header")
    columns = choose(file, layout.names, layout.has_text)
    file.report.title_rows += layout.title_rows
    return columns


def data_rows(file: OpenFile, layout: Layout, rows: Iterable[Record], columns: list[int]) -> Rows:
    """Yield the chosen cells of the rows below the header, and report the rows that do not fit."""
    width = len(layout.names)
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
