"""Corpora enter and leave a project in short transactions that a crash may end.

Such a corpus has no name, so nobody sees it. While it is imported, its importer locks a small file
beside the project. The system releases that lock when a process dies, which tells what is left over
from what is in progress. A parallel set is small, and enters in one transaction.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from filelock import Timeout

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job, Progress, finish
from workbench.base.staging import locked
from workbench.corpus.compression import compress
from workbench.corpus.parallel import ParallelText
from workbench.project.items import Corpus, DeletedError, ParallelSet, sets_among
from workbench.project.storage import names, schema
from workbench.project.storage.corpora import CorpusMeter, list_corpora
from workbench.project.storage.database import Database
from workbench.text.blocks import Block
from workbench.training.inputs import with_line_ends

_BLOCKS_PER_WRITE = 8
_BLOCKS_PER_DELETION = 64

PackedSet = list[tuple[dict[str, Any], list[bytes]]]
"""The row and the compressed blocks of each language of a parallel set."""


class Import:
    """An import is a corpus that is being stored, and has no name yet."""

    def __init__(self, database: Database, corpus_id: int) -> None:
        self._database = database
        self._id = corpus_id
        self._blocks = 0
        self._meter = CorpusMeter()

    def store(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Pass the blocks on, storing each."""
        rows: list[dict[str, object]] = []
        for block in blocks:
            if block.data:
                self._meter.add(block.data)
                self._meter.digest.update(block.data)
                rows.append({"position": self._blocks, "data": compress(block.data)})
                self._blocks += 1
            if len(rows) == _BLOCKS_PER_WRITE:
                self._write(rows)
            yield block
        self._write(rows)

    def complete(
        self, connection: sa.Connection, name: str, origin: str, *, name_is_given: bool
    ) -> Corpus:
        """Name the corpus. Text that the project has is not kept twice, unless given a new name."""
        columns = self._meter.as_columns()
        for corpus in list_corpora(connection):
            if corpus.sha256 == columns["sha256"] and (corpus.name == name or not name_is_given):
                return corpus
        completion = schema.corpora.update().values(
            name=names.free_name(connection, schema.corpora, name, numbered=not name_is_given),
            origin=origin,
            **columns,
        )
        stored = sa.select(sa.func.count()).select_from(schema.blocks).filter_by(corpus_id=self._id)
        # Where locks do not work, another program may have taken this import for a leftover.
        if connection.scalar(stored) != self._blocks:
            raise DeletedError(name)
        connection.execute(completion.filter_by(id=self._id))
        return next(corpus for corpus in list_corpora(connection) if corpus.id == self._id)

    def _write(self, rows: list[dict[str, object]]) -> None:
        if rows:
            with self._database.writing() as connection:
                connection.execute(schema.blocks.insert().values(corpus_id=self._id), rows)
            rows.clear()


@contextmanager
def importing(database: Database) -> Iterator[Import]:
    """Begin an import, which is removed on the way out unless it was completed."""
    with ExitStack() as stack:
        with database.writing() as connection:
            insertion = schema.corpora.insert().values(created=names.now())
            corpus_id = connection.execute(insertion).lastrowid
            with file_errors("write beside", database.path):
                stack.enter_context(_claimed(database, corpus_id))
        try:
            yield Import(database, corpus_id)
        finally:
            # If the file cannot be written any more, the first error is the one to report.
            with suppress(WorkbenchError):
                finish(_remove_if_nameless(database, corpus_id))


def remove_leftovers(database: Database) -> Job[None]:
    """Remove the text of corpora whose trash was emptied, and of imports whose process died."""
    with database.reading() as connection:
        nameless = connection.scalars(sa.select(schema.corpora.c.id).filter_by(name=None)).all()
    for corpus_id in nameless:
        with (
            file_errors("write beside", database.path),
            suppress(Timeout),
            _claimed(database, corpus_id),
        ):
            yield from _remove_if_nameless(database, corpus_id)


def _claimed(database: Database, corpus_id: int) -> AbstractContextManager[None]:
    project = database.path.resolve()
    return locked(project.with_name(f".{project.name}-import-{corpus_id}"))


def _remove_if_nameless(database: Database, corpus_id: int) -> Job[None]:
    table, blocks = schema.corpora, schema.blocks
    with database.reading() as connection:
        if not connection.scalar(sa.select(table.c.id).filter_by(id=corpus_id, name=None)):
            return
        last = sa.select(sa.func.max(blocks.c.position)).filter_by(corpus_id=corpus_id)
        count = (connection.scalar(last) or 0) + 1
    # From the end, so that few pages have to move as the file shrinks.
    for first in reversed(range(0, count, _BLOCKS_PER_DELETION)):
        with database.writing() as connection:
            some = blocks.delete().filter_by(corpus_id=corpus_id).where(blocks.c.position >= first)
            connection.execute(some)
            if first == 0:
                connection.execute(table.delete().filter_by(id=corpus_id))
        yield Progress("Freeing space", 1 - first / count)


def pack_set(text: ParallelText) -> Job[PackedSet]:
    """Measure and compress every language, so that one short transaction can store them all."""
    rows = []
    for done, language in enumerate(text.texts):
        meter = CorpusMeter()
        packed = []
        for block in text.sentences(language):
            meter.add(block.data)
            meter.digest.update(lines := with_line_ends(block.data))
            packed.append(compress(lines))
            yield Progress("Importing", done / len(text.texts))
        row = {"language": language, "origin": f"From {text.name}.", "note": text.notice}
        rows.append((row | meter.as_columns(), packed))
    return rows


def add_set(
    connection: sa.Connection, rows: PackedSet, name: str, *, name_is_given: bool
) -> ParallelSet:
    """Store a packed set. One that the project has is not kept twice, unless given a new name."""
    contents = [(row["language"], row["sha256"]) for row, _ in rows]
    for known in sets_among(list_corpora(connection)).values():
        is_alike = [(it.language, it.sha256) for it in known.members] == contents
        if is_alike and (known.name == name or not name_is_given):
            return known
    name = names.free_set_name(connection, name, numbered=not name_is_given)
    for row, packed in rows:
        own = names.member_name(connection, name, row["language"])
        values = row | {"name": own, "parallel_set": name, "created": names.now()}
        corpus_id = connection.execute(schema.corpora.insert().values(values)).lastrowid
        blocks = [{"position": position, "data": data} for position, data in enumerate(packed)]
        connection.execute(schema.blocks.insert().values(corpus_id=corpus_id), blocks)
    return sets_among(list_corpora(connection))[name]
