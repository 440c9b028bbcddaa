"""One file's documents, whatever its type."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from workbench.corpus.decoding import UNDECODABLE, lines_of
from workbench.corpus.documents import mark_documents
from workbench.corpus.open_file import Cells, OpenFile
from workbench.text.blocks import DOCUMENT_END

_TABLE_READERS = {
    "csv": "delimited",
    "tsv": "delimited",
    "unquoted-tsv": "delimited",
    "json": "json_rows",
    "jsonl": "json_rows",
    "parquet": "parquet",
}
"""Modules with a `read_cells`, imported when first needed."""

_PART_BYTES = 1 << 16
_PART_ROWS = 1024
_UNDECODABLE_FAULT = "has bytes that are not text in this encoding"


def read_documents(file: OpenFile, file_type: str, usual_document: str) -> Iterator[bytes]:
    """UTF-8 with a marker after each document, in parts that may be empty."""
    if file_type in _TABLE_READERS:
        reader = import_module(f"{__package__}.{_TABLE_READERS[file_type]}")
        return _gathered(_cell_documents(file, reader.read_cells(file, file_type)))
    if file.reading.skip_bad_rows:
        chunks = _gathered(_decodable_lines(file))
    else:
        chunks = (text.encode() for text in file.texts())
    return mark_documents(chunks, file.reading.document_or(usual_document))


def _decodable_lines(file: OpenFile) -> Iterator[bytes]:
    for number, line in enumerate(lines_of(file.texts(), file.name), start=1):
        if UNDECODABLE in line:
            file.bad_row(number, _UNDECODABLE_FAULT)
            line = ""
        yield line.encode()


def _cell_documents(file: OpenFile, cells: Cells) -> Iterator[bytes]:
    kind = file.reading.document_or("file")
    for number, text in cells:
        file.report.empty_rows += text == ""
        try:
            data = (text or "").encode()
        except UnicodeEncodeError as error:
            file.bad_row(number, _fault(error.object[error.start]))
            data = b""
        if b"\r" in data and not file.reading.keep_line_ends:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if data and kind == "file":
            yield data + DOCUMENT_END
        else:
            yield b"".join(mark_documents([data], kind))


def _fault(character: str) -> str:
    if character == UNDECODABLE:
        return _UNDECODABLE_FAULT
    return f"has a lone surrogate (U+{ord(character):04X}), which is not valid Unicode"


def _gathered(rows: Iterable[bytes]) -> Iterator[bytes]:
    waiting: list[bytes] = []
    size = 0
    for row in rows:
        waiting.append(row)
        size += len(row)
        if size >= _PART_BYTES or len(waiting) >= _PART_ROWS:
            yield b"".join(waiting)
            waiting, size = [], 0
    yield b"".join(waiting)
