"""Counting a corpus's distinct words, once, in threads. All later work uses the counts."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue

import numpy as np

from workbench.errors import WorkbenchError
from workbench.jobs import Job, Progress
from workbench.kernels import Bytes, Int32s, Int64s, kernel, with_room
from workbench.text import scanner
from workbench.text.batches import Batch, batches
from workbench.text.blocks import DOCUMENT_END, SPECIAL_TOKEN, Block
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.text.totals import TextTotals
from workbench.text.word_set import WordSet

MOST_THREADS = 8
"""Each has a word table of its own, and one reader cannot feed more."""

_FIRST = 2
"""The column of a tally, after its two counts, that has the word's earliest place."""
_HELD_OUT_PLACES = 1 << 62
_WORDS_PER_STEP = 1 << 18


@dataclass(frozen=True)
class WordTable:
    """Each array has a column for the training text, then one for the held-out text."""

    words: Ragged
    """In order of first occurrence; words that are only held out come last."""
    counts: Int64s
    special_tokens: Int64s
    totals: tuple[TextTotals, TextTotals]


def count_words(
    blocks: Iterable[Block], pipeline: Pipeline, *, held_out: float = 0, threads: int | None = None
) -> Job[WordTable]:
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

    pool = ThreadPoolExecutor(len(tallies), thread_name_prefix="count")
    try:
        pending: deque[Future[None]] = deque()
        for number, batch in enumerate(batches(blocks, pipeline, held_out)):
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
        self.totals = np.zeros((2, 4), np.int64)
        # The markers are counted like words, under the first two numbers.
        self._number(Ragged(scanner.padded(DOCUMENT_END + SPECIAL_TOKEN), np.arange(3)))

    def add_batch(self, batch: Batch, number: int, pipeline: Pipeline) -> None:
        sides = batch.sides()
        continued = batch.inherited_side is not None
        self.totals += scanner.totals(batch.data, sides, starts_inside_word=continued)
        marked, _ = pipeline.cut_special_tokens(batch.data)
        numbers = self._number(pipeline.split(marked))
        _count(numbers, sides, number << 32, self._counts)

    def add_tally(self, other: "_Tally") -> Job[None]:
        self.totals += other.totals
        for start in range(0, len(other._words), _WORDS_PER_STEP):
            numbers = self._number(other._words.words.rows(start, start + _WORDS_PER_STEP))
            ours, theirs = self._counts[numbers], other._counts[start : start + len(numbers)]
            ours[:, :_FIRST] += theirs[:, :_FIRST]
            ours[:, _FIRST] = np.minimum(ours[:, _FIRST], theirs[:, _FIRST])
            self._counts[numbers] = ours
            yield Progress("Counting words", 1)

    def table(self) -> WordTable:
        order = 2 + np.argsort(self._counts[2 : len(self._words), _FIRST])
        training, held_out = (TextTotals(*side) for side in self.totals.tolist())
        return WordTable(
            words=self._words.words.take(order),
            counts=np.ascontiguousarray(self._counts[order, :_FIRST]),
            special_tokens=self._counts[1, :_FIRST].copy(),
            totals=(training, held_out),
        )

    def _number(self, words: Ragged) -> Int32s:
        known = len(self._words)
        numbers = self._words.add(words)
        self._counts = with_room(self._counts, len(self._words))
        self._counts[known : len(self._words), _FIRST] = np.iinfo(np.int64).max
        return numbers


@kernel
def _count(numbers: Int32s, sides: Bytes, first_place: int, counts: Int64s) -> None:
    document = 0
    for index, word in enumerate(numbers):
        side = sides[document]
        counts[word, side] += 1
        place = first_place + index + side * _HELD_OUT_PLACES
        counts[word, _FIRST] = min(counts[word, _FIRST], place)
        document += word == 0
