"""A model is a tokenizer's ordinary tokens, as arrays, and its rule for splitting a word into them.

Each family subclasses `SymbolModel`. Models are never changed: another size is a copy that shares
the arrays and tables.
"""

from abc import abstractmethod
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.text.ragged import Ragged, concatenate, empty_rows
from workbench.tokenizer.alphabets import MARKED, Alphabet, Spelled
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.encoding import Variation, WordTokens
from workbench.tokenizer.history import History
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokens import Token
from workbench.tokenizer.vocabulary import OrdinaryTokens, Vocabulary

NO_CHARACTER = -1000


class NewTokens(NamedTuple):
    """Tokens for a model to take up, as rows of their characters' keys."""

    keys: Ragged = empty_rows(0)
    ids: Int32s = np.zeros(0, np.int32)
    scores: Floats = np.zeros(0)
    """Their log-probabilities, which only a model that scores its tokens reads."""


NONE_NEW = NewTokens()


class Model(OrdinaryTokens):
    """What every model offers, also one that a library runs."""

    algorithm: str
    """The name of the algorithm that usually trains such a model."""
    variations: ClassVar[tuple[str, ...]] = ()
    """The options of `encode` that give other splits."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        ours, theirs = ({"ids": each.ids, **each.arrays()} for each in (self, other))
        return ours.keys() == theirs.keys() and all(
            np.array_equal(np.asarray(ours[name]), np.asarray(theirs[name])) for name in ours
        )

    @property
    def merges(self) -> list[tuple[str, str]]:
        """The merged pairs in order, in the family's usual spelling. Not every family has any."""
        return []

    def with_ids(self, ids: Int32s | None) -> Self:
        """Return a copy whose tokens have these ids."""
        other = copy(self)
        other.ids = ids
        return other

    @abstractmethod
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays that a project stores, and passes back to the constructor by name."""

    @abstractmethod
    def history(self, vocabulary: Vocabulary, record: TrainingRecord | None) -> History[Any]:
        """Return the model's sizes and steps."""


class SymbolModel(Model):
    """A model whose tokens are rows of symbols from an alphabet. Our own engine runs it."""

    marks_word_ends: ClassVar[bool] = False
    """Whether, with whitespace dropped, it marks the end of a word and not its continuation."""
    joins_unknown_runs: ClassVar[bool] = False
    """Whether `tokenizers` joins a run of unknown characters before it falls back to bytes."""
    rounds_to: np.dtype[Any] | None = None
    """The type of its sums, if their rounding makes a split depend on the text before it."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet

    @property
    def byte_numbers(self) -> Int32s:
        return np.arange(self.alphabet.first_mergeable, dtype=np.int32)

    def spell(self, numbers: Int32s) -> Spelled:
        return self.alphabet.spell(self.symbols_of(numbers))

    def pieces(self, numbers: Int32s) -> list[str]:
        return self.alphabet.pieces(self.symbols_of(numbers))

    def file_pieces(self, numbers: Int32s) -> list[str]:
        return self.alphabet.file_pieces(self.symbols_of(numbers))

    def token(self, number: int, most_symbols: int) -> Token:
        return self.alphabet.token(self.first_symbols(number, most_symbols))

    @property
    def character_keys(self) -> Int64s:
        """The key of each token that is one character or byte. Others have `NO_CHARACTER`."""
        rows = self.symbols_of(np.arange(len(self), dtype=np.int32))
        first = self.alphabet.keys[rows.values[rows.bounds[:-1]]]
        return np.where(rows.lengths == 1, first, NO_CHARACTER)

    @property
    def is_essential(self) -> NDArray[np.bool]:
        """Whether text would be lost or misread without each token."""
        return np.isin(self.character_keys, self.alphabet.essential_keys)

    @property
    def parts(self) -> Ragged:
        """The tokens that each token cannot be made without."""
        return empty_rows(len(self))

    @property
    def precedence(self) -> Floats:
        """How much each token is worth by the model's own order. The highest would go last."""
        return -np.arange(len(self), dtype=np.float64)

    @abstractmethod
    def changed(self, ids: Int32s, new: NewTokens = NONE_NEW) -> Self:
        """Return a model whose tokens have these `ids`, without those of -1, and with `new` ones.

        A token that stays needs its `parts`. To a BPE, only single characters can be new.
        """

    def _listed_after(
        self, ids: Int32s, new: NewTokens, also: str = ""
    ) -> tuple[Alphabet, Ragged, Int32s]:
        """Return the alphabet that `changed` needs, its tokens as rows of that, and their ids."""
        kept = self.symbols_of(np.flatnonzero(ids >= 0).astype(np.int32))
        rows = concatenate([Ragged(self.alphabet.keys[kept.values], kept.bounds), new.keys])
        further = np.array([ord(it) + mark for it in also for mark in (0, MARKED)], np.int64)
        alphabet = self.alphabet.with_keys(np.union1d(rows.values, further))
        symbols = alphabet.keys.searchsorted(rows.values).astype(np.int32)
        return alphabet, Ragged(symbols, rows.bounds), np.append(ids[ids >= 0], new.ids)

    @abstractmethod
    def symbols_of(self, numbers: Int32s) -> Ragged:
        """Return the symbols that each of these tokens is made of."""

    @abstractmethod
    def first_symbols(self, number: int, most: int) -> list[int]:
        """Return the first symbols of one token, without calling a kernel."""

    @abstractmethod
    def split_words(self, words: Ragged, variation: Variation | None = None) -> WordTokens:
        """Split each word, given in UTF-8, into tokens."""

    @abstractmethod
    def split_symbols(self, rows: Ragged) -> Ragged:
        """Split rows of symbols into tokens. A row may be any part of a word."""

    def split_text(self, stretches: Ragged, carried: NDArray[np.floating]) -> WordTokens:
        """Split whole stretches of text, if the model rounds its sums.

        The first goes on from the one sum in `carried`, and the last leaves its own there.
        """
        raise NotImplementedError

    @abstractmethod
    def explain(self, word: Ragged, title: str, vocabulary: Vocabulary) -> Explanation:
        """Say why one word is split as it is."""

    def best_splits(self, words: Ragged, n: int) -> list[tuple[WordTokens, float]]:
        """Return the `n` most probable splits of all the words together, with probabilities.

        Only a model with `nbest` among its variations is asked for them.
        """
        raise NotImplementedError
