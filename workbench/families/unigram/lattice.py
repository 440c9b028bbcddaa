"""A lattice holds all the ways to split words into scored pieces, for Unigram's algorithms.

`matches` has the longest piece that starts at each position of each word, as
`Pieces.longest_matches` gives it. The shorter ones follow from it, parent by parent. Scores are
log-probabilities.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Floats, Int32s, Int64s, inner_kernel, kernel
from workbench.families.pieces import NO_PIECE
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN

_LARGEST_SUM = 100_000
"""Beyond this, SentencePiece starts its sums from zero again."""


class Lattice(NamedTuple):
    """This holds each piece's parent, length and score, with a last row for `UNKNOWN`."""

    parents: Int32s
    lengths: Int32s
    scores: Floats

    def best(self, matches: Ragged, carried: NDArray[np.floating] | None = None) -> Ragged:
        """Return each word's most probable split (Viterbi). Ties go to the longest last piece.

        Scores in float32 are added up as SentencePiece does it, whose rounding can decide a split.
        The first word starts from the sum in `carried`, and the last one leaves its sum there.

        >>> from workbench.families.pieces import Pieces
        >>> ab = Ragged(np.array([0, 1]), np.array([0, 2]))
        >>> pieces = Pieces.after_alphabet(ab, 2)  # a, b, ab
        >>> lattice = Lattice(pieces.parents, pieces.lengths, np.log([0.4, 0.4, 0.2, 1e-9]))
        >>> lattice.best(pieces.longest_matches(ab)).values.tolist()  # 0.2 beats 0.4 * 0.4
        [2]
        """
        tokens = _room_for_tokens(matches)
        room = int(matches.lengths.max(initial=0)) + 1
        scratch = (np.empty(room, self.scores.dtype), np.empty(room, np.int32))
        sums = np.zeros(1, self.scores.dtype) if carried is None else carried
        _best(self, matches.values, matches.bounds, tokens.values, tokens.bounds, *scratch, sums)
        return tokens.compact()

    def sample(self, matches: Ragged, alpha: float, chance: np.random.Generator) -> Ragged:
        """Draw each word's split, in proportion to its probability to the power `alpha`."""
        tokens = _room_for_tokens(matches)
        draws = chance.random(len(tokens.values))
        tempered = self._replace(scores=alpha * self.scores)
        rest = np.empty(matches.lengths.max(initial=0) + 1)
        _sample(tempered, matches.values, matches.bounds, tokens.values, tokens.bounds, draws, rest)
        return tokens.compact()

    def log_likelihoods(self, matches: Ragged) -> Floats:
        """Return the log of each word's probability, summed over all its splits."""
        text = matches.compact()
        rest = np.empty(len(text.values) + 1)
        # No piece spans two words, so one sum serves them all.
        _sum_paths(self, text.values, rest)
        return -np.diff(rest[text.bounds])

    def n_best(self, matches: Ragged, n: int) -> list[tuple[Int32s, float]]:
        """Return the `n` best splits of all the words, each with its probability given them."""
        text = matches.compact().values
        scores = np.full((len(text) + 1, n), -np.inf)
        pieces, ranks = np.empty((2, *scores.shape), np.int32)
        _n_best(self, text, scores, pieces, ranks)
        total = self.log_likelihoods(matches).sum()
        splits = []
        for first_rank in np.flatnonzero(scores[-1] > -np.inf):
            path, at, rank = [], len(text), first_rank
            while at:
                path.append(piece := pieces[at, rank])
                at, rank = at - self.lengths[piece], ranks[at, rank]
            splits.append(
                (np.array(path[::-1], np.int32), math.exp(scores[-1, first_rank] - total))
            )
        return splits

    def keeping(self, kept: Int32s) -> tuple["Lattice", Int32s]:
        """Return the lattice of only the `kept` pieces, and the new match for each old one.

        The pieces are renumbered in the order of `kept`, which must include every single symbol.
        """
        numbers = np.full(len(self.parents), NO_PIECE, np.int32)
        numbers[kept], numbers[UNKNOWN] = np.arange(len(kept)), UNKNOWN
        nearest = np.arange(len(self.parents))
        lost = np.flatnonzero(numbers == NO_PIECE)
        while len(lost):
            nearest[lost] = self.parents[nearest[lost]]
            lost = lost[numbers[nearest[lost]] == NO_PIECE]
        replacements, rows = numbers[nearest], np.append(kept, UNKNOWN)
        parents = self.parents[rows]
        has_parent = parents != NO_PIECE
        parents[has_parent] = replacements[parents[has_parent]]
        return Lattice(parents, self.lengths[rows], self.scores[rows]), replacements


def _room_for_tokens(matches: Ragged) -> Ragged:
    values = np.empty(matches.bounds[-1] - matches.bounds[0], np.int32)
    return Ragged(values, np.zeros(len(matches.bounds), np.int64))


@kernel
def _best(
    lattice: Lattice,
    matches: Int32s,
    bounds: Int64s,
    tokens: Int32s,
    token_bounds: Int64s,
    scores: Floats,
    last_pieces: Int32s,
    carried: NDArray[np.floating],
) -> None:
    for word in range(len(bounds) - 1):
        start, length = bounds[word], bounds[word + 1] - bounds[word]
        for at in range(length + 1):
            scores[at] = -np.inf if at else 0.0 if word else carried[0]
        reach = 0
        for at in range(length):
            piece, base = matches[start + at], scores[at]
            if scores.itemsize == 4 and abs(base) > _LARGEST_SUM:
                for later in range(at, reach + 1):
                    scores[later] -= base
            reach = max(reach, at + lattice.lengths[piece])
            base = scores[at]
            while piece != NO_PIECE:
                end, score = np.uint64(at + lattice.lengths[piece]), base + lattice.scores[piece]
                if score > scores[end]:
                    scores[end], last_pieces[end] = score, piece
                piece = lattice.parents[piece]
        written, at, carried[0] = token_bounds[word], length, scores[length]
        while at:
            at -= lattice.lengths[last_pieces[at]]
            written += 1
        token_bounds[word + 1], at = written, length
        while at:
            written -= 1
            tokens[written] = last_pieces[at]
            at -= lattice.lengths[last_pieces[at]]


@kernel
def _sum_paths(lattice: Lattice, word: Int32s, rest: Floats) -> None:
    """Set `rest[at]` to the log of the summed probability of all splits from `at` on."""
    rest[len(word)] = 0
    for at in range(len(word) - 1, -1, -1):
        piece = word[at]
        largest, total = lattice.scores[piece] + rest[at + lattice.lengths[piece]], 1.0
        piece = lattice.parents[piece]
        while piece != NO_PIECE:
            score = lattice.scores[piece] + rest[at + lattice.lengths[piece]]
            if score > largest:
                largest, total = score, total * math.exp(largest - score) + 1
            else:
                total += math.exp(score - largest)
            piece = lattice.parents[piece]
        rest[at] = largest + math.log(total) if total > 1 else largest


@inner_kernel
def _probability_of(lattice: Lattice, rest: Floats, at: int, piece: int) -> float:
    """Return the probability that a split with a cut at `at` continues with `piece`."""
    return math.exp(lattice.scores[piece] + rest[at + lattice.lengths[piece]] - rest[at])


@kernel
def _sample(
    lattice: Lattice,
    matches: Int32s,
    bounds: Int64s,
    tokens: Int32s,
    token_bounds: Int64s,
    draws: Floats,
    rest: Floats,
) -> None:
    written = 0
    for index in range(len(bounds) - 1):
        word = matches[bounds[index] : bounds[index + 1]]
        _sum_paths(lattice, word, rest)
        at = 0
        while at < len(word):
            piece, draw = word[at], draws[written]
            while lattice.parents[piece] != NO_PIECE:
                draw -= _probability_of(lattice, rest, at, piece)
                if draw < 0:
                    break
                piece = lattice.parents[piece]
            tokens[written] = piece
            written += 1
            at += lattice.lengths[piece]
        token_bounds[index + 1] = written


@kernel
def _n_best(lattice: Lattice, text: Int32s, scores: Floats, pieces: Int32s, ranks: Int32s) -> None:
    """Fill row `at` with the best splits up to there: score, last piece, and previous rank."""
    n = scores.shape[1]
    scores[0, 0] = 0
    for at, piece in enumerate(text):
        while piece != NO_PIECE:
            end = at + lattice.lengths[piece]
            for rank in range(n):
                score, place = scores[at, rank] + lattice.scores[piece], n - 1
                if score <= scores[end, place]:
                    break
                while place and score > scores[end, place - 1]:
                    scores[end, place] = scores[end, place - 1]
                    pieces[end, place] = pieces[end, place - 1]
                    ranks[end, place] = ranks[end, place - 1]
                    place -= 1
                scores[end, place], pieces[end, place], ranks[end, place] = score, piece, rank
            piece = lattice.parents[piece]
