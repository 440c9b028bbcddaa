"""Measuring and sampling a corpus as its blocks pass."""

from collections.abc import Iterable, Iterator

import numpy as np
import regex

from workbench.jobs import Job, Progress
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.totals import TextTotals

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
        sides = np.zeros(data.count(DOCUMENT_END) + 1, np.uint8)
        weights = np.full(len(sides), weight, np.int64)
        self._sums += scanner.totals(data, sides, weights, starts_inside_word=self._inside_word)[0]
        tail = data[-4:].rpartition(DOCUMENT_END)[2].decode(errors="ignore")
        self._inside_word = _ENDS_INSIDE_WORD.match(tail) is not None


def measure(blocks: Iterable[Block]) -> Job[TextTotals]:
    meter = Meter()
    for block in blocks:
        meter.add(block.data)
        yield Progress("Reading", block.fraction)
    return meter.totals


class Sample:
    """A few hundred short texts from all over a corpus."""

    _LIMIT = 1000
    _LONGEST_BYTES = 2000

    def __init__(self) -> None:
        self.texts: list[str] = []

    def watch(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Pass the blocks on, taking texts from fewer and fewer of them."""
        interval = 1
        for number, block in enumerate(blocks):
            if number % interval == 0:
                documents = block.data.split(DOCUMENT_END, 200)[:200]
                starts = (document[: self._LONGEST_BYTES] for document in documents if document)
                self.texts += (start.decode(errors="ignore") for start in starts)
                if len(self.texts) > self._LIMIT:
                    self.texts, interval = self.texts[::2], 2 * interval
            yield block
