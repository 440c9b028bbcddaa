"""CSV and TSV."""

from copy import copy
from itertools import islice, tee

from workbench.corpus.columns import choose_column
from workbench.corpus.decoding import lines_of
from workbench.corpus.open_file import Cells, OpenFile
from workbench.corpus.reading import ReadingError
from workbench.corpus.records import records
from workbench.corpus.table_layout import find_layout
from workbench.wording import counted


def read_cells(file: OpenFile, file_type: str) -> Cells:
    (lines,) = tee(lines_of(file.texts(), file.name), 1)
    layout = find_layout(lines, file_type, file.reading)
    if layout is None:
        return
    if layout.is_doubtful:
        first = ", ".join(layout.names)
        cause = f"The first row of {file.name}, “{first}”, may be a header or may be text."
        raise ReadingError(cause, "header")
    is_unproven = file_type == "tsv" and not any('"' in it for it in islice(copy(lines), 5000))
    column = choose_column(file, layout.names, layout.has_text)
    file.report.title_rows += layout.title_rows
    width = len(layout.names)
    hint = " (if its quotation marks are text, the file type is unquoted-tsv)"
    for row in records(lines, layout.dialect):
        text = None
        if row.line < layout.first_line or _repeats(row.cells, layout.names):
            pass  # Files that were joined repeat their header.
        elif row.fault:
            file.bad_row(row.line, row.fault + hint * (file_type == "tsv"))
        elif is_unproven and _swallows_rows(row.cells):
            file.bad_row(row.line, f"has a quoted cell that seems to hold whole rows{hint}")
        elif row.is_empty:
            text = ""
        elif layout.fits(row):
            text = row.cells[column]
        else:
            cells = counted(len(row.cells), "cell")
            file.bad_row(row.line, f"has {cells} where the table has {counted(width, 'column')}")
        yield row.line, text


def _repeats(cells: list[str], names: list[str]) -> bool:
    first = cells[0].removeprefix("\ufeff").strip('"') if cells else None
    return len(names) > 1 and first == names[0] and cells[1:] == names[1:]


def _swallows_rows(cells: list[str]) -> bool:
    lines = "\t".join(cells).split("\n")
    return len(lines) > 1 and all(line.count("\t") == len(cells) - 1 > 0 for line in lines)
