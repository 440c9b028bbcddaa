"""These functions write a table for a terminal, for a spreadsheet and as JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from workbench.reports.table import Column, Table
from workbench.reports.units import YES_NO, Figure, Value

# A window needs these around right-to-left tokens. Anywhere else they would be stray characters.
_ISOLATES = re.compile("[\u2066-\u2069]")
# These would steer a terminal, break or reorder its lines, or fail to be encoded.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]")


def as_text(table: Table) -> str:
    r"""Return a table and its notes as aligned lines, with control characters spelled out.

    >>> from workbench.reports.units import COUNT
    >>> columns = [Column("word", "Word"), Column("count", "Count", COUNT)]
    >>> print(as_text(Table("Words", columns, [("the", 1200), ("a\tb", 7)], notes=["A note."])))
    Word        Count
    the         1,200
    a⟨U+0009⟩b      7
    <BLANKLINE>
    A note.
    """
    heading = [column.title for column in table.columns]
    body = [*map(table.texts, range(len(table.rows)))]
    for row, place in table.best:
        body[row][place] = f"▸ {body[row][place]}"
    rows = [*[heading] * any(heading), *body]
    padded = []
    for column, cells in zip(table.columns, zip(*rows, strict=True), strict=False):
        texts = [printable(cell) for cell in cells]
        # A terminal gives a wide character two places, and a combining mark none.
        width, align = max(map(cell_len, texts)), str.rjust if column.is_right else str.ljust
        padded.append([align(text, width + len(text) - cell_len(text)) for text in texts])
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    notes = [printable(note) for note in table.notes if note]
    return "\n".join([*lines, "", *notes] if notes else lines)


def printable(text: str) -> str:
    """Return a text with its control characters spelled out."""
    return _UNSAFE.sub(lambda it: f"⟨U+{ord(it[0]):04X}⟩", _ISOLATES.sub("", text))


def as_sheet(table: Table) -> Iterator[list[Value]]:
    """Yield the heading and then the rows for `as_csv`, with numbers unrounded.

    >>> from workbench.reports.units import RATIO
    >>> table = Table("", [Column("cost", "Cost", RATIO)], [[Figure(0.0625, RATIO, "†")], [2.0]])
    >>> list(as_sheet(table))
    [['Cost', 'Cost flag'], [0.0625, '†'], [2.0, '']]
    """
    columns, rows = _values(table)
    yield [" ".join(column.title.split()) or column.key for column in columns]
    for row in rows:
        texts = (YES_NO.spell(it) if isinstance(it, bool) else it for it in row)
        yield [_ISOLATES.sub("", it) if isinstance(it, str) else it for it in texts]


def as_json(value: object) -> str:
    """Return a value as JSON, in which each table is a list of objects with its columns' keys.

    >>> print(as_json(Table("Words", [Column("word", "Word")], [["猫"]])))
    [
      {
        "word": "猫"
      }
    ]
    """
    return json.dumps(value, ensure_ascii=False, indent=2, default=_records)


def as_plain(value: object) -> Any:
    """Return a value as the lists, dictionaries and numbers that its JSON has."""
    return json.loads(as_json(value))


def _records(table: Table) -> list[dict[str, Value]]:
    columns, rows = _values(table)
    return [dict(zip((column.key for column in columns), row, strict=True)) for row in rows]


def _values(table: Table) -> tuple[list[Column], list[tuple[Value, ...]]]:
    """Return the bare values. A column that has any flag is followed by a column of its flags."""
    rows, columns, values = list(table.rows), [], []
    for at, column in enumerate(table.columns):
        cells = [row[at] for row in rows]
        columns.append(column)
        values.append([it.value if isinstance(it, Figure) else it for it in cells])
        if any(flags := [it.flag if isinstance(it, Figure) else "" for it in cells]):
            columns.append(Column(f"{column.key}_flag", f"{column.title} flag"))
            values.append([*flags])
    return columns, list(zip(*values, strict=True))


# A formula; or what would become a number, a date, a truth value or an error, and so change.
_REINTERPRETED = re.compile(
    r"\s*[=+\-@＝＋－＠']|[\t\r]|(?![1-9]\d{0,10}\Z|0\Z)[\s($€£.,]*\d[\d\s.,:/%()eE+-]*\Z|"
    r"(?:true|false|#[a-z/0]+[!?]|#n/a)\Z",
    re.IGNORECASE,
)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Return rows as CSV, with an apostrophe before any text that a spreadsheet would change.

    The byte order mark tells Excel the encoding.

    >>> print(as_csv([["=1+1", "cat", -2.5]]).decode("utf-8-sig").strip())
    "'=1+1","cat",-2.5
    """
    file = io.StringIO()
    # Quoting every text keeps it in one cell where the separator is the semicolon.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_guarded(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")


def as_tsv(table: Table) -> str:
    """Return a table as a spreadsheet takes it from the clipboard."""
    cells = (
        ("" if it is None else printable(str(_guarded(it))) for it in row)
        for row in as_sheet(table)
    )
    return "".join("\t".join(row) + "\n" for row in cells)


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _REINTERPRETED.match(cell) else cell
