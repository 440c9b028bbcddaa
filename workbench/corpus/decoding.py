"""A file's bytes as text."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import cast

import webencodings

from workbench.corpus.reading import LONGEST_ROW, ReadingError
from workbench.errors import WorkbenchError

UNDECODABLE = "\udfff"
"""Stands for bad bytes until their row is skipped. No decoded text has a lone surrogate."""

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
"""Those that differ from the web's labels."""

MARKING = "workbench.mark"
codecs.register_error(MARKING, lambda error: (UNDECODABLE, cast(UnicodeDecodeError, error).end))


def _label(encoding: str) -> str:
    return _PYTHON_SPELLINGS.get(encoding.lower().replace("_", "-"), encoding)


def check_encoding(encoding: str) -> None:
    if not encoding.isascii() or webencodings.lookup(_label(encoding)) is None:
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
    """Yield the text without a byte order mark, and never cut between a CR and its LF."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=not keep_line_ends)
    line = 1
    try:
        texts, _ = webencodings.iter_decode(
            chunks, _label(encoding), MARKING if mark_errors else "strict"
        )
        for text in map(line_ends.decode, texts):
            line += text.count("\n")
            yield text
        yield line_ends.decode("", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, errors="ignore")
        line += line_ends.decode(before, final=True).count("\n")
        codec = encoding if error.encoding == "charmap" else error.encoding
        byte = error.object[error.start]
        cause = f"{source} is not {codec} text: line {line:,} has the byte 0x{byte:02X}."
        raise ReadingError(cause, "encoding") from error


def share_of_nuls(start: bytes, encoding: str) -> float:
    """Text has next to none. Archives, pictures and text read with too narrow a code have many."""
    text: str = webencodings.decode(start, _label(encoding))[0]
    return text.count("\0") / max(len(text), 40)


def lines_of(texts: Iterable[str], source: object) -> Iterator[str]:
    """Each with its line end."""
    begun: list[str] = []
    for text in texts:
        lines = io.StringIO(text, newline="").readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(("\n", "\r")) else ""
        if lines:
            lines[0], begun = "".join([*begun, lines[0]]), []
            yield from lines
        begun.append(rest)
        if sum(map(len, begun)) > LONGEST_ROW:
            raise WorkbenchError(f"{source} has a line of over {LONGEST_ROW:,} characters.")
    if last := "".join(begun):
        yield last
