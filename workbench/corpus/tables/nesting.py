"""This module flattens nested rows into columns with dotted names such as messages.content."""

from collections.abc import Iterator
from typing import Any

_DEEPEST = 12


def leaves(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Yield each innermost value of a nested row, with the dotted name of its column.

    The items of a list share their column, so one row may have many cells in it.

    >>> list(leaves({"id": 1, "turns": [{"text": "Hi"}, {"text": "Bye"}]}))
    [('id', 1), ('turns.text', 'Hi'), ('turns.text', 'Bye')]
    """
    # pandas writes a column as an object whose keys are the rows' numbers.
    if isinstance(value, dict) and value and all(map(str.isdecimal, value)):
        value = list(value.values())
    if depth > _DEEPEST or not value or not isinstance(value, dict | list):
        yield name, None if value in ({}, []) else value
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name, depth + 1)
    else:
        for key, inner in value.items():
            # What is said in a turn of a chat is either a string, or a list of typed parts.
            if key == "content" and isinstance(inner, list) and all(map(_is_part, inner)):
                inner = [_said_in(part) for part in inner]
            yield from leaves(inner, f"{name}.{key}" if name else key, depth + 1)


def _said_in(part: dict[str, Any]) -> Any:
    """Return the text of a part of a chat message. A tool's result may hold a list of parts."""
    inner = part.get("text") or part.get("thinking") or part.get("content")
    if isinstance(inner, list):
        return [each.get("text") for each in inner if _is_part(each)]
    return inner if isinstance(inner, str) else None


def _is_part(item: Any) -> bool:
    return isinstance(item, dict) and "type" in item
