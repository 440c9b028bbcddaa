"""This module measures a text in bytes, words and documents, before any tokenizer sees it."""

from dataclasses import dataclass

import numpy as np
import regex

from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END


@dataclass(frozen=True)
class TextTotals:
    """These totals give the size of a text, independently of any tokenizer."""

    bytes: int = 0
    words: int = 0
    """The number of words that whitespace separates."""
    unspaced_bytes: int = 0
    """The number of bytes in scripts that are written without spaces between words."""
    documents: int = 0

    @property
    def has_spaces(self) -> bool:
        """Whether spaces separate most of the text's words, so that per-word metrics make sense."""
        return self.words > 0 and 2 * self.unspaced_bytes < self.bytes


_ENDS_INSIDE_WORD = regex.compile(r"\S", regex.REVERSE)


class Meter:
    """A meter adds up the totals of a text that arrives block by block."""

    def __init__(self) -> None:
        self._sums = np.zeros(4, np.int64)
        self._inside_word = False

    @property
    def totals(self) -> TextTotals:
        """The totals of the text so far."""
        return TextTotals(*self._sums.tolist())

    def add(self, data: bytes, weight: int = 1) -> None:
        """Measure the text's next block, which counts `weight` times."""
        if not data:
            return
        self._sums += scanner.totals(data, weight, starts_inside_word=self._inside_word)
        tail = data[-4:].rpartition(DOCUMENT_END)[2].decode(errors="ignore")
        self._inside_word = _ENDS_INSIDE_WORD.match(tail) is not None
