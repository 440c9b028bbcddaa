"""A corpus is passed around as blocks of UTF-8, with a marker byte after each document.

The markers are bytes that UTF-8 never uses, so no text can be mistaken for one.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from numbers import Integral
from typing import NamedTuple

import numpy as np
import regex

from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import T
from workbench.base.kernels import Int64s

DOCUMENT_END = b"\xff"
SPECIAL_TOKEN = b"\xfe"
"""The marker that stands where a special token was cut out."""
DROPPED = b"\xfd"
"""The marker that replaces each byte of whitespace, for tokenizers that keep none."""
MARKERS = DOCUMENT_END + SPECIAL_TOKEN + DROPPED
LOWEST_MARKER = min(MARKERS)

BLOCK_BYTES = 1 << 20
LARGEST_WEIGHT = 1_000_000


class Block(NamedTuple):
    """A block holds consecutive documents. It ends between characters, perhaps in a document."""

    data: bytes
    fraction: float | None = None
    """The share of the corpus that is read once this block is, or None if that is unknown."""
    weight: int = 1
    """The number of times that its documents count. It changes only between documents."""


def in_parts(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Cut each block, between characters, into parts of about `size` bytes."""
    for data, fraction, weight in blocks:
        start = 0
        while start < max(len(data), 1):
            end = character_start(data, start + size)
            yield Block(data[start:end], fraction, weight)
            start = end


def in_groups(
    items: Iterable[T], size_of: Callable[[T], int], enough: int, most: int = sys.maxsize
) -> Iterator[list[T]]:
    """Yield the items in lists, each as soon as it has the size `enough` or has `most` items.

    >>> list(in_groups(["to", "be", "or", "not", "a"], len, 4))
    [['to', 'be'], ['or', 'not'], ['a']]
    """
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= enough or len(group) >= most:
            yield group
            group, size = [], 0
    if group:
        yield group


def character_start(data: bytes, position: int) -> int:
    """Return the first position from `position` on that is not inside a UTF-8 character.

    >>> character_start("né!".encode(), 2)
    3
    """
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position += 1
    return position


def byte_offsets(data: bytes) -> Int64s:
    """Return the position at which each character or marker starts, and then the end.

    >>> byte_offsets("né!".encode()).tolist()
    [0, 1, 3, 4]
    """
    return np.flatnonzero(np.frombuffer(data + b".", np.uint8) & 0xC0 != 0x80)


def check_weight(weight: object) -> int:
    """Return a corpus's weight as an int, or raise an error if it is not a valid weight."""
    if not (isinstance(weight, Integral) and 1 <= int(weight) <= LARGEST_WEIGHT):
        raise WorkbenchError(
            f"A weight is a whole number from 1 to {LARGEST_WEIGHT:,}, not {weight}."
        )
    return int(weight)


def to_utf8(text: str) -> bytes:
    """Encode `text`, or raise a `WorkbenchError` if it is not a string of valid Unicode."""
    require_type("text", text, str, "For several texts, there is workbench.encode.")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise WorkbenchError(
            f"Character {error.start + 1:,} of the text is a lone surrogate "
            f"(U+{ord(text[error.start]):04X}), which is not valid Unicode. Remove or replace it."
        ) from error


def join_documents(documents: Iterable[str]) -> bytes:
    r"""Encode documents as the data of one block.

    >>> join_documents(["low", "lower"])
    b'low\xfflower\xff'
    """
    return b"".join(to_utf8(document) + DOCUMENT_END for document in documents)


def count_documents(data: bytes) -> int:
    """Return how many documents end in a block's data."""
    # NumPy counts many times faster, but takes longer to start than a short row takes to count.
    if len(data) < 4096:
        return data.count(DOCUMENT_END)
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == DOCUMENT_END[0]))


def to_marked_text(data: bytes) -> str:
    """Decode a block's data. Each marker becomes one character, a lone surrogate."""
    return data.decode(errors="surrogateescape")


def from_marked_text(text: str) -> bytes:
    """Encode text that may hold markers, which undoes `to_marked_text`."""
    return text.encode(errors="surrogateescape")


MARKER_CHARACTERS = to_marked_text(MARKERS)


CONTEXT_BYTES = 2000

_LONGEST_LEAD_BYTES = 200
_TRIES = 3
_LIKELY_PLACES = [
    regex.compile(pattern.encode(), regex.REVERSE)
    for pattern in (
        *(r"(?<=\S)\n", r"(?<=[A-Za-z]) ", r"(?<=\S) ", r"(?<=\S)(?:,|。|、|，|।|។|။|་)"),
        # A split whose pre-tokens span words still cuts before these.
        *(r"(?<!\d)\d", r"""(?<=[A-Za-z])[.,!?)(:](?:["'.,)]|”|’)""", "。(?:」|”)"),
    )
]
_LAST_WORD = regex.compile(rb"[^\s\xff]*\Z", regex.REVERSE)


def find_safe_cut(data: bytes, is_safe: Callable[[bytes, bytes], bool]) -> int:
    """Return a position near the end of `data` where it can be cut safely, or 0 if none is found.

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
    """Return what follows the last whitespace or document end, or its last 200 bytes if longer."""
    start = character_start(data, max(len(data) - _LONGEST_LEAD_BYTES, 0))
    return bytes(_LAST_WORD.findall(data, start)[0])
