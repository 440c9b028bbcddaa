"""Corpora in a project: immutable, and stored as compressed blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from workbench.base.wording import listed
from workbench.project import archives, names, schema
from workbench.project.database import Database, GarbledRowError
from workbench.text.blocks import BLOCK_BYTES, Block
from workbench.text.passages import PassageCutter
from workbench.text.totals import Meter

TRAINING, DEVELOPMENT, INHERITED = "training", "development", "inherited"
"""What a run used a source for. An extension inherits those of the tokenizer that it extends."""

_LARGEST_BLOCK_BYTES = 64 * BLOCK_BYTES
_TOTALS = ("documents", "bytes", "words", "passages")


@dataclass(frozen=True)
class Source:
    """What an experiment records of a corpus."""

    name: str = field(compare=False)
    sha256: str = field(repr=False)
    weight: int = field(default=1, compare=False, kw_only=True)
    """How many times it counts in training. The project lists each corpus with 1."""
    language: str | None = field(default=None, compare=False, kw_only=True, repr=False)
    role: str = field(default=TRAINING, compare=False, kw_only=True, repr=False)
    held_out: float = field(default=0, compare=False, kw_only=True, repr=False)
    """Of an inherited one: the share that its own run held out."""
    with_line_ends: bool = field(default=False, compare=False, kw_only=True, repr=False)
    """Whether the run read a parallel text with its line ends, as those of format 3 did."""


@dataclass(frozen=True)
class Corpus(Source):
    """It stays equal to itself when it is renamed, annotated or weighted."""

    documents: int
    bytes: int
    words: int
    passages: int = field(repr=False)
    origin: str = field(repr=False, compare=False)
    note: str = field(repr=False, compare=False)
    id: int = field(repr=False)
    parallel_set: str | None = field(default=None, compare=False, kw_only=True, repr=False)

    @property
    def is_read_as_sentences(self) -> bool:
        """The lines of a parallel text are stored with their ends, and read without them."""
        return self.parallel_set is not None and not self.with_line_ends


def training_text(sources: Iterable[Source]) -> str:
    trained = (source for source in sources if source.role == TRAINING)
    return listed([it.name + f" × {it.weight:,}" * (it.weight > 1) for it in trained], most=8)


class StoredBlocks(Sequence[bytes]):
    """Each block is read in a transaction of its own, so a slow reader blocks no writer."""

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
        identity = {"id": self._corpus.id, "sha256": self._corpus.sha256}
        if connection.scalar(sa.select(schema.corpora.c.name).filter_by(**identity)) is None:
            raise names.deleted(self._corpus.name)


class CorpusMeter(Meter):
    """Measures what a project lists of a corpus."""

    def __init__(self) -> None:
        super().__init__()
        self._cutter, self._passages = PassageCutter(), 0

    def add(self, data: bytes, weight: int = 1) -> None:
        super().add(data, weight)
        self._passages += len(self._cutter.cut(data).texts)

    def as_json(self) -> dict[str, int]:
        return asdict(self.totals) | {"passages": self._passages}


def list_corpora(connection: sa.Connection) -> list[Corpus]:
    table = schema.corpora
    rows = connection.execute(table.select().where(table.c.name.is_not(None)).order_by(table.c.id))
    return [
        Corpus(
            row.name,
            row.sha256,
            *_totals(row.totals),
            row.origin,
            row.note,
            row.id,
            language=row.language,
            parallel_set=row.parallel_set,
        )
        for row in rows
    ]


def _totals(stored: Any) -> tuple[int, int, int, int]:
    try:
        documents, size, words, passages = (int(stored[name]) for name in _TOTALS)
    except (LookupError, TypeError, ValueError) as error:
        raise GarbledRowError from error
    return documents, size, words, passages


def read_blocks(database: Database, corpora: Iterable[Corpus]) -> Iterator[Block]:
    stored = [(StoredBlocks(database, corpus), corpus.weight) for corpus in corpora]
    total, done = sum(len(blocks) for blocks, _ in stored), 0
    for blocks, weight in stored:
        for data in blocks:
            done += 1
            yield Block(data, done / total, weight)


def describe_corpus(database: Database, corpus: Corpus, name: str, note: str) -> None:
    with database.writing() as connection:
        names.describe(connection, schema.corpora, corpus.id, name, note)
        links = schema.experiment_corpora.update().filter_by(corpus_id=corpus.id)
        connection.execute(links.values(name=name))
