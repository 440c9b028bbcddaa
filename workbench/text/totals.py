"""The size of a text, before any tokenizer sees it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import regex

from workbench.base.jobs import Job, Progress
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END, Block


@dataclass(frozen=True)
class TextTotals:
    bytes: int = 0
    words: int = 0
    """Separated by whitespace."""
    unspaced_bytes: int = 0
    """In scripts that are written without spaces between words."""
    documents: int = 0

    @property
    def has_spaces(self) -> bool:
        """Whether figures per word mean anything for this text."""
        return self.words > 0 and 2 * self.unspaced_bytes < self.bytes


_ENDS_INSIDE_WORD = regex.compile(r"\S", regex.REVERSE)


class Meter:
    def __init__(self) -> None:
        self._sums = np.zeros(4, np.int64)
        self._inside_word = False

    @property
    def totals(self) -> TextTotals:
        return TextTotals(*self._sums.tolist())

    def add(self, data: bytes, weight: int = 1) -> None:
        if not data:
            return
        self._sums += scanner.totals(data, weight, starts_inside_word=self._inside_word)
        tail = data[-4:].rpartition(DOCUMENT_END)[2].decode(errors="ignore")
        self._inside_word = _ENDS_INSIDE_WORD.match(tail) is not None


def measure(blocks: Iterable[Block]) -> Job[TextTotals]:
    meter = Meter()
    for block in blocks:
        meter.add(block.data)
        yield Progress("Reading", block.fraction)
    return meter.totals
