"""Many short sequences in one array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import Int64s, kernel


@dataclass(frozen=True)
class Ragged:
    """Row `i` is `values[bounds[i]:bounds[i + 1]]`."""

    values: NDArray[Any]
    bounds: Int64s

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.bounds)

    def rows(self, start: int, stop: int) -> "Ragged":
        return Ragged(self.values, self.bounds[start : stop + 1])

    def take(self, rows: NDArray[np.integer]) -> "Ragged":
        """Copy the given rows, in that order."""
        starts = self.bounds[rows]
        bounds = bounds_of(self.bounds[rows + 1] - starts)
        values = np.empty(bounds[-1], self.values.dtype)
        _copy_rows(self.values, starts, values, bounds)
        return Ragged(values, bounds)


def bounds_of(lengths: NDArray[np.integer]) -> Int64s:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


@kernel
def _copy_rows(source: NDArray[Any], starts: Int64s, target: NDArray[Any], bounds: Int64s) -> None:
    for row in range(len(starts)):
        for offset in range(bounds[row + 1] - bounds[row]):
            target[bounds[row] + offset] = source[starts[row] + offset]
