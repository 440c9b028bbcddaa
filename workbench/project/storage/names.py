"""The names, notes and dates of what a project lists are checked and written here."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.project.items import Corpus, DeletedError, Experiment, Item, ParallelSet
from workbench.project.storage import schema
from workbench.text.blocks import to_utf8


def now() -> str:
    """Return the present time as it is stored."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def rows_of(item: Item) -> tuple[sa.Table, Sequence[Corpus | Experiment]]:
    """Return the table that holds an item, and what it has a row for there."""
    table = schema.experiments if isinstance(item, Experiment) else schema.corpora
    return table, item.members if isinstance(item, ParallelSet) else [item]


def free_name(connection: sa.Connection, table: sa.Table, name: str, *, numbered: bool) -> str:
    """Return `name` if it is free in the table. Otherwise add a number to it, or refuse it."""
    taken = set(connection.scalars(sa.select(table.c.name).filter_by(deleted=0)))
    return _among(taken, table.name, name, numbered)


def free_set_name(connection: sa.Connection, name: str, *, numbered: bool) -> str:
    """Return a name that no parallel set or corpus has, since `--corpus` takes both."""
    query = sa.select(schema.corpora.c.name, schema.corpora.c.parallel_set).filter_by(deleted=0)
    taken = {each for row in connection.execute(query) for each in row}
    return _among(taken, "corpora and parallel sets", name, numbered)


def _among(taken: set[str], what: str, name: str, numbered: bool) -> str:
    if not to_utf8(name).strip():
        raise WorkbenchError("A name cannot be empty.")
    if name not in taken:
        return name
    if not numbered:
        raise WorkbenchError(
            f"“{name}” is already among the project's {what}. Choose another name."
        )
    return next(other for number in count(2) if (other := f"{name} ({number})") not in taken)


def member_name(connection: sa.Connection, set_name: str, language: str | None) -> str:
    """Return a free name for the corpus of a language in a parallel set."""
    return free_name(connection, schema.corpora, f"{set_name}/{language}", numbered=True)


def set_details(connection: sa.Connection, item: Item, name: str | None, note: str | None) -> None:
    """Change an item's name, its note or both. A set's corpora are renamed with it."""
    is_renamed = name not in (None, item.name)
    if is_renamed and not isinstance(item, Experiment):
        free_set_name(connection, str(name), numbered=False)
    table, rows = rows_of(item)
    for row in rows:
        values = {} if note is None else {"note": note}
        if is_renamed and isinstance(item, ParallelSet) and isinstance(row, Corpus):
            own = member_name(connection, str(name), row.language)
            values |= {"name": own, "parallel_set": str(name)}
        elif name is not None and not isinstance(item, ParallelSet):
            values["name"] = name
        change(connection, table, row, values)


def change(
    connection: sa.Connection, table: sa.Table, row: Corpus | Experiment, values: dict[str, Any]
) -> None:
    """Write columns of a row that is not in the trash, and refuse a name that is taken."""
    to_utf8(values.get("note", ""))
    old_name = connection.scalar(sa.select(table.c.name).filter_by(id=row.id, deleted=0))
    if old_name is None:
        raise DeletedError(row.name)
    if (name := values.setdefault("name", old_name)) != old_name:
        free_name(connection, table, name, numbered=False)
    connection.execute(table.update().filter_by(id=row.id).values(values))
    if table is schema.corpora:
        links = schema.experiment_corpora.update().filter_by(corpus_id=row.id)
        connection.execute(links.values(name=name))
