"""This module previews the first documents of a corpus, as they will be read."""

from collections.abc import Iterable

from workbench.base.jobs import Job, Progress
from workbench.text.blocks import DOCUMENT_END, Block

_MOST_DOCUMENTS = 100
_SHOWN_BYTES = 600
_MOST_READ_BYTES = 1 << 24


def first_documents(parts: Iterable[Block]) -> Job[list[tuple[bytes, int | None]]]:
    """Return the start and the size in bytes of each of a corpus's first documents.

    The size is None for a document that goes on beyond what the preview reads.
    """
    documents: list[tuple[bytes, int | None]] = []
    start, size, read = b"", 0, 0
    for data, *_ in parts:
        for number, piece in enumerate(data.split(DOCUMENT_END, _MOST_DOCUMENTS + 1)):
            if number:
                documents.append((_whole_characters(start), size))
                start, size = b"", 0
            if len(documents) == _MOST_DOCUMENTS:
                return documents
            start, size = (start + piece[:_SHOWN_BYTES])[:_SHOWN_BYTES], size + len(piece)
        read += len(data)
        if read > _MOST_READ_BYTES:
            return documents + [(_whole_characters(start), None)] * bool(size)
        yield Progress("Reading")
    return documents


def _whole_characters(start: bytes) -> bytes:
    return start.decode(errors="ignore").encode()
