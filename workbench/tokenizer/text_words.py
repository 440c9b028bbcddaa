"""Cutting one text into words for a model, and tracing their tokens back to the text."""

from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s, Scalar
from workbench.text.blocks import DOCUMENT_END, LOWEST_MARKER, SPECIAL_TOKEN
from workbench.text.offsets import Convention
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, concatenate
from workbench.text.word_set import WordSet


class TextWords:
    """The pre-tokens of a text, without its special tokens and the ends of its documents."""

    def __init__(
        self,
        pipeline: Pipeline,
        data: bytes,
        specials_as_text: bool,
        *,
        distinct: bool,
        continued: bool = False,
    ) -> None:
        """With `distinct`, `words` has each word once; otherwise it has every occurrence."""
        self._pipeline = pipeline
        self._run = partial(
            pipeline.run, data, specials_as_text=specials_as_text, continued=continued
        )
        stages = self._run()
        self.special_tokens = stages.found.tokens
        """The added tokens in the text, by their index in the pipeline."""
        self._parts = stages.words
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
        return self._numbers is None and not len(self.special_tokens)

    def in_order(self, by_word: Ragged, by_special: Int32s) -> Ragged:
        """Return a row for each word and marker in the text, from the rows by word and token."""
        if self.is_in_order and self.words is self._parts:
            return by_word
        others = Ragged(by_special, np.append(0, np.arange(len(by_special) + 1)))
        return concatenate([by_word, others]).take(self._rows)

    def by_document(self, in_order: Ragged) -> Ragged:
        """Join the rows that `in_order` returned into one for each document."""
        ends = np.flatnonzero(self._by_part(self._first_bytes) == DOCUMENT_END[0])
        return Ragged(in_order.values, np.append(0, in_order.bounds[ends]))

    def spans(self) -> Int64s:
        """Return each word's (start, end) in code points of the text, in order."""
        lengths, rows = self.words.lengths.astype(np.int32), np.arange(len(self.words) + 1)
        return self.of_words((Ragged(0 * lengths, rows), Ragged(lengths, rows)))

    def offsets(self, in_words: tuple[Ragged, Ragged], convention: Convention = "whole") -> Int64s:
        """Return each token's (start, end) in the text, given its start and end in its word."""
        starts, ends = (
            self.in_order(places, np.full(len(self.special_tokens), at, np.int32))
            for at, places in enumerate(in_words)
        )
        parts = self._parts.bounds[:-1].repeat(starts.lengths)
        stages = self._run(traced=convention)
        return self._pipeline.offsets(
            stages, parts + starts.values, parts + ends.values, convention
        )

    def of_words(self, in_words: tuple[Ragged, Ragged]) -> Int64s:
        """Return the same as `offsets`, without the added tokens."""
        is_word = Ragged(np.ones_like(in_words[0].values), in_words[0].bounds)
        kept = self.in_order(is_word, np.zeros(len(self.special_tokens), np.int32)).values
        return np.compress(kept, self.offsets(in_words), axis=0)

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
