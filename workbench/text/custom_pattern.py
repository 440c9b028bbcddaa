"""This module splits text with any regular expression, under a time limit.

It is slower than the scanner, which handles only the named splits.
"""

from functools import lru_cache

import numpy as np
import regex

from workbench.base.errors import WorkbenchError
from workbench.text import scanner, unicode
from workbench.text.blocks import LOWEST_MARKER, MARKER_CHARACTERS, to_marked_text, to_utf8
from workbench.text.ragged import Ragged

LONGEST_PATTERN = 10_000
SECONDS_PER_DOCUMENT = 2.0
SECONDS_PER_CHARACTER = 1e-5

_STRETCH = regex.compile(f"[^{MARKER_CHARACTERS}]+")


@lru_cache(maxsize=16)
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


def split(data: bytes, pattern: str) -> Ragged:
    """Cut `data` at both ends of every match, so that unmatched text is a word too.

    >>> split(b"ab12cd", "[0-9]").compact().texts()
    ['ab', '1', '2', 'cd']
    """
    compiled = compile_pattern(pattern)
    text = to_marked_text(data)
    padded = scanner.padded(data)
    character_starts = np.flatnonzero(padded[: len(data) + 1] & 0xC0 != 0x80)
    is_cut = np.zeros(len(text) + 1, np.bool)
    is_cut[0] = True
    markers = np.flatnonzero(padded[character_starts[:-1]] >= LOWEST_MARKER)
    is_cut[markers] = is_cut[markers + 1] = is_cut[-1] = True
    cuts: list[int] = []
    for stretch in _STRETCH.finditer(unicode.as_unicode_16(text)):
        start, end = stretch.span()
        timeout = SECONDS_PER_DOCUMENT + SECONDS_PER_CHARACTER * (end - start)
        try:
            for match in compiled.finditer(stretch[0], timeout=timeout):
                cuts += (start + match.start(), start + match.end())
        except (TimeoutError, MemoryError) as error:
            raise WorkbenchError(
                f"The pattern ran away: it was stopped after {timeout:.0f} seconds on the text "
                f"{text[start : min(end, start + 60)]!r}. Repetitions inside repetitions, "
                "such as (a|aa)+, are the usual cause."
            ) from error
    is_cut[cuts] = True
    return Ragged(padded, character_starts[is_cut].astype(np.int64, copy=False))
