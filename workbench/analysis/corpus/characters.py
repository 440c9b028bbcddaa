"""This module shows and names characters for people."""

import unicodedata

from workbench.tokenizer.display import shown
from workbench.tokenizer.tokens import Kind, Token

_CONTROLS = {0: "NULL", 9: "TAB", 10: "LINE FEED", 12: "FORM FEED", 13: "CARRIAGE RETURN"}
_NAMELESS = {"Cc": "CONTROL CHARACTER", "Co": "PRIVATE USE"}


def character_name(code: int) -> str:
    """Return a code point's name, which is empty if it is newer than this Python's Unicode.

    >>> character_name(0xE9), character_name(9)
    ('LATIN SMALL LETTER E WITH ACUTE', 'TAB')
    """
    nameless = _CONTROLS.get(code) or _NAMELESS.get(unicodedata.category(chr(code)), "")
    return unicodedata.name(chr(code), nameless)


def shown_text(data: bytes) -> str:
    """Return text with visible signs for whitespace, controls and parts of characters."""
    return shown(Token(Kind.ORDINARY, data))
