"""This module decodes a file's bytes as text, and cuts that text into lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import cast

import webencodings

from workbench.base.errors import WorkbenchError
from workbench.corpus.reading import LONGEST_ROW, ReadingError

UNDECODABLE = "\udfff"
"""The stand-in for bad bytes until their row is skipped. No decoded text has a lone surrogate."""

_PYTHON_SPELLINGS = {
    "latin-1": "latin1",
    "utf-8-sig": "utf-8",
    "utf16": "utf-16",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "cp932": "shift_jis",
    "cp936": "gbk",
    "cp949": "euc-kr",
}
"""Python's names for encodings, where they differ from the web's labels."""

_LOOKAHEAD = 1 << 16

MARK_ERRORS = "workbench.mark"
"""The name of the codec error handler that replaces bad bytes with `UNDECODABLE`."""
codecs.register_error(MARK_ERRORS, lambda error: (UNDECODABLE, cast(UnicodeDecodeError, error).end))


def _label(encoding: str) -> str:
    return _PYTHON_SPELLINGS.get(encoding.lower().replace("_", "-"), encoding)


def is_encoding(name: str) -> bool:
    """Return whether `name` is an encoding that can be read."""
    return name.isascii() and webencodings.lookup(_label(name)) is not None


def check_encoding(encoding: str) -> None:
    """Raise an error that suggests common encodings if this one is unknown."""
    if not is_encoding(encoding):
        raise WorkbenchError(
            f"There is no encoding “{encoding}”. "
            "Common ones are utf-8, utf-16, windows-1252, iso-8859-2, shift_jis and gbk."
        )


def decode(
    chunks: Iterable[bytes],
    encoding: str,
    source: object,
    *,
    keep_line_ends: bool = False,
    mark_errors: bool = False,
) -> Iterator[str]:
    """Yield the text without a byte order mark, never cutting between a CR and its LF.

    Line ends become LF unless `keep_line_ends` is set. Bad bytes raise an error that names `source`
    and the line or, with `mark_errors`, become `UNDECODABLE`.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=False)
    line = 1

    def decoded() -> Iterator[str]:
        nonlocal line
        errors = MARK_ERRORS if mark_errors else "strict"
        for text in map(line_ends.decode, webencodings.iter_decode(chunks, label, errors)[0]):
            line += text.count("\n")
            yield text
        yield line_ends.decode("", final=True)

    label = _label(encoding)
    try:
        yield from decoded() if keep_line_ends else _with_line_feeds(decoded())
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(error.encoding, errors="ignore").count("\n")
        codec = encoding if error.encoding == "charmap" else error.encoding
        byte = error.object[error.start]
        cause = f"{source} is not {codec} text: line {line:,} has the byte 0x{byte:02X}."
        raise ReadingError(cause, "encoding") from error


def _with_line_feeds(texts: Iterator[str]) -> Iterator[str]:
    """Turn CRLF into LF. A lone CR is text, except in a file that has no LF to end its lines."""
    start = ""
    for text in texts:
        start += text
        if "\n" in text or len(start) >= _LOOKAHEAD:
            break
    ends_lines = "\r" in start and "\n" not in start[:_LOOKAHEAD]
    for text in chain([start], texts):
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        yield text.replace("\r", "\n") if ends_lines else text


def preview_text(start: bytes, encoding: str) -> str:
    """Decode the beginning of a file, with U+FFFD for whatever cannot be decoded."""
    return str(webencodings.decode(start, _label(encoding))[0])


def is_decodable(start: bytes, encoding: str, *, is_whole: bool) -> bool:
    """Return whether `start` is valid text. Unless `is_whole`, it may end inside a character."""
    try:
        webencodings.IncrementalDecoder(_label(encoding), "strict").decode(start, is_whole)
    except UnicodeDecodeError:
        return False
    return True


def lines_of(texts: Iterable[str], source: object) -> Iterator[str]:
    r"""Yield the lines of a text that arrives in parts, each with its line end.

    >>> list(lines_of(["one\ntw", "o\nthree"], "notes.txt"))
    ['one\n', 'two\n', 'three']
    """
    return chain.from_iterable(_lines_by_part(texts, source))


def _lines_by_part(texts: Iterable[str], source: object) -> Iterator[list[str]]:
    begun: list[str] = []
    for text in texts:
        lines = io.StringIO(text, newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        if lines:
            lines[0], begun = "".join([*begun, lines[0]]), []
            yield lines
        begun.append(rest)
        if sum(map(len, begun)) > LONGEST_ROW:
            raise WorkbenchError(f"{source} has a line of over {LONGEST_ROW:,} characters.")
    if last := "".join(begun):
        yield [last]
