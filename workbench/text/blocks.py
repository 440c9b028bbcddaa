"""The form in which documents travel: UTF-8, with a marker byte after each.

The markers are bytes that UTF-8 never uses, so no text can be mistaken for one.
"""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import NamedTuple

from workbench.arguments import require_type
from workbench.errors import WorkbenchError

DOCUMENT_END = b"\xff"
SPECIAL_TOKEN = b"\xfe"
"""Stands where a special token was cut out."""
DROPPED = b"\xfd"
"""Stands in place of each byte of whitespace, for tokenizers that keep none."""
MARKERS = DOCUMENT_END + SPECIAL_TOKEN + DROPPED
LOWEST_MARKER = min(MARKERS)

BLOCK_BYTES = 1 << 20
LARGEST_WEIGHT = 1_000_000


class Block(NamedTuple):
    """Whole characters of consecutive documents. A document may go on in the next block."""

    data: bytes
    fraction: float | None = None
    """How much of the corpus has been read with this block, if that is known."""
    weight: int = 1
    """How many times its documents count. It changes only between documents."""


def in_parts(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Cut each block, between characters, into parts of about `size` bytes."""
    for data, fraction, weight in blocks:
        start = 0
        while start < max(len(data), 1):
            end = character_start(data, start + size)
            yield Block(data[start:end], fraction, weight)
            start = end


def character_start(data: bytes, position: int) -> int:
    """The first place from `position` on that is not inside a character."""
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position += 1
    return position


def check_weight(weight: object) -> int:
    if not (isinstance(weight, Integral) and 1 <= int(weight) <= LARGEST_WEIGHT):
        raise WorkbenchError(
            f"A weight is a whole number from 1 to {LARGEST_WEIGHT:,}, not {weight}."
        )
    return int(weight)


def to_utf8(text: str) -> bytes:
    require_type("text", text, str, "For several texts, there is workbench.encode.")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise WorkbenchError(
            f"Character {error.start + 1:,} of the text is a lone surrogate "
            f"(U+{ord(text[error.start]):04X}), which is not valid Unicode. Remove or replace it."
        ) from error


def join_documents(documents: Iterable[str]) -> bytes:
    return b"".join(to_utf8(document) + DOCUMENT_END for document in documents)


def to_marked_text(data: bytes) -> str:
    """Decode a block. Each marker becomes one character, a lone surrogate."""
    return data.decode(errors="surrogateescape")


def from_marked_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


MARKER_CHARACTERS = to_marked_text(MARKERS)
