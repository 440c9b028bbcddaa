"""Corpora in a project: immutable, and stored as compressed blocks."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from workbench.corpus.compression import compress, zstd
from workbench.corpus.statistics import Meter
from workbench.errors import WorkbenchError
from workbench.project import names, schema
from workbench.project.database import Database
from workbench.text.blocks import BLOCK_BYTES, Block
from workbench.text.totals import TextTotals

_BLOCKS_PER_TRANSACTION = 8
_LARGEST_BLOCK_BYTES = 64 * BLOCK_BYTES


@dataclass(frozen=True)
class Corpus:
    name: str
    documents: int
    bytes: int
    words: int
    sha256: str = field(repr=False)
    id: int = field(repr=False)


def list_corpora(connection: sa.Connection) -> list[Corpus]:
    table = schema.corpora
    rows = connection.execute(table.select().where(table.c.name.is_not(None)).order_by(table.c.id))
    return [_corpus(row.name, TextTotals(**row.totals), row.sha256, row.id) for row in rows]


def read_blocks(database: Database, corpora: Iterable[Corpus]) -> Iterator[Block]:
    """Each block is read in a transaction of its own, so a slow reader blocks no writer."""
    table = schema.blocks
    places: list[tuple[Corpus, int]] = []
    for corpus in corpora:
        with database.reading() as connection:
            last = sa.select(sa.func.max(table.c.position)).where(table.c.corpus_id == corpus.id)
            places += ((corpus, at) for at in range((connection.scalar(last) or 0) + 1))
    for done, (corpus, position) in enumerate(places, start=1):
        query = sa.select(table.c.data).filter_by(corpus_id=corpus.id, position=position)
        with database.reading() as connection:
            packed = connection.scalar(query)
        yield Block(unpack(database, packed, _LARGEST_BLOCK_BYTES, corpus.name), done / len(places))


def unpack(database: Database, packed: object, most_bytes: int, owner: str) -> bytes:
    with suppress(zstd.ZstdError):
        if isinstance(packed, bytes):
            unpacker = zstd.ZstdDecompressor()
            data = unpacker.decompress(packed, most_bytes)
            if unpacker.eof:
                return data
    raise database.damaged(f"“{owner}”")


class Import:
    """A corpus on its way in. Nobody sees it before `complete`."""

    def __init__(self, database: Database, corpus_id: int) -> None:
        self._database = database
        self._id = corpus_id
        self._meter = Meter()
        self._hash = hashlib.sha256()

    def store(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Pass the blocks on, storing each."""
        rows: list[dict[str, object]] = []
        position = 0
        for block in blocks:
            if block.data:
                self._meter.add(block.data)
                self._hash.update(block.data)
                rows.append({"position": position, "data": compress(block.data)})
                position += 1
            if len(rows) == _BLOCKS_PER_TRANSACTION:
                self._write(rows)
            yield block
        self._write(rows)

    def complete(self, connection: sa.Connection, name: str, *, name_is_given: bool) -> Corpus:
        """Text that the project has already is not kept twice, unless it is given a new name."""
        sha256, totals = self._hash.hexdigest(), self._meter.totals
        for corpus in list_corpora(connection):
            if corpus.sha256 == sha256 and (corpus.name == name or not name_is_given):
                return corpus
        name = names.free_name(connection, schema.corpora, name, numbered=not name_is_given)
        values = {"name": name, "sha256": sha256, "totals": asdict(totals)}
        connection.execute(schema.corpora.update().filter_by(id=self._id).values(values))
        return _corpus(name, totals, sha256, self._id)

    def _write(self, rows: list[dict[str, object]]) -> None:
        if rows:
            with self._database.writing() as connection:
                connection.execute(schema.blocks.insert().values(corpus_id=self._id), rows)
            rows.clear()


@contextmanager
def importing(database: Database) -> Iterator[Import]:
    """On the way out, an import that was not completed is removed."""
    table = schema.corpora
    with database.writing() as connection:
        corpus_id = connection.execute(table.insert().values(created=names.now())).lastrowid
    try:
        yield Import(database, corpus_id)
    finally:
        # If the file cannot be written any more, the first error is the one to report.
        with suppress(WorkbenchError), database.writing() as connection:
            connection.execute(table.delete().filter_by(id=corpus_id, name=None))


def _corpus(name: str, totals: TextTotals, sha256: str, corpus_id: int) -> Corpus:
    return Corpus(name, totals.documents, totals.bytes, totals.words, sha256, corpus_id)
