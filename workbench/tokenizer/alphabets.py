"""An alphabet has the symbols that tokens are made of: bytes, or marked characters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.kernels import Int32s, Int64s
from workbench.text import unicode
from workbench.text.ragged import Ragged, bounds_of, one_to_a_row, ragged_bytes
from workbench.tokenizer.tokens import Kind, Token

UNKNOWN = -1
"""The symbol of a character that the alphabet lacks. Tables by symbol have a last row for it."""
MARKED = 1 << 21
"""A marked character's key is its code point plus this. That of a fallback byte is below 0."""
Spans = tuple[Int64s, Int64s]

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF_SYMBOL = np.array(_PRINTABLE + _UNPRINTABLE, np.uint8)
_SYMBOL_OF_BYTE = np.argsort(_BYTE_OF_SYMBOL).astype(np.uint8)
_BYTE_SPELLING = {byte: 256 + rank for rank, byte in enumerate(_UNPRINTABLE)}
BYTE_PIECES = [*bytes(_BYTE_OF_SYMBOL).decode("latin-1").translate(_BYTE_SPELLING)]
BYTE_PIECE_CHARACTERS = "<>x0123456789ABCDEF"
"""A model that scores its pieces could take a typed <0x41> for the byte, unless it has these."""
END_OF_WORD = "\ue000"
"""The private-use character that stands in files for a `</w>` that is a symbol of its own."""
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
    of_bytes = drops_unknown = False
    space = " "

    @property
    def symbol_sizes(self) -> Int64s:
        """How much each symbol adds to a token's length."""
        return np.ones(self.size, np.int64)

    @property
    def symbol_bytes(self) -> list[bytes]:
        """The bytes of each symbol."""
        return self.spell(one_to_a_row(np.arange(self.size, dtype=np.int32))).data.as_bytes()

    @property
    def keys(self) -> Int64s:
        """Each symbol's key, in ascending order. It stays the same if the alphabet is changed."""
        return np.arange(self.size)

    @property
    def essential_keys(self) -> Int64s:
        """The keys of the symbols without which text would be lost or misread."""
        return self.keys

    def keys_in(self, words: Ragged) -> Ragged:
        """Return the key of each character of the words, also of those that it lacks."""
        symbols = self.symbols(words)
        return Ragged(symbols.values.astype(np.int64), symbols.bounds)

    def with_keys(self, keys: Int64s) -> "Alphabet":
        """Return the alphabet that has these ascending keys. Bytes stay in any case."""
        return self

    @abstractmethod
    def symbols(self, words: Ragged) -> Ragged:
        """Return the starting symbols of words that are given in UTF-8."""

    @abstractmethod
    def spans(self, words: Ragged) -> Spans:
        """Return where each of those symbols starts and ends in the bytes of the compact words."""

    @abstractmethod
    def spell(self, tokens: Ragged) -> Spelled:
        """Return the bytes and flags of tokens that are given as rows of symbols."""

    @abstractmethod
    def token(self, symbols: Sequence[int]) -> Token:
        """Return the token for one row of symbols, without calling a kernel."""

    @abstractmethod
    def pieces(self, tokens: Ragged) -> list[str]:
        """Return rows of symbols in their family's usual spelling."""

    def file_pieces(self, tokens: Ragged) -> list[str]:
        """Return rows of symbols as tokenizer.json spells them."""
        return self.pieces(tokens)

    @abstractmethod
    def look_up(self, codes: NDArray[np.integer], is_marked: NDArray[np.bool]) -> Int32s:
        """Return the symbol of each code point or byte, plain or marked, or else `UNKNOWN`."""


class ByteAlphabet(Alphabet):
    """The 256 bytes in GPT-2's order, as in `tokenizers`. Ties between pairs depend on it."""

    size, of_bytes = 256, True

    def look_up(self, codes: NDArray[np.integer], is_marked: NDArray[np.bool]) -> Int32s:
        return np.asarray(_SYMBOL_OF_BYTE[codes], np.int32)

    def symbols(self, words: Ragged) -> Ragged:
        words = words.compact()
        return Ragged(_SYMBOL_OF_BYTE.take(words.values), words.bounds)

    def spans(self, words: Ragged) -> Spans:
        bounds = np.arange(words.bounds[-1] - words.bounds[0] + 1)
        return bounds[:-1], bounds[1:]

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
    marked: Int32s | None = None
    """The characters that have a marked symbol, if these are not just the same ones."""
    of_bytes: bool = False
    """Whether its characters are bytes, of which a published tokenizer may lack some."""
    drops_unknown: bool = False
    """Whether an unknown character vanishes, as it does where no token stands for it."""
    space: str = " "
    """The character that stands for a space in words."""
    lacking_bytes: Sequence[int] = ()
    """The fallback bytes that it does not need, because they are among its characters."""

    def __post_init__(self) -> None:
        require_choice("marking", self.marking, MARKINGS)
        limit = 256 if self.of_bytes else unicode.CODE_POINTS
        for codes in (self.characters, self._marked):
            is_text = (codes >= 0) & (codes < limit) & (codes >> 11 != 0xD800 >> 11)
            if not is_text.all() or (np.diff(codes) <= 0).any():
                raise WorkbenchError("The alphabet is not a sorted list of characters.")

    @cached_property
    def fallback_bytes(self) -> list[int]:
        """The byte that each of the first symbols stands for."""
        return [it for it in range(256 * self.byte_fallback) if it not in self.lacking_bytes]

    @property
    def first_mergeable(self) -> int:  # type: ignore[override]
        return len(self.fallback_bytes)

    @property
    def size(self) -> int:  # type: ignore[override]
        """The number of symbols."""
        return self._first_marked + len(self._marked) + (self.marking == "separate")

    @property
    def symbol_sizes(self) -> Int64s:
        return np.minimum(self._utf8.lengths, 1)

    @cached_property
    def keys(self) -> Int64s:
        fallback, end = np.array(self.fallback_bytes, np.int64) - 256, self._end_key
        return np.concatenate([fallback, self.characters, self._marked + MARKED, end])

    @property
    def essential_keys(self) -> Int64s:
        if self.of_bytes:
            return self.keys
        characters = [ord(self.space), *self.lacking_bytes]
        return np.concatenate([self.keys[: self.first_mergeable], characters, self._end_key])

    def keys_in(self, words: Ragged) -> Ragged:
        codes, is_marked, _ = self._characters_in(words.compact())
        return Ragged(codes.values + MARKED * is_marked, codes.bounds)

    def with_keys(self, keys: Int64s) -> Alphabet:
        plain, marked = ((keys[keys // MARKED == it] % MARKED).astype(np.int32) for it in (0, 1))
        return replace(self, characters=plain, marked=marked)

    def look_up(self, codes: NDArray[np.integer], is_marked: NDArray[np.bool]) -> Int32s:
        plain, marked = self._symbol_of
        symbols: Int32s = plain.take(codes, mode="clip")
        symbols[is_marked] = marked.take(codes[is_marked], mode="clip")
        return symbols

    def symbols(self, words: Ragged) -> Ragged:
        symbols, _ = self._read(words)
        if self.marking != "separate":
            return symbols
        values = np.insert(symbols.values, symbols.bounds[1:], self._first_marked)
        return Ragged(values, symbols.bounds + np.arange(len(symbols.bounds)))

    def spans(self, words: Ragged) -> Spans:
        symbols, find_spans = self._read(words)
        starts, ends = find_spans()
        if self.marking != "separate":
            return starts, ends
        places, word_ends = symbols.bounds[1:], words.compact().bounds[1:]
        return np.insert(starts, places, word_ends), np.insert(ends, places, word_ends)

    def spell(self, tokens: Ragged) -> Spelled:
        flags = self._flags(tokens.values[tokens.bounds[:-1]], tokens.values[tokens.bounds[1:] - 1])
        return Spelled(tokens.expanded(self._utf8), *flags)

    def token(self, symbols: Sequence[int]) -> Token:
        kind = Kind.BYTE if symbols[0] < self.first_mergeable else Kind.ORDINARY
        data = b"".join(self._bytes[symbol] for symbol in symbols)
        continues, ends = self._flags(np.array(symbols[0]), np.array(symbols[-1]))
        return Token(kind, data, bool(continues), bool(ends))

    def pieces(self, tokens: Ragged) -> list[str]:
        return [piece.replace(" ", "▁") for piece in self._spelled_with(tokens, "</w>")]

    def file_pieces(self, tokens: Ragged) -> list[str]:
        return self._spelled_with(tokens, END_OF_WORD if self.marking == "separate" else "</w>")

    def _spelled_with(self, tokens: Ragged, end_mark: str) -> list[str]:
        texts = tokens.expanded(self._spellings).texts()
        if self.marking == "none":
            return texts
        flags = self._flags(tokens.values[tokens.bounds[:-1]], tokens.values[tokens.bounds[1:] - 1])
        marked = zip(texts, *(each.tolist() for each in flags), strict=True)
        return ["##" * continues + text + end_mark * ends for text, continues, ends in marked]

    @property
    def _first_marked(self) -> int:
        return self.first_mergeable + len(self.characters)

    @property
    def _end_key(self) -> Int64s:
        return np.full(int(self.marking == "separate"), 2 * MARKED)

    @cached_property
    def _marked(self) -> Int32s:
        if self.marking in ("none", "separate"):
            return self.characters[:0]
        return self.characters if self.marked is None else self.marked

    @cached_property
    def _texts(self) -> list[str]:
        """The text of each symbol after the fallback bytes. A separate end of word has none."""
        characters = map(chr, np.append(self.characters, self._marked).tolist())
        return [*characters, *[""] * (self.marking == "separate")]

    @cached_property
    def _bytes(self) -> list[bytes]:
        encoding = "latin-1" if self.of_bytes else "utf-8"
        texts = (text.replace(self.space, " ").encode(encoding) for text in self._texts)
        return [*(bytes([byte]) for byte in self.fallback_bytes), *texts]

    @cached_property
    def _utf8(self) -> Ragged:
        values = np.frombuffer(bytearray().join(self._bytes), np.uint8)
        return Ragged(values, bounds_of(np.array([len(each) for each in self._bytes], np.int64)))

    @cached_property
    def _spellings(self) -> Ragged:
        texts = (it.translate(_BYTE_SPELLING) if self.of_bytes else it for it in self._texts)
        return ragged_bytes([*map(byte_piece, self.fallback_bytes), *texts])

    @cached_property
    def _symbol_of(self) -> Int32s:
        """The plain and the marked symbol of each code point. The last stand for higher ones."""
        highest = max(self.characters.max(initial=0), self._marked.max(initial=0))
        table = np.full((2, highest + 2), UNKNOWN, np.int32)
        table[0, self.characters] = np.arange(self.first_mergeable, self._first_marked)
        table[1, self._marked] = self._first_marked + np.arange(len(self._marked))
        return table

    def _flags(self, first: Int32s, last: Int32s) -> tuple[NDArray[np.bool], NDArray[np.bool]]:
        continuing = self.marking == "continuing"
        is_marked = (first if continuing else last) >= self._first_marked
        return is_marked & continuing, is_marked & (not continuing)

    def _characters_in(self, words: Ragged) -> tuple[Ragged, NDArray[np.bool], NDArray[np.intp]]:
        """Return the code points or bytes of compact words, which are marked, and their starts."""
        if self.of_bytes:
            starts, codes = np.arange(len(words.values)), words.values
        else:
            (starts,) = (words.values & 0xC0 != 0x80).nonzero()
            codes = unicode.code_points(words.values.tobytes().decode())
        bounds = starts.searchsorted(words.bounds)
        is_marked = np.full(len(codes), self.marking == "continuing")
        if self.marking in ("continuing", "fused"):
            is_marked[bounds[:-1] if self.marking == "continuing" else bounds[1:] - 1] ^= True
        return Ragged(codes, bounds), is_marked, starts

    def _read(self, words: Ragged) -> tuple[Ragged, Callable[[], Spans]]:
        """Return the symbols, without separate ends of words, and a way to find their spans."""
        words = words.compact()
        codes, is_marked, starts = self._characters_in(words)
        symbols, bounds = self.look_up(codes.values, is_marked), codes.bounds
        kept = cast(Any, slice(None))
        if (self.byte_fallback or self.fuses_unknown) and (symbols == UNKNOWN).any():
            symbols, starts = self._replace_unknown(words, symbols, starts)
            bounds = starts.searchsorted(words.bounds)
        elif self.drops_unknown and (symbols == UNKNOWN).any():
            kept = symbols != UNKNOWN
            bounds = starts[kept].searchsorted(words.bounds)
        ends = partial(np.append, starts[1:], len(words.values))
        return Ragged(symbols[kept], bounds), lambda: (starts[kept], ends()[: len(starts)][kept])

    def _replace_unknown(
        self, words: Ragged, symbols: Int32s, starts: NDArray[np.intp]
    ) -> tuple[Int32s, NDArray[np.intp]]:
        """Replace an unknown character by its bytes, or a run of them by one symbol."""
        by_byte = symbols.repeat(np.diff(starts, append=len(words.values)))
        is_unknown = by_byte == UNKNOWN
        is_start = np.zeros(len(by_byte), np.bool)
        is_start[starts] = True
        if self.byte_fallback:
            by_byte[is_unknown] = np.searchsorted(self.fallback_bytes, words.values[is_unknown])
            is_start |= is_unknown
        else:
            is_start[1:] &= ~(is_unknown[1:] & is_unknown[:-1])
            is_start[words.bounds[:-1]] = True
        return by_byte[is_start], np.flatnonzero(is_start)


def byte_piece(byte: int) -> str:
    """Return the spelling of a fallback byte, such as <0x0A>."""
    return f"<0x{byte:02X}>"
