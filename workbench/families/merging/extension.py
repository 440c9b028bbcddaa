"""BPE and WordPiece are extended by merging on from the tokens that a base splits the text into."""

from dataclasses import dataclass

import numpy as np

from workbench.base.kernels import Int32s, Int64s
from workbench.families.pieces import NO_PIECE
from workbench.text.ragged import Ragged
from workbench.tokenizer.model import SymbolModel


@dataclass(frozen=True)
class TokensAsSymbols:
    """A start for the merge engine, whose symbols are the first `count` tokens of a model."""

    model: SymbolModel
    count: int

    @property
    def first_mergeable(self) -> int:
        """The fallback bytes come before this symbol."""
        return self.model.alphabet.first_mergeable

    @property
    def symbol_sizes(self) -> Int64s:
        """The length of each token."""
        rows = self.model.symbols_of(self._numbers)
        return rows.sums(self.model.alphabet.symbol_sizes[rows.values])

    @property
    def symbol_bytes(self) -> list[bytes]:
        """The bytes of each token."""
        return self.model.spell(self._numbers).data.as_bytes()

    def symbols(self, words: Ragged) -> Ragged:
        """Return words as the model splits them. Its other tokens are in no pair."""
        tokens = self.model.split_words(words).tokens
        tokens.values[tokens.values >= self.count] = NO_PIECE
        return tokens

    @property
    def _numbers(self) -> Int32s:
        return np.arange(self.count, dtype=np.int32)
