"""A ragged array stores many short sequences, such as words, in one flat array for kernels."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from workbench.base.kernels import Int64s, kernel


class Ragged(Struct, frozen=True):
    """A ragged array has rows of any length: row `i` is `values[bounds[i]:bounds[i + 1]]`.

    >>> words = ragged_bytes(["to", "be", "free"])
    >>> words.bounds.tolist(), words.lengths.tolist()
    ([0, 2, 4, 8], [2, 2, 4])
    >>> words.take(np.array([2, 0])).texts()
    ['free', 'to']
    """

    values: NDArray[Any]
    bounds: Int64s

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Int64s:
        """The number of values in each row."""
        return self.bounds[1:] - self.bounds[:-1]

    def rows(self, start: int, stop: int) -> "Ragged":
        """Return the rows from `start` up to `stop`, without copying their values."""
        return Ragged(self.values, self.bounds[start : stop + 1])

    def compact(self) -> "Ragged":
        """Return the same rows without the unused values before and after them."""
        start, end = self.bounds.item(0), self.bounds.item(-1)
        return Ragged(self.values[start:end], self.bounds - start if start else self.bounds)

    def sums(self, numbers: NDArray[Any]) -> Int64s:
        """Return the sum of `numbers` over each row. There is one number for each value."""
        return np.diff(bounds_of(numbers)[self.bounds])

    def keeping(self, is_kept: NDArray[np.bool]) -> "Ragged":
        """Return the rows with only some of their values."""
        return Ragged(self.values[is_kept], bounds_of(is_kept)[self.bounds])

    def expanded(self, parts: "Ragged") -> "Ragged":
        """Return the rows with each value replaced by the row of `parts` that it numbers."""
        taken = parts.take(self.values)
        return Ragged(taken.values, taken.bounds[self.bounds])

    def texts(self) -> list[str]:
        """Decode each row as UTF-8, which undoes `ragged_bytes`."""
        return [row.decode() for row in self.as_bytes()]

    def as_bytes(self) -> list[bytes]:
        """Return each row of bytes."""
        rows = self.compact()
        data = rows.values.tobytes()
        return [data[start:end] for start, end in pairwise(rows.bounds.tolist())]

    def take(self, rows: NDArray[np.integer]) -> "Ragged":
        """Return a copy of the given rows, in that order."""
        starts = self.bounds[rows]
        bounds = bounds_of(self.bounds[rows + 1] - starts)
        values = np.empty(bounds[-1], self.values.dtype)
        _copy_rows(self.values, starts, values, bounds)
        return Ragged(values, bounds)


def one_to_a_row(values: NDArray[Any]) -> Ragged:
    """Return rows that each have one of the values."""
    return Ragged(values, np.arange(len(values) + 1))


def empty_rows(count: int) -> Ragged:
    """Return so many rows of no numbers."""
    return Ragged(np.zeros(0, np.int32), np.zeros(count + 1, np.int64))


def ragged_bytes(texts: Iterable[str]) -> Ragged:
    """Encode each text as one row of UTF-8."""
    rows = [text.encode() for text in texts]
    lengths = np.array([len(row) for row in rows], np.int64)
    return Ragged(np.frombuffer(bytearray().join(rows), np.uint8), bounds_of(lengths))


def concatenate(parts: Sequence[Ragged]) -> Ragged:
    """Return the rows of all the parts as one ragged array."""
    values = np.concatenate([part.compact().values for part in parts])
    return Ragged(values, bounds_of(np.concatenate([part.lengths for part in parts])))


def bounds_of(lengths: NDArray[Any]) -> Int64s:
    """Return the bounds of consecutive rows that have these lengths.

    >>> bounds_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


@kernel
def _copy_rows(source: NDArray[Any], starts: Int64s, target: NDArray[Any], bounds: Int64s) -> None:
    for row in range(len(starts)):
        for offset in range(bounds[row + 1] - bounds[row]):
            target[bounds[row] + offset] = source[starts[row] + offset]
