"""Cutting a long document for a pattern or a library of which nothing is known in advance."""

from collections.abc import Callable
from itertools import islice

import regex

from workbench.text.blocks import character_start

CONTEXT_BYTES = 2000

_LONGEST_LEAD_BYTES = 200
_TRIES = 3
_LIKELY_PLACES = [
    regex.compile(pattern.encode(), regex.REVERSE)
    for pattern in (r"(?<=\S)\n", r"(?<=[A-Za-z]) ", r"(?<=\S) ", r"(?<=\S)(?:,|。|、|，|।|។|။|་)")
]
_LAST_WORD = regex.compile(rb"[^\s\xff]*\Z", regex.REVERSE)


def tested_cut(data: bytes, is_safe: Callable[[bytes, bytes], bool]) -> int:
    """A place near the end of `data` that `is_safe` accepts, or 0.

    `is_safe` gets the text on either side, and says whether a cut leaves its splitting unchanged.
    """
    for pattern in _LIKELY_PLACES:
        places = pattern.finditer(data, CONTEXT_BYTES, max(len(data) - CONTEXT_BYTES, 0))
        for cut in (place.start() for place in islice(places, _TRIES)):
            start = character_start(data, cut - CONTEXT_BYTES)
            if is_safe(data[start:cut], data[cut : character_start(data, cut + CONTEXT_BYTES)]):
                return cut
    return 0


def last_word(data: bytes) -> bytes:
    """What follows the last whitespace, or the end of that if it is long."""
    start = character_start(data, max(len(data) - _LONGEST_LEAD_BYTES, 0))
    return bytes(_LAST_WORD.findall(data, start)[0])
