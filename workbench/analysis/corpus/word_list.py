"""A word list counts a corpus's distinct words by Unicode's word boundaries.

No such word spans whitespace. So kernels count what whitespace separates, and only the distinct
ones among those are then cut at word boundaries.
"""

from typing import NamedTuple

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Bytes, Int32s, Int64s, kernel, with_capacity
from workbench.text.blocks import DOCUMENT_END, LOWEST_MARKER, to_marked_text
from workbench.text.counting.word_set import WordSet
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.text.scanner import padded
from workbench.text.splits import pattern_for
from workbench.text.unicode import code_points
from workbench.text.word_boundaries import word_spans

WHITESPACE_WORDS = Pipeline(pattern_for("whitespace"), spaces="dropped")

_ALL, _HELD_OUT, _FIRST = range(3)
_ROWS_PER_STEP = 1 << 13


class Listed(NamedTuple):
    """These arrays hold the distinct words and their counts."""

    words: Ragged
    """The words in order of first occurrence."""
    counts: Int64s
    held_out: Int64s
    """How many of those occurrences are held out."""
    firsts: Int64s
    """How many words between whitespace had been read with each one's first occurrence."""


class WordList:
    """A word list counts the chunks between whitespace, and in the end cuts them into words."""

    def __init__(self) -> None:
        self._chunks = WordSet()
        self._counts: Int64s = np.zeros((0, 3), np.int64)
        """A row for each of the chunks between whitespace. Those of the markers stay at zero."""
        self._seen = 0

    def add(self, data: bytes, held_out: bytes) -> None:
        """Count the chunks of `data`. `held_out` repeats the passages of it that are held out."""
        for column, text in ((_ALL, data), (_HELD_OUT, held_out)):
            chunks = WHITESPACE_WORDS.split(text)
            numbers = self._chunks.add(chunks)
            self._counts = with_capacity(self._counts, len(self._chunks))
            self._seen = _tally(
                chunks.values, chunks.bounds, numbers, column, self._seen, self._counts
            )

    def by_word_boundaries(self) -> Job[Listed]:
        """Cut the distinct chunks into words, and sum the counts of each word."""
        rows = np.flatnonzero(self._counts[:, _FIRST])
        rows = rows[np.argsort(self._counts[rows, _FIRST], kind="stable")]
        distinct, counts = WordSet(), np.zeros((0, 3), np.int64)
        for start in range(0, len(rows), _ROWS_PER_STEP):
            some = rows[start : start + _ROWS_PER_STEP]
            words, owners = _words_in(self._chunks.words.take(some))
            numbers, own = distinct.add(words), self._counts[some[owners]]
            counts = with_capacity(counts, len(distinct))
            for column in (_ALL, _HELD_OUT):
                np.add.at(counts[:, column], numbers, own[:, column])
            present, earliest = np.unique(numbers, return_index=True)
            is_new = counts[present, _FIRST] == 0
            counts[present[is_new], _FIRST] = own[earliest[is_new], _FIRST]
            yield Progress("Listing the words", start / len(rows))
        return Listed(distinct.words, *counts[: len(distinct)].T)


def _words_in(chunks: Ragged) -> tuple[Ragged, Int64s]:
    """Return the words in order, and the row of the chunk that has each."""
    text = np.insert(chunks.values, chunks.bounds[1:], DOCUMENT_END[0])
    byte_of = np.append(np.flatnonzero(text & 0xC0 != 0x80), len(text))
    spans = byte_of[word_spans(code_points(to_marked_text(text.tobytes())))]
    words = Ragged(text, spans.ravel()).take(np.arange(0, spans.size, 2))
    owners = np.flatnonzero(text == DOCUMENT_END[0]).searchsorted(spans[:, 0])
    return Ragged(padded(words.values.tobytes()), words.bounds), owners


@kernel
def _tally(
    text: Bytes, bounds: Int64s, numbers: Int32s, column: int, seen: int, counts: Int64s
) -> int:
    """Add to `counts` in place, going on from `seen` running words, and return their new number."""
    for index, word in enumerate(numbers):
        if text[bounds[index]] < LOWEST_MARKER:
            counts[word, column] += 1
            if column == _ALL:
                seen += 1
                counts[word, _FIRST] = counts[word, _FIRST] or seen
    return seen
