"""One text as words for a model to split, and the way from their tokens back to the text."""

import numpy as np

from workbench.kernels import Int64s
from workbench.text.blocks import DOCUMENT_END, LOWEST_MARKER, SPECIAL_TOKEN
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of, concatenate
from workbench.text.word_set import WordSet


class TextWords:
    def __init__(
        self, pipeline: Pipeline, data: bytes, specials_as_text: bool, *, distinct: bool
    ) -> None:
        """With `distinct`, `words` has each word once; otherwise it has every occurrence."""
        self._pipeline = pipeline
        cut = (data, []) if specials_as_text else pipeline.cut_special_tokens(data)
        self._marked, self.special_tokens = cut
        self._parts = pipeline.split(self._marked)
        """The words and the markers, in order."""
        if distinct:
            known = WordSet()
            rows, candidates = known.add(self._parts), known.words
        else:
            rows, candidates = np.arange(len(self._parts), dtype=np.int32), self._parts
        first_bytes = candidates.values[candidates.bounds[:-1]]
        is_word = first_bytes < LOWEST_MARKER
        self.words = candidates.take(np.flatnonzero(is_word))
        self._first_bytes = first_bytes[rows]
        # After the words' rows come one without tokens, and then those of the special tokens.
        self._rows = np.where(is_word, np.cumsum(is_word) - 1, len(self.words))[rows]
        is_special = self._first_bytes == SPECIAL_TOKEN[0]
        self._rows[is_special] = len(self.words) + 1 + np.arange(len(self.special_tokens))

    def in_order(self, by_word: Ragged, by_special: list[int]) -> Ragged:
        """A row for each word and marker of the text, from those of `words` and the specials."""
        others = Ragged(np.array(by_special, np.int32), np.append(0, range(len(by_special) + 1)))
        return concatenate([by_word, others]).take(self._rows)

    def by_document(self, in_order: Ragged) -> Ragged:
        ends = np.flatnonzero(self._first_bytes == DOCUMENT_END[0])
        return Ragged(in_order.values, np.append(0, in_order.bounds[ends]))

    def spans(self) -> Int64s:
        """Each word's (start, end) in code points of the text, in order."""
        whole = Ragged(self.words.lengths.astype(np.int32), np.arange(len(self.words) + 1))
        is_word = self._rows[self._rows != len(self.words)] < len(self.words)
        return np.compress(is_word, self.offsets(whole), axis=0)

    def word_at(self, position: int) -> Ragged | None:
        """The word at a code point of the text, or just before it. `words` must not be distinct."""
        spans = self.spans()
        rows = np.flatnonzero((spans[:, 0] <= position) & (position <= spans[:, 1]))
        return self.words.take(rows[-1:]) if len(rows) else None

    def offsets(self, widths_by_word: Ragged) -> Int64s:
        """From the number of bytes that each token covers."""
        widths = self.in_order(widths_by_word, [1] * len(self.special_tokens))
        covered = bounds_of(widths.values)
        skipped = np.repeat(self._parts.bounds[:-1] - covered[widths.bounds[:-1]], widths.lengths)
        spans = np.column_stack([covered[:-1] + skipped, covered[1:] + skipped])
        return self._pipeline.source_spans(self._marked, self.special_tokens, spans)
