"""Corpora that are read from files or given as strings. A corpus is an iterable of blocks."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from workbench.corpus.contents import read_documents
from workbench.corpus.decoding import check_encoding, share_of_nuls
from workbench.corpus.folders import files_in
from workbench.corpus.open_file import OpenFile, unpacking
from workbench.corpus.reading import AS_IT_COMES, Reading, ReadingError, unpacked_name
from workbench.corpus.report import Report
from workbench.corpus.sampling import Sampling
from workbench.errors import WorkbenchError, file_errors
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block, in_parts, to_utf8
from workbench.wording import listed

StrPath = str | os.PathLike[str]

STANDARD_INPUT = Path("-")

_MOST_NULS = 0.1
_IF_STRAY = (
    " If the file does not belong, leave it out with a name filter (--include). For source code, "
    "read every file as plain text (--file-type text)."
)


class Files:
    """Files, folders and standard input. Each iteration reads them anew, and renews `report`."""

    def __init__(self, paths: StrPath | Iterable[StrPath], reading: Reading = AS_IT_COMES) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.paths = [Path(path) for path in given]
        self.reading = reading
        self.sampling = Sampling.from_options(reading.sample, reading.seed)
        self.report = Report()
        check_encoding(reading.encoding)
        reading.document_or("line")
        if not self.paths:
            raise WorkbenchError("No files were given.")
        if self.paths.count(STANDARD_INPUT) > 1:
            raise WorkbenchError("Standard input can be read only once.")
        for path in self.paths:
            reading.type_of(path)
            self._size(path)

    @property
    def name(self) -> str:
        first = Path(os.path.abspath(self.paths[0]))  # noqa: PTH100 (keeps the names of links)
        name = first.name if first.is_dir() else unpacked_name(first).stem
        if self.paths[0] == STANDARD_INPUT:
            name = self._title(STANDARD_INPUT)
        name = printable(name) or "Corpus"
        name += f" and {len(self.paths) - 1:,} more" * (len(self.paths) > 1)
        return self.sampling.name_for(name) if self.sampling else name

    def origin(self) -> str:
        """Once they have been read: which files, and what was made of them."""
        names = listed([printable(path.name) or self._title(path) for path in self.paths], most=5)
        names = self._title(STANDARD_INPUT) if self.paths == [STANDARD_INPUT] else names
        whence = self.sampling.describe(names) if self.sampling else f"From {names}."
        return f"{whence} {self.report}"

    def __iter__(self) -> Iterator[Block]:
        blocks = _in_blocks(self.parts())
        is_empty = True
        for block in self.sampling.draw(blocks) if self.sampling else blocks:
            is_empty = is_empty and not block.data
            yield block
        if is_empty:
            names = ", ".join(map(self._title, self.paths))
            report = "" if self.report.is_plain else f" {self.report}"
            raise WorkbenchError(f"The corpus is empty: there is no text in {names}.{report}")

    def parts(self) -> Iterator[Block]:
        """The text in blocks of any size, of which there may be none."""
        self.report = report = Report()
        files = []
        for given in self.paths:
            in_folder = given != STANDARD_INPUT and given.is_dir()
            for path in files_in(given, self.reading.include, report) if in_folder else [given]:
                if path:
                    files.append((path, in_folder, self._size(path)))
                yield Block(b"")
        total, done = sum(size for *_, size in files), 0
        for path, in_folder, size in files:
            with (
                file_errors("read", path),
                self._open(path) as raw,
                unpacking(self._title(path), raw, self.reading, report) as file,
            ):
                yield Block(b"", done / total if total else None)
                for data in self._documents(file, self.reading.type_of(path), in_folder):
                    # A pipe has no size and no position.
                    yield Block(data, (done + raw.tell()) / total if size else None)
            done += size

    def _documents(self, file: OpenFile, file_type: str, in_folder: bool) -> Iterator[bytes]:
        if file_type != "parquet":
            is_pdf = file.start.startswith(b"%PDF-")
            if in_folder and (is_pdf or share_of_nuls(file.start, self.reading.encoding)):
                self.report.unreadable_files += 1
                return
            if share_of_nuls(file.start[:128], self.reading.encoding) > _MOST_NULS:
                raise ReadingError(
                    f"{file.name} begins with many NUL characters, so it is not "
                    f"{self.reading.encoding} text. Unpack an archive of several files, and save "
                    "a spreadsheet as CSV. UTF-16 without a byte order mark looks like this too.",
                    "encoding",
                )
        if file_type == "text" and (self.reading.column or self.reading.header) and not in_folder:
            lacking = "column" if self.reading.column else "header"
            raise ReadingError(
                f"{file.name} is read as plain text, so it has no {lacking}.", "file_type"
            )
        self.report.files[file_type] += 1
        try:
            yield from read_documents(file, file_type, "file" if in_folder else "line")
        except ReadingError as error:
            raise ReadingError(error.cause + _IF_STRAY * in_folder, error.option) from error

    def _title(self, path: Path) -> str:
        return "standard input" if path == STANDARD_INPUT else printable(str(path))

    def _size(self, path: Path) -> int:
        with file_errors("read", path):
            return 0 if path == STANDARD_INPUT else path.stat().st_size

    def _open(self, path: Path) -> BinaryIO:
        return sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")


class PastedText(Files):
    """Read like a file, so that a pasted table is a table."""

    def __init__(self, text: str, reading: Reading) -> None:
        super().__init__(STANDARD_INPUT, reading)
        # The mark overrides whatever encoding is named.
        self._data = to_utf8(f"\ufeff{text}")

    def _title(self, path: Path) -> str:
        return "Pasted text"

    def _open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self._data)


def blocks_of(documents: Iterable[str]) -> Iterator[Block]:
    """A corpus of the given documents, exactly as they are."""

    def parts() -> Iterator[Block]:
        for number, document in enumerate(documents, start=1):
            if not isinstance(document, str):
                raise WorkbenchError(f"Document {number:,} is {type(document).__name__}, not str.")
            step = BLOCK_BYTES // 4
            for start in range(0, len(document), step):
                yield Block(to_utf8(document[start : start + step]))
            yield Block(DOCUMENT_END)

    return _in_blocks(parts())


def _in_blocks(parts: Iterable[Block]) -> Iterator[Block]:
    """Join small parts. Very many give a block early, so that the reader can be stopped."""
    waiting: list[bytes] = []
    size, fraction = 0, None
    for data, fraction, _ in parts:
        waiting.append(data)
        size += len(data)
        if size >= BLOCK_BYTES or len(waiting) >= 2048:
            yield from in_parts([Block(b"".join(waiting), fraction)], 2 * BLOCK_BYTES)
            waiting, size = [], 0
    yield Block(b"".join(waiting), fraction)


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return os.fsencode(name).decode(errors="replace")
