"""This module sums over all splits of a corpus's words (forward-backward), for training.

It works with probabilities, because their logarithms would cost an exponential for each piece at
each place. So that a long word cannot underflow, each sum has a scale of its own.
"""

import math

import numpy as np

from workbench.base.kernels import (
    AHEAD,
    Floats,
    Int32s,
    Int64s,
    Records,
    inner_kernel,
    kernel,
    prefetch,
)
from workbench.families.pieces import NO_PIECE
from workbench.families.unigram.lattice import Lattice
from workbench.text.ragged import Ragged

_PIECE = np.dtype([("probability", "f8"), ("parent", "i4"), ("length", "i4")], align=True)
_PLACE = np.dtype([("rest", "f8"), ("scale", "i8"), ("flow", "f8")], align=True)
"""All splits from a place on have the probability `rest` × 2^`scale`. `flow` ones reach it."""
_SCALE_STEP = 256
_SMALLEST_REST = 2.0**-_SCALE_STEP


class Expectation:
    """This holds a lattice's pieces as the sums need them, each in one place in memory."""

    def __init__(self, lattice: Lattice) -> None:
        self._pieces = np.empty(len(lattice.parents), _PIECE)
        self._pieces["probability"] = np.exp(lattice.scores)
        self._pieces["parent"], self._pieces["length"] = lattice.parents, lattice.lengths

    def add_counts(self, matches: Ragged, weights: Int64s, counts: Floats) -> float:
        """Add each piece's expected count in the weighted words, and return their log-likelihood.

        With empty `counts`, it only returns that.
        """
        places = np.empty(matches.lengths.max(initial=0) + 1, _PLACE)
        return _add_counts(self._pieces, matches.values, matches.bounds, weights, counts, places)


@inner_kernel
def _rescaled(value: float, shift: int) -> float:
    return math.ldexp(value, shift) if shift else value


@inner_kernel
def _sum_rests(pieces: Records, matches: Int32s, start: int, length: int, places: Records) -> None:
    rest, scale = 1.0, 0
    for at in range(length, -1, -1):
        if at < length:
            prefetch(pieces, matches[np.uint64(min(start + length + AHEAD - at, len(matches) - 1))])
            piece, rest = matches[np.uint64(start + at)], 0.0
            while piece != NO_PIECE:
                row = pieces[piece]
                end = places[np.uint64(at + row["length"])]
                if end["scale"] > scale:
                    rest, scale = _rescaled(rest, scale - end["scale"]), end["scale"]
                rest += row["probability"] * _rescaled(end["rest"], end["scale"] - scale)
                piece = row["parent"]
            if rest < _SMALLEST_REST:
                rest, scale = rest / _SMALLEST_REST, scale - _SCALE_STEP
        place = places[np.uint64(at)]
        place["rest"], place["scale"], place["flow"] = rest, scale, 0


@kernel
def _add_counts(
    pieces: Records,
    matches: Int32s,
    bounds: Int64s,
    weights: Int64s,
    counts: Floats,
    places: Records,
) -> float:
    likelihood = 0.0
    for word in range(len(bounds) - 1):
        start, length = bounds[word], bounds[word + 1] - bounds[word]
        _sum_rests(pieces, matches, start, length, places)
        likelihood += weights[word] * (
            math.log(places[0]["rest"]) + places[0]["scale"] * math.log(2)
        )
        places[0]["flow"] = weights[word]
        for at in range(length if len(counts) else 0):
            place, piece = places[np.uint64(at)], matches[np.uint64(start + at)]
            share, scale = place["flow"] / place["rest"], place["scale"]
            while piece != NO_PIECE:
                row = pieces[piece]
                end = places[np.uint64(at + row["length"])]
                expected = share * row["probability"] * _rescaled(end["rest"], end["scale"] - scale)
                counts[piece] += expected
                end["flow"] += expected
                piece = row["parent"]
    return likelihood
