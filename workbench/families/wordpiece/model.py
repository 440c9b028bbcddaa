"""WordPiece: learned by merges, but encoded by the longest prefix that fits."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s, Int64s
from workbench.families.merging.rules import MergeRules
from workbench.families.pieces import NO_PIECE, Pieces
from workbench.text.ragged import Ragged
from workbench.tokenizer.encoding import Variation
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Basis, Tokenizer

NEVER = np.iinfo(np.int32).max


class WordPiece(Tokenizer):
    def __init__(
        self,
        basis: Basis,
        record: TrainingRecord | None,
        *,
        pairs: Int32s,
        dropped_at: Int32s,
        listed: Int32s | None = None,
        listed_bounds: Int64s | None = None,
    ) -> None:
        """`dropped_at` has, for each learned piece, the merge that removes it, or `NEVER`.

        A file holds no merges, so its pieces are `listed` as rows of symbols instead.
        """
        self.rules = MergeRules(pairs, basis.alphabet.size)
        self._listed = None
        if listed is not None and listed_bounds is not None:
            self._listed = Pieces.after_alphabet(Ragged(listed, listed_bounds), basis.alphabet.size)
        learned = len(self._listed) - basis.alphabet.size if self._listed else len(pairs)
        if dropped_at.shape != (learned,) or (dropped_at <= np.arange(learned)).any():
            raise WorkbenchError("The used-up pieces do not fit the merges.")
        self._dropped_at = dropped_at
        drops = np.bincount(dropped_at[dropped_at < learned], minlength=learned)
        self._survivors = np.cumsum(1 - drops)
        """How many learned pieces there are after each step."""
        self._keep(basis.alphabet.size, learned)
        super().__init__(basis, record, len(self._kept))

    @property
    def pool(self) -> Pieces:
        """Every piece of the history, by its symbol."""
        return self._listed or self.rules.pieces

    @property
    def pairs(self) -> Int32s:
        return self.rules.pairs[: self._steps]

    @property
    def merges(self) -> list[tuple[str, str]]:
        return self.rules.spelled(self.alphabet, self._steps)

    @property
    def step_sizes(self) -> Int64s:
        return self.min_size + self._survivors[: self._steps]

    @property
    def max_size(self) -> int:
        return int(self.step_sizes.max(initial=self.min_size))

    def at_step(self, steps: int) -> Self:
        """Where pieces are dropped, several steps have one size."""
        if steps == self._steps:
            return self
        other = copy(self)
        other._keep(self.alphabet.size, steps)
        other._ordinary_count = len(other._kept)
        return other._with_record_cut(steps)

    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        return self.split_symbols(self.alphabet.symbols(words))

    def split_symbols(self, words: Ragged) -> tuple[Ragged, Int32s]:
        return self.pool.greedy(words, self._numbers, all_or_nothing=True)

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.pool.rows.take(self._kept[numbers])

    def _steps_of(self, numbers: Int32s) -> Int32s:
        return self._kept[numbers] - self.alphabet.size

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "pairs": self.pairs,
            "dropped_at": self._dropped_at[: self._steps],
        }
        if self._listed:
            rows = self._listed.rows.rows(self.alphabet.size, self.alphabet.size + self._steps)
            arrays |= {"listed": rows.compact().values, "listed_bounds": rows.compact().bounds}
        return arrays

    def _first_symbols(self, number: int, most: int) -> list[int]:
        piece = int(self._kept[number])
        if self._listed:
            return self._listed.first_symbols(piece, most)
        return self.rules.first_parts(piece, most)

    def _resize(self) -> int:
        """A fresh run would have ended at the first step that gave this size."""
        wanted = self._ordinary_count - self.alphabet.size
        self._keep(
            self.alphabet.size, int(np.argmax(self._survivors == wanted)) + 1 if wanted else 0
        )
        return self._steps

    def _keep(self, alphabet_size: int, steps: int) -> None:
        self._steps = steps
        is_kept = np.append(np.ones(alphabet_size, np.bool), self._dropped_at[:steps] >= steps)
        self._kept = np.flatnonzero(is_kept).astype(np.int32)
        self._numbers = np.full(alphabet_size + len(self._dropped_at), NO_PIECE, np.int32)
        """Of each piece of the pool."""
        self._numbers[self._kept] = np.arange(len(self._kept))
