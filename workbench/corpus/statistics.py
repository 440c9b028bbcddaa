"""Measuring a corpus as its blocks pass."""

from collections.abc import Iterable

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
        self._sums += scanner.totals(data, weight, starts_inside_word=self._inside_word)
        tail = data[-4:].rpartition(DOCUMENT_END)[2].decode(errors="ignore")
        self._inside_word = _ENDS_INSIDE_WORD.match(tail) is not None


def measure(blocks: Iterable[Block]) -> Job[TextTotals]:
    meter = Meter()
    for block in blocks:
        meter.add(block.data)
        yield Progress("Reading", block.fraction)
    return meter.totals
