"""A word table reduces a corpus to its distinct words and their counts, for all later work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np

from workbench.base.kernels import Int64s
from workbench.text.ragged import Ragged, concatenate
from workbench.text.sample import Sample
from workbench.text.totals import TextTotals

_BYTES_PER_PART = 1 << 18


@dataclass(frozen=True)
class WordTable:
    """A word table holds the distinct words of a corpus and how often each occurs.

    `counts`, `special_tokens` and `totals` give the training text first, then the held-out text.
    """

    words: Ragged
    """The words in order of first occurrence. Those that are only held out come last."""
    counts: Int64s
    special_tokens: Int64s
    """The number of occurrences of all special tokens together."""
    totals: tuple[TextTotals, TextTotals]
    special_counts: dict[str, int]
    """The number of occurrences of each special token, in all the text."""
    bytes_read: int
    """The number of bytes that were read, ignoring weights."""
    sample: bytes
    """A little of the original text, with which to check what a tokenizer loses."""
    overlap: float = 0
    """The share of the held-out text that also occurs in the training text."""

    def in_parts(self) -> Iterator[tuple[Ragged, Int64s, float]]:
        """Yield words, their counts and the share done, a few milliseconds' work at a time."""
        size = int(self.words.bounds[-1])
        starts = np.unique(self.words.bounds.searchsorted(range(0, size, _BYTES_PER_PART)))
        for start, stop in pairwise(np.union1d(starts, [len(self.words)]).tolist()):
            words = self.words.rows(start, stop)
            yield words.compact(), self.counts[start:stop], int(words.bounds[-1]) / size


def joined(tables: Sequence[WordTable]) -> WordTable:
    """Concatenate word tables. A word that is in several of them gets several rows."""
    totals = np.sum([[astuple(side) for side in table.totals] for table in tables], axis=0)
    training, held_out = (TextTotals(*side) for side in totals.tolist())
    sample = Sample()
    for table in tables:
        sample.add(table.sample)
    return WordTable(
        words=concatenate([table.words for table in tables]),
        counts=np.concatenate([table.counts for table in tables]),
        special_tokens=np.sum([table.special_tokens for table in tables], axis=0),
        totals=(training, held_out),
        special_counts=sum((Counter(table.special_counts) for table in tables), Counter()),
        bytes_read=sum(table.bytes_read for table in tables),
        sample=sample.data,
        overlap=sum(it.overlap * it.totals[1].bytes for it in tables) / max(held_out.bytes, 1),
    )
