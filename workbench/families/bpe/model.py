"""BPE in its three flavours, which differ only in their alphabets and their pipelines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s, Int64s
from workbench.families.merging.rules import MergeRules
from workbench.families.pieces import NO_PIECE
from workbench.text.ragged import Ragged
from workbench.tokenizer.encoding import Variation
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Basis, Tokenizer


class Bpe(Tokenizer):
    """A token's number is its symbol: the alphabet comes first, and then the merges."""

    variations = ("dropout", "longest_match")

    def __init__(
        self, basis: Basis, record: TrainingRecord | None, *, pairs: Int32s, inherited: int = 0
    ) -> None:
        """The first merges may be `inherited` from a tokenizer that this one extends."""
        super().__init__(basis, record, basis.alphabet.size + len(pairs))
        self.rules = MergeRules(pairs, basis.alphabet.size)
        self._inherited = int(inherited)
        if not 0 <= self._inherited <= len(pairs):
            raise WorkbenchError("It inherits more merges than it has.")

    @property
    def first_learned(self) -> int:
        return self.alphabet.size + self._inherited

    @property
    def pairs(self) -> Int32s:
        return self.rules.pairs[: self._ordinary_count - self.alphabet.size]

    @property
    def merges(self) -> list[tuple[str, str]]:
        return self.rules.spelled(self.alphabet, len(self.pairs))

    @property
    def step_sizes(self) -> Int64s:
        return np.arange(self.min_size + 1, self.vocab_size + 1)

    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        symbols = self.alphabet.symbols(words)
        if variation and variation.name == "longest_match":
            numbers = np.arange(len(self.rules.pieces), dtype=np.int32)
            numbers[self._ordinary_count :] = NO_PIECE
            return self.rules.pieces.greedy(symbols, numbers, all_or_nothing=False)
        dropout, seed = (
            (variation.value, variation.chance.integers(1 << 62)) if variation else (0, 0)
        )
        tokens = self.rules.apply(symbols, self._ordinary_count, dropout, int(seed))
        return tokens, self.rules.lengths[tokens.values].astype(np.int32)

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self.rules.expand(numbers)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"pairs": self.pairs, "inherited": np.array(self._inherited)}

    def _first_symbols(self, number: int, most: int) -> list[int]:
        return self.rules.first_parts(number, most)

    def _resize(self) -> int:
        return len(self.pairs) - self._inherited

    def _starts_word(
        self, continues_word: NDArray[np.bool], ends_word: NDArray[np.bool]
    ) -> NDArray[np.bool]:
        return np.append(True, ends_word)[:-1]
