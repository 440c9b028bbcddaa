"""One file of a corpus while it is read."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import BinaryIO

from xopen import xopen

from workbench.corpus.compression import zstd
from workbench.corpus.decoding import decode
from workbench.corpus.reading import Reading, ReadingError
from workbench.corpus.report import Report
from workbench.errors import WorkbenchError

START_BYTES = 8192
_CHUNK_BYTES = 1 << 16
"""Decoding larger ones leaves holes in the heap, so that memory grows with the file."""

Cells = Iterator[tuple[int, str | None]]
"""Each row's number and text. A row that has been dealt with otherwise has `None`."""


@dataclass
class OpenFile:
    name: str
    raw: BinaryIO
    unpacked: BinaryIO
    start: bytes
    """What has been read of `unpacked`, to see whether it is text."""
    reading: Reading
    report: Report
    row_noun: str = "line"

    def chunks(self) -> Iterator[bytes]:
        return chain([self.start], iter(partial(self.unpacked.read, _CHUNK_BYTES), b""))

    def texts(self) -> Iterator[str]:
        return decode(
            self.chunks(),
            self.reading.encoding,
            self.name,
            keep_line_ends=self.reading.keep_line_ends,
            mark_errors=self.reading.skip_bad_rows,
        )

    def bad_row(self, number: int, fault: str) -> None:
        """Refuse the row, or else count it."""
        cause = f"{self.name}, {self.row_noun} {number:,}, {fault}."
        if not self.reading.skip_bad_rows:
            raise ReadingError(cause, "skip_bad_rows")
        self.report.bad_rows += 1
        self.report.first_bad_row = self.report.first_bad_row or cause


@contextmanager
def unpacking(name: str, raw: BinaryIO, reading: Reading, report: Report) -> Iterator[OpenFile]:
    try:
        with xopen(raw, "rb", threads=0) as unpacked:
            yield OpenFile(name, raw, unpacked, unpacked.read(START_BYTES), reading, report)
    except (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        # The gzip and bzip2 readers raise an OSError that is not the system's.
        if getattr(error, "errno", None):
            raise
        place = f" by byte {raw.tell():,}" if raw.seekable() and not raw.closed else ""
        raise WorkbenchError(
            f"The archive {name} is damaged or cut short{place}: {error}."
        ) from error
