"""MinHash finds the texts that are nearly the same, without comparing each with all others."""

from collections.abc import Sequence

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Bytes, Int64s
from workbench.text.ragged import bounds_of
from workbench.text.unicode import code_points, members

SHINGLE = 5
"""Texts are compared by their runs of so many characters. All kinds of spaces count as one."""
VALUES = 48
LEAST_AGREEMENT = 0.7
"""The share of equal values from which two texts are alike. It estimates their Jaccard index."""

_STRETCH_BITS = 13
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROWS_PER_STEP = 1 << 18


def signatures(texts: Sequence[str]) -> Bytes:
    """Return a row of MinHash values for each text, which must have at least one shingle."""
    from rensa import RMinHash

    if not texts:
        return np.zeros((0, VALUES), np.uint8)
    lengths = np.array([*map(len, texts)], np.int64)
    codes = code_points("".join(texts))
    codes = np.where(members("whitespace")[codes], ord(" "), codes).astype(np.uint64)
    places = np.arange(len(codes)) - bounds_of(lengths)[:-1].repeat(lengths)
    # Two very long texts have most of a language's shingles in common, but not at the same places.
    hashes = (places >> _STRETCH_BITS).astype(np.uint64) * _MIXER
    for back in range(SHINGLE):
        hashes = (hashes ^ hashes >> np.uint64(29) ^ np.roll(codes, back)) * _MIXER
    bounds = bounds_of(lengths - SHINGLE + 1).astype(np.uint64)
    whole = hashes[places >= SHINGLE - 1]
    rows = RMinHash.digest_matrix_from_flat_token_hashes(whole, bounds, VALUES, 0).to_rows()
    # One byte of each value is enough, and takes a quarter of the memory.
    return np.array(rows, np.uint32).astype(np.uint8)


def earliest_alike(rows: Bytes) -> Job[Int64s]:
    """Return for each signature an earlier one that is like it, or else its own index.

    A signature is compared with the first one that has the same four values in one of its bands.
    """
    found, bands = np.arange(len(rows)), rows.view(np.uint32).T
    for done, band in enumerate(bands):
        packed = np.sort(
            band.astype(np.uint64) << np.uint64(32) | np.arange(len(rows), dtype=np.uint64)
        )
        order, keys = packed.astype(np.uint32), packed >> np.uint64(32)
        (later,) = np.nonzero(keys[1:] == keys[:-1])
        for start in range(0, len(later) or 1, _ROWS_PER_STEP):
            some = later[start : start + _ROWS_PER_STEP] + 1
            own, first = order[some], order[keys.searchsorted(keys[some])]
            is_alike = (rows[own] == rows[first]).sum(axis=1) >= LEAST_AGREEMENT * VALUES
            np.minimum.at(found, own[is_alike], first[is_alike])
            yield Progress("Comparing lines", done / len(bands))
    return found
