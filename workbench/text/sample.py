"""This module keeps a little text from all over a corpus while its blocks are read."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from workbench.text.batches import Batch
from workbench.text.blocks import DOCUMENT_END, Block, character_start

Part = TypeVar("Part", Block, Batch)

_SLICE_BYTES = 1000
_MOST_SLICES = 256
_MOST_TEXTS = 1000


class Sample:
    """A sample keeps evenly spaced slices of a corpus, or all of one of up to about 250 kB."""

    def __init__(self) -> None:
        self._slices: list[bytes] = []
        self._interval, self._next = _SLICE_BYTES, 0

    @property
    def data(self) -> bytes:
        """The slices as a block's data, each ending a document."""
        return b"".join(each.removesuffix(DOCUMENT_END) + DOCUMENT_END for each in self._slices)

    @property
    def texts(self) -> list[str]:
        """Up to 1,000 of the sample's documents, evenly spaced."""
        documents = list(filter(None, self.data.split(DOCUMENT_END)))
        return [each.decode() for each in documents[:: 1 + len(documents) // _MOST_TEXTS]]

    def watch(self, blocks: Iterable[Part]) -> Iterator[Part]:
        """Yield the blocks or batches unchanged, sampling each as it passes."""
        for block in blocks:
            self.add(block.data)
            yield block

    def add(self, data: bytes) -> None:
        """Take the slices that fall in the corpus's next block."""
        while self._next < len(data):
            start, end = (_cut_near(data, self._next + step) for step in (0, _SLICE_BYTES))
            self._slices.append(data[start:end])
            if len(self._slices) > _MOST_SLICES:
                self._slices, self._interval = self._slices[::2], 2 * self._interval
            self._next += self._interval
        # The next block starts a new slice if every slice is being taken.
        self._next = 0 if self._interval == _SLICE_BYTES else self._next - len(data)


def _cut_near(data: bytes, position: int) -> int:
    """Return the last line end or document end shortly before `position`, or else cut there."""
    if position >= len(data):
        return len(data)
    earliest = max(position - _SLICE_BYTES + 1, 0)
    last_end = max(data.rfind(ending, earliest, position) for ending in (b"\n", DOCUMENT_END))
    return last_end + 1 or character_start(data, position)
