"""Cutting one text into words for a model, and tracing their tokens back to the text."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s, Scalar
from workbench.text.blocks import DOCUMENT_END, LOWEST_MARKER, SPECIAL_TOKEN
from workbench.text.counting.word_set import WordSet
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of, concatenate


class TextWords:
    """The pre-tokens of a text, without its special tokens and the ends of its documents."""

    def __init__(
        self, pipeline: Pipeline, data: bytes, specials_as_text: bool, *, distinct: bool
    ) -> None:
        """With `distinct`, `words` has each word once; otherwise it has every occurrence."""
        self._pipeline = pipeline
        cut = (data, []) if specials_as_text else pipeline.cut_special_tokens(data)
        self._marked, self.special_tokens = cut
        self._parts = pipeline.split(self._marked)
        """The words and the markers, in order."""
        self._numbers: Int32s | None = None
        """The number of each part among the distinct ones."""
        candidates = self._parts
        if distinct:
            known = WordSet()
            self._numbers, candidates = known.add(self._parts), known.words
        self._first_bytes = candidates.values[candidates.bounds[:-1]]
        (words,) = (self._first_bytes < LOWEST_MARKER).nonzero()
        self.words = candidates if len(words) == len(candidates) else candidates.take(words)

    @property
    def is_in_order(self) -> bool:
        """Whether the tokens of `words` are already those of the text."""
        return self._numbers is None and not self.special_tokens

    def in_order(self, by_word: Ragged, by_special: list[int]) -> Ragged:
        """Return a row for each word and marker in the text, from the rows by word and token."""
        if self.is_in_order and self.words is self._parts:
            return by_word
        others = Ragged(np.array(by_special, np.int32), np.array([0, *range(len(by_special) + 1)]))
        return concatenate([by_word, others]).take(self._rows)

    def by_document(self, in_order: Ragged) -> Ragged:
        """Join the rows that `in_order` returned into one for each document."""
        ends = np.flatnonzero(self._by_part(self._first_bytes) == DOCUMENT_END[0])
        return Ragged(in_order.values, np.append(0, in_order.bounds[ends]))

    def spans(self) -> Int64s:
        """Return each word's (start, end) in code points of the text, in order."""
        whole = Ragged(self.words.lengths.astype(np.int32), np.arange(len(self.words) + 1))
        is_word = self._rows[self._rows != len(self.words)] < len(self.words)
        return np.compress(is_word, self.offsets(whole), axis=0)

    def word_at(self, position: int) -> Ragged | None:
        """Return the word at a code point, or just before it. `words` must not be distinct."""
        spans = self.spans()
        rows = np.flatnonzero((spans[:, 0] <= position) & (position <= spans[:, 1]))
        return self.words.take(rows[-1:]) if len(rows) else None

    def offsets(self, widths_by_word: Ragged) -> Int64s:
        """Return each token's (start, end) in the text, given how many bytes it covers."""
        widths = self.in_order(widths_by_word, [1] * len(self.special_tokens))
        covered = bounds_of(widths.values)
        skipped = (self._parts.bounds[:-1] - covered[widths.bounds[:-1]]).repeat(widths.lengths)
        spans = np.array([covered[:-1] + skipped, covered[1:] + skipped]).T
        return self._pipeline.source_spans(self._marked, self.special_tokens, spans)

    @cached_property
    def _rows(self) -> Int64s:
        """The row of each part. Rows are the words', an empty one, and the special tokens'."""
        is_word, count = self._first_bytes < LOWEST_MARKER, len(self.words)
        rows = self._by_part(np.where(is_word, is_word.cumsum() - 1, count))
        is_special = self._by_part(self._first_bytes) == SPECIAL_TOKEN[0]
        rows[is_special] = count + 1 + np.arange(len(self.special_tokens))
        return rows

    def _by_part(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        return values if self._numbers is None else values[self._numbers]
