"""CSV and TSV."""

from itertools import tee

from workbench.corpus.columns import choose_column
from workbench.corpus.decoding import lines_of
from workbench.corpus.open_file import Cells, OpenFile
from workbench.corpus.records import records
from workbench.corpus.table_layout import find_layout
from workbench.wording import counted


def read_cells(file: OpenFile, file_type: str) -> Cells:
    (lines,) = tee(lines_of(file.texts(), file.name), 1)
    layout = find_layout(lines, file_type, file.reading.column)
    if layout is None:
        return
    column = choose_column(file, layout.names, layout.has_text)
    file.report.title_rows += layout.title_rows
    width = len(layout.names)
    hint = " (if its quotation marks are text, the file type is unquoted-tsv)"
    for row in records(lines, layout.dialect):
        text = None
        if row.line < layout.first_line or (width > 1 and row.cells == layout.names):
            pass  # Files that were joined repeat their header.
        elif row.fault:
            file.bad_row(row.line, row.fault + hint * (file_type == "tsv"))
        elif row.is_empty:
            text = ""
        elif layout.fits(row):
            text = row.cells[column]
        else:
            cells = counted(len(row.cells), "cell")
            file.bad_row(row.line, f"has {cells} where the table has {counted(width, 'column')}")
        yield row.line, text
