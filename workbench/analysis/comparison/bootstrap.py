"""The bootstrap shows how much a figure would vary on other text of the same kind.

A text's passages are drawn again with replacement. The draws depend only on how many passages there
are, so two tokenizers, or two translations of one text, are compared on the same draws.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Floats

DRAWS = 1000
FEWEST_PASSAGES = 10
"""With fewer, an interval would be far too narrow, so there is none."""

Interval = tuple[float, float]


@lru_cache(maxsize=16)
def _times_drawn(passages: int) -> Floats:
    chances = np.full(passages, 1 / passages)
    return np.random.default_rng(0).multinomial(passages, chances, DRAWS).astype(np.float64)


def resampled(counts: NDArray[np.integer]) -> Floats:
    """Return the total of some counts by passage in each draw, or NaN if they are too few."""
    if len(counts) < FEWEST_PASSAGES:
        return np.full(DRAWS, np.nan)
    # Unlike a matrix product, this starts no threads, which would stall beside busy workers.
    totals: Floats = np.einsum("ij,j", _times_drawn(len(counts)), counts.astype(np.float64))
    return totals


def interval(above: Floats, below: Floats | float) -> Interval | None:
    """Return the range of the middle 95% of a ratio's draws, or None if any is undefined.

    >>> lengths = np.arange(100)
    >>> interval(resampled(3 * lengths), resampled(lengths))
    (3.0, 3.0)
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.sort(above / below)
    tail = DRAWS // 40
    return (float(ratios[tail - 1]), float(ratios[-tail])) if np.isfinite(ratios).all() else None
