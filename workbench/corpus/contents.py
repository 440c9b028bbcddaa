"""This module reads the documents of one file, with the reader for the file's type."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pkgutil import resolve_name
from typing import Any

import regex

from workbench.corpus.decoding import UNDECODABLE, lines_of
from workbench.corpus.open_file import Chooser, OpenFile, Rows
from workbench.corpus.reading import FILE_TYPES
from workbench.corpus.tables.columns import text_columns, word_and_count
from workbench.corpus.unpacking import damage_errors
from workbench.text.blocks import DOCUMENT_END, in_groups
from workbench.text.counting.word_counts import LARGEST_COUNT, WordCountParser

_PART_BYTES = 1 << 16
_PART_ROWS = 1024
_UNDECODABLE_FAULT = "has bytes that are not text in this encoding"
# Spreadsheets group the digits, and pandas may write a count as a float.
_COUNT = regex.compile(r"\s*(\d{1,3}(?:[,.'’\s]\d{3})+|\d{1,13})(?:[.,]00?)?\s*", regex.ASCII)


def reader_of(file_type: str) -> Any:
    """Import and return the function that reads files of this type."""
    return resolve_name(f"{__package__}.{FILE_TYPES[file_type].reader}")


def read_documents(file: OpenFile, file_type: str) -> Iterator[bytes]:
    """Yield a file's text as UTF-8 with a marker after each document. Parts may be empty."""
    reading, is_table = file.reading, FILE_TYPES[file_type].form == "table"
    if reading.word_counts and is_table:
        yield from _joined(_counts_in_table(file, read_rows(file, file_type, word_and_count)))
    elif reading.word_counts:
        yield from _counts_in_text(file, _texts(file, file_type))
    elif is_table:
        file.takes_runs = True
        yield from _joined(_cell_documents(file, read_rows(file, file_type, text_columns)))
    else:
        kind = "sentence" if reading.as_sentences else reading.document_kind
        chunks = (text.encode() for text in _texts(file, file_type))
        yield from mark_documents(chunks, kind, keeps_empty=reading.keeps_empty)


def read_rows(file: OpenFile, file_type: str, choose: Chooser) -> Rows:
    """Yield the rows of a table file, with the columns that `choose` picks."""
    if FILE_TYPES[file_type].is_binary:
        yield from ((0, []) for _ in file.make_seekable())
        with damage_errors(file.name, FILE_TYPES[file_type].label):
            yield from reader_of(file_type)(file, file_type, choose)
    else:
        yield from reader_of(file_type)(file, file_type, choose)


def encode_row_text(file: OpenFile, number: int, text: str) -> bytes | None:
    """Return the text of row `number` as UTF-8, or report the row as bad and return None."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        code = ord(character := error.object[error.start])
        lone = f"has a lone surrogate (U+{code:04X}), which is not valid Unicode"
        file.bad_row(number, _UNDECODABLE_FAULT if character == UNDECODABLE else lone)
        return None


def _texts(file: OpenFile, file_type: str) -> Iterator[str]:
    if FILE_TYPES[file_type].form == "document":
        yield from ("" for _ in file.make_seekable()) if FILE_TYPES[file_type].is_binary else ()
        with damage_errors(file.name, f"a readable {FILE_TYPES[file_type].label} file"):
            for text in reader_of(file_type)(file):
                # A PDF or a notebook may contain a lone surrogate, which UTF-8 cannot encode.
                yield text.encode(errors="replace").decode()
    elif file.reading.skip_bad_rows:
        yield from (part.decode() for part in _joined(_decodable_lines(file)))
    else:
        yield from file.texts()


def _decodable_lines(file: OpenFile) -> Iterator[bytes]:
    for number, line in enumerate(lines_of(file.texts(), file.name), start=1):
        yield encode_row_text(file, number, line) or b"\n" * file.reading.as_sentences


def _cell_documents(file: OpenFile, rows: Rows) -> Iterator[bytes]:
    kind, keeps_empty = file.reading.document_kind, file.reading.keeps_empty
    bad_rows = file.report.bad_rows
    for number, columns in rows:
        if not columns:
            is_placeholder = keeps_empty and file.report.bad_rows > bad_rows
            yield DOCUMENT_END * is_placeholder * max(len(file.reading.columns), 1)
        for texts in columns:
            if len(texts) > 1 and kind == "file" and (data := _as_documents(file, texts)):
                yield data
                continue
            for text in texts:
                if (data := encode_row_text(file, number, text)) and kind == "file":
                    yield data + DOCUMENT_END
                else:
                    file.report.empty_rows += not (text or keeps_empty)
                    yield b"".join(mark_documents([data or b""], kind, keeps_empty=keeps_empty))
        bad_rows = file.report.bad_rows


def _as_documents(file: OpenFile, texts: list[str]) -> bytes | None:
    """Return many texts as documents at once, or None if one of them is not valid Unicode."""
    kept = texts if file.reading.keeps_empty else [*filter(None, texts)]
    try:
        data = DOCUMENT_END.join([*map(str.encode, kept), b""])
    except UnicodeEncodeError:
        return None
    file.report.empty_rows += (len(texts) - len(kept)) * bool(data)
    return data


def _counts_in_text(file: OpenFile, texts: Iterable[str]) -> Iterator[bytes]:
    parser, lines = WordCountParser(file.name), lines_of(texts, file.name)
    while some := list(islice(lines, _PART_ROWS)):
        yield b"".join(_entry(word.encode(), count) for word, count in parser.parse(some))


def _counts_in_table(file: OpenFile, rows: Rows) -> Iterator[bytes]:
    total = 0
    for number, columns in rows:
        yield b""
        for cells in zip(*columns, strict=False):
            # A table of one column has the word and its count in one cell.
            *words, last = cells if cells[1:] else cells[0].split() or [""]
            word, digits = " ".join(words).strip(), _COUNT.fullmatch(last.replace("\xa0", " "))
            count = int(regex.sub(r"\D", "", digits[1])) if digits else -1
            if not 0 <= count <= LARGEST_COUNT or len(word.split()) > 1:
                file.bad_row(number, f"is not one word and its count: {' '.join(cells)[:60]!r}")
            elif count == total and word.casefold() in ("total", "sum"):
                file.report.title_rows += 1
            elif data := encode_row_text(file, number, word):
                total += count
                yield _entry(data, count)


def _entry(word: bytes, count: int) -> bytes:
    return b"%s %d\n%s" % (word, count, DOCUMENT_END)


def _joined(rows: Iterable[bytes]) -> Iterator[bytes]:
    """Join short rows into larger parts."""
    return map(b"".join, in_groups(rows, len, _PART_BYTES, _PART_ROWS))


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
