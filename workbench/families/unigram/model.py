"""The Unigram model, which splits a word in its most probable way."""

from copy import copy
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.families.pieces import NO_PIECE, Pieces
from workbench.families.unigram.history import Prunable, RoundHistory
from workbench.families.unigram.lattice import Lattice
from workbench.reports.table import Column, Table
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import Alphabet
from workbench.tokenizer.display import BETWEEN, PROBABILITY, Edge, Explanation, token_text
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.vocabulary import Vocabulary

_LISTED_SPLITS = 5


class Unigram(Prunable):
    """Its tokens are the fallback bytes, and then the pieces from the most probable down."""

    algorithm = "unigram"
    variations = ("alpha", "nbest")

    def __init__(
        self,
        alphabet: Alphabet,
        *,
        longer: Int32s,
        longer_bounds: Int64s,
        round_scores: NDArray[np.float32],
        count: Int64s,
    ) -> None:
        """The pool is the alphabet and the `longer` pieces, and `count` of them are in use.

        `round_scores` has a row for each of the last rounds. Minus infinity marks a removed piece.
        """
        super().__init__(alphabet)
        self.pool = Pieces.after_alphabet(Ragged(longer, longer_bounds), alphabet.size)
        self._round_scores = round_scores
        self.round_counts = np.isfinite(round_scores).sum(axis=1)
        if (
            round_scores.shape[1] != len(self.pool)
            or not np.isfinite(round_scores[:, : alphabet.size]).all()
            or not alphabet.size <= count <= self.round_counts[0]
        ):
            raise WorkbenchError("The scores do not fit the pieces.")
        self._lattice: tuple[Lattice, Int32s] | None
        self._rankings: dict[int, Int32s] = {}
        self._keep(int(count))

    def __len__(self) -> int:
        return len(self._kept)

    @property
    def scores(self) -> Floats:
        scores: Floats = self._round_scores[self._round, self._kept].astype(np.float64)
        scores[: self.alphabet.first_mergeable] = np.nan
        return scores

    def trimmed(self, count: int) -> Self:
        other = copy(self)
        other._keep(count)
        return other

    def lattice_of(self, words: Ragged) -> tuple[Lattice, Ragged]:
        """Return the lattice of the tokens, and the longest token at each place in the words."""
        if self._lattice is None:
            scores = np.append(self._round_scores[self._round], 0).astype(np.float64)
            # What cannot be split in any other way takes no part in a split's probability.
            scores[: self.alphabet.first_mergeable] = 0
            whole = Lattice(self.pool.parents, self.pool.lengths, scores)
            self._lattice = whole.keeping(self._kept)
        lattice, replacements = self._lattice
        matches = self.pool.longest_matches(self.alphabet.symbols(words))
        return lattice, Ragged(replacements[matches.values], matches.bounds)

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.pool.rows.take(self._kept[numbers])

    def first_symbols(self, number: int, most: int) -> list[int]:
        return self.pool.first_symbols(int(self._kept[number]), most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        lattice, matches = self.lattice_of(words)
        if variation:
            tokens = lattice.sample(matches, variation.value, variation.chance)
        else:
            tokens = lattice.best(matches)
        return WordTokens(tokens, lattice.lengths[tokens.values])

    def best_splits(self, words: Ragged, n: int) -> list[tuple[WordTokens, float]]:
        lattice, matches = self.lattice_of(words)
        splits = []
        for path, probability in lattice.n_best(matches, n):
            lengths = lattice.lengths[path]
            tokens = Ragged(path, bounds_of(lengths).searchsorted(matches.bounds))
            splits.append((WordTokens(tokens, lengths), probability))
        return splits

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        lattice, matches = self.lattice_of(word)

        def text_of(piece: int) -> str:
            return token_text(vocabulary, int(vocabulary.ids_of(np.array([piece], np.int32))[0]))

        best = lattice.best(matches).values
        best_spans = set(pairwise([0, *np.cumsum(lattice.lengths[best]).tolist()]))
        edges = []
        for start, piece in enumerate(matches.values.tolist()):
            while piece != NO_PIECE:
                end, score = start + int(lattice.lengths[piece]), float(lattice.scores[piece])
                edges.append(Edge(start, end, text_of(piece), score, (start, end) in best_spans))
                piece = int(lattice.parents[piece])
        rows = [
            (BETWEEN.join(map(text_of, path.tolist())), probability)
            for path, probability in lattice.n_best(matches, _LISTED_SPLITS)
        ]
        columns = [
            Column("split", "Best splits"),
            Column("probability", "Probability", PROBABILITY),
        ]
        table = Table("Best splits", columns, rows, [0])
        note = "The usual split is the path whose scores sum highest."
        return Explanation(title, note, [table], tuple(edges))

    def arrays(self) -> dict[str, NDArray[Any]]:
        longer = self.pool.rows.rows(self.alphabet.size, len(self.pool)).compact()
        return {
            "longer": longer.values,
            "longer_bounds": longer.bounds,
            "round_scores": self._round_scores,
            "count": np.array(len(self)),
        }

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> RoundHistory:
        return RoundHistory(self, vocabulary, record)

    def _keep(self, count: int) -> None:
        """Take the nearest round with at least so many pieces, less its least probable ones."""
        self._round = int(np.flatnonzero(self.round_counts >= count)[-1])
        if self._round not in self._rankings:
            scores = self._round_scores[self._round].copy()
            scores[: self.alphabet.first_mergeable] = np.inf
            self._rankings[self._round] = np.argsort(-scores, kind="stable").astype(np.int32)
        ranking = self._rankings[self._round]
        is_symbol = ranking < self.alphabet.size
        self._kept = ranking[is_symbol | (np.cumsum(~is_symbol) <= count - self.alphabet.size)]
        self._lattice = None
