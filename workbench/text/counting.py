"""Counting a corpus's distinct words, once, in threads. All later work uses the counts."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple, dataclass
from itertools import pairwise
from queue import SimpleQueue

import numpy as np

from workbench.errors import WorkbenchError
from workbench.jobs import Job, Progress
from workbench.kernels import Bytes, Int32s, Int64s, kernel, with_room
from workbench.text import scanner
from workbench.text.batches import Batch, batches, counted_lines
from workbench.text.blocks import MARKERS, SPECIAL_TOKEN, Block
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, concatenate
from workbench.text.totals import TextTotals
from workbench.text.word_set import WordSet

MOST_THREADS = 8
"""Each has a word table of its own, and one reader cannot feed more."""

_FIRST = 2
"""The column of a tally, after its two counts, that has the word's earliest place."""
_HELD_OUT_PLACES = 1 << 62
_WORDS_PER_STEP = 1 << 18
_BYTES_PER_PART = 1 << 18


@dataclass(frozen=True)
class WordTable:
    """Each array has a column for the training text, then one for the held-out text."""

    words: Ragged
    """In order of first occurrence; words that are only held out come last."""
    counts: Int64s
    special_tokens: Int64s
    totals: tuple[TextTotals, TextTotals]
    special_counts: dict[str, int]
    """How often each special token occurs in all the text."""

    def in_parts(self) -> Iterator[tuple[Ragged, Int64s, float]]:
        """Words and their counts, a few milliseconds' work at a time, and the share done."""
        size = int(self.words.bounds[-1])
        starts = np.unique(self.words.bounds.searchsorted(range(0, size, _BYTES_PER_PART)))
        for start, stop in pairwise(np.union1d(starts, [len(self.words)]).tolist()):
            words = self.words.rows(start, stop)
            yield words.compact(), self.counts[start:stop], int(words.bounds[-1]) / size


def joined(tables: Sequence[WordTable]) -> WordTable:
    """One after the other, so that a word may have several rows."""
    totals = np.sum([[astuple(side) for side in table.totals] for table in tables], axis=0)
    training, held_out = (TextTotals(*side) for side in totals.tolist())
    return WordTable(
        words=concatenate([table.words for table in tables]),
        counts=np.concatenate([table.counts for table in tables]),
        special_tokens=np.sum([table.special_tokens for table in tables], axis=0),
        totals=(training, held_out),
        special_counts=sum((Counter(table.special_counts) for table in tables), Counter()),
    )


def count_words(
    blocks: Iterable[Block],
    pipeline: Pipeline,
    *,
    held_out: float = 0,
    word_counts: bool = False,
    threads: int | None = None,
) -> Job[WordTable]:
    """With `word_counts`, each line is a word and the number of times that it occurs."""
    if threads is not None and not 1 <= threads <= 256:
        raise WorkbenchError(f"The number of threads must be 1 to 256, not {threads}.")
    threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
    tallies = [_Tally() for _ in range(threads if pipeline.is_compiled else 1)]
    idle: SimpleQueue[_Tally] = SimpleQueue()
    for tally in tallies:
        idle.put(tally)

    def count(batch: Batch, number: int) -> None:
        tally = idle.get()
        try:
            tally.add_batch(batch, number, pipeline)
        finally:
            idle.put(tally)

    cut = counted_lines(blocks) if word_counts else batches(blocks, pipeline, held_out)
    pool = ThreadPoolExecutor(len(tallies), thread_name_prefix="count")
    try:
        pending: deque[Future[None]] = deque()
        for number, batch in enumerate(cut):
            pending.append(pool.submit(count, batch, number))
            while len(pending) > 2 * len(tallies):
                yield from _wait(pending.popleft(), batch.fraction)
        for future in pending:
            yield from _wait(future, 1)
    finally:
        pool.shutdown(cancel_futures=True)

    total = tallies[0]
    for tally in tallies[1:]:
        yield from total.add_tally(tally)
    if not total.totals[:, scanner.BYTES].any():
        raise WorkbenchError("The corpus is empty: it has no text.")
    return total.table()


def _wait(future: Future[None], fraction: float | None) -> Job[None]:
    while True:
        yield Progress("Counting words", fraction)
        try:
            return future.result(timeout=0.05)
        except TimeoutError:
            continue


class _Tally:
    def __init__(self) -> None:
        self._words = WordSet()
        self._counts: Int64s = np.zeros((0, 3), np.int64)
        self._specials: Counter[bytes] = Counter()
        self.totals = np.zeros((2, 4), np.int64)
        # The markers are counted like words, under the first numbers.
        self._number(Ragged(scanner.padded(MARKERS), np.arange(len(MARKERS) + 1)))

    def add_batch(self, batch: Batch, number: int, pipeline: Pipeline) -> None:
        sides = batch.sides()
        continued = batch.inherited_side is not None
        weights = np.full(len(sides), batch.weights, np.int64)
        self.totals += scanner.totals(batch.data, sides, weights, starts_inside_word=continued)
        marked, found = pipeline.cut_special_tokens(batch.data)
        if found:
            text = np.frombuffer(marked, np.uint8)
            is_special = text[text >= SPECIAL_TOKEN[0]] == SPECIAL_TOKEN[0]
            documents = np.cumsum(~is_special)[is_special]
            for token, weight in zip(found, weights[documents].tolist(), strict=True):
                self._specials[token] += weight
        numbers = self._number(pipeline.split(marked, continued=continued))
        _count(numbers, sides, weights, number << 32, self._counts)

    def add_tally(self, other: "_Tally") -> Job[None]:
        self.totals += other.totals
        self._specials += other._specials
        for start in range(0, len(other._words), _WORDS_PER_STEP):
            numbers = self._number(other._words.words.rows(start, start + _WORDS_PER_STEP))
            ours, theirs = self._counts[numbers], other._counts[start : start + len(numbers)]
            ours[:, :_FIRST] += theirs[:, :_FIRST]
            ours[:, _FIRST] = np.minimum(ours[:, _FIRST], theirs[:, _FIRST])
            self._counts[numbers] = ours
            yield Progress("Counting words", 1)

    def table(self) -> WordTable:
        order = len(MARKERS) + np.argsort(self._counts[len(MARKERS) : len(self._words), _FIRST])
        training, held_out = (TextTotals(*side) for side in self.totals.tolist())
        return WordTable(
            words=self._words.words.take(order),
            counts=np.ascontiguousarray(self._counts[order, :_FIRST]),
            special_tokens=self._counts[1, :_FIRST].copy(),
            totals=(training, held_out),
            special_counts={token.decode(): times for token, times in self._specials.items()},
        )

    def _number(self, words: Ragged) -> Int32s:
        known = len(self._words)
        numbers = self._words.add(words)
        self._counts = with_room(self._counts, len(self._words))
        self._counts[known : len(self._words), _FIRST] = np.iinfo(np.int64).max
        return numbers


@kernel
def _count(
    numbers: Int32s, sides: Bytes, weights: Int64s, first_place: int, counts: Int64s
) -> None:
    document = 0
    for index, word in enumerate(numbers):
        side = sides[document]
        counts[word, side] += weights[document]
        place = first_place + index + side * _HELD_OUT_PLACES
        counts[word, _FIRST] = min(counts[word, _FIRST], place)
        document += word == 0
