"""The names and dates of corpora and experiments."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Protocol, TypeVar

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.text.blocks import to_utf8


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def free_name(connection: sa.Connection, table: sa.Table, name: str, *, numbered: bool) -> str:
    """If `name` is taken, add a number to it or else refuse it."""
    if not to_utf8(name).strip():
        raise WorkbenchError("A name cannot be empty.")
    taken = set(connection.scalars(sa.select(table.c.name)))
    if name not in taken:
        return name
    if not numbered:
        raise WorkbenchError(
            f"“{name}” is already among the project's {table.name}. Choose another name."
        )
    return next(other for number in count(2) if (other := f"{name} ({number})") not in taken)


def describe(connection: sa.Connection, table: sa.Table, item: int, name: str, note: str) -> None:
    """Rename and annotate."""
    to_utf8(note)
    old_name = connection.scalar(sa.select(table.c.name).filter_by(id=item))
    if old_name is None:
        raise deleted(name)
    if name != old_name:
        free_name(connection, table, name, numbered=False)
    connection.execute(table.update().filter_by(id=item).values(name=name, note=note))


def deleted(name: str) -> WorkbenchError:
    return WorkbenchError(f"“{name}” has been deleted from the project meanwhile.")


def find(kind: str, name: str, items: Sequence[Item]) -> Item:
    for item in items:
        if item.name == name:
            return item
    known = ", ".join(f"“{item.name}”" for item in items[:20]) + " and more" * (len(items) > 20)
    raise WorkbenchError(f"The project has no {kind} “{name}”. It has {known or 'none'}.")
