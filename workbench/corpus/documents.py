"""This module cuts a file's text into documents: lines, sentences, paragraphs or the whole."""

from collections.abc import Iterable, Iterator

import regex

from workbench.text.blocks import DOCUMENT_END

_BLANK_LINES = regex.compile(rb"(?<=[^ \t\r\n])(?:[ \t\r]*+\n){2,}+")


def _paragraphs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Make each paragraph a document, along with the blank lines that follow it."""
    # Whitespace at a chunk's end waits, because the next chunk may add blank lines to it.
    last_visible, waiting = b"", bytearray()
    for chunk in chunks:
        body = chunk.rstrip(b" \t\r\n")
        if body:
            marked = _BLANK_LINES.sub(_end_document, last_visible + waiting + body)
            yield marked[len(last_visible) :]
            last_visible, waiting = body[-1:], bytearray()
        waiting += chunk[len(body) :]
    yield bytes(waiting)


def _end_document(ending: regex.Match[bytes]) -> bytes:
    return ending[0] + DOCUMENT_END


def mark_documents(
    chunks: Iterable[bytes], kind: str, *, keeps_empty: bool = False
) -> Iterator[bytes]:
    r"""Put a marker after each document of one file or cell, whose UTF-8 comes in `chunks`.

    `kind` is "line", "sentence", "paragraph" or "file".

    >>> b"".join(mark_documents([b"one\ntwo"], "line"))
    b'one\n\xfftwo\xff'
    """
    last = b"" if keeps_empty and kind == "file" else DOCUMENT_END
    if kind == "paragraph":
        chunks = _paragraphs(chunks)
    elif kind != "file":
        # A sentence is a line without its line end.
        ending = DOCUMENT_END if kind == "sentence" else b"\n" + DOCUMENT_END
        chunks = (chunk.replace(b"\n", ending) for chunk in chunks)
    for chunk in chunks:
        yield chunk
        last = chunk or last
    if not last.endswith(DOCUMENT_END):
        yield DOCUMENT_END
