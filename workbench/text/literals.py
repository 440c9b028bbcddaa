"""This module finds any of a list of texts, such as a tokenizer's added tokens, in one pass."""

from collections.abc import Sequence

import numpy as np

from workbench.base.kernels import Bytes, Int64s, inner_kernel, kernel
from workbench.text.ragged import ragged_bytes


class Literals:
    """Finds the leftmost text of a list, and the longest of those that start there.

    >>> [it.tolist() for it in Literals(["ab", "b", "abc"]).find(b"abcab")]
    [[0, 3], [3, 5], [2, 0]]
    """

    def __init__(self, texts: Sequence[str]) -> None:
        """Of equal texts the first is found, and an empty one never is."""
        first_of = {text: at for at, text in reversed(list(enumerate(texts))) if text}
        ordered = sorted(first_of)
        self._indexes = np.array([first_of[text] for text in ordered], np.int64)
        self._texts = ragged_bytes(ordered)
        first_bytes = self._texts.values[self._texts.bounds[:-1]]
        self._ranges = first_bytes.searchsorted(np.arange(257))

    def find(self, data: bytes) -> tuple[Int64s, Int64s, Int64s]:
        """Return the start and the end of each match, and its index in the list."""
        starts, ends, rows = np.empty((3, len(data)), np.int64)
        texts = (self._texts.values, self._texts.bounds, self._ranges)
        count = _find(np.frombuffer(data, np.uint8), texts, (starts, ends, rows))
        return starts[:count], ends[:count], self._indexes[rows[:count]]


@inner_kernel
def _first_from(values: Bytes, bounds: Int64s, low: int, high: int, depth: int, byte: int) -> int:
    """Return the first of some sorted texts whose byte at `depth` is at least `byte`."""
    while low < high:
        middle = (low + high) // 2
        if values[bounds[middle] + depth] < byte:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _find(
    data: Bytes, texts: tuple[Bytes, Int64s, Int64s], found: tuple[Int64s, Int64s, Int64s]
) -> int:
    (values, bounds, ranges), (starts, ends, rows) = texts, found
    count = start = 0
    while start < len(data):
        byte = int(np.int64(data[np.uint64(start)]))
        low, high, depth, length = ranges[byte], ranges[byte + 1], 1, 0
        # The texts from `low` to `high` begin with the `depth` bytes read so far.
        while low < high:
            if bounds[low + 1] - bounds[low] == depth:
                starts[count], ends[count], rows[count] = start, start + depth, low
                low, length = low + 1, depth
            if start + depth == len(data):
                break
            byte = int(np.int64(data[start + depth]))
            low = _first_from(values, bounds, low, high, depth, byte)
            high = _first_from(values, bounds, low, high, depth, byte + 1)
            depth += 1
        count += length > 0
        start += max(length, 1)
    return count
