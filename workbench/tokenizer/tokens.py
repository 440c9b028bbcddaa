"""A token is a kind, bytes and boundary flags. Markers such as ## are only spellings."""

from dataclasses import dataclass
from enum import Enum

import regex


class Kind(Enum):
    """What a token stands for."""

    ORDINARY = "ordinary"
    SPECIAL = "special"
    UNKNOWN = "unknown"
    UNUSED = "unused"
    """It holds an id of a published tokenizer, and no text gives it."""
    BYTE = "byte"
    """Part of a character that the alphabet lacks."""


@dataclass(frozen=True, slots=True)
class Token:
    """One token, apart from any vocabulary."""

    kind: Kind
    data: bytes
    continues_word: bool = False
    ends_word: bool = False

    def readable(self) -> str:
        """Return the token with its markers, and with signs for what cannot be seen."""
        return "##" * self.continues_word + readable(self.data, self.kind) + "</w>" * self.ends_word


WHITESPACE_SIGNS = {" ": "·", "\n": "↵", "\t": "→"}
_UNSEEN = regex.compile(r"[\p{Z}\p{C}·↵→]")


def readable(data: bytes, kind: Kind = Kind.ORDINARY) -> str:
    """Return bytes as text, with signs for whitespace, parts of characters and unseen ones.

    >>> readable(" a\\u200d".encode() + bytes([0xE0]))
    '·a⟨U+200D⟩⟨E0⟩'
    """
    if kind is Kind.BYTE:
        return f"⟨{data[0]:02X}⟩"
    return _UNSEEN.sub(_sign_for, data.decode(errors="surrogateescape"))


def _sign_for(match: regex.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"⟨{code & 0xFF:02X}⟩"
    return WHITESPACE_SIGNS.get(match[0], f"⟨U+{code:04X}⟩")
