"""JSON and JSON Lines: each row is an object, or just a string."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from workbench.corpus.columns import choose_column, is_named
from workbench.corpus.json_values import Value, values
from workbench.corpus.open_file import Cells, OpenFile

_SAMPLED_ROWS = 100
_SAMPLED_CHARACTERS = 1 << 20
_DEEPEST_COLUMN = 4
_ABSENT = object()


def read_cells(file: OpenFile, _: str) -> Cells:
    rows = values(file)
    sample, kinds = _sample(rows)
    if len(sample) == 1 and (inner := _wrapped_rows(sample[0], file.reading.column)) is not None:
        file.row_noun = "item"
        rows = (Value(number, row) for number, row in enumerate(inner, start=1))
        sample, kinds = _sample(rows)
    for row in sample:
        if row.fault and not file.reading.skip_bad_rows:
            file.bad_row(row.line, row.fault)
    names = list(kinds)
    name = names[choose_column(file, names, list(kinds.values()))] if names else None
    for line, content, fault in chain(sample, rows):
        text = None if fault else _text(content, name)
        if text is None:
            file.bad_row(line, fault or (f"has no text under “{name}”" if name else "is not text"))
        yield line, text


def _sample(rows: Iterator[Value]) -> tuple[list[Value], dict[str, bool]]:
    """The first rows, and whether each of their columns has text."""
    sample: list[Value] = []
    kinds: dict[str, bool] = {}
    spellings: dict[str, str] = {}
    size = 0
    for row in rows:
        sample.append(row)
        fields = _fields(row.content) if isinstance(row.content, dict) else {}
        for spelling, cell in fields.items():
            # Rows may spell one column differently.
            name = spellings.setdefault(spelling.casefold(), spelling)
            name = spelling if name in fields else name
            kinds[name] = kinds.get(name, False) or type(cell) is str
            size += len(cell) if isinstance(cell, str) else 0
        if len(sample) == _SAMPLED_ROWS or (size > _SAMPLED_CHARACTERS and len(sample) > 1):
            break
    return sample, kinds


def _wrapped_rows(only: Value, column: str | None) -> list[Any] | None:
    """The list in a file such as {"version": 2, "data": [...]}."""
    fields = _fields(only.content) if isinstance(only.content, dict) else {}
    named = [cell for name, cell in fields.items() if is_named(name, column)]
    lists = [cell for cell in named or fields.values() if isinstance(cell, list) and cell]
    of_objects = [cell for cell in lists if isinstance(cell[0], dict)]
    has_other_text = not named and any(type(cell) is str for cell in fields.values())
    candidates = of_objects or ([] if has_other_text else lists)
    return candidates[0] if len(candidates) == 1 else None


def _fields(row: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    """Those of inner objects go by names such as translation.en."""
    fields: dict[str, Any] = {}
    for name, cell in row.items():
        if isinstance(cell, dict) and depth < _DEEPEST_COLUMN:
            fields |= {f"{name}.{inner}": it for inner, it in _fields(cell, depth + 1).items()}
        else:
            fields[name] = cell
    return fields


def _text(row: Any, name: str | None) -> str | None:
    """Null is no text. A number in the column is text, as it would be in CSV."""
    if row is None or row == {}:
        return ""
    if name is None:
        return row if type(row) is str else None
    if not isinstance(row, dict):
        return None
    fields = row if name in row else _fields(row)
    if name not in fields:
        name = next((other for other in fields if is_named(other, name)), name)
    cell = fields.get(name, _ABSENT)
    return "" if cell is None else cell if isinstance(cell, str) else None
