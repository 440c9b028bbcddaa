"""This module holds the state of one corpus file while it is read, which every reader gets."""

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import IO

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size
from workbench.corpus.decoding import decode
from workbench.corpus.reading import Reading, ReadingError
from workbench.corpus.report import Report
from workbench.corpus.unpacking import SizeLimit, is_compressed, unpacked

START_BYTES = 1 << 16
LARGEST_IN_MEMORY = 2 * 10**9

Rows = Iterator[tuple[int, list[list[str]]]]
"""An iterator of each row's number and its texts by column. A skipped row has no columns."""

Chooser = Callable[["OpenFile", Sequence[str], Sequence[bool]], list[int]]
"""A function that picks columns, given their names and whether each has text."""


class OpenFile:
    """An open file gives its decompressed contents, with the options and report of the import."""

    def __init__(
        self, name: str, raw: IO[bytes], reading: Reading, report: Report, size_limit: SizeLimit
    ) -> None:
        self.name, self.reading, self.report, self.size_limit = name, reading, report, size_limit
        self.row_noun = "line"
        self.takes_runs = False
        """Whether a run of faultless rows may come as one row, with all their texts in a column."""
        self.stream = raw
        """The file as a stream, which can seek once `make_seekable` has run."""
        first = raw.read(START_BYTES)
        self._is_compressed = is_compressed(first)
        self._rest = unpacked(first, raw, name)
        self.start = b""
        """The beginning of the unpacked contents, which shows what kind of file it is."""
        while len(self.start) < START_BYTES and (more := next(self._rest, b"")):
            self.start += more

    def chunks(self) -> Iterator[bytes]:
        """Yield the decompressed bytes, counting them against the size limit. Call it only once."""
        for chunk in chain([self.start], self._rest):
            self.size_limit.spend(len(chunk))
            yield chunk

    def texts(self) -> Iterator[str]:
        """Yield the contents as text, decoded as the reading options say."""
        return decode(
            self.chunks(),
            self.reading.encoding,
            self.name,
            keep_line_ends=self.reading.keep_line_ends,
            mark_errors=self.reading.skip_bad_rows,
        )

    def make_seekable(self, *, may_stay_compressed: bool = False) -> Iterator[bytes]:
        """Make `stream` seekable, in memory if need be. This yields only to allow a stop."""
        if not self.stream.seekable() or (self._is_compressed and not may_stay_compressed):
            self.stream = io.BytesIO()
            for chunk in self.chunks():
                self.stream.write(chunk)
                if self.stream.tell() > LARGEST_IN_MEMORY:
                    raise WorkbenchError(
                        f"{self.name} is packed or piped, so it must be read into memory, and it "
                        f"has over {as_size(LARGEST_IN_MEMORY)}. Save it as a file of its own."
                    )
                yield b""
        self.stream.seek(0)

    def bad_row(self, number: int, fault: str) -> None:
        """Raise an error for a bad row, or only count it if the user chose to skip bad rows."""
        cause = f"{self.name}, {self.row_noun} {number:,}, {fault}."
        if not self.reading.skip_bad_rows:
            raise ReadingError(cause, "skip_bad_rows")
        self.report.bad_rows += 1
        self.report.first_bad_row = self.report.first_bad_row or cause
