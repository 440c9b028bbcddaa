"""The form in which documents travel: UTF-8, with a marker byte after each.

The markers are bytes that UTF-8 never uses, so no text can be mistaken for one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.errors import WorkbenchError

DOCUMENT_END = b"\xff"
SPECIAL_TOKEN = b"\xfe"
"""Stands where a special token was cut out."""
DROPPED = b"\xfd"
"""Stands in place of each byte of whitespace, for tokenizers that keep none."""
MARKERS = DOCUMENT_END + SPECIAL_TOKEN + DROPPED
LOWEST_MARKER = min(MARKERS)

BLOCK_BYTES = 1 << 20


class Block(NamedTuple):
    """Whole characters of consecutive documents. A document may go on in the next block."""

    data: bytes
    fraction: float | None = None
    """How much of the corpus has been read with this block, if that is known."""


def to_utf8(text: str) -> bytes:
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
