"""A character as people see and name it."""

import unicodedata

from workbench.tokenizer.display import shown
from workbench.tokenizer.tokens import Kind, Token

_CONTROLS = {0: "NULL", 9: "TAB", 10: "LINE FEED", 12: "FORM FEED", 13: "CARRIAGE RETURN"}
_NAMELESS = {"Cc": "CONTROL CHARACTER", "Co": "PRIVATE USE"}


def character_name(code: int) -> str:
    """Empty for one that is newer than this Python's Unicode."""
    nameless = _CONTROLS.get(code) or _NAMELESS.get(unicodedata.category(chr(code)), "")
    return unicodedata.name(chr(code), nameless)


def shown_text(data: bytes) -> str:
    return shown(Token(Kind.ORDINARY, data))
