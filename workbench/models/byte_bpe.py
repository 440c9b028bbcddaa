"""Byte-level BPE."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from workbench.kernels import Int32s, Int64s
from workbench.models.merge_rules import MergeRules
from workbench.models.record import TrainingRecord
from workbench.models.tokenizer import Encoding, Tokenizer
from workbench.models.tokens import BYTES_IN_ID_ORDER, Kind, Token, byte_level_spelling
from workbench.text.blocks import DOCUMENT_END, SPECIAL_TOKEN, to_utf8
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged, bounds_of
from workbench.text.word_set import WordSet

ALPHABET_SIZE = 256

_BYTE_OF_SYMBOL = np.frombuffer(BYTES_IN_ID_ORDER, np.uint8)
_SYMBOL_OF_BYTE = np.argsort(_BYTE_OF_SYMBOL).astype(np.uint8)
_END_SYMBOL, _SPECIAL_SYMBOL = _SYMBOL_OF_BYTE[list(DOCUMENT_END + SPECIAL_TOKEN)]


def starting_symbols(words: Ragged) -> Ragged:
    start, end = words.bounds[0], words.bounds[-1]
    return Ragged(_SYMBOL_OF_BYTE[words.values[start:end]], words.bounds - start)


class ByteBpe(Tokenizer):
    """Ids are the 256 bytes, then the merges; the special tokens come before or after them."""

    algorithm = "byte-bpe"

    def __init__(
        self,
        pipeline: Pipeline,
        record: TrainingRecord | None = None,
        *,
        pairs: Int32s,
        specials_first: bool,
    ) -> None:
        """`pairs` are the merges in symbols, which are ids with the special tokens left out."""
        self.pipeline = pipeline
        self.record = record
        self._rules = MergeRules(pairs, ALPHABET_SIZE)
        self._symbol_count = ALPHABET_SIZE + len(pairs)
        self._specials_first = specials_first
        self._specials = [token.encode() for token in pipeline.special_tokens]
        self._first_ordinary_id = len(self._specials) if specials_first else 0

    @property
    def vocab_size(self) -> int:
        return self._symbol_count + len(self._specials)

    @property
    def min_size(self) -> int:
        return ALPHABET_SIZE + len(self._specials)

    @property
    def special_ids(self) -> range:
        first = 0 if self._specials_first else self._symbol_count
        return range(first, first + len(self._specials))

    @property
    def longest_token(self) -> int:
        """In bytes, special tokens aside."""
        return int(self._rules.lengths[: self._symbol_count].max())

    @cached_property
    def merge_ids(self) -> Int32s:
        results = np.arange(ALPHABET_SIZE, self._symbol_count, dtype=np.int32)
        merges = np.column_stack([self._pairs, results])
        merges += self._first_ordinary_id
        return merges

    def encode(self, text: str, *, specials_as_text: bool = False) -> Encoding:
        marked, found = self._cut(to_utf8(text), specials_as_text)
        symbols = self._symbols_of(marked)

        def find_offsets() -> Int64s:
            bounds = bounds_of(self._rules.lengths[symbols])
            byte_spans = np.column_stack([bounds[:-1], bounds[1:]])
            return self.pipeline.source_spans(marked, found, byte_spans)

        return Encoding(self, self._ids_of(symbols, found), find_offsets)

    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        marked, found = self._cut(data, specials_as_text)
        symbols = self._symbols_of(marked)
        is_end = symbols == _END_SYMBOL
        lengths = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
        return Ragged(self._ids_of(symbols[~is_end], found), bounds_of(lengths))

    def count_tokens(self, words: Ragged) -> Int64s:
        return self._merge(words).lengths

    def token_bytes(self, ids: Iterable[int]) -> Ragged:
        checked = self._checked(ids)
        symbols = checked - self._first_ordinary_id
        is_special = (symbols < 0) | (symbols >= self._symbol_count)
        parts = self._rules.expand(symbols[~is_special])
        ordinary = Ragged(_BYTE_OF_SYMBOL[parts.values], parts.bounds)
        if not is_special.any():
            return ordinary
        both = Ragged(
            np.append(np.frombuffer(b"".join(self._specials), np.uint8), ordinary.values),
            bounds_of(np.append([len(token) for token in self._specials], ordinary.lengths)),
        )
        ordinary_rows = len(self._specials) + np.cumsum(~is_special) - 1
        return both.take(np.where(is_special, checked - self.special_ids.start, ordinary_rows))

    def pieces(self, ids: Iterable[int]) -> list[str]:
        checked = self._checked(ids)
        tokens = self.token_bytes(checked)
        spelled = byte_level_spelling(tokens.values.tobytes())
        specials = dict(zip(self.special_ids, self.pipeline.special_tokens, strict=True))
        spans = pairwise(tokens.bounds.tolist())
        return [
            specials.get(token_id, spelled[start:end])
            for token_id, (start, end) in zip(checked.tolist(), spans, strict=True)
        ]

    def token(self, token_id: int, *, most_bytes: int = 256) -> Token:
        if token_id in self.special_ids:
            special = self._specials[token_id - self.special_ids.start]
            return Token(Kind.SPECIAL, special[:most_bytes])
        parts = self._rules.first_parts(token_id - self._first_ordinary_id, most_bytes)
        return Token(Kind.ORDINARY, bytes(BYTES_IN_ID_ORDER[part] for part in parts))

    def state(self) -> tuple[dict[str, Any], dict[str, Int32s]]:
        return {"specials_first": self._specials_first}, {"pairs": self._pairs}

    @property
    def _pairs(self) -> Int32s:
        return self._rules.pairs[: self._symbol_count - ALPHABET_SIZE]

    def _cut_to(self, size: int) -> Self:
        # Sharing the rules keeps this quick enough for a slider.
        smaller = copy(self)
        smaller._symbol_count = size - len(self._specials)
        smaller.record = self.record and self.record.up_to(size)
        vars(smaller).pop("merge_ids", None)
        return smaller

    def _cut(self, data: bytes, specials_as_text: bool) -> tuple[bytes, list[bytes]]:
        return (data, []) if specials_as_text else self.pipeline.cut_special_tokens(data)

    def _symbols_of(self, marked: bytes) -> Int32s:
        """A marker is a word of one byte, so it comes through as that byte's symbol."""
        distinct = WordSet()
        numbers = distinct.add(self.pipeline.split(marked))
        return self._merge(distinct.words).take(numbers).values

    def _merge(self, words: Ragged) -> Ragged:
        return self._rules.apply(starting_symbols(words), self._symbol_count)

    def _ids_of(self, symbols: Int32s, found: list[bytes]) -> Int32s:
        ids = symbols + self._first_ordinary_id
        if found:
            id_of = dict(zip(self._specials, self.special_ids, strict=True))
            ids[symbols == _SPECIAL_SYMBOL] = [id_of[token] for token in found]
        return ids
