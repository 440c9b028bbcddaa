"""A table holds a result as numbers and texts, for any front end to render."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from workbench.reports.units import MIXED, TEXT, Figure, Unit, Value, as_figure

Cell = Value | Figure
"""A value in its column's unit, None for an empty cell, or a figure with its own unit and flag."""
Row = Sequence[Cell]


class Column(NamedTuple):
    """A column names one cell of each row, and says how it is written."""

    key: str
    """Its name in JSON and in `Table.only`."""
    title: str
    unit: Unit = TEXT
    description: str = ""
    width: str = ""
    """A text as wide as any cell, in place of the unit's."""
    style: Literal["plain", "tokens", "before", "match"] = "plain"
    """What a window may bring out: a word's tokens, the text that leads to a match, or a match."""

    @property
    def widest(self) -> str:
        """A text by which to size the column. Empty if it shares the remaining room."""
        return self.width or (self.unit.widest and max(self.unit.widest, self.title, key=len))

    @property
    def is_right(self) -> bool:
        """Whether it is aligned right, as numbers and the text before a match are."""
        return not self.unit.is_text or self.style == "before"

    def text(self, cell: Cell) -> str:
        """Return a cell of this column as it is shown."""
        if isinstance(cell, Figure):
            return cell.text
        return "" if cell is None else self.unit.spell(cell)


class LazyRows(Sequence[Row]):
    """These rows are worked out only when they are read, so there can be any number of them.

    `numbers` is a range, a list or an array, and `row` makes the row for one of them. To sort or
    filter a table, give other numbers.

    >>> rows = LazyRows(range(10**12), lambda number: (number, number**2))
    >>> len(rows), rows[12], list(rows[:2])
    (1000000000000, (12, 144), [(0, 0), (1, 1)])
    """

    def __init__(self, numbers: Any, row: Callable[[int], Row]) -> None:
        self._numbers, self._row = numbers, row

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, at: Any) -> Any:
        chosen = self._numbers[at]
        return LazyRows(chosen, self._row) if isinstance(at, slice) else self._row(int(chosen))


@dataclass(frozen=True)
class Table:
    """A table has a cell for each column in each row. All its text is plain, and never markup."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Row] = ()
    marked: Collection[int] = ()
    """The rows that matter most, by their places."""
    notes: Sequence[str] = ()
    """The sentences that go under the table. Empty ones are skipped."""
    describe: Callable[[int], str] | None = None
    """The function that explains the row at a place, as for a tooltip."""
    best: Collection[tuple[int, int]] = ()
    """The cells that win their columns, by row and column."""

    def texts(self, row: int) -> list[str]:
        """Return the cells of one row as they are shown."""
        return [it.text(cell) for it, cell in zip(self.columns, self.rows[row], strict=True)]

    def only(self, *keys: str) -> "Table":
        """Return the table with just these columns. All its rows are worked out."""
        places = [[column.key for column in self.columns].index(key) for key in keys]
        rows = [[row[at] for at in places] for row in self.rows]
        return replace(self, columns=[self.columns[at] for at in places], rows=rows)


NO_TABLE = Table("", [])


def figure_list(title: str, figures: Mapping[str, Cell]) -> Table:
    """Return a table without headings that has a row for each named figure that applies.

    >>> table = figure_list("Run", {"distinct_words": 1200, "seconds": None})
    >>> len(table.rows), table.texts(0)
    (1, ['Distinct words', '1,200'])
    """
    named = ((name.replace("_", " "), as_figure(cell)) for name, cell in figures.items())
    rows = [(name[:1].upper() + name[1:], it) for name, it in named if it.value is not None]
    return Table(title, [Column("name", ""), Column("value", "", MIXED)], rows)
