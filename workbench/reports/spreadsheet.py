"""This module writes CSV in which a spreadsheet takes text for text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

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


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _REINTERPRETED.match(cell) else cell
