"""A file's bytes as text."""

import io
from collections.abc import Iterable, Iterator

import webencodings

from workbench.errors import WorkbenchError


class UndecodableTextError(WorkbenchError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} If it is text in another encoding, name that with the encoding option, "
            "such as --encoding windows-1252."
        )
        self.cause = cause


def check_encoding(encoding: str) -> None:
    if webencodings.lookup(encoding) is None:
        raise WorkbenchError(
            f"There is no encoding “{encoding}”. "
            "Common ones are utf-8, utf-16, windows-1252, iso-8859-2, shift_jis and gbk."
        )


def decode(chunks: Iterable[bytes], encoding: str, source: object) -> Iterator[bytes]:
    """Yield the text as UTF-8, without a byte order mark and with every line end as LF."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        texts, _ = webencodings.iter_decode(chunks, encoding, errors="strict")
        for text in texts:
            data = line_ends.decode(text).encode()
            line += data.count(b"\n")
            yield data
        yield line_ends.decode("", final=True).encode()
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, errors="ignore")
        line += line_ends.decode(before, final=True).count("\n")
        codec = encoding if error.encoding == "charmap" else error.encoding
        raise UndecodableTextError(
            f"{source} is not {codec} text: line {line:,} has the byte "
            f"0x{error.object[error.start]:02X}."
        ) from error
