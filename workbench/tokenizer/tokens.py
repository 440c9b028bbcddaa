"""What a token is, and how people see it. Markers such as ## are spellings, never its text."""

from dataclasses import dataclass
from enum import Enum

import regex


class Kind(Enum):
    ORDINARY = "ordinary"
    SPECIAL = "special"
    UNKNOWN = "unknown"
    UNUSED = "unused"
    """It holds an id of a published tokenizer, and no text gives it."""
    BYTE = "byte"
    """Part of a character that the alphabet lacks."""


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    data: bytes
    continues_word: bool = False
    ends_word: bool = False

    def readable(self) -> str:
        return "##" * self.continues_word + readable(self.data, self.kind) + "</w>" * self.ends_word


WHITESPACE_SIGNS = {" ": "·", "\n": "↵", "\t": "→"}
_UNSEEN = regex.compile(r"[\p{Z}\p{C}·↵→]")


def readable(data: bytes, kind: Kind = Kind.ORDINARY) -> str:
    """Signs for whitespace, ⟨E0⟩ for part of a character, and ⟨U+200D⟩ for the unseen."""
    if kind is Kind.BYTE:
        return f"⟨{data[0]:02X}⟩"
    return _UNSEEN.sub(_sign_for, data.decode(errors="surrogateescape"))


def _sign_for(match: regex.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"⟨{code & 0xFF:02X}⟩"
    return WHITESPACE_SIGNS.get(match[0], f"⟨U+{code:04X}⟩")
