"""Unigram: each piece has a probability, and a word is split in its most probable way."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.families.pieces import Pieces
from workbench.families.unigram.lattice import Lattice
from workbench.text.blocks import to_utf8
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.encoding import Encoding, Variation
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.tokenizer import Basis, Tokenizer

MOST_BEST_SPLITS = 512
_MOST_BEST_CELLS = 1 << 25


class Unigram(Tokenizer):
    """Ids go to the fallback bytes, and then to the pieces from the most probable down."""

    variations = ("alpha", "nbest")

    def __init__(
        self,
        basis: Basis,
        record: TrainingRecord | None,
        *,
        longer: Int32s,
        longer_bounds: Int64s,
        round_scores: NDArray[np.float32],
        count: Int64s,
    ) -> None:
        """The pool is the alphabet and the `longer` pieces, and `count` of them are in use.

        `round_scores` has a row for each of the last rounds; minus infinity is a piece removed.
        """
        super().__init__(basis, record, int(count))
        alphabet_size = basis.alphabet.size
        self.pool = Pieces.after_alphabet(Ragged(longer, longer_bounds), alphabet_size)
        self._round_scores = round_scores
        self._round_counts = np.isfinite(round_scores).sum(axis=1)
        if (
            round_scores.shape[1] != len(self.pool)
            or not np.isfinite(round_scores[:, :alphabet_size]).all()
            or not alphabet_size <= count <= self._round_counts[0]
        ):
            raise WorkbenchError("The scores do not fit the pieces.")
        self._lattice: tuple[Lattice, Int32s] | None
        self._rankings: dict[int, Int32s] = {}
        self._resize()

    @property
    def max_size(self) -> int:
        return int(self._round_counts[0]) + len(self.reserved.tokens)

    @property
    def step_sizes(self) -> Int64s:
        sizes = self.record.steps["size"] if self.record else np.zeros(0, np.int64)
        return np.compress(sizes >= self.vocab_size, sizes)

    @property
    def is_approximate(self) -> bool:
        return bool(self._round_counts[self._round] != self._ordinary_count)

    @property
    def scores(self) -> Floats:
        """Log-probabilities. The fallback bytes have none."""
        scores: Floats = self._round_scores[self._round, self._kept].astype(np.float64)
        scores[: self.alphabet.first_mergeable] = np.nan
        return scores

    def at_step(self, steps: int) -> Self:
        """Rounds that were too large to keep give the largest that was."""
        sizes = self.record.steps["size"] if self.record else [self.max_size]
        return self.at_size(min(int(sizes[max(steps - 1, 0)]), self.max_size))

    def lattice_of(self, words: Ragged) -> tuple[Lattice, Ragged]:
        """In the tokens' numbers."""
        matches = self.pool.longest_matches(self.alphabet.symbols(words))
        lattice, replacements = self.lattice()
        return lattice, Ragged(replacements[matches.values], matches.bounds)

    def lattice(self) -> tuple[Lattice, Int32s]:
        """Also the token to put in place of each match from the pool."""
        if self._lattice is None:
            scores = np.append(self._round_scores[self._round], 0).astype(np.float64)
            # What cannot be split in any other way takes no part in a split's probability.
            scores[: self.alphabet.first_mergeable] = 0
            whole = Lattice(self.pool.parents, self.pool.lengths, scores)
            self._lattice = whole.keeping(self._kept)
        return self._lattice

    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        lattice, matches = self.lattice_of(words)
        if variation:
            tokens = lattice.sample(matches, variation.value, variation.chance)
        else:
            tokens = lattice.best(matches)
        return tokens, lattice.lengths[tokens.values]

    def nbest(
        self, text: str, n: int, *, specials_as_text: bool = False
    ) -> list[tuple[Encoding, float]]:
        if not 1 <= n <= MOST_BEST_SPLITS:
            raise WorkbenchError(f"Ask for 1 to {MOST_BEST_SPLITS} best splits, not {n}.")
        if n * len(text) > _MOST_BEST_CELLS:
            raise WorkbenchError(f"The text is too long for its {n} best splits. Ask for fewer.")
        words = TextWords(self.pipeline, to_utf8(text), specials_as_text, distinct=False)
        lattice, matches = self.lattice_of(words.words)
        splits = []
        for path, probability in lattice.n_best(matches, n):
            spans = lattice.lengths[path]
            tokens = Ragged(path, bounds_of(spans).searchsorted(matches.bounds))
            splits.append((self._encoding(words, tokens, spans), probability))
        return splits

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.pool.rows.take(self._kept[numbers])

    def arrays(self) -> dict[str, NDArray[Any]]:
        longer = self.pool.rows.rows(self.alphabet.size, len(self.pool)).compact()
        return {
            "longer": longer.values,
            "longer_bounds": longer.bounds,
            "round_scores": self._round_scores,
            "count": np.array(self._ordinary_count),
        }

    def _first_symbols(self, number: int, most: int) -> list[int]:
        return self.pool.first_symbols(int(self._kept[number]), most)

    def _resize(self) -> None:
        """Take the nearest round at or above the size, less its least probable pieces."""
        self._round = int(np.flatnonzero(self._round_counts >= self._ordinary_count)[-1])
        if self._round not in self._rankings:
            scores = self._round_scores[self._round].copy()
            scores[: self.alphabet.first_mergeable] = np.inf
            self._rankings[self._round] = np.argsort(-scores, kind="stable").astype(np.int32)
        ranking = self._rankings[self._round]
        is_symbol = ranking < self.alphabet.size
        is_among_best = np.cumsum(~is_symbol) <= self._ordinary_count - self.alphabet.size
        self._kept = ranking[is_symbol | is_among_best]
        self._lattice = None
