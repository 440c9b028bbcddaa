"""This module matches regular expressions.

The scanner runs those that can be compiled to an automaton. `regex` matches the others, many times
more slowly and under a time limit.
"""

from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.text import scanner, unicode
from workbench.text.automaton import automaton_for
from workbench.text.blocks import (
    LOWEST_MARKER,
    MARKER_CHARACTERS,
    byte_offsets,
    to_marked_text,
    to_utf8,
)
from workbench.text.ragged import Ragged

LONGEST_PATTERN = 10_000
SECONDS_PER_DOCUMENT = 2.0
SECONDS_PER_CHARACTER = 1e-5

_STRETCH = regex.compile(f"[^{MARKER_CHARACTERS}]+")


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile a user's pattern, or raise a `WorkbenchError` that says what is wrong with it."""
    to_utf8(pattern)
    if not 0 < len(pattern) <= LONGEST_PATTERN:
        raise WorkbenchError(f"The pattern must have 1 to {LONGEST_PATTERN:,} characters.")
    try:
        return regex.compile(pattern)
    except RecursionError as error:
        raise WorkbenchError("The pattern's brackets are nested too deeply.") from error
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise WorkbenchError(f"The pattern is not a valid regular expression: {error}.") from error


def is_found(pattern: str, text: str) -> bool:
    """Return whether a user's pattern matches anywhere in a short text."""
    require_type("pattern", pattern, str)
    return bool(matches_in(compile_pattern(pattern), text))


def scan(data: bytes, pattern: str) -> tuple[Ragged, NDArray[np.bool]] | None:
    """Return what `scanner.split` does for a valid pattern, or None if `regex` must match it."""
    automaton = automaton_for(pattern)
    return None if automaton is None else scanner.split(data, automaton)


def find(data: bytes, pattern: str, *, may_scan: bool = True) -> tuple[Int64s, Int64s]:
    """Return the start and end of each match, in bytes. No match spans a marker.

    >>> [it.tolist() for it in find("é12c".encode(), "[0-9]")]
    [[2, 3], [3, 4]]
    """
    compiled = compile_pattern(pattern)
    if may_scan and (scanned := scan(data, pattern)):
        words, is_gap = scanned
        (rows,) = (~is_gap & (words.values[words.bounds[:-1]] < LOWEST_MARKER)).nonzero()
        return words.bounds[rows], words.bounds[rows + 1]
    text = to_marked_text(data)
    spans: list[int] = []
    for stretch in _STRETCH.finditer(unicode.as_unicode_16(text)):
        for match in matches_in(compiled, stretch[0]):
            spans += (stretch.start() + match.start(), stretch.start() + match.end())
    places = byte_offsets(data)
    return places[spans[::2]], places[spans[1::2]]


def matches_in(compiled: regex.Pattern[str], text: str) -> list[regex.Match[str]]:
    """Return the matches of a user's pattern, or raise an error if that takes too long."""
    timeout = SECONDS_PER_DOCUMENT + SECONDS_PER_CHARACTER * len(text)
    try:
        return [*compiled.finditer(text, timeout=timeout)]
    except (TimeoutError, MemoryError) as error:
        raise WorkbenchError(
            f"The pattern ran away: it was stopped after {timeout:.0f} seconds on the text "
            f"{text[:60]!r}. Repetitions inside repetitions, such as (a|aa)+, are the usual cause."
        ) from error
