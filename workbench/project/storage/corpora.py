"""A corpus is a row, and text that never changes and is stored as compressed blocks."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from workbench.base.jobs import Job, Progress
from workbench.corpus.parallel import ParallelText
from workbench.project.items import Corpus, DeletedError, ParallelSet
from workbench.project.storage import archives, schema
from workbench.project.storage.database import Database, GarbledRowError
from workbench.text.blocks import BLOCK_BYTES, Block
from workbench.text.passages import PassageCutter
from workbench.text.totals import Meter

_LARGEST_BLOCK_BYTES = 64 * BLOCK_BYTES
_COLUMNS = ("id", "name", "sha256", "origin", "note", "language", "parallel_set")
_TOTALS = ("documents", "bytes", "words", "passages")


class StoredBlocks(Sequence[bytes]):
    """This reads each block of a corpus in its own transaction, so it keeps no writer waiting."""

    def __init__(self, database: Database, corpus: Corpus) -> None:
        self._database, self._corpus = database, corpus
        last = sa.select(sa.func.max(schema.blocks.c.position)).filter_by(corpus_id=corpus.id)
        with database.reading() as connection:
            self._require_corpus(connection)
            self._count: int = (connection.scalar(last) or 0) + 1

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, position: int) -> bytes:  # type: ignore[override]
        if not 0 <= position < self._count:
            raise IndexError(position)
        place = {"corpus_id": self._corpus.id, "position": position}
        with self._database.reading() as connection:
            packed = connection.scalar(sa.select(schema.blocks.c.data).filter_by(**place))
            if packed is None:
                self._require_corpus(connection)
        try:
            data = archives.unpack(packed, _LARGEST_BLOCK_BYTES)
        except ValueError as error:
            raise self._database.damaged(f"“{self._corpus.name}”") from error
        return data.replace(b"\n", b"") if self._corpus.is_read_as_sentences else data

    def _require_corpus(self, connection: sa.Connection) -> None:
        identity = {"id": self._corpus.id, "sha256": self._corpus.sha256, "deleted": 0}
        if connection.scalar(sa.select(schema.corpora.c.name).filter_by(**identity)) is None:
            raise DeletedError(self._corpus.name)


class CorpusMeter(Meter):
    """This meter works out the totals and the hash that a project lists for a corpus."""

    def __init__(self) -> None:
        super().__init__()
        self._cutter, self._passages = PassageCutter(), 0
        self.digest = hashlib.sha256()
        """The hash of the text as it is stored, which the caller feeds."""

    def add(self, data: bytes, weight: int = 1) -> None:
        super().add(data, weight)
        self._passages += len(self._cutter.cut(data).texts)

    def as_columns(self) -> dict[str, Any]:
        """Return the hash and the totals as a corpus's row holds them."""
        totals = asdict(self.totals) | {"passages": self._passages}
        return {"sha256": self.digest.hexdigest(), "totals": totals}


def list_corpora(connection: sa.Connection, *, in_trash: bool = False) -> list[Corpus]:
    """Return the complete corpora, oldest first."""
    table = schema.corpora
    query = table.select().where(table.c.name.is_not(None), (table.c.deleted > 0) == in_trash)
    return [
        Corpus(**{name: getattr(row, name) for name in _COLUMNS}, **_totals(row.totals))
        for row in connection.execute(query.order_by(table.c.id))
    ]


def _totals(stored: Any) -> dict[str, Any]:
    try:
        return {name: int(stored[name]) for name in _TOTALS}
    except (LookupError, TypeError, ValueError) as error:
        raise GarbledRowError from error


def read_blocks(database: Database, corpora: Iterable[Corpus]) -> Iterator[Block]:
    """Yield the text of corpora, with their weights."""
    stored = [(StoredBlocks(database, corpus), corpus.weight) for corpus in corpora]
    total, done = sum(len(blocks) for blocks, _ in stored), 0
    for blocks, weight in stored:
        for data in blocks:
            done += 1
            yield Block(data, done / total, weight)


def read_set(database: Database, members: Sequence[Corpus]) -> Job[ParallelText]:
    """Read corpora as the languages of one parallel text."""
    texts = {}
    for done, corpus in enumerate(members):
        yield Progress("Reading the languages", done / len(members))
        texts[str(corpus.language)] = b"".join(StoredBlocks(database, corpus))
    name = members[0].parallel_set or members[0].name
    return ParallelText(name, texts, ParallelSet(tuple(members)).note)
