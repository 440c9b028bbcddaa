"""What a token is, and how its bytes are spelled."""

from dataclasses import dataclass
from enum import Enum

import regex


class Kind(Enum):
    ORDINARY = "ordinary"
    SPECIAL = "special"


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    data: bytes


_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]

BYTES_IN_ID_ORDER = bytes(_PRINTABLE + [byte for byte in range(256) if byte not in _PRINTABLE])
"""GPT-2's order, which `tokenizers` also gives. Ties between pairs depend on it."""

_SPELLING = {byte: 256 + rank for rank, byte in enumerate(BYTES_IN_ID_ORDER[len(_PRINTABLE) :])}

WHITESPACE_SIGNS = {" ": "·", "\n": "↵", "\t": "→"}
_UNSEEN = regex.compile(r"[\p{Z}\p{C}·↵→]")


def byte_level_spelling(data: bytes) -> str:
    """One printable character per byte, as in GPT-2's files: a space is Ġ."""
    return data.decode("latin-1").translate(_SPELLING)


def readable(data: bytes) -> str:
    """For people: signs for whitespace, ⟨E0⟩ for part of a character, ⟨U+200D⟩ for the unseen."""
    return _UNSEEN.sub(_sign_for, data.decode(errors="surrogateescape"))


def _sign_for(match: regex.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"⟨{code & 0xFF:02X}⟩"
    return WHITESPACE_SIGNS.get(match[0], f"⟨U+{code:04X}⟩")
