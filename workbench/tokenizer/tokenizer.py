"""What every tokenizer does. A family adds only how it splits words, and its history."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.text.blocks import to_utf8
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of, concatenate
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet, Spelled
from workbench.tokenizer.encoding import Encoding, Placed, Variation
from workbench.tokenizer.id_layout import IdLayout
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.text_words import TextWords
from workbench.tokenizer.tokens import Token

SHORT_TEXT_BYTES = 2000
"""Up to here, splitting a word again costs less than finding out that it recurs."""


class Basis(NamedTuple):
    """The parts of a tokenizer that do not depend on its family."""

    algorithm: str
    pipeline: Pipeline
    reserved: Reserved
    alphabet: Alphabet
    published_ids: Int32s | None = None
    """See `IdLayout`. Absent if the ids are in our own order."""
    roles: Roles | None = None
    origin: str = ""
    extras: dict[str, Any] | None = None
    """JSON from an import's files that means nothing to us, but which exports hand on."""
    source_files: tuple[Path, ...] = ()
    """The files that it was loaded from, which no export may replace. A project keeps none."""


class Tokenizer(ABC):
    """Immutable, and safe to share between threads.

    Models work with the numbers of ordinary tokens, which `layout` turns into ids.
    """

    variations: ClassVar[tuple[str, ...]] = ()
    """The options of `encode` that give other splits."""

    def __init__(self, basis: Basis, record: TrainingRecord | None, ordinary_count: int) -> None:
        self.basis = basis
        self.algorithm, self.pipeline, self.reserved, self.alphabet = basis[:4]
        self.record = record
        """Absent from a tokenizer that was imported."""
        self._ordinary_count = ordinary_count
        self._layout: IdLayout | None = None

    def __repr__(self) -> str:
        return f"<Tokenizer {self.algorithm}, {self.vocab_size:,} tokens>"

    @property
    def vocab_size(self) -> int:
        """The number of ids, special tokens included."""
        return self._ordinary_count + len(self.reserved.tokens)

    @property
    def first_learned(self) -> int:
        """The number of the token that the history's first step made."""
        return self.alphabet.size

    @property
    def min_size(self) -> int:
        """The smallest size that `at_size` can give."""
        return self.first_learned + len(self.reserved.tokens)

    @property
    def max_size(self) -> int:
        return self.vocab_size

    @property
    def is_approximate(self) -> bool:
        """Whether a fresh run to this size would give a somewhat different vocabulary."""
        return False

    @property
    def limitation(self) -> str:
        """If our own code does not run it: why it has no history, as the start of a sentence."""
        return ""

    @property
    def layout(self) -> IdLayout:
        # A copy that has been given another size comes with the old one.
        if self._layout is None or len(self._layout.numbers) != self.vocab_size:
            self._layout = IdLayout(self.reserved, self._ordinary_count, self.basis.published_ids)
        return self._layout

    @property
    def special_ids(self) -> dict[str, int]:
        ids = self.layout.by_name
        return {token: ids[token] for token in self.reserved.special_tokens}

    @property
    def unknown_id(self) -> int | None:
        return self.layout.unknown

    @property
    def byte_ids(self) -> Int32s:
        """Of the tokens that spell the bytes of characters which the alphabet lacks."""
        return self.layout.ordinary[: self.alphabet.first_mergeable]

    @property
    def origin(self) -> str:
        """Where an import came from, or what an extension saved and changed."""
        return self.basis.origin

    @property
    def roles(self) -> Roles:
        return self.basis.roles or Roles.usual(self.reserved)

    @property
    def bytes_per_token(self) -> float | None:
        """Compression measured during training, or None if this size was not measured."""
        return self.record.bytes_per_token(self.vocab_size) if self.record else None

    @property
    def flag(self) -> str:
        """The sign that goes with `bytes_per_token`: † if text is lost, * if it is changed."""
        return self.record.flag(self.vocab_size) if self.record else ""

    @property
    def held_out_share(self) -> float | None:
        """The share of the corpus's bytes that training held out, or None for an import."""
        return self.record.held_out_share if self.record else None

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
            learned = np.arange(self.first_learned, self._ordinary_count, dtype=np.int32)
            scores[learned] = steps["contenders"]["score"][self._steps_of(learned), 0]
        return scores

    @property
    def scores_by_id(self) -> Floats:
        scores = np.full(self.vocab_size, np.nan)
        scores[self.layout.ordinary] = self.scores
        return scores

    @property
    @abstractmethod
    def step_sizes(self) -> Int64s:
        """The size after each step of the history that led to this size."""

    def at_size(self, size: int) -> Self:
        """The tokenizer at another size of its history."""
        is_whole = isinstance(size, int | np.integer)
        if not (is_whole and self.min_size <= size <= self.max_size):
            if self.min_size == self.max_size:
                raise self._lacks("other sizes")
            raise WorkbenchError(
                f"This tokenizer has the sizes {self.min_size:,} to {self.max_size:,}, "
                f"not {f'{size:,}' if is_whole else repr(size)}."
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

    def with_basis(self, **changes: Any) -> Self:
        """Only for the roles, origin, extras and source files, on which nothing else depends."""
        other = copy(self)
        other.basis = self.basis._replace(**changes)
        return other

    def with_remark(self, remark: str) -> Self:
        return self.with_basis(origin=f"{self.basis.origin} {remark}".strip())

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
        return self._encode(to_utf8(text), specials_as_text, variation)

    def nbest(
        self, text: str, n: int, *, specials_as_text: bool = False
    ) -> list[tuple[Encoding, float]]:
        """Unigram's `n` most probable splits, each with its probability among all splits."""
        raise self._lacks("nbest")

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        """The ids of each document in a block of whole documents."""
        words = TextWords(self.pipeline, data, specials_as_text, distinct=True)
        return words.by_document(self._ids_by_word(words, self.split_words(words.words, None)[0]))

    def place_documents(self, data: bytes) -> Placed:
        """The same, with where each token lies."""
        words = TextWords(self.pipeline, data, specials_as_text=False, distinct=True)
        tokens, spans = self.split_words(words.words, None)
        by_word = self._ids_by_word(words, tokens)
        word_count = int(np.count_nonzero(by_word.lengths))
        return Placed(words.by_document(by_word), self._offsets(words, tokens, spans), word_count)

    def count_tokens(self, words: Ragged) -> tuple[Int64s, Int64s]:
        """How many tokens each of the pipeline's words takes, and how many are unknown."""
        tokens, _ = self.split_words(words, None)
        return tokens.lengths, tokens.sums(tokens.values == UNKNOWN)

    def ids_of(self, numbers: Int32s) -> Int32s:
        return self.layout.with_unknown[numbers]

    def decode(self, ids: Iterable[int]) -> str:
        """Ids that stop inside a character give U+FFFD for it; `decode_bytes` loses nothing."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        checked = self._checked(ids)
        return self.decode_documents(Ragged(checked, np.array([0, len(checked)])))[0]

    def decode_documents(self, ids: Ragged) -> list[bytes]:
        """The ids must be valid."""
        data, continues_word, ends_word = self.spell(ids.values)
        text, bounds = data.values, data.bounds[ids.bounds]
        is_first = np.zeros(len(data) + 1, np.bool)
        is_first[ids.bounds] = True
        is_special = (self.layout.numbers[ids.values] < 0) & (ids.values != self.unknown_id)
        starts_stretch = is_first[:-1].copy()
        starts_stretch[1:] |= is_special[:-1]
        if self.pipeline.spaces == "prefixed":
            spaces = data.bounds[:-1][starts_stretch & ~is_special]
            spaces = spaces[text[spaces] == 32]
            text, bounds = np.delete(text, spaces), bounds - spaces.searchsorted(bounds)
        elif self.pipeline.spaces == "dropped":
            starts_word = self._starts_word(continues_word, ends_word) | is_special | starts_stretch
            is_spaced = starts_word & ~is_first[:-1]
            text = np.insert(text, data.bounds[:-1][is_spaced], 32)
            bounds = bounds + bounds_of(is_spaced)[ids.bounds]
        joined = text.tobytes()
        return [joined[start:end] for start, end in pairwise(bounds.tolist())]

    def token_bytes(self, ids: Iterable[int]) -> Ragged:
        return self.spell(self._checked(ids)).data

    def spell(self, ids: Int32s) -> Spelled:
        """The ids must be valid."""
        numbers = self.layout.numbers[ids]
        is_reserved = numbers < 0
        spelled = self.alphabet.spell(self.symbols_of(numbers[~is_reserved]))
        if len(spelled.data) == len(ids):
            return spelled
        flags = np.zeros((2, len(ids)), np.bool)
        flags[:, ~is_reserved] = spelled.continues_word, spelled.ends_word
        texts = self.reserved.utf8
        ordinary_rows = len(texts) + np.cumsum(~is_reserved) - 1
        rows = np.where(is_reserved, numbers + len(texts), ordinary_rows)
        return Spelled(concatenate([texts, spelled.data]).take(rows), flags[0], flags[1])

    def pieces(self, ids: Iterable[int]) -> list[str]:
        numbers = self.layout.numbers[self._checked(ids)]
        ordinary, reserved = iter(self._pieces(numbers[numbers >= 0])), self.reserved.tokens
        return [reserved[number] if number < 0 else next(ordinary) for number in numbers.tolist()]

    def token(self, token_id: int, *, most_symbols: int = 256) -> Token:
        """The start of one token, for display. It needs no kernel, so it never has to wait."""
        number = int(self.layout.numbers[token_id])
        if number < 0:
            text = self.reserved.tokens[number]
            return Token(self.reserved.kind_of(text), text[:most_symbols].encode())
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
        if self.record:
            self.record = self.record.cut(size, largest=self.max_size, steps=steps)
            # An extension's report holds only for its own size.
            self.basis = self.basis._replace(origin="")
        return self

    def _steps_of(self, numbers: Int32s) -> Int32s:
        """The merges that made these tokens."""
        return numbers - self.first_learned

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

    def _encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        distinct = len(data) > SHORT_TEXT_BYTES and not variation
        words = TextWords(self.pipeline, data, specials_as_text, distinct=distinct)
        encoding = self._encoding(words, *self.split_words(words.words, variation))
        if self.alphabet.spells_unknown and self.unknown_id in encoding.id_array:
            encoding.pieces = self._with_unknown_spelled(encoding, words, data.decode())
        return encoding

    def _with_unknown_spelled(self, encoding: Encoding, words: TextWords, text: str) -> list[str]:
        """Only a fused end of word is lost with an unknown character."""
        word_ends = set(words.spans()[:, 1].tolist())
        is_fused = getattr(self.alphabet, "marking", None) == "fused"
        spans = zip(encoding.pieces, encoding.offsets, strict=True)
        return [
            text[start:end] + "</w>" * (is_fused and end in word_ends)
            if token_id == self.unknown_id
            else piece
            for token_id, (piece, (start, end)) in zip(encoding.ids, spans, strict=True)
        ]

    def _encoding(self, words: TextWords, tokens: Ragged, spans: Int32s) -> Encoding:
        if words.is_in_order:
            ids = self.ids_of(tokens.values)
        else:
            ids = self._ids_by_word(words, tokens).values
        return Encoding(ids, self.pieces, lambda: self._offsets(words, tokens, spans))

    def _offsets(self, words: TextWords, tokens: Ragged, spans: Int32s) -> Int64s:
        bounds = bounds_of(self.alphabet.widths(words.words))[bounds_of(spans)]
        return words.offsets(Ragged(np.diff(bounds).astype(np.int32), tokens.bounds))

    def _ids_by_word(self, words: TextWords, tokens: Ragged) -> Ragged:
        ids, id_of = Ragged(self.ids_of(tokens.values), tokens.bounds), self.layout.by_name
        return words.in_order(ids, [id_of[token.decode()] for token in words.special_tokens])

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
