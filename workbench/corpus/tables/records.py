"""This module parses delimited text into rows with their line numbers."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from workbench.corpus.reading import LONGEST_ROW

if TYPE_CHECKING:
    from _csv import Reader

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


class Dialect(NamedTuple):
    """A dialect says how the cells of a row are separated and quoted."""

    separator: str
    is_quoted: bool = True
    is_padded: bool = False
    """Whether a space follows each separator."""


class Record(NamedTuple):
    """A record is one row's line number and cells, or the fault that kept it from parsing."""

    line: int
    cells: list[str]
    fault: str | None = None

    @property
    def is_empty(self) -> bool:
        """Whether the row parsed and has only blank cells."""
        return not (self.fault or any(map(str.strip, self.cells)))


def reader_of(lines: Iterable[str], dialect: Dialect) -> "Reader":
    """Return the standard reader for a dialect. It raises `csv.Error` at a faulty row."""
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.is_padded,
        strict=True,
    )


def records(lines: Iterable[str], dialect: Dialect, line: int = 1) -> Iterator[Record]:
    """Yield each row. After a faulty quotation mark, the lines that it swallowed are read again."""
    fresh = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        taken.append(again.popleft() if again else next(fresh))
        return taken[-1]

    while True:
        try:
            for cells in reader_of(iter(take, None), dialect):
                yield Record(line, cells)
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield Record(line, [], _fault(error))
            line += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _fault(error: csv.Error) -> str:
    if "limit" in str(error):
        return f"has a cell of over {LONGEST_ROW:,} characters, or an unclosed quotation mark"
    return "has a quoted cell that is not closed, or goes on after its closing quotation mark"
