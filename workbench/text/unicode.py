"""This module gives character data that does not change with the installed Python or `regex`.

The tables come from `tokenizers`, which loads our exports (see tools/freeze_unicode.py).
"""

import json
import sys
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

CODE_POINTS = sys.maxunicode + 1

CodePoints = NDArray[np.uint32]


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


def lowercase(text: str) -> str:
    """Lowercase each character by itself: unlike `str.lower`, Σ never becomes a final ς."""
    if text.isascii():
        return text.lower()
    # İ is the only character whose lowercase is two.
    return as_text(_lowercase_table()[code_points(text.replace("İ", "i\u0307"))])


def without_nonspacing_marks(text: str) -> str:
    """Remove the nonspacing marks, such as the accents of decomposed letters."""
    points = code_points(text)
    return as_text(points[~_members("nonspacing_marks")[points]])


def positions_unknown_to_normalization(text: str) -> list[int]:
    """Return the positions of the characters that the Unicode normal forms must leave alone."""
    positions = np.flatnonzero(_members("unknown_to_normalization")[code_points(text)])
    return list(positions.tolist())


@cache
def assigned_characters() -> tuple[NDArray[np.intp], str]:
    """Return Unicode 16's assigned code points, and a text of them for `regex` to classify."""
    stand_ins = _unicode_16_stand_ins()
    assigned = np.flatnonzero(~_members("unassigned"))
    return assigned, as_text(stand_ins[assigned])


@cache
def _unicode_16_stand_ins() -> CodePoints:
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    table[_members("unassigned")] = 0x378  # unassigned in every version
    table[0x295] = 0x296  # ʕ was lowercase, like its neighbour, until Unicode 17
    return table


@cache
def _lowercase_table() -> CodePoints:
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    for upper, lower, *_ in _tables()["lowercase"]:
        table[upper] = lower
    return table


@cache
def _members(name: str) -> NDArray[np.bool]:
    members = np.zeros(CODE_POINTS, np.bool)
    for first, last in _tables()[name]:
        members[first : last + 1] = True
    return members


@cache
def _tables() -> dict[str, list[list[int]]]:
    return dict(json.loads((files("workbench.resources") / "unicode.json").read_bytes()))
