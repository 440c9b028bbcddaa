"""The steps by which the libraries decode. Those of `tokenizers` keep its names and fields."""

from functools import lru_cache
from itertools import groupby

import regex
from msgspec import Struct

from workbench.text import normalizer_steps
from workbench.text.traced import Text
from workbench.tokenizer.alphabets import BYTE_PIECES, byte_piece, bytes_of_piece

_BYTE_OF = {byte_piece(byte): byte for byte in range(256)}
_BYTE_LEVEL = frozenset(BYTE_PIECES)
_CLEANED = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " do not", " 's", " 've", " 're")
_BAD_BYTE = regex.compile("[\udc80-\udcff]")


class Step(Struct, frozen=True, tag=True):
    """A step makes one list of pieces from another."""

    def apply(self, pieces: list[str]) -> list[str]:
        """Return the changed pieces."""
        raise NotImplementedError


class Fuse(Step, frozen=True):
    """Join all pieces into one."""

    def apply(self, pieces: list[str]) -> list[str]:
        return ["".join(pieces)]


class ByteLevel(Step, frozen=True):
    """Read pieces as GPT-2's spelling of bytes, and join them."""

    def apply(self, pieces: list[str]) -> list[str]:
        parts = (bytes_of_piece(it) if _BYTE_LEVEL.issuperset(it) else it.encode() for it in pieces)
        return [b"".join(parts).decode(errors="replace")]


class ByteFallback(Step, frozen=True):
    """Join each run of pieces such as <0xE2>. If it is not UTF-8, each becomes U+FFFD."""

    def apply(self, pieces: list[str]) -> list[str]:
        result: list[str] = []
        for are_bytes, run in groupby(pieces, _BYTE_OF.__contains__):
            if not are_bytes:
                result += run
                continue
            data = bytes(map(_BYTE_OF.__getitem__, run))
            text = data.decode(errors="surrogateescape")
            result += ["\ufffd"] * len(data) if _BAD_BYTE.search(text) else [text]
        return result


class WordPiece(Step, frozen=True):
    """Put a space before each piece that lacks the prefix. `cleanup` takes some away again."""

    prefix: str
    cleanup: bool

    def apply(self, pieces: list[str]) -> list[str]:
        size = len(self.prefix)
        rest = [it[size:] if it.startswith(self.prefix) else f" {it}" for it in pieces[1:]]
        return [*map(_cleaned if self.cleanup else str, pieces[:1] + rest)]


@lru_cache(maxsize=1 << 16)
def _cleaned(piece: str) -> str:
    for old in _CLEANED:
        piece = piece.replace(old, " don't" if old == " do not" else old.strip())
    return piece


class BPEDecoder(Step, frozen=True):
    """Turn the mark for the end of a word into a space, except in the last piece."""

    suffix: str

    def apply(self, pieces: list[str]) -> list[str]:
        last = [piece.replace(self.suffix, "") for piece in pieces[-1:]]
        return [piece.replace(self.suffix, " ") for piece in pieces[:-1]] + last


class Metaspace(Step, frozen=True, rename={"splits": "split"}):
    """Turn the sign for a space into one. The first piece loses it, if it may be a prefix."""

    replacement: str
    prepend_scheme: str = "always"
    splits: bool = True

    def apply(self, pieces: list[str]) -> list[str]:
        first = [
            it.replace(self.replacement, " " * (self.prepend_scheme == "never"))
            for it in pieces[:1]
        ]
        return first + [piece.replace(self.replacement, " ") for piece in pieces[1:]]


class Replace(Step, frozen=True):
    """Replace a text, or the matches of a pattern, in each piece."""

    pattern: str
    content: str
    is_literal: bool = True

    def apply(self, pieces: list[str]) -> list[str]:
        if self.is_literal:
            return (
                [it.replace(self.pattern, self.content) for it in pieces]
                if self.pattern
                else pieces
            )
        step = normalizer_steps.Replace(self.pattern, self.content, is_literal=False)
        changed = {it: step.apply(Text(it.encode())).data.decode() for it in set(pieces)}
        return [changed[piece] for piece in pieces]


class Strip(Step, frozen=True):
    """Remove up to so many of one character from the start and from the end of each piece."""

    content: str
    start: int
    stop: int

    def apply(self, pieces: list[str]) -> list[str]:
        def stripped(piece: str) -> str:
            before = min(len(piece) - len(piece.lstrip(self.content)), self.start)
            return piece[before : max(len(piece.rstrip(self.content)), len(piece) - self.stop)]

        return [*map(stripped, pieces)]


class SentencePiece(Step, frozen=True):
    """Decode as SentencePiece does."""

    surfaces: dict[str, str]
    """The text of the unknown token, and none for each control token."""
    prefixes: int
    """How many spaces may be missing from the start of the text: 0, 1, or -1 for any number."""

    def apply(self, pieces: list[str]) -> list[str]:
        result, prefixes = [], self.prefixes
        for are_bytes, run in groupby(pieces, _BYTE_OF.__contains__):
            if are_bytes:
                data = bytes(map(_BYTE_OF.__getitem__, run))
                result.append(_BAD_BYTE.sub("\ufffd", data.decode(errors="surrogateescape")))
                prefixes = 0
                continue
            for piece in run:
                if (text := self.surfaces.get(piece)) is None:
                    if prefixes and piece.startswith("▁"):
                        piece, prefixes = piece[1:], prefixes - 1
                    text = piece.replace("▁", " ")
                result.append(text)
                prefixes *= not text
        return result


PieceStep = (
    Fuse
    | ByteLevel
    | ByteFallback
    | WordPiece
    | BPEDecoder
    | Metaspace
    | Replace
    | Strip
    | SentencePiece
)
