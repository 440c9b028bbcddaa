"""What every tokenizer does. A family adds only how it splits words, and its history."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.kernels import Floats, Int32s, Int64s
from workbench.models.alphabets import UNKNOWN, Alphabet, Spelled
from workbench.models.encoding import Encoding, Variation
from workbench.models.record import TrainingRecord
from workbench.models.reserved import Reserved
from workbench.models.text_words import TextWords
from workbench.models.tokens import Kind, Token
from workbench.text.blocks import to_utf8
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of, concatenate, ragged_bytes


class Basis(NamedTuple):
    """The parts of a tokenizer that do not depend on its family."""

    algorithm: str
    pipeline: Pipeline
    reserved: Reserved
    alphabet: Alphabet


class Tokenizer(ABC):
    """Immutable, and safe to share between threads.

    An ordinary token's number is its id, less the reserved ids before it.
    """

    variations: ClassVar[tuple[str, ...]] = ()
    """The options of `encode` that give other splits."""

    def __init__(self, basis: Basis, record: TrainingRecord | None, ordinary_count: int) -> None:
        self.basis = basis
        self.algorithm, self.pipeline, self.reserved, self.alphabet = basis
        self.record = record
        """Absent from a tokenizer that was loaded from an exported file."""
        self._ordinary_count = ordinary_count

    def __repr__(self) -> str:
        return f"<Tokenizer {self.algorithm}, {self.vocab_size:,} tokens>"

    @property
    def vocab_size(self) -> int:
        """The number of ids, special tokens included."""
        return self._ordinary_count + len(self.reserved.tokens)

    @property
    def min_size(self) -> int:
        """The smallest size that `at_size` can give."""
        return self.alphabet.size + len(self.reserved.tokens)

    @property
    def max_size(self) -> int:
        return self.vocab_size

    @property
    def is_approximate(self) -> bool:
        """Whether a fresh run to this size would give a somewhat different vocabulary."""
        return False

    @property
    def reserved_ids(self) -> range:
        first = 0 if self.reserved.first else self._ordinary_count
        return range(first, first + len(self.reserved.tokens))

    @property
    def first_ordinary_id(self) -> int:
        return len(self.reserved.tokens) * self.reserved.first

    @property
    def unknown_id(self) -> int | None:
        tokens, unknown = self.reserved.tokens, self.reserved.unknown
        return None if unknown is None else self.reserved_ids[tokens.index(unknown)]

    @property
    def bytes_per_token(self) -> float | None:
        """If training measured the text at this size."""
        return self.record.bytes_per_token(self.vocab_size) if self.record else None

    @property
    def merges(self) -> list[tuple[str, str]]:
        """The merged pairs in order, in the family's usual spelling. Not every family has any."""
        return []

    @property
    def scores(self) -> Floats:
        """Of the ordinary tokens: what chose each, or not a number."""
        steps = self.record.steps if self.record else {}
        scores = np.full(self._ordinary_count, np.nan)
        if "contenders" in steps:
            learned = np.arange(self.alphabet.size, self._ordinary_count, dtype=np.int32)
            scores[learned] = steps["contenders"]["score"][self._steps_of(learned), 0]
        return scores

    @property
    @abstractmethod
    def step_sizes(self) -> Int64s:
        """The size after each step of the history that led to this size."""

    def at_size(self, size: int) -> Self:
        """The tokenizer at another size of its history."""
        if not (isinstance(size, int | np.integer) and self.min_size <= size <= self.max_size):
            raise WorkbenchError(
                f"This tokenizer has the sizes {self.min_size:,} to {self.max_size:,}, "
                f"not {size:,}."
            )
        if size == self.vocab_size:
            return self
        # The copy shares all tables, which keeps this quick enough for a slider.
        other = copy(self)
        other._ordinary_count = int(size) - len(self.reserved.tokens)
        return other._with_record_cut(other._resize())

    def at_step(self, steps: int) -> Self:
        """The tokenizer after so many steps of its history."""
        return self.at_size(int(self.step_sizes[steps - 1]) if steps else self.min_size)

    def with_record(self, record: TrainingRecord) -> Self:
        other = copy(self)
        other.record = record
        return other

    def encode(
        self,
        text: str,
        *,
        specials_as_text: bool = False,
        dropout: float | None = None,
        longest_match: bool = False,
        alpha: float | None = None,
        seed: int | np.random.Generator | None = None,
    ) -> Encoding:
        """Special tokens in the text get their own ids, unless `specials_as_text`.

        BPE can skip each merge with the probability `dropout`, or take the `longest_match` in
        place of merging. Unigram draws a split in proportion to its probability to the power
        `alpha`. The same `seed` gives the same draws.
        """
        variation = Variation.from_options(dropout, longest_match, alpha, seed)
        if variation and variation.name not in self.variations:
            raise self._lacks(variation.name)
        words = TextWords(self.pipeline, to_utf8(text), specials_as_text, distinct=not variation)
        return self._encoding(words, *self.split_words(words.words, variation))

    def nbest(
        self, text: str, n: int, *, specials_as_text: bool = False
    ) -> list[tuple[Encoding, float]]:
        """Unigram's `n` most probable splits, each with its probability among all splits."""
        raise self._lacks("nbest")

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        """The ids of each document in a block of whole documents."""
        words = TextWords(self.pipeline, data, specials_as_text, distinct=True)
        return words.by_document(self._ids_by_word(words, self.split_words(words.words, None)[0]))

    def count_tokens(self, words: Ragged) -> tuple[Int64s, Int64s]:
        """How many tokens each of the pipeline's words takes, and how many are unknown."""
        tokens, _ = self.split_words(words, None)
        return tokens.lengths, tokens.sums(tokens.values == UNKNOWN)

    def ids_of(self, numbers: Int32s) -> Int32s:
        ids = numbers + self.first_ordinary_id
        ids[numbers == UNKNOWN] = self.unknown_id or 0
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        """Ids that stop inside a character give U+FFFD for it; `decode_bytes` loses nothing."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        checked = self._checked(ids)
        data, continues_word, ends_word = self.spell(checked)
        starts = data.bounds[:-1]
        is_special = self._is_reserved(checked) & (checked != self.unknown_id)
        follows_special = np.append(True, is_special)[:-1]
        if self.pipeline.spaces == "prefixed":
            first_bytes = starts[follows_special & ~is_special]
            return np.delete(data.values, first_bytes[data.values[first_bytes] == 32]).tobytes()
        if self.pipeline.spaces == "dropped":
            starts_word = (
                self._starts_word(continues_word, ends_word) | is_special | follows_special
            )
            return np.insert(data.values, starts[1:][starts_word[1:]], 32).tobytes()
        return data.values.tobytes()

    def token_bytes(self, ids: Iterable[int]) -> Ragged:
        return self.spell(self._checked(ids)).data

    def spell(self, ids: Int32s) -> Spelled:
        """The ids must be valid."""
        is_reserved = self._is_reserved(ids)
        spelled = self.alphabet.spell(self.symbols_of(ids[~is_reserved] - self.first_ordinary_id))
        flags = np.zeros((2, len(ids)), np.bool)
        flags[:, ~is_reserved] = spelled.continues_word, spelled.ends_word
        texts = ragged_bytes(self.reserved.tokens)
        ordinary_rows = len(texts) + np.cumsum(~is_reserved) - 1
        rows = np.where(is_reserved, ids - self.reserved_ids.start, ordinary_rows)
        return Spelled(concatenate([texts, spelled.data]).take(rows), flags[0], flags[1])

    def pieces(self, ids: Iterable[int]) -> list[str]:
        checked = self._checked(ids)
        is_reserved = self._is_reserved(checked)
        ordinary = iter(self._pieces(checked[~is_reserved] - self.first_ordinary_id))
        reserved = dict(zip(self.reserved_ids, self.reserved.tokens, strict=True))
        return [reserved.get(token_id) or next(ordinary) for token_id in checked.tolist()]

    def token(self, token_id: int, *, most_symbols: int = 256) -> Token:
        """The start of one token, for display. It needs no kernel, so it never has to wait."""
        if token_id in self.reserved_ids:
            text = self.reserved.tokens[token_id - self.reserved_ids.start][:most_symbols]
            return Token(
                Kind.UNKNOWN if token_id == self.unknown_id else Kind.SPECIAL, text.encode()
            )
        number = token_id - self.first_ordinary_id
        return self.alphabet.token(self._first_symbols(number, most_symbols))

    @abstractmethod
    def split_words(self, words: Ragged, variation: Variation | None) -> tuple[Ragged, Int32s]:
        """The numbers of each word's tokens, or `UNKNOWN`, and how many symbols each covers."""

    @abstractmethod
    def symbols_of(self, numbers: Int32s) -> Ragged:
        """The symbols that each of these ordinary tokens is made of."""

    @abstractmethod
    def arrays(self) -> dict[str, NDArray[Any]]:
        """What the constructor takes besides the basis and the record."""

    @abstractmethod
    def _first_symbols(self, number: int, most: int) -> list[int]: ...

    @abstractmethod
    def _resize(self) -> int | None:
        """Adapt a copy to its new size. Return how many steps it keeps, unless that is all."""

    def _with_record_cut(self, steps: int | None) -> Self:
        """For a copy that has just been given another size."""
        size = self.vocab_size
        self.record = self.record and self.record.cut(size, largest=self.max_size, steps=steps)
        return self

    def _steps_of(self, numbers: Int32s) -> Int32s:
        """The merges that made these tokens."""
        return numbers - self.alphabet.size

    def _pieces(self, numbers: Int32s) -> list[str]:
        return self.alphabet.pieces(self.symbols_of(numbers))

    def _starts_word(
        self, continues_word: NDArray[np.bool], ends_word: NDArray[np.bool]
    ) -> NDArray[np.bool]:
        """Which tokens get a space before them, if whitespace was dropped."""
        return ~continues_word

    def _lacks(self, variation: str) -> WorkbenchError:
        offered = f" It has {' and '.join(self.variations)}." if self.variations else ""
        return WorkbenchError(f"A {self.algorithm} tokenizer has no {variation}.{offered}")

    def _encoding(self, words: TextWords, tokens: Ragged, spans: Int32s) -> Encoding:
        def find_offsets() -> Int64s:
            bounds = bounds_of(self.alphabet.widths(words.words))[bounds_of(spans)]
            return words.offsets(Ragged(np.diff(bounds).astype(np.int32), tokens.bounds))

        return Encoding(self._ids_by_word(words, tokens).values, self.pieces, find_offsets)

    def _ids_by_word(self, words: TextWords, tokens: Ragged) -> Ragged:
        id_of = dict(zip(map(str.encode, self.reserved.tokens), self.reserved_ids, strict=True))
        ids = Ragged(self.ids_of(tokens.values), tokens.bounds)
        return words.in_order(ids, [id_of[token] for token in words.special_tokens])

    def _is_reserved(self, ids: Int32s) -> NDArray[np.bool]:
        return (ids >= self.reserved_ids.start) & (ids < self.reserved_ids.stop)

    def _checked(self, ids: Iterable[int]) -> Int32s:
        listed = ids if isinstance(ids, np.ndarray) else list(ids)
        if isinstance(listed, np.ndarray) and listed.dtype.kind in "iu" and listed.ndim == 1:
            suspects = listed[(listed < 0) | (listed >= self.vocab_size)].tolist()
        else:
            suspects = listed
        size = self.vocab_size
        for token_id in suspects:
            is_integer = type(token_id) is int or isinstance(token_id, np.integer)
            if not (is_integer and 0 <= token_id < size):
                raise WorkbenchError(
                    f"{token_id!r} is not one of this tokenizer's ids, which are 0 to {size - 1:,}."
                )
        return np.array(listed, np.int32)
