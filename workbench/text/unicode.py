"""This module gives character data that does not change with the installed Python or `regex`.

The tables come from `tokenizers`, which loads our exports (see tools/freeze_unicode.py).
"""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

from workbench.base.kernels import Bytes

CODE_POINTS = sys.maxunicode + 1
UNASSIGNED = "\u0378"
"""A character that no version of Unicode assigns, which stands in for all unassigned ones."""

CodePoints = NDArray[np.uint32]
Form = Literal["NFC", "NFD", "NFKC", "NFKD"]


def code_points(text: str) -> CodePoints:
    """Return the code point of each character, including lone surrogates."""
    # Unlike the UTF-32 codec, NumPy does not slow down at the markers' surrogates.
    return np.array([text], dtype=f"U{len(text) + 1}").view(np.uint32)[:-1]


def as_text(points: CodePoints) -> str:
    """Return the string of these code points, which undoes `code_points`."""
    # NumPy drops NULs from the end of a string, so another character goes there.
    closed = np.append(points, np.uint32(ord(".")))
    return str(closed.view(f"U{len(closed)}").item())[:-1]


def as_unicode_16(text: str) -> str:
    """Replace characters, one for one, so that `regex` classifies them as Unicode 16 does."""
    return text if text.isascii() else as_text(_unicode_16_stand_ins()[code_points(text)])


def lowercase(character: str) -> str:
    """Lowercase a character by itself: unlike in `str.lower`, Σ never becomes a final ς."""
    return _lowercase_table().get(character, character)


def normal_form(form: Form, text: str) -> str:
    """Return a text in one of Unicode's normal forms, as `tokenizers` knows them."""
    # Unicode never changes how a known character normalizes, so any Python will do for those.
    return _runs_known_to_normalization().sub(lambda it: unicodedata.normalize(form, it[0]), text)


@cache
def _runs_known_to_normalization() -> re.Pattern[str]:
    # `re` tests a negated class against each of its ranges, but looks this one up in a table.
    is_known = np.r_[False, members("unknown_to_normalization") == 0, False]
    edges = np.flatnonzero(is_known[1:] != is_known[:-1]).reshape(-1, 2).tolist()
    ranges = (rf"\U{start:08x}-\U{end - 1:08x}" for start, end in edges)
    return re.compile(f"[{''.join(ranges)}]+")


def combining_class(character: str) -> int:
    """Return the number by which the normal forms sort a mark, or 0 if they leave it in place."""
    is_unknown = members("unknown_to_normalization")[ord(character)]
    return 0 if is_unknown else unicodedata.combining(character)


def table_of(characters: Iterable[str]) -> Bytes:
    """Return a table by code point, with 1 for these characters and 0 for all others."""
    table = np.zeros(CODE_POINTS, np.uint8)
    table[code_points("".join(characters))] = 1
    return table


def table_of_class(inside: str) -> Bytes:
    """Return the same table for the characters that the inside of a pattern's `[...]` matches."""
    assigned, characters = assigned_characters()
    table = np.zeros(CODE_POINTS, np.uint8)
    for run in regex.finditer(f"[{inside}]+", characters):
        table[assigned[run.start() : run.end()]] = 1
    return table


@cache
def members(name: str) -> Bytes:
    """Return the same table for one of the frozen sets, such as `punctuation` or `digits`."""
    if name == "whitespace":
        return table_of_class(r"\s")
    if name == "capitals":
        return table_of(_lowercase_table())
    table = np.zeros(CODE_POINTS, np.uint8)
    for first, last in _tables()[name]:
        table[first : last + 1] = 1
    return table


@cache
def assigned_characters() -> tuple[NDArray[np.intp], str]:
    """Return Unicode 16's assigned code points, and a text of them for `regex` to classify."""
    stand_ins = _unicode_16_stand_ins()
    assigned = np.flatnonzero(members("unassigned") == 0)
    return assigned, as_text(stand_ins[assigned])


@cache
def _unicode_16_stand_ins() -> CodePoints:
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    table[members("unassigned") == 1] = ord(UNASSIGNED)
    table[0x295] = 0x296  # ʕ was lowercase, like its neighbour, until Unicode 17
    return table


@cache
def _lowercase_table() -> dict[str, str]:
    return {chr(upper): "".join(map(chr, lower)) for upper, *lower in _tables()["lowercase"]}


@cache
def _tables() -> dict[str, list[list[int]]]:
    return dict(json.loads((files("workbench.resources") / "unicode.json").read_bytes()))
