"""Parity-aware BPE: the language with the most tokens on a parallel text chooses each merge."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, relabelled
from workbench.corpus.parallel import ParallelText
from workbench.families.settings import Settings
from workbench.families.trainer import Balance, Parity
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable, joined
from workbench.text.totals import TextTotals


@dataclass(frozen=True)
class Languages:
    """A corpus for each language, under its name in the development text."""

    corpora: Mapping[str, Iterable[Block]]
    development: ParallelText

    def __post_init__(self) -> None:
        require_several(len(self.corpora))

    def count(
        self, count: Callable[[Iterable[Block]], Job[WordTable]], settings: Settings
    ) -> Job[tuple[WordTable, Parity]]:
        """The development text's words are in the table too, where they count for nothing."""
        tables, costs = [], []
        for done, (language, blocks) in enumerate(self.corpora.items()):
            progress = Progress("Counting words", done / len(self.corpora))
            trained = yield from relabelled(count(blocks), progress)
            sentences = self.development.sentences(language)
            judged = yield from relabelled(count_words(sentences, settings.pipeline), progress)
            tables += [trained, _weightless(judged)]
            costs.append(
                np.append(np.zeros(len(trained.words), np.int64), judged.counts[:, TRAINING])
            )
        groups = np.repeat(np.arange(len(costs), dtype=np.int32), [len(each) for each in costs])
        table = joined(tables)
        # Words that are not trained on come last, or their places would settle ties.
        order = np.argsort(table.counts[:, TRAINING] == 0, kind="stable")
        table = replace(table, words=table.words.take(order), counts=table.counts[order])
        balance = Balance(groups[order], np.concatenate(costs)[order], settings.global_merges or 0)
        return table, Parity(tuple(self.corpora), balance)


def require_several(languages: int) -> None:
    if languages < 2:
        raise WorkbenchError("Parity-aware BPE needs corpora in at least two languages.")


def _weightless(table: WordTable) -> WordTable:
    return replace(
        table,
        counts=0 * table.counts,
        special_tokens=0 * table.special_tokens,
        totals=(TextTotals(), TextTotals()),
        special_counts={},
        sample=b"",
    )
