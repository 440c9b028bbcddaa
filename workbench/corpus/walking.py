"""This module finds a file's type, reads it or each file in it, and reports what became of it."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from workbench.base.errors import WorkbenchError
from workbench.corpus.contents import read_documents, reader_of
from workbench.corpus.decoding import is_decodable, preview_text
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import FILE_TYPES, Reading, ReadingError, type_by_name, unpacked_name
from workbench.corpus.report import Report, Skip
from workbench.corpus.selection import SelectedFile, Selection, is_data
from workbench.corpus.unpacking import DamagedFileError, SizeLimit, damage_errors

DEEPEST_ARCHIVE = 3

_SOURCE = "source code"
_LFS_POINTER = b"version https://git-lfs"
_NOT_FETCHED = "it is only a Git LFS pointer, for which `git lfs pull` fetches the file"
_EXCLUDE_ADVICE = " If the file does not belong, leave it out with --exclude."
_SIGNATURES = {
    "pdf": re.compile(rb"%PDF-\d"),
    "parquet": re.compile(rb"PAR1\x15"),
    "arrow": re.compile(rb"ARROW1\0|\xff{4}..\0\0", re.DOTALL),
    "tar": re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL),
}
_ZIP = b"PK\x03\x04"
_CONTROLS = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.1
# NULs alternate with other bytes in UTF-16 and UTF-32.
_WIDE_TEXT = re.compile(rb"(?:\xff\xfe)?\0{0,3}(?:[\t\n\r -\xff](?:\0{3}|\0)){4}")
_JSON_ROW = re.compile(r'\{\s*"[^"\n]*"\s*:')
_HTML = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)+(?:[\w+/]{16}|\w[\w-]+:)"
    r"|\A(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-\d)"
)
_EXPORT = re.compile(
    r'#version: 0\.\d\n|id,token,bytes,kind,score,script\n|\{\s*"pat_str":|IQ== \d+\nIg== \d+\n'
    r'|\{\s*"version": ?"1\.0",\s*"(?:truncation|added_tokens|normalizer|model)":'
)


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
        found = _type_of(path, file.start, self._reading.encoding)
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
        if kind := _binary_kind(file, path, file_type, is_strict=False):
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
        if why := _reason_to_skip(file, file_type):
            self._report.add_skipped(title, why)
        elif file.start.startswith(_LFS_POINTER):
            self._report.add_skipped(title, Skip.UNREADABLE, _NOT_FETCHED)
        elif kind := _binary_kind(file, chosen.path, file_type, is_strict=True):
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


def _not_text(file: OpenFile, kind: str) -> WorkbenchError:
    if _WIDE_TEXT.match(file.start):
        return ReadingError(
            f"{file.name} begins with many NUL characters, so it is not {file.reading.encoding} "
            "text. UTF-16 without a byte order mark looks like this.",
            "encoding",
        )
    readable = ", ".join(it.label for it in FILE_TYPES.values() if it.suffixes)
    return WorkbenchError(
        f"{file.name} is not text, but {kind}. Save it as plain text, or as one of: {readable}."
    )


def _type_of(path: PurePath, start: bytes, encoding: str) -> str:
    """Return the file type that the name shows or, failing that, that the contents show."""
    if (named := type_by_name(path)) != "text":
        return named
    if found := next((name for name, magic in _SIGNATURES.items() if magic.match(start)), None):
        return found
    # Under another extension, a zip file is the container of some other program's format.
    if not unpacked_name(path).suffix and start.startswith(_ZIP):
        return "zip"
    text = preview_text(start, encoding)
    if not unpacked_name(path).suffix and _HTML.match(text):
        return "html"
    return "jsonl" if _has_json_rows(text) else "text"


def _binary_kind(file: OpenFile, path: PurePath, file_type: str, *, is_strict: bool) -> str | None:
    """Describe what a file is if it should be text but is binary, or else return None.

    Unless `is_strict`, text may have some NULs.
    """
    text = _start_as_text(file, file_type)
    if not _CONTROLS.search(text):
        return None
    import puremagic

    try:
        matches = puremagic.magic_string(file.start, path.name)
    except puremagic.PureError:
        matches = []
    kinds = [it for it in matches if it.byte_match.strip(b"\0")]
    if kinds and not kinds[0].mime_type.startswith("text/") and ("\0" in text or "\ufffd" in text):
        return f"{kinds[0].name} ({kinds[0].extension})".removesuffix(" ()")
    controls = max(len(_CONTROLS.findall(it)) / max(len(it), 40) for it in (text[:128], text))
    return "binary data" if controls > _MOST_CONTROLS or (is_strict and "\0" in text) else None


def _reason_to_skip(file: OpenFile, file_type: str) -> Skip | None:
    """Return why to skip a file that holds a private key or an exported tokenizer, or else None."""
    text = _start_as_text(file, file_type)
    if _PRIVATE_KEY.search(text) and file_type in ("text", "json"):
        return Skip.SECRET
    return Skip.TOKENIZER if _EXPORT.match(text[:200].replace("\r\n", "\n")) else None


def _start_as_text(file: OpenFile, file_type: str) -> str:
    """Return the text that a file begins with, which is empty if its type is binary."""
    is_binary = FILE_TYPES[file_type].is_binary
    return "" if is_binary else preview_text(file.start, file.reading.encoding)


def _has_json_rows(text: str) -> bool:
    """Return whether the first lines are JSON objects. The last one may be cut short."""
    if not _JSON_ROW.match(text := text.strip()):
        return False
    *whole, last = [line for line in text.split("\n", 3)[:3] if line.strip()]
    try:
        return all(isinstance(json.loads(line), dict) for line in whole) and last[0] == "{"
    except (ValueError, RecursionError):
        return False
