"""This module finds a delimited table's separator and header from its first rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice

import regex

from workbench.corpus.reading import Reading
from workbench.corpus.tables.columns import USUAL_NAME, is_named
from workbench.corpus.tables.records import Dialect, Record, records
from workbench.text.blocks import in_groups

_SAMPLED_ROWS = 200
_SAMPLED_SIZE = 1 << 18
_MOST_TITLE_ROWS = 30
_NO_SEPARATOR = "\ud800"
"""A separator that never occurs, for a single column whose commas are text."""

_NUMBER = regex.compile(r"[-+]?[\d.,:/\s-]*\d(?:e[-+]?\d+)?%?", regex.IGNORECASE)
_NOT_TEXT = regex.compile(
    rf"{_NUMBER.pattern}|\d{{4}}-\d\d-\d\d[T ][\d:.+Z-]+|true|false|#?n/?a|nan|null|none|\W*",
    regex.IGNORECASE,
)
_IDENTIFIER = regex.compile(r"[\p{L}_][\w.-]{0,30}(?<!\.)")
_NAME = regex.compile(r"(?=.{0,40}$)(?:\S+ ){0,2}\S*(?<![.!?,;。！？])")
_UNSPACED_PHRASE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{8}")
_USUAL_NAME = regex.compile(
    r"(?:.*[ _])?(?:id|word|token|sentence|line|paragraph|document|doc|content|body|review|comment|"
    r"message|tweet|title|description|name|question|answer|label|source|target|value|data|count|"
    r"instruction|input|output|prompt|response|completion)s?|.*text.*",
    regex.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """A layout says how a table is delimited, what its columns are called and where data begins."""

    dialect: Dialect
    names: list[str]
    """The columns' names, which are empty strings if there is no header."""
    title_rows: int
    first_line: int
    """The number of the line where the data begins."""
    sample: list[Record]
    """The first rows of data."""
    is_doubtful: bool = False
    """Whether the first row could as well be data as a header."""
    is_numbered: bool = False
    """Whether the header holds numbers in place of names."""

    @property
    def has_text(self) -> list[bool]:
        """Whether each column holds text. A stray #DIV/0! among numbers does not count."""
        rows = [row.cells for row in self.sample if self.fits(row)]
        shares = [_share_of_text(cells[at] for cells in rows) for at in range(len(self.names))]
        least = max(shares) / 4
        return [share > least for share in shares]

    def fits(self, row: Record) -> bool:
        """Return whether a row has the table's width, ignoring empty cells at its end."""
        width = len(self.names)
        return len(row.cells) >= width and not any(map(str.strip, row.cells[width:]))


def find_layout(lines: Iterator[str], file_type: str, reading: Reading) -> Layout | None:
    """Return the layout that fits the first lines best, or None if the table is empty.

    `lines` must come from `itertools.tee`, and is not advanced.
    """
    columns = reading.columns
    if file_type == "csv":
        dialects = [Dialect(separator) for separator in (",", ";", "\t", "|", _NO_SEPARATOR)]
    else:
        is_quoted = file_type == "tsv" and _uses_quoting(copy(lines))
        dialects = [Dialect("\t", is_quoted), Dialect(",", is_quoted), Dialect(";", is_quoted)]
    layouts = [layout for each in dialects if (layout := _layout(lines, each, reading))]
    if file_type != "csv":
        # Commas in a single column of text are not separators, unless a header shows it.
        layouts[1:] = [each for each in layouts[1:] if _has_named_column(each, columns)]
    return max(layouts, key=lambda layout: _plausibility(layout, columns), default=None)


def _share_of_text(cells: Iterable[str]) -> float:
    filled = [cell.strip()[:200] for cell in cells if cell.strip()]
    return sum(not _NOT_TEXT.fullmatch(cell) for cell in filled) / max(len(filled), 1)


def _uses_quoting(lines: Iterable[str]) -> bool:
    """Return whether a TSV file quotes cells, as spreadsheets do and scripts often do not."""
    sample = [line.rstrip("\r\n") for line in islice(lines, 5000) if line.strip()]
    rows = first_rows(records((f"{line}\n" for line in sample), Dialect("\t")))
    has_faults = any(row.fault for row in rows)
    cells = (cell for line in sample for cell in line.split("\t"))
    doubled = [cell for cell in cells if '""' in cell]
    if doubled and (not has_faults or any(cell.startswith('"') for cell in doubled)):
        return True
    has_bare_marks = any('"' in cell for row in rows for cell in row.cells)
    is_even = len({line.count("\t") for line in sample[len(sample) // 2 :]}) == 1
    return not (is_even and (has_bare_marks or has_faults))


def first_rows(table: Iterable[Record]) -> list[Record]:
    """Return the first non-empty rows, which are the sample that a layout is found from."""
    rows = (row for row in table if not row.is_empty)
    groups = in_groups(rows, lambda row: sum(map(len, row.cells)), _SAMPLED_SIZE, _SAMPLED_ROWS)
    return next(groups, [])


def _layout(lines: Iterator[str], dialect: Dialect, reading: Reading) -> Layout | None:
    rows = first_rows(records(copy(lines), dialect))
    if not rows:
        return None
    layout = layout_of(rows, dialect, reading)
    cells = rows[layout.title_rows].cells
    is_padded = any(layout.names) and cells[1:] and all(it.startswith(" ") for it in cells[1:])
    if is_padded and not dialect.is_padded:
        return _layout(lines, dialect._replace(is_padded=True), reading)
    return layout


def layout_of(rows: list[Record], dialect: Dialect, reading: Reading) -> Layout:
    """Return the layout of a table whose first rows are already cut into cells."""
    top, has_header = _find_top(rows, reading)
    cells, below = rows[top].cells or [""], rows[top + 1 :]
    if reading.header is None and _numbers_the_columns(cells, below):
        return Layout(dialect, [""] * len(cells), top, rows[top].line + 1, below, is_numbered=True)
    if has_header is False:
        return Layout(dialect, [""] * len(cells), top, rows[top].line, rows[top:])
    names = [cell.strip() for cell in cells]
    while names[1:] and not any("".join(row.cells[len(names) - 1 :]) for row in rows[top:]):
        names.pop()
    return Layout(dialect, names, top, rows[top].line + 1, below, has_header is None)


def _find_top(rows: Sequence[Record], reading: Reading) -> tuple[int, bool | None]:
    """Return the first row below any titles, and whether it is a header (None if unclear)."""
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    table = [[cell.strip() for cell in row.cells] for row in rows]
    early = table[:_MOST_TITLE_ROWS]
    # A title has fewer cells than the table, or fills only its first.
    fills = (len(cells) >= width and (width < 2 or any(cells[1:])) for cells in early)
    first = next((at for at, is_full in enumerate(fills) if is_full), 0)
    if reading.header is False:
        return first, False
    for at, cells in enumerate(early):
        if names_the_column(cells, reading.columns) and (
            at <= first or _has_titles_above(table, first, at)
        ):
            return at, True
    first = 0 if _is_plain_header(early[0]) else first
    return first, reading.header or _is_header(table[first], table[first + 1 :])


def _has_titles_above(table: Sequence[list[str]], first: int, at: int) -> bool:
    """Return whether the rows above row `at` are titles, so that its cell “text” is a heading."""
    if len(table[at]) == 1:
        return at == 1 or any(" " in "".join(cells) for cells in table[:at])
    is_header = _are_names(table[at]) and not _recurs(table[at], table[first:])
    return is_header and not _is_plain_header(table[first])


def _is_header(cells: list[str], below: Sequence[list[str]]) -> bool | None:
    """Return whether `cells` head the rows below them, or None if that cannot be told."""
    if not cells or _recurs(cells, below):
        return False
    rows = [row for row in below if len(row) == len(cells)]
    for at, cell in enumerate(cells):
        if rows and not _NOT_TEXT.fullmatch(cell) and all(_NUMBER.fullmatch(r[at]) for r in rows):
            return True
    if not _are_names(cells):
        return False
    # In a column whose values are as short as names, a name cannot be told from a value.
    stands_out = bool(rows) and not any(cell and _are_names([cell]) for row in rows for cell in row)
    return True if stands_out or not all(cells) or any(map(_USUAL_NAME.fullmatch, cells)) else None


def _numbers_the_columns(cells: list[str], below: Sequence[Record]) -> bool:
    """Return whether the header is 0, 1, 2 and so on, as pandas writes for unnamed columns.

    The heading of its index column is empty.
    """
    headings = cells if cells[0] else cells[1:]
    if not headings or headings != [str(at) for at in range(len(headings))]:
        return False
    return _share_of_text(cell for row in below for cell in row.cells) > 0


def _are_names(cells: Sequence[str]) -> bool:
    return all(
        _NAME.fullmatch(cell) and not (_NUMBER.fullmatch(cell) or _UNSPACED_PHRASE.search(cell))
        for cell in cells
    )


def _recurs(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Return whether a cell recurs in its column, as a heading does only with the whole header."""
    pairs = (pair for row in below if row != cells for pair in zip(cells, row, strict=False))
    return any(cell and cell == other for cell, other in pairs)


def names_the_column(cells: Sequence[str], columns: Sequence[str]) -> bool:
    """Return whether a cell is "text" or the name of one of the user's `columns`."""
    # A number is a column's position, not a name to look for.
    names = {USUAL_NAME, *(column for column in columns if not column.strip().isdecimal())}
    return any(is_named(cell, name) for cell in cells for name in names)


def _is_plain_header(cells: Sequence[str]) -> bool:
    """Return whether the cells are two or more identifiers with no gaps between them.

    Gaps would show a row of headings above the real ones.
    """
    names = "\t".join(cells).strip("\t").split("\t")
    return len(names) > 1 and all(map(_IDENTIFIER.fullmatch, names))


def _has_named_column(layout: Layout, columns: Sequence[str]) -> bool:
    return len(layout.names) > 1 and names_the_column(layout.names, columns)


def _plausibility(layout: Layout, columns: Sequence[str]) -> tuple[float, ...]:
    """Return a sort key that is greatest for the most plausible layout."""
    fitting = sum(map(layout.fits, layout.sample)) / len(layout.sample) if layout.sample else 1
    has_header = any(layout.names)
    is_even = fitting >= (0.5 if has_header else 0.8) and layout.title_rows <= len(layout.sample)
    is_table = len(layout.names) > 1 and (is_even or _is_plain_header(layout.names))
    return (
        layout.is_numbered or names_the_column(layout.names, columns),
        is_table,
        is_table and has_header,
        fitting,
        -layout.title_rows,
        sum(len(row.cells) == len(layout.names) for row in layout.sample),
        len(layout.names),
    )
