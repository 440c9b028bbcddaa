"""Baselines without subwords: a token is a whole word, or one character."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s
from workbench.families.pieces import Pieces
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.encoding import Variation
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Basis, Tokenizer


class Words(Tokenizer):
    """The commonest units come first. Its alphabet is the bytes, but they have no ids."""

    def __init__(
        self, basis: Basis, record: TrainingRecord | None, *, units: Int32s, unit_bounds: Int64s
    ) -> None:
        self._units = Pieces(Ragged(units, unit_bounds), basis.alphabet.size)
        super().__init__(basis, record, len(self._units))

    @staticmethod
    def units_of(words: Ragged) -> Ragged:
        return words

    @property
    def min_size(self) -> int:
        return len(self.reserved.tokens)

    @property
    def step_sizes(self) -> Int64s:
        return np.arange(self.min_size + 1, self.vocab_size + 1)

    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        units = self.units_of(words)
        numbers = self._units.look_up(self.alphabet.symbols(units))
        numbers[numbers >= self._ordinary_count] = UNKNOWN
        return Ragged(numbers, units.bounds.searchsorted(words.bounds)), units.lengths.astype(
            np.int32
        )

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self._units.rows.take(numbers)

    def arrays(self) -> dict[str, NDArray[Any]]:
        units = self._units.rows.rows(0, self._ordinary_count).compact()
        return {"units": units.values, "unit_bounds": units.bounds}

    def _first_symbols(self, number: int, most: int) -> list[int]:
        return self._units.first_symbols(number, most)

    def _resize(self) -> int:
        return self._ordinary_count

    def _pieces(self, numbers: Int32s) -> list[str]:
        return self.alphabet.spell(self.symbols_of(numbers)).data.texts()


class Characters(Words):
    @staticmethod
    def units_of(words: Ragged) -> Ragged:
        start, end = words.bounds[0], words.bounds[-1]
        starts = start + np.flatnonzero(words.values[start:end] & 0xC0 != 0x80)
        return Ragged(words.values, np.append(starts, end))
