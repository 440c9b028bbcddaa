"""The baseline models, in which a token is a whole word or one character, and their ranking."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int32s, Int64s
from workbench.families.pieces import Pieces
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import ID
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet, Spelled
from workbench.tokenizer.display import RANK, TIMES, TOKEN, Explanation, token_text
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.history import History
from workbench.tokenizer.model import NO_CHARACTER, NONE_NEW, NewTokens, SymbolModel
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.vocabulary import Vocabulary


class Words(SymbolModel):
    """The commonest words come first. Its alphabet is the bytes, but they have no ids."""

    algorithm = "word"

    def __init__(self, alphabet: Alphabet, *, units: Int32s, unit_bounds: Int64s) -> None:
        super().__init__(alphabet)
        self._units = Pieces(Ragged(units, unit_bounds), alphabet.size)
        self._count = len(self._units)

    def __len__(self) -> int:
        return self._count

    @staticmethod
    def units_of(words: Ragged) -> Ragged:
        """Cut words into the units that can be tokens."""
        return words

    @property
    def character_keys(self) -> Int64s:
        """Its tokens are not built from characters, so none is kept for being one."""
        return np.full(len(self), NO_CHARACTER)

    def changed(self, ids: Int32s, new: NewTokens = NONE_NEW) -> Self:
        alphabet, rows, ids = self._listed_after(ids, new)
        return type(self)(alphabet, units=rows.values, unit_bounds=rows.bounds).with_ids(ids)

    def trimmed(self, count: int) -> Self:
        """Return a copy with only the first so many tokens."""
        other = copy(self)
        other._count = count
        return other

    def pieces(self, numbers: Int32s) -> list[str]:
        return self.spell(numbers).data.texts()

    file_pieces = pieces

    def symbols_of(self, numbers: Int32s) -> Ragged:
        return self._units.rows.take(numbers)

    def first_symbols(self, number: int, most: int) -> list[int]:
        return self._units.first_symbols(number, most)

    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        units = self.units_of(words)
        numbers = self._units.look_up(self.alphabet.symbols(units))
        numbers[numbers >= self._count] = UNKNOWN
        tokens = Ragged(numbers, units.bounds.searchsorted(words.bounds))
        return WordTokens(tokens, units.lengths.astype(np.int32))

    def split_symbols(self, rows: Ragged) -> Ragged:
        return self.split_words(self.alphabet.spell(rows).data).tokens

    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        ids = vocabulary.ids_of(self.split_words(word).tokens.values).tolist()
        rows = [(token_text(vocabulary, token_id), token_id) for token_id in ids]
        table = Table("Tokens", [TOKEN, Column("id", "Id", ID)], rows)
        return Explanation(title, "Whatever is not in the vocabulary is unknown.", [table])

    def arrays(self) -> dict[str, NDArray[Any]]:
        units = self._units.rows.rows(0, self._count).compact()
        return {"units": units.values, "unit_bounds": units.bounds}

    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> "Ranking":
        return Ranking(self, vocabulary, record)


class Characters(Words):
    """The commonest characters come first."""

    algorithm = "char"

    @staticmethod
    def units_of(words: Ragged) -> Ragged:
        start, end = words.bounds[0], words.bounds[-1]
        starts = start + np.flatnonzero(words.values[start:end] & 0xC0 != 0x80)
        return Ragged(words.values, np.append(starts, end))


class Ranking(History[Words]):
    """Each step adds the next most frequent word or character."""

    @property
    def min_size(self) -> int:
        return len(self.vocabulary.added)

    def at_size(self, size: int) -> tuple[Words, int]:
        count = size - self.min_size
        return self.model if count == len(self.model) else self.model.trimmed(count), count

    def details(self, step: int) -> Explanation:
        return Explanation(
            f"Rank {step + 1:,}: {self._token(step)}", "Tokens are ranked by their counts."
        )

    def token_of(self, step: int) -> int:
        return int(self.vocabulary.ordinary_ids[step])

    def _columns(self) -> list[Column]:
        return [RANK, TOKEN, TIMES]

    def _row(self, step: int) -> Row:
        return step + 1, self._token(step), self._count(step)

    def _token(self, step: int) -> str:
        return token_text(self.vocabulary, self.token_of(step))

    def _spell(self, steps: Int32s) -> Spelled:
        return self.model.spell(steps)
