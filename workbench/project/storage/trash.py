"""A row in the trash stays where it is, with the number of its deletion in `deleted`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError, file_errors, require_replaceable
from workbench.base.jobs import Job, Progress
from workbench.base.staging import move_into_place, staging_in
from workbench.project.items import Corpus, Item, ParallelSet
from workbench.project.storage import names, schema
from workbench.project.storage.corpora import list_corpora
from workbench.project.storage.database import Database
from workbench.project.storage.experiments import list_experiments
from workbench.project.storage.imports import remove_leftovers

_TABLES = (schema.corpora, schema.experiments)


def move_in(connection: sa.Connection, item: Item) -> None:
    """Move an item to the trash. The corpora of a set share one number, so they stay together."""
    latest = max(connection.scalar(sa.select(sa.func.max(it.c.deleted))) or 0 for it in _TABLES)
    table, rows = names.rows_of(item)
    chosen = table.update().filter_by(deleted=0).where(table.c.id.in_([it.id for it in rows]))
    connection.execute(chosen.values(deleted=latest + 1))


def list_trash(connection: sa.Connection, folder: Path) -> list[Item]:
    """Return what is in the trash, in the order of deletion."""
    corpora, experiments = (
        {row.id: row.deleted for row in connection.execute(sa.select(it.c.id, it.c.deleted))}
        for it in _TABLES
    )
    together = defaultdict(list)
    for corpus in list_corpora(connection, in_trash=True):
        together[corpora[corpus.id]].append(corpus)
    items: dict[int, Item] = {
        number: ParallelSet(tuple(its)) if its[1:] else its[0] for number, its in together.items()
    }
    items |= {experiments[it.id]: it for it in list_experiments(connection, folder, in_trash=True)}
    return [items[number] for number in sorted(items)]


def move_out(connection: sa.Connection, item: Item) -> None:
    """Restore an item. If its name has been taken meanwhile, it gets a number."""
    table, rows = names.rows_of(item)
    set_name = _set_to_join(connection, [it for it in rows if isinstance(it, Corpus)])
    for row in rows:
        stored = connection.execute(
            sa.select(table.c.name, table.c.deleted).filter_by(id=row.id)
        ).first()
        if stored is None or stored.name is None:
            raise WorkbenchError(f"“{item.name}” is gone, because the trash has been emptied.")
        if stored.deleted:
            values = {"name": names.free_name(connection, table, stored.name, numbered=True)}
            if isinstance(row, Corpus) and set_name not in (None, row.parallel_set):
                own = names.member_name(connection, str(set_name), row.language)
                values = {"name": own, "parallel_set": str(set_name)}
            connection.execute(table.update().filter_by(id=row.id).values(deleted=0, **values))
            names.change(connection, table, row, {})


def _set_to_join(connection: sa.Connection, corpora: Sequence[Corpus]) -> str | None:
    """Return their set's name, with a number if that now belongs to other text."""
    if not corpora or (name := corpora[0].parallel_set) is None:
        return None
    languages, lines = {it.language for it in corpora}, corpora[0].documents
    is_taken = any(
        it.name == name
        or (it.parallel_set == name and (it.language in languages or it.documents != lines))
        for it in list_corpora(connection)
        if it not in corpora
    )
    return names.free_set_name(connection, name, numbered=True) if is_taken else name


def empty(database: Database) -> Job[None]:
    """Remove what is in the trash for good, and leave none of its bytes in the file."""
    corpora, experiments = _TABLES
    with database.writing() as connection:
        gone = connection.execute(experiments.delete().where(experiments.c.deleted > 0)).rowcount
        unlisted = corpora.update().where(corpora.c.deleted > 0).values(name=None)
        gone += connection.execute(unlisted).rowcount
    yield from remove_leftovers(database)
    if gone:
        yield Progress("Compacting the project")
        database.compact()


def save_copy(database: Database, target: Path) -> Job[None]:
    """Write a copy of the project that leaves out its trash."""
    with file_errors("write", target):
        if target.exists() and target.samefile(database.path):
            raise WorkbenchError(f"{target} is the open project. Give the copy another name.")
        require_replaceable(target)
        with staging_in(target.parent) as staging:
            copy = staging / target.name
            yield Progress("Copying the project")
            database.copy_to(copy)
            yield from empty(Database(copy, create=False))
            move_into_place(copy, target)
