"""An alphabet has the symbols that tokens are made of: bytes, or marked characters."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.kernels import Int32s, Int64s
from workbench.text import unicode
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.tokens import Kind, Token

UNKNOWN = -1
"""The symbol of a character that the alphabet lacks. Tables by symbol have a last row for it."""

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF_SYMBOL = np.array(_PRINTABLE + _UNPRINTABLE, np.uint8)
_SYMBOL_OF_BYTE = np.argsort(_BYTE_OF_SYMBOL).astype(np.uint8)
_BYTE_SPELLING = {byte: 256 + rank for rank, byte in enumerate(_UNPRINTABLE)}
BYTE_PIECES = [*bytes(_BYTE_OF_SYMBOL).decode("latin-1").translate(_BYTE_SPELLING)]
_SPELLED_BYTE = {code: byte for byte, code in _BYTE_SPELLING.items()}


def piece_of_bytes(data: bytes) -> str:
    """Spell bytes as GPT-2 does, with one printable character for each.

    >>> piece_of_bytes(" é".encode())
    'ĠÃ©'
    """
    return data.decode("latin-1").translate(_BYTE_SPELLING)


def bytes_of_piece(piece: str) -> bytes:
    """Return the bytes that a piece spells. A piece not in GPT-2's spelling gives its UTF-8."""
    try:
        return piece.translate(_SPELLED_BYTE).encode("latin-1")
    except UnicodeEncodeError:
        return piece.encode()


class Spelled(NamedTuple):
    """The bytes of many tokens, and their word-boundary flags."""

    data: Ragged
    continues_word: NDArray[np.bool]
    ends_word: NDArray[np.bool]


class Alphabet(ABC):
    """The symbols that words start from, numbered from 0, and their spellings."""

    size: int
    first_mergeable = 0
    """The symbols below it stand for bytes of unknown characters, and are always tokens alone."""
    spells_unknown = False
    marking = "none"

    @property
    def symbol_sizes(self) -> Int64s:
        """How much each symbol adds to a token's length."""
        return np.ones(self.size, np.int64)

    @abstractmethod
    def symbols(self, words: Ragged) -> Ragged:
        """Return the starting symbols of words that are given in UTF-8."""

    @abstractmethod
    def widths(self, words: Ragged) -> Int32s:
        """Return how many bytes of its word each of those symbols covers."""

    @abstractmethod
    def spell(self, tokens: Ragged) -> Spelled:
        """Return the bytes and flags of tokens that are given as rows of symbols."""

    @abstractmethod
    def token(self, symbols: Sequence[int]) -> Token:
        """Return the token for one row of symbols, without calling a kernel."""

    @abstractmethod
    def pieces(self, tokens: Ragged) -> list[str]:
        """Return rows of symbols in their family's usual spelling."""


class ByteAlphabet(Alphabet):
    """The 256 bytes in GPT-2's order, as in `tokenizers`. Ties between pairs depend on it."""

    size = 256

    def symbols(self, words: Ragged) -> Ragged:
        words = words.compact()
        return Ragged(_SYMBOL_OF_BYTE[words.values], words.bounds)

    def widths(self, words: Ragged) -> Int32s:
        return np.ones(words.bounds[-1] - words.bounds[0], np.int32)

    def spell(self, tokens: Ragged) -> Spelled:
        never = np.zeros(len(tokens), np.bool)
        return Spelled(Ragged(_BYTE_OF_SYMBOL[tokens.values], tokens.bounds), never, never)

    def token(self, symbols: Sequence[int]) -> Token:
        return Token(Kind.ORDINARY, _BYTE_OF_SYMBOL[list(symbols)].tobytes())

    def pieces(self, tokens: Ragged) -> list[str]:
        data = self.spell(tokens).data
        spelled = piece_of_bytes(data.values.tobytes())
        return [spelled[start:end] for start, end in pairwise(data.bounds.tolist())]


MARKINGS = ("none", "continuing", "fused", "separate")


@dataclass(frozen=True, eq=False)
class CharacterAlphabet(Alphabet):
    """Its symbols are any fallback bytes, then the characters, then any marked characters."""

    characters: Int32s
    """The code points of the characters, in ascending order."""
    marking: str = "none"
    """What is marked: `continuing` characters, the last (`fused`), or a `separate` end."""
    byte_fallback: bool = False
    fuses_unknown: bool = False
    """Whether a run of unknown characters is one token."""
    spells_unknown: bool = False
    """Whether an unknown character is its own piece, as in subword-nmt, which has no ids."""

    def __post_init__(self) -> None:
        require_choice("marking", self.marking, MARKINGS)
        codes = self.characters
        is_text = (codes >= 0) & (codes < unicode.CODE_POINTS) & (codes >> 11 != 0xD800 >> 11)
        if not is_text.all() or (np.diff(codes) <= 0).any():
            raise WorkbenchError("The alphabet is not a sorted list of characters.")

    @property
    def first_mergeable(self) -> int:  # type: ignore[override]
        return 256 * self.byte_fallback

    @property
    def size(self) -> int:  # type: ignore[override]
        """The number of symbols."""
        marked = {"none": 0, "separate": 1}.get(self.marking, len(self.characters))
        return self._first_marked + marked

    @property
    def symbol_sizes(self) -> Int64s:
        return np.minimum(self._utf8.lengths, 1)

    def symbols(self, words: Ragged) -> Ragged:
        symbols, _ = self._read(words)
        if self.marking != "separate":
            return symbols
        values = np.insert(symbols.values, symbols.bounds[1:], self._first_marked)
        return Ragged(values, symbols.bounds + np.arange(len(symbols.bounds)))

    def widths(self, words: Ragged) -> Int32s:
        symbols, starts = self._read(words)
        widths = np.diff(np.append(starts, words.bounds[-1] - words.bounds[0])).astype(np.int32)
        return np.insert(widths, symbols.bounds[1:], 0) if self.marking == "separate" else widths

    def spell(self, tokens: Ragged) -> Spelled:
        parts = self._utf8.take(tokens.values)
        flags = self._flags(tokens.values[tokens.bounds[:-1]], tokens.values[tokens.bounds[1:] - 1])
        return Spelled(Ragged(parts.values, parts.bounds[tokens.bounds]), *flags)

    def token(self, symbols: Sequence[int]) -> Token:
        kind = Kind.BYTE if symbols[0] < self.first_mergeable else Kind.ORDINARY
        data = b"".join(self._bytes[symbol] for symbol in symbols)
        continues, ends = self._flags(np.array(symbols[0]), np.array(symbols[-1]))
        return Token(kind, data, bool(continues), bool(ends))

    def pieces(self, tokens: Ragged) -> list[str]:
        return [piece.replace(" ", "▁") for piece in self.spelled_with(tokens, "</w>")]

    def spelled_with(self, tokens: Ragged, end_mark: str) -> list[str]:
        """Return rows of symbols as pieces, with `end_mark` for the end of a word."""
        spelled = self.spell(tokens)
        data = spelled.data.values.tobytes()
        is_byte = tokens.values[tokens.bounds[:-1]] < self.first_mergeable
        flags = np.column_stack([is_byte, spelled.continues_word, spelled.ends_word]).tolist()
        spans = pairwise(spelled.data.bounds.tolist())
        return [
            f"<0x{data[start]:02X}>"
            if byte
            else "##" * continues + data[start:end].decode() + end_mark * ends
            for (start, end), (byte, continues, ends) in zip(spans, flags, strict=True)
        ]

    @property
    def _first_marked(self) -> int:
        return self.first_mergeable + len(self.characters)

    @cached_property
    def _bytes(self) -> list[bytes]:
        plain = [chr(code).encode() for code in self.characters.tolist()]
        fallback = [bytes([byte]) for byte in range(self.first_mergeable)]
        return (fallback + plain + ([b""] if self.marking == "separate" else plain))[: self.size]

    @cached_property
    def _utf8(self) -> Ragged:
        values = np.frombuffer(bytearray().join(self._bytes), np.uint8)
        return Ragged(values, bounds_of(np.array([len(each) for each in self._bytes], np.int64)))

    @cached_property
    def _symbol_of(self) -> Int32s:
        """The symbol of each code point. The last entry stands for all higher ones."""
        table = np.full(self.characters.max(initial=0) + 2, UNKNOWN, np.int32)
        table[self.characters] = np.arange(self.first_mergeable, self._first_marked)
        return table

    def _flags(self, first: Int32s, last: Int32s) -> tuple[NDArray[np.bool], NDArray[np.bool]]:
        continuing = self.marking == "continuing"
        is_marked = (first if continuing else last) >= self._first_marked
        return is_marked & continuing, is_marked & (not continuing)

    def _read(self, words: Ragged) -> tuple[Ragged, NDArray[np.intp]]:
        """Return the symbols, without separate ends of words, and the bytes where they start."""
        words = words.compact()
        (starts,) = (words.values & 0xC0 != 0x80).nonzero()
        codes = unicode.code_points(words.values.tobytes().decode())
        symbols = self._symbol_of.take(codes, mode="clip")
        bounds = starts.searchsorted(words.bounds)
        is_unknown = symbols == UNKNOWN
        if self.marking in ("continuing", "fused"):
            is_marked = np.full(len(symbols), self.marking == "continuing")
            is_marked[bounds[:-1] if self.marking == "continuing" else bounds[1:] - 1] ^= True
            symbols[is_marked & ~is_unknown] += len(self.characters)
        if (self.byte_fallback or self.fuses_unknown) and is_unknown.any():
            symbols, starts = self._replace_unknown(words, symbols, starts)
            bounds = starts.searchsorted(words.bounds)
        return Ragged(symbols, bounds), starts

    def _replace_unknown(
        self, words: Ragged, symbols: Int32s, starts: NDArray[np.intp]
    ) -> tuple[Int32s, NDArray[np.intp]]:
        """Replace an unknown character by its bytes, or a run of them by one symbol."""
        by_byte = symbols.repeat(np.diff(np.append(starts, len(words.values))))
        is_unknown = by_byte == UNKNOWN
        is_start = words.values & 0xC0 != 0x80
        if self.byte_fallback:
            by_byte[is_unknown] = words.values[is_unknown]
            is_start |= is_unknown
        else:
            is_start[1:] &= ~(is_unknown[1:] & is_unknown[:-1])
            is_start[words.bounds[:-1]] = True
        return by_byte[is_start], np.flatnonzero(is_start)
