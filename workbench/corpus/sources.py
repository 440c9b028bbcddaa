"""A corpus is an iterable of blocks. They come from files, from strings or from the samples."""

import glob
import io
import os
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.wording import listed
from workbench.corpus.decoding import check_encoding
from workbench.corpus.folders import Entry, entries_in, printable
from workbench.corpus.reading import DEFAULT_READING, Reading, unpacked_name
from workbench.corpus.report import Report
from workbench.corpus.sampling import Sampling
from workbench.corpus.selection import SelectedFile, Selection, reason_to_skip_given
from workbench.corpus.unpacking import SizeLimit
from workbench.corpus.walking import Walker
from workbench.text.blocks import (
    BLOCK_BYTES,
    DOCUMENT_END,
    Block,
    count_documents,
    in_parts,
    to_utf8,
)

StrPath = str | os.PathLike[str]

STANDARD_INPUT = Path("-")


def expand_pattern(path: Path) -> list[Path]:
    """Return the paths that a pattern such as *.txt matches, or else the path itself.

    A shell on Windows does not expand patterns.
    """
    if path == STANDARD_INPUT or os.path.lexists(path):
        return [path]
    matches = glob.glob(os.path.expanduser(path), recursive=True)  # noqa: PTH111, PTH207
    # `**` matches a folder's files as well as the folder, which would read them twice.
    found = (Path(it) for it in sorted(matches) if "**" not in str(path) or Path(it).is_file())
    return list(found) or [path]


class Files:
    """This corpus reads files, folders, archives and standard input.

    Each iteration reads them again, and replaces `report` and `sizes`.
    """

    def __init__(
        self, paths: StrPath | Iterable[StrPath], reading: Reading = DEFAULT_READING
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._named = [Path(each) for each in given]
        self.paths = [path for each in self._named for path in expand_pattern(each)]
        self.reading = reading
        self.sampling = Sampling.from_options(reading.sample, reading.seed)
        self.report = Report()
        self.sizes: Counter[str] = Counter()
        """How many bytes of text each of `paths` has given, before any sample is drawn."""
        check_encoding(reading.encoding)
        if not self.paths:
            raise WorkbenchError("No files were given.")
        if self.paths.count(STANDARD_INPUT) > 1:
            raise WorkbenchError("Standard input can be read only once.")
        for path in self.paths:
            self._size(path)

    @property
    def name(self) -> str:
        """A default name for the corpus, made from its first path."""
        first = Path(os.path.abspath(self.paths[0]))  # noqa: PTH100 (keeps the names of links)
        name = first.name if first.is_dir() else unpacked_name(first).stem
        if self.paths[0] == STANDARD_INPUT:
            name = self._title(STANDARD_INPUT)
        name = printable(name) or "Corpus"
        name += f" and {len(self.paths) - 1:,} more" * (len(self.paths) > 1)
        return self.sampling.name_for(name) if self.sampling else name

    def origin(self) -> str:
        """Describe which files the corpus came from and how they were read. Call it afterwards."""
        names = listed([printable(path.name) or self._title(path) for path in self.paths], most=5)
        names = self._title(STANDARD_INPUT) if self.paths == [STANDARD_INPUT] else names
        source = self.sampling.describe(names) if self.sampling else f"From {names}."
        return f"{source} {self.report}"

    def __iter__(self) -> Iterator[Block]:
        blocks = _in_blocks(self.parts())
        is_empty = True
        for block in self.sampling.draw(blocks) if self.sampling else blocks:
            is_empty = is_empty and not block.data
            yield block
        if is_empty:
            names = listed([self._title(path) for path in self.paths], most=5)
            report = "" if self.report.is_plain else f" {self.report}"
            report += " To read a file that is skipped, name it." * bool(self.report.skipped)
            raise WorkbenchError(f"The corpus is empty: there is no text in {names}.{report}")

    def survey(self) -> Job[Report]:
        """Return a report of which files would be read or skipped, without reading their text."""
        for block in self.parts(list_only=True):
            yield Progress("Listing the files", block.fraction)
        return self.report

    def parts(self, *, list_only: bool = False) -> Iterator[Block]:
        """Yield all the text, unsampled, in blocks of any size.

        An empty corpus is no error here.
        """
        self.report, self.sizes = Report(), Counter()
        files: list[tuple[str, str, Path, SelectedFile | None, int]] = []
        named = set(self._named)
        for path in self.paths:
            if why := reason_to_skip_given(path, self.reading, is_match=path not in named):
                self.report.add_skipped(self._title(path), why)
            elif path == STANDARD_INPUT or not path.is_dir():
                # What a pattern finds is treated like a file in a folder.
                match = SelectedFile(Entry(path.name), PurePosixPath(path.name), is_source=False)
                how = None if path in named else match
                files.append((str(path), self._title(path), path, how, self._size(path)))
            else:
                selection = Selection(str(path), self.reading, self.report)
                search = selection.select(entries_in(path))
                for chosen in (yield from relabelled(search, Block(b""))):
                    title = selection.title_of(chosen.path)
                    files.append((str(path), title, path / chosen.path, chosen, chosen.entry.size))
        total, done = sum(size for *_, size in files), 0
        for given, title, path, found, size in files:
            size_limit = SizeLimit(title, size)
            walker = Walker(self.reading, self.report, size_limit, list_only=list_only)
            with file_errors("read", path), self._open(path) as raw:
                yield Block(b"", done / total if total else None)
                if found:
                    parts = walker.read_found(title, found, raw)
                else:
                    parts = walker.read_named(title, path, raw)
                for data in parts:
                    self.sizes[given] += text_bytes(data)
                    # A pipe has no size and no position.
                    yield Block(data, (done + raw.tell()) / total if size else None)
            done += size

    def _title(self, path: Path) -> str:
        return "standard input" if path == STANDARD_INPUT else printable(str(path))

    def _size(self, path: Path) -> int:
        with file_errors("read", path):
            return 0 if path == STANDARD_INPUT else path.stat().st_size

    def _open(self, path: Path) -> AbstractContextManager[IO[bytes]]:
        return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


class PastedText(Files):
    """This corpus reads pasted text like a file, so that a pasted table is read as a table."""

    def __init__(self, text: str, reading: Reading) -> None:
        super().__init__(STANDARD_INPUT, reading)
        # The byte order mark overrides whatever encoding is named.
        self._data = to_utf8(f"\ufeff{text}")

    def _title(self, path: Path) -> str:
        return "Pasted text"

    def _open(self, path: Path) -> IO[bytes]:
        return io.BytesIO(self._data)


def blocks_of(documents: Iterable[str]) -> Iterator[Block]:
    r"""Return a corpus of the given documents, exactly as they are.

    >>> [block.data for block in blocks_of(["low", "lower"])]
    [b'low\xfflower\xff']
    """

    def parts() -> Iterator[Block]:
        for number, document in enumerate(documents, start=1):
            if not isinstance(document, str):
                raise WorkbenchError(f"Document {number:,} is {type(document).__name__}, not str.")
            step = BLOCK_BYTES // 4
            for start in range(0, len(document), step):
                yield Block(to_utf8(document[start : start + step]))
            yield Block(DOCUMENT_END)

    return _in_blocks(parts())


def text_bytes(data: bytes) -> int:
    """Return the size of some text without the marks that end its documents."""
    return len(data) - count_documents(data)


def _in_blocks(parts: Iterable[Block]) -> Iterator[Block]:
    """Join small parts into blocks. After many parts one comes early, so the caller can stop."""
    waiting: list[bytes] = []
    size, fraction = 0, None
    for data, fraction, _ in parts:
        waiting.append(data)
        size += len(data)
        if size >= BLOCK_BYTES or len(waiting) >= 2048:
            yield from in_parts([Block(b"".join(waiting), fraction)], 2 * BLOCK_BYTES)
            waiting, size = [], 0
    yield Block(b"".join(waiting), fraction)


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


_NOT_THE_LIBRARY = {"site-packages", "dist-packages", "test", "tests", "idle_test", "pydoc_data"}


def _documentation() -> Iterator[Block]:
    from pydoc_data.topics import topics

    # Many topics repeat each other's paragraphs.
    paragraphs = (part for topic in topics.values() for part in topic.split("\n\n"))
    return blocks_of(f"{paragraph}\n\n" for paragraph in dict.fromkeys(paragraphs))


def _library_source() -> Iterator[Block]:
    root = Path(sysconfig.get_path("stdlib"))
    packages = (path for path in root.iterdir() if path.name not in _NOT_THE_LIBRARY)
    files = [*root.glob("*.py"), *(file for folder in packages for file in folder.glob("*.py"))]
    # The build's own settings are not source, and name the machine's folders.
    sources = sorted(file for file in files if not file.name.startswith("_sysconfigdata"))
    return blocks_of(file.read_text(encoding="utf-8", errors="replace") for file in sources)


SAMPLES = {"Python docs": _documentation, "Python source": _library_source}
