"""A browser reads any document of a stored corpus, one part at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.text.blocks import DOCUMENT_END, character_start

PART_BYTES = 20_000
_SLACK_BYTES = 1000


@dataclass(frozen=True)
class Part:
    """A part is a piece of a document that is short enough to show. Both are numbered from 0."""

    document: int
    number: int
    count: int
    """The number of parts that the document has."""
    start: int
    """The offset of the part in its document, in bytes."""
    text: str


class Browser:
    """A browser finds documents among a corpus's blocks. Only one thread may use it at a time."""

    def __init__(self, blocks: Sequence[bytes], block_sizes: Int64s | None = None) -> None:
        """Take the sizes from a profile, or else measure the blocks as far as they are read."""
        self._block = lru_cache(4)(blocks.__getitem__)
        known: Sequence[list[int]] = ([], []) if block_sizes is None else block_sizes.T.tolist()
        self._bytes_before, self._ends_before = ([0, *accumulate(each)] for each in known)

    def part(self, document: int, number: int = 0, *, at_byte: int | None = None) -> Job[Part]:
        """Return the part with this number, or the last, or else the one that has `at_byte`."""
        while self._ends_before[-1] <= document:
            data = self._block(len(self._ends_before) - 1)
            self._bytes_before.append(self._bytes_before[-1] + len(data))
            self._ends_before.append(self._ends_before[-1] + data.count(DOCUMENT_END))
            yield Progress("Finding the document", min(self._ends_before[-1] / (document + 1), 1))
        start, end = self._end_of(document - 1) + 1 if document else 0, self._end_of(document)
        count = max(-(-(end - start) // PART_BYTES), 1)

        def cut(before: int) -> int:
            return self._cut_near(start + before * PART_BYTES, start, end)

        if at_byte is not None:
            number = at_byte // PART_BYTES
            number += number + 1 < count and cut(number + 1) <= start + at_byte
        number = min(number, count - 1)
        text = self._read(cut(number), cut(number + 1)).decode()
        return Part(document, number, count, cut(number) - start, text)

    def _end_of(self, document: int) -> int:
        block = bisect_left(self._ends_before, document + 1) - 1
        data = self._block(block)
        rest = data.split(DOCUMENT_END, document + 1 - self._ends_before[block])[-1]
        return self._bytes_before[block] + len(data) - len(rest) - 1

    def _cut_near(self, limit: int, start: int, end: int) -> int:
        """Find a cut shortly before `limit`: at a line end, a space, or else a character."""
        if not start < limit < end:
            return min(limit, end)
        window = self._read(limit - _SLACK_BYTES, limit)
        at = window.rfind(b"\n") + 1 or window.rfind(b" ")
        return limit - _SLACK_BYTES + (at if at > 0 else character_start(window, len(window) - 4))

    def _read(self, start: int, end: int) -> bytes:
        first = bisect_right(self._bytes_before, start) - 1
        blocks = range(first, bisect_left(self._bytes_before, end))
        before = self._bytes_before[first]
        return b"".join(map(self._block, blocks))[start - before : end - before]
