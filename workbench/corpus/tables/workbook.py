"""This module reads XLSX workbooks, in which each visible sheet is a table."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from workbench.corpus.archives import open_zip
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.corpus.report import Skip
from workbench.corpus.tables.delimited import chosen_columns, data_rows
from workbench.corpus.tables.layout import first_rows, layout_of, names_the_column
from workbench.corpus.tables.records import Dialect, Record


def read_xlsx(file: OpenFile, _: str, choose: Chooser) -> Rows:
    """Yield the rows of each visible sheet.

    If only some have the wanted column, skip the others.
    """
    open_zip(file)
    file.row_noun, name = "row", file.name
    with warnings.catch_warnings():
        # The library warns of styles and other parts that it would lose if it saved the file.
        warnings.filterwarnings("ignore", module="openpyxl")
        workbook = openpyxl.load_workbook(file.stream, read_only=True, data_only=True)
    with closing(workbook):
        tables = []
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible" and (rows := first_rows(_records(sheet))):
                margin = min(_filled(row)[0] for row in rows)
                columns = slice(margin, max(_filled(row)[-1] for row in rows) + 1)
                rows = first_rows(_records(sheet, columns))
                tables.append((sheet, columns, layout_of(rows, Dialect(","), file.reading)))
        wanted = [it for it in tables if names_the_column(it[2].names, file.reading.columns)]
        for sheet, columns, layout in tables:
            file.name = f"{name}, sheet “{sheet.title}”" if tables[1:] else name
            if wanted and (sheet, columns, layout) not in wanted:
                file.report.add_skipped(file.name, Skip.NO_COLUMN, noun="sheet")
            else:
                chosen = chosen_columns(file, layout, choose)
                yield from data_rows(file, layout, _limited_records(file, sheet, columns), chosen)


def _records(sheet: Any, columns: slice = slice(0, 0)) -> Iterator[Record]:
    """Yield a sheet's rows. With `columns`, every row has exactly those cells."""
    # Some programs declare a wrong size, at which the library would stop.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = ["" if value is None else unescape(str(value)) for value in values]
        yield Record(number, (cells + [""] * columns.stop)[columns] if columns.stop else cells)


def _limited_records(file: OpenFile, sheet: Any, columns: slice) -> Iterator[Record]:
    """Yield a sheet's rows, counting their text against the limit on unpacked size.

    A workbook stores a repeated text only once, so its size says little about its cells.
    """
    for row in _records(sheet, columns):
        file.size_limit.spend(sum(map(len, row.cells)))
        yield row


def _filled(row: Record) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell.strip()]
