"""A tally counts words batch by batch. Tallies add up to the same result in any order."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s, kernel, with_capacity
from workbench.text import scanner
from workbench.text.batches import Batch
from workbench.text.blocks import MARKERS, SPECIAL_TOKEN, count_documents
from workbench.text.counting.word_table import WordTable
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.text.totals import TextTotals
from workbench.text.word_set import WordSet

STAGE = "Counting words"

_FIRST = 2
"""The column of the counts that holds a word's first position, after training and held-out."""
_HELD_OUT_PLACES = 1 << 62
_WORDS_PER_STEP = 1 << 18


class TallyCounts(NamedTuple):
    """This holds a tally's counts without its hash table, ready to be added to another tally."""

    words: Ragged
    counts: Int64s
    totals: Int64s
    specials: Counter[str]
    bytes_read: int


class Tally:
    """A tally holds the running word counts of the batches that one worker has seen."""

    def __init__(self) -> None:
        self._words = WordSet.with_markers()
        self._counts: Int64s = np.zeros((len(MARKERS), 3), np.int64)
        self._specials: Counter[str] = Counter()
        self._totals = np.zeros((2, 4), np.int64)
        self._finished_words, self.bytes_read = len(MARKERS), 0

    @property
    def words(self) -> Ragged:
        """The markers, then the distinct words in `bytes_read`. A batch at work is left out."""
        return self._words.words.rows(0, self._finished_words)

    def add_batch(self, batch: Batch, number: int, pipeline: Pipeline) -> None:
        """Split a batch into words and count them. `number` is the batch's index in the corpus."""
        continued = bool(batch.lead)
        weights = np.full(count_documents(batch.data) + 1, batch.weights, np.int64)
        self._totals[batch.side] += scanner.totals(
            batch.data, weights, starts_inside_word=continued
        )
        stages = pipeline.run(batch.data, continued=continued)
        if len(found := stages.found.tokens):
            text = stages.split.array
            is_special = text[text >= SPECIAL_TOKEN[0]] == SPECIAL_TOKEN[0]
            times = np.zeros(len(pipeline.added), np.int64)
            np.add.at(times, found, weights[np.cumsum(~is_special)[is_special]])
            for token in np.flatnonzero(times).tolist():
                self._specials[pipeline.special_tokens[token]] += int(times[token])
        numbers = self._number(stages.words)
        _count(numbers, batch.side, weights, number << 32, self._counts)
        self.bytes_read += len(batch.data)
        self._finished_words = len(self._words)

    def as_counts(self) -> TallyCounts:
        """Return the counts so far, in the form that `add` takes."""
        words = self.words
        text = words.values[: words.bounds[-1] + scanner.PADDING]
        counts = self._counts[: len(words)]
        return TallyCounts(
            Ragged(text, words.bounds), counts, self._totals, self._specials, self.bytes_read
        )

    def add(self, other: TallyCounts, fraction: float | None) -> Job[None]:
        """Add another tally's counts to this one, reporting `fraction` as the progress."""
        self._totals += other.totals
        self._specials += other.specials
        self.bytes_read += other.bytes_read
        for start in range(0, len(other.words), _WORDS_PER_STEP):
            numbers = self._number(other.words.rows(start, start + _WORDS_PER_STEP))
            _add_counts(numbers, other.counts[start:], self._counts)
            self._finished_words = len(self._words)
            yield Progress(STAGE, fraction)

    def table(self, sample: bytes) -> WordTable:
        """Return the finished word table, with its words in order of first occurrence."""
        order = len(MARKERS) + np.argsort(self._counts[len(MARKERS) : len(self._words), _FIRST])
        training, held_out = (TextTotals(*side) for side in self._totals.tolist())
        return WordTable(
            words=self.words.take(order),
            counts=np.ascontiguousarray(np.take(self._counts, order, axis=0)[:, :_FIRST]),
            special_tokens=self._counts[MARKERS.index(SPECIAL_TOKEN), :_FIRST].copy(),
            totals=(training, held_out),
            special_counts=dict(self._specials),
            bytes_read=self.bytes_read,
            sample=sample,
        )

    def _number(self, words: Ragged) -> Int32s:
        """Return each word's row in the counts, adding rows for new words."""
        known = len(self._words)
        numbers = self._words.add(words)
        self._counts = with_capacity(self._counts, len(self._words))
        self._counts[known : len(self._words), _FIRST] = np.iinfo(np.int64).max
        return numbers


@kernel
def _count(numbers: Int32s, side: int, weights: Int64s, first_place: int, counts: Int64s) -> None:
    document = 0
    for index, word in enumerate(numbers):
        row = counts[np.uint64(word)]
        row[np.uint64(side)] += weights[np.uint64(document)]
        row[_FIRST] = min(row[_FIRST], first_place + index + side * _HELD_OUT_PLACES)
        document += word == 0


@kernel
def _add_counts(numbers: Int32s, theirs: Int64s, counts: Int64s) -> None:
    for row, word in enumerate(numbers):
        for side in range(_FIRST):
            counts[word, side] += theirs[row, side]
        counts[word, _FIRST] = min(counts[word, _FIRST], theirs[row, _FIRST])
