"""The latest word tables, kept in memory so that another run on the same text counts nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.base.jobs import Job
from workbench.project.corpora import Corpus
from workbench.text.batches import NOTHING
from workbench.text.counting.word_table import WordTable
from workbench.text.passages import HeldOut
from workbench.text.pipeline import Pipeline

_MOST_TABLES = 4
_MOST_BYTES = 200 * 10**6
"""Of all but the latest."""


class TableKey(NamedTuple):
    texts: tuple[tuple[str, int, bool], ...]
    pipeline: Pipeline
    held_out: HeldOut
    word_counts: bool

    @classmethod
    def of(
        cls,
        corpora: Sequence[Corpus],
        pipeline: Pipeline,
        held_out: HeldOut = NOTHING,
        word_counts: bool = False,
    ) -> "TableKey":
        texts = tuple((it.sha256, it.weight, it.is_read_as_sentences) for it in corpora)
        return cls(texts, pipeline, held_out, word_counts)


class WordTables:
    """The dictionary is replaced and never changed, so threads need no lock."""

    def __init__(self) -> None:
        self._tables: dict[TableKey, WordTable] = {}

    def remembered(self, key: TableKey, count: Callable[[], Job[WordTable]]) -> Job[WordTable]:
        if (table := self._tables.get(key)) is None:
            self._tables = self._others(key)
            table = yield from count()
        self._tables = self._others(key) | {key: table}
        return table

    def _others(self, latest: TableKey) -> dict[TableKey, WordTable]:
        kept = [item for item in self._tables.items() if item[0] != latest][1 - _MOST_TABLES :]
        while sum(it.words.values.nbytes + 2 * it.counts.nbytes for _, it in kept) > _MOST_BYTES:
            del kept[0]
        return dict(kept)
