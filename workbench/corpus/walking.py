"""This module reads a file, or each file in an archive, and reports what became of it."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from workbench.base.errors import WorkbenchError
from workbench.corpus import signatures
from workbench.corpus.contents import read_documents, reader_of
from workbench.corpus.decoding import is_decodable
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import FILE_TYPES, Reading, ReadingError, type_by_name
from workbench.corpus.report import Report, Skip
from workbench.corpus.selection import SelectedFile, Selection, is_data
from workbench.corpus.unpacking import DamagedFileError, SizeLimit, damage_errors

DEEPEST_ARCHIVE = 3

_SOURCE = "source code"
_LFS_POINTER = b"version https://git-lfs"
_NOT_FETCHED = "it is only a Git LFS pointer, for which `git lfs pull` fetches the file"
_EXCLUDE_ADVICE = " If the file does not belong, leave it out with --exclude."


class Walker:
    """A walker reads one file on disk, and all the files that are nested in it."""

    def __init__(
        self, reading: Reading, report: Report, size_limit: SizeLimit, *, list_only: bool = False
    ) -> None:
        """Set up a walk. With `list_only`, it reads only enough of each file to tell its type."""
        self._list_only = list_only
        self._reading, self._report, self._size_limit = reading, report, size_limit
        self._depth = 0

    def open(self, title: str, path: PurePath, raw: IO[bytes]) -> tuple[OpenFile, str]:
        """Open a file, and return it with its type.

        If the file is an archive, a type that the user stated applies to the files in it.
        """
        file = OpenFile(title, raw, self._reading, self._report, self._size_limit)
        found = signatures.type_of(path, file.start, self._reading.encoding)
        stated = (self._reading.file_type or found).lower()
        is_stated_of_outer = self._depth > 0 and FILE_TYPES[stated].form == "archive"
        return file, found if is_stated_of_outer or FILE_TYPES[found].form == "archive" else stated

    def read_named(self, title: str, path: PurePath, raw: IO[bytes]) -> Iterator[bytes]:
        """Yield the documents of a file that the user named.

        It is read or refused, never skipped.
        """
        file, file_type = self.open(title, path, raw)
        if file.start.startswith(_LFS_POINTER):
            raise WorkbenchError(f"Cannot read {title}: {_NOT_FETCHED}.")
        if kind := self._binary_kind(file, path, file_type, is_strict=False):
            raise _not_text(file, kind)
        if FILE_TYPES[file_type].form in ("text", "document") and self._reading.columns:
            label = FILE_TYPES[file_type].label
            raise ReadingError(f"{title} is read as {label}, so it has no column.", "file_type")
        if file_type == "text" and self._reading.header and not self._reading.as_sentences:
            raise ReadingError(f"{title} is read as plain text, so it has no header.", "file_type")
        yield from self._documents(file, file_type, FILE_TYPES[file_type].label)

    def read_found(self, title: str, chosen: SelectedFile, raw: IO[bytes]) -> Iterator[bytes]:
        """Yield the documents of a file in a folder or an archive, or report it as skipped."""
        file, file_type = self.open(title, chosen.path, raw)
        encoding, label = self._reading.encoding, FILE_TYPES[file_type].label
        if chosen.is_source and not is_data(type_by_name(chosen.path)):
            file_type, label = "text", _SOURCE
        is_whole = len(file.start) == chosen.entry.size
        if why := signatures.reason_to_skip(file.start, file_type, encoding):
            self._report.add_skipped(title, why)
        elif file.start.startswith(_LFS_POINTER):
            self._report.add_skipped(title, Skip.UNREADABLE, _NOT_FETCHED)
        elif kind := self._binary_kind(file, chosen.path, file_type, is_strict=True):
            self._report.add_skipped(title, Skip.NOT_TEXT, kind)
        elif label == _SOURCE and not is_decodable(file.start, encoding, is_whole=is_whole):
            self._report.add_skipped(title, Skip.UNREADABLE, f"it is not {encoding} text")
        else:
            has_begun = False
            try:
                for data in self._documents(file, file_type, label):
                    has_begun = has_begun or bool(data)
                    yield data
            except ReadingError as error:
                advice = _EXCLUDE_ADVICE * (_EXCLUDE_ADVICE not in error.cause)
                raise ReadingError(error.cause + advice, error.option, error.columns) from error
            except DamagedFileError as error:
                # One locked or scanned paper need not stop a folder of thousands.
                if has_begun or FILE_TYPES[file_type].form != "document":
                    raise
                self._report.undo_read(label)
                self._report.add_skipped(title, Skip.UNREADABLE, str(error).partition(": ")[2])

    def _documents(self, file: OpenFile, file_type: str, label: str) -> Iterator[bytes]:
        if FILE_TYPES[file_type].form == "archive":
            yield from self._members(file, file_type)
        else:
            self._report.add_read(file.name, label)
            yield from () if self._list_only else read_documents(file, file_type)

    def _members(self, file: OpenFile, file_type: str) -> Iterator[bytes]:
        if self._depth == DEEPEST_ARCHIVE:
            raise WorkbenchError(
                f"{file.name} is an archive inside {DEEPEST_ARCHIVE} others, which is the limit. "
                "Unpack the outer ones."
            )
        yield from file.make_seekable(may_stay_compressed=file_type == "tar")
        with damage_errors(file.name, f"a {file_type} archive"):
            entries = yield from reader_of(file_type)(file)
        selection = Selection(file.name, self._reading, self._report)
        self._depth += 1
        for chosen in (yield from selection.select(entries)):
            assert chosen.entry.open is not None
            with chosen.entry.open() as raw:
                yield from self.read_found(selection.title_of(chosen.path), chosen, raw)
            yield b""
        self._depth -= 1

    def _binary_kind(
        self, file: OpenFile, path: PurePath, file_type: str, *, is_strict: bool
    ) -> str | None:
        if FILE_TYPES[file_type].is_binary:
            return None
        return signatures.binary_kind(path, file.start, self._reading.encoding, is_strict=is_strict)


def _not_text(file: OpenFile, kind: str) -> WorkbenchError:
    if signatures.may_be_wide_text(file.start):
        return ReadingError(
            f"{file.name} begins with many NUL characters, so it is not {file.reading.encoding} "
            "text. UTF-16 without a byte order mark looks like this.",
            "encoding",
        )
    readable = ", ".join(it.label for it in FILE_TYPES.values() if it.suffixes)
    return WorkbenchError(
        f"{file.name} is not text, but {kind}. Save it as plain text, or as one of: {readable}."
    )
