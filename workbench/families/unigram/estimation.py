"""The state of Unigram training, its statistics over the corpus, and which pieces to prune."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.families.pieces import NO_PIECE, Pieces
from workbench.families.settings import Settings
from workbench.families.unigram.expectation import Expectation
from workbench.families.unigram.lattice import Lattice
from workbench.text.batches import TRAINING
from workbench.text.ragged import Ragged, concatenate
from workbench.text.threads import map_in_lanes, map_in_threads
from workbench.tokenizer.alphabets import UNKNOWN

_LANES = 4
"""The number of separate running sums. It is fixed, so results do not depend on the threads."""
_PIECES_PER_PART = 1 << 16
_BY_LOSS_DOWN_TO = 1.1
"""Below this multiple of the target size, pruning by loss goes by probability instead.

SentencePiece does the same, and it gives fewer tokens.
"""


class Shard(NamedTuple):
    """A shard is the part of the corpus's words that one thread works on at a time."""

    matches: Ragged
    weights: Int64s
    """The words' counts: a row for the training text, and one for the held-out text."""


class BestSplit(NamedTuple):
    """This holds the counts that result when every word gets its most probable split."""

    counts: Floats
    """The number of uses of each piece in the training text."""
    tokens: Int64s
    """The number of tokens in the training text and in the held-out text."""
    unknown: Int64s
    """The number of unknown tokens in the training text and in the held-out text."""


class Estimation:
    """This holds the candidate pieces, their scores, and where they match the corpus's words."""

    def __init__(self, pieces: Ragged, lattice: Lattice, shards: list[Shard], own: Ragged) -> None:
        self.pieces = pieces
        self.lattice = lattice
        self._shards = shards
        self._own = own
        """The matches inside the pieces themselves, from which `alternatives` are found."""

    @classmethod
    def start(cls, pieces: Pieces, parts: list[tuple[Ragged, Int64s]]) -> Job["Estimation"]:
        """Find the pieces in the parts, each of words and their counts. Scores start at 0."""
        words = [symbols for symbols, _ in parts]
        lattice = Lattice(pieces.parents, pieces.lengths, np.zeros(len(pieces) + 1))
        rows = pieces.rows
        own = [rows.rows(at, at + _PIECES_PER_PART) for at in range(0, len(rows), _PIECES_PER_PART)]
        progress = Progress("Finding the pieces in the text")
        found = yield from map_in_threads(pieces.longest_matches, [*words, *own], progress)
        by_side = (np.ascontiguousarray(counts.T) for _, counts in parts)
        shards = [Shard(*each) for each in zip(found, by_side, strict=False)]
        return cls(rows, lattice, shards, concatenate(found[len(words) :]))

    def __len__(self) -> int:
        return len(self.pieces)

    @property
    def matches(self) -> Ragged:
        """The longest piece at each place of each word."""
        return concatenate([shard.matches for shard in self._shards])

    def keeping(self, kept: Int32s) -> "Estimation":
        """Return a copy that has only the `kept` pieces, renumbered in that order."""
        lattice, replacements = self.lattice.keeping(kept)
        shards = [
            Shard(Ragged(replacements.take(matches.values), matches.bounds), weights)
            for matches, weights in self._shards
        ]
        own = self._own.take(kept)
        return Estimation(
            self.pieces.take(kept), lattice, shards, Ragged(replacements[own.values], own.bounds)
        )

    def scored(self, scores: Floats) -> "Estimation":
        """Return a copy whose pieces have these log-probabilities."""
        lattice = self.lattice._replace(scores=np.append(scores, 0))
        return Estimation(self.pieces, lattice, self._shards, self._own)

    def occurrences(self, progress: Progress) -> Job[Floats]:
        """Return how often each piece occurs as a substring of the training text's words."""

        def add(shard: Shard, counts: Floats) -> float:
            pieces = shard.matches.values
            weights = np.repeat(shard.weights[TRAINING], shard.matches.lengths).astype(np.float64)
            np.add.at(counts, pieces, weights)
            return 0

        counts, _ = yield from self._sum_over_shards(add, progress)
        # Where a piece occurs, so does its parent.
        lengths, parents = self.lattice.lengths, self.lattice.parents
        for length in np.unique(lengths)[:0:-1]:
            pieces = np.flatnonzero((lengths == length) & (parents != NO_PIECE))
            np.add.at(counts, parents[pieces], counts[pieces])
        return counts[:-1]

    def expected_counts(self, progress: Progress) -> Job[Floats]:
        """Return each piece's expected count in the training text, which is EM's E-step."""

        def add(shard: Shard, counts: Floats) -> float:
            return expectation.add_counts(shard.matches, shard.weights[TRAINING], counts)

        expectation = Expectation(self.lattice)
        counts, _ = yield from self._sum_over_shards(add, progress)
        return counts[:-1]

    def log_likelihood(self, progress: Progress) -> Job[float]:
        """Return the log-likelihood of the training text, summed over all its splits."""

        def add(shard: Shard, _: Floats) -> float:
            return expectation.add_counts(shard.matches, shard.weights[TRAINING], np.zeros(0))

        expectation = Expectation(self.lattice)
        return float((yield from self._sum_over_shards(add, progress))[1])

    def best_split(self, progress: Progress) -> Job[BestSplit]:
        """Give every word its most probable split, and return the resulting counts."""

        def add(shard: Shard, counts: Floats) -> Int64s:
            tokens = self.lattice.best(shard.matches)
            weights = np.repeat(shard.weights[TRAINING], tokens.lengths).astype(np.float64)
            np.add.at(counts, tokens.values, weights)
            by_word = np.column_stack([tokens.lengths, tokens.sums(tokens.values == UNKNOWN)])
            return np.asarray(shard.weights @ by_word)

        counts, totals = yield from self._sum_over_shards(add, progress)
        tokens, unknown = (totals + np.zeros((2, 2), np.int64)).T
        return BestSplit(counts[:-1], tokens, unknown)

    def alternatives(self, first: int) -> Ragged:
        """Return the best split into other pieces of each piece from `first` on."""
        own = self._own.rows(first, len(self)).compact()
        matches = own.values.copy()
        matches[own.bounds[:-1]] = self.lattice.parents[first:-1]
        return self.lattice.best(Ragged(matches, own.bounds))

    def _sum_over_shards(
        self, add: Callable[[Shard, Floats], Any], progress: Progress
    ) -> Job[tuple[Floats, Any]]:
        counts = np.zeros((min(_LANES, len(self._shards)), len(self) + 1))
        results = yield from map_in_lanes(
            lambda sums, it: add(it, sums), self._shards, [*counts], progress
        )
        return counts.sum(axis=0), sum(results)


def losses(state: Estimation, counts: Floats, first: int) -> Floats:
    """Estimate the log-likelihood per token that is lost if a piece gives way to its next split.

    `counts` are those of the best splits. A piece that none of them uses has minus infinity.
    """
    alternatives = state.alternatives(first)
    own, total, parts = counts[first:], counts.sum(), alternatives.lengths
    with np.errstate(divide="ignore", invalid="ignore"):
        total_after = np.log(total + own * (parts - 1))
        parts_after = np.log(counts[alternatives.values] + np.repeat(own, parts))
        after = np.add.reduceat(parts_after, alternatives.bounds[:-1]) - parts * total_after
        loss = own / total * (np.log(own / total) - after)
    return np.where(own > 0, loss, -np.inf)


def merits(state: Estimation, counts: Floats, first: int, settings: Settings) -> tuple[Floats, int]:
    """Return the merit of each piece from `first` on, and how many of the lowest should go."""
    scores = state.lattice.scores[first:-1]
    share = math.ceil((len(state) - first) * (settings.prune_share or 1))
    if settings.pruning == "least-probable":
        return scores, share
    if settings.pruning == "cutoff":
        # Once nothing is below the cutoff, the least probable go until the size is right.
        return scores, int((scores < math.log(settings.cutoff or 1)).sum()) or len(scores)
    if not (spare := spare_by_loss(state, settings)):
        return scores, len(state)
    loss = losses(state, counts, first)
    return loss, min(max(share, int(np.isinf(loss).sum())), spare)


def spare_by_loss(state: Estimation, settings: Settings) -> int:
    """Return how many more pieces pruning by loss may remove before it goes by probability."""
    least = int(_BY_LOSS_DOWN_TO * settings.vocab_size) - len(settings.added_tokens)
    return max(len(state) - least, 0)
