"""Corpora that are read from files or given as strings. A corpus is an iterable of blocks."""

import codecs
import lzma
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from workbench.corpus.compression import zstd
from workbench.corpus.decoding import check_encoding, decode
from workbench.corpus.documents import DOCUMENT_KINDS, mark_documents
from workbench.errors import WorkbenchError, file_errors, require_choice
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block, to_utf8

StrPath = str | os.PathLike[str]


class Files:
    """Text files and folders of them. They are read anew by each iteration."""

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        document: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.paths = [Path(path) for path in given]
        self._document = document and require_choice("kind of document", document, DOCUMENT_KINDS)
        self._encoding = encoding
        self.skipped = 0
        """Passed over in folders: what is hidden, linked folders, and files that are not text."""
        check_encoding(encoding)
        if not self.paths:
            raise WorkbenchError("No files were given.")
        for path in self.paths:
            with file_errors("read", path):
                path.stat()

    @property
    def name(self) -> str:
        first = Path(os.path.abspath(self.paths[0]))  # noqa: PTH100 (keeps the names of links)
        is_packed = first.suffix.lower() in (".gz", ".bz2", ".xz", ".zst")
        name = first.name if first.is_dir() else Path(first.stem).stem if is_packed else first.stem
        # A file's name may hold bytes that are not text.
        name = os.fsencode(name).decode(errors="replace") or "Corpus"
        return name if len(self.paths) == 1 else f"{name} and {len(self.paths) - 1:,} more"

    def __iter__(self) -> Iterator[Block]:
        is_empty = True
        for block in _in_blocks(self.parts()):
            is_empty = is_empty and not block.data
            yield block
        if is_empty:
            names = ", ".join(map(str, self.paths))
            raise WorkbenchError(f"The corpus is empty: there is no text in {names}.")

    def parts(self) -> Iterator[Block]:
        """The text in blocks of any size, of which there may be none."""
        self.skipped = 0
        files = []
        for path, document in self._files():
            with file_errors("read", path):
                files.append((path, document, path.stat().st_size))
            yield Block(b"")
        total, done = sum(size for *_, size in files), 0
        for path, document, size in files:
            with _open(path) as (raw, unpacked):
                chunks = iter(partial(unpacked.read, BLOCK_BYTES), b"")
                for data in mark_documents(decode(chunks, self._encoding, path), document):
                    # A pipe has no size and no position.
                    yield Block(data, (done + raw.tell()) / total if size else None)
            done += size

    def _files(self) -> Iterator[tuple[Path, str]]:
        for path in self.paths:
            if not path.is_dir():
                yield path, self._document or "line"
                continue
            for folder, subfolders, names in os.walk(path, onerror=_refuse_folder):
                visible = sorted(name for name in subfolders if _may_enter(Path(folder, name)))
                self.skipped += len(subfolders) - len(visible)
                subfolders[:] = visible
                for file in (Path(folder, name) for name in sorted(names)):
                    if file.name.startswith(".") or not self._is_text(file):
                        self.skipped += 1
                    else:
                        yield file, self._document or "file"

    def _is_text(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with _open(path) as (_, unpacked):
            start = unpacked.read(8192)
        has_bom = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return b"\0" not in start or has_bom or "16" in self._encoding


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
    for data, fraction in parts:
        waiting.append(data)
        size += len(data)
        if size >= BLOCK_BYTES // 2 or len(waiting) >= 2048:
            yield Block(b"".join(waiting), fraction)
            waiting, size = [], 0
    yield Block(b"".join(waiting), fraction)


@contextmanager
def _open(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file, and its contents, unpacked if it is compressed."""
    with file_errors("read", path), path.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as unpacked:
                yield raw, unpacked
        except (EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise WorkbenchError(f"The archive {path} is damaged or cut short: {error}.") from error


def _may_enter(folder: Path) -> bool:
    """Links are not followed, because they may lead in a circle."""
    return not (folder.name.startswith(".") or folder.is_symlink())


def _refuse_folder(error: OSError) -> None:
    with file_errors("read", Path(error.filename)):
        raise error
