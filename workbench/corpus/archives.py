"""This module lists zip and tar archives like folders, without unpacking anything to disk."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import IO, Any

from workbench.base.errors import WorkbenchError
from workbench.corpus.folders import Entry
from workbench.corpus.open_file import OpenFile
from workbench.corpus.selection import IGNORE_FILE, LARGEST_IGNORE_FILE
from workbench.corpus.unpacking import CHUNK_BYTES, as_stream, chunks_of, damage_errors, unpacked

_ENCRYPTED = 1

Listing = Generator[bytes, None, list[Entry]]
"""A generator that returns an archive's top-level entries. It yields only to allow a stop."""


def open_zip(file: OpenFile) -> zipfile.ZipFile:
    """Open a zip file, such as an archive or a DOCX, unless it would unpack to too much.

    The declared sizes can be trusted, because `zipfile` never gives more than a member declares.
    """
    archive = zipfile.ZipFile(file.stream)
    file.size_limit.require(sum(member.file_size for member in archive.infolist()))
    return archive


def zip_entries(file: OpenFile) -> Listing:
    """Return the entries of a zip archive as a tree. An archive with a password is refused."""
    archive, entries = open_zip(file), []
    for member in archive.infolist():
        if stat.S_ISLNK(member.external_attr >> 16):
            entries.append(Entry(member.filename, is_link=True))
        elif member.flag_bits & _ENCRYPTED:
            raise WorkbenchError(f"{file.name} has a password. Unpack it, and give the folder.")
        elif not member.is_dir():
            opening = _member_opener(partial(archive.open, member), file, "zip")
            entries.append(Entry(member.filename, member.file_size, opening))
        yield b""
    return _as_tree(entries)


def tar_entries(file: OpenFile) -> Listing:
    """Return the entries of a tar archive as a tree.

    A compressed tar cannot seek, so it is read twice: for its names, and then for its files.
    """
    entries = []
    with _open_tar(file) as listing:
        for member in listing:
            file.size_limit.require(member.offset_data + member.size)
            if member.isfile() and member.name.rpartition("/")[2] == IGNORE_FILE:
                rules = _extracted(listing, member).read(LARGEST_IGNORE_FILE)
                entries.append(Entry(member.name, member.size, partial(io.BytesIO, rules)))
            elif member.isfile():
                extract = partial(lambda it: _extracted(archive, it), member)
                opening = _member_opener(extract, file, "tar")
                entries.append(Entry(member.name, member.size, opening, position=member.offset))
            elif not member.isdir():
                entries.append(Entry(member.name, is_link=True))
            yield b""
        _require_end(listing, file)
    archive = _open_tar(file)
    return _as_tree(entries)


def _open_tar(file: OpenFile) -> tarfile.TarFile:
    file.stream.seek(0)
    chunks = unpacked(file.stream.read(CHUNK_BYTES), file.stream, file.name)
    return tarfile.open(fileobj=as_stream(chunks), mode="r|")


def _extracted(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    stream = archive.extractfile(member)
    assert stream is not None
    return stream


def _require_end(archive: Any, file: OpenFile) -> None:
    """Check that only zeros follow, because `tarfile` takes a damaged header for the end."""
    size = 0
    for chunk in chunks_of(archive.fileobj):
        file.size_limit.require(size := size + len(chunk))
        if chunk.strip(b"\0"):
            raise tarfile.ReadError("a member's header is invalid")
    if not size:
        raise tarfile.ReadError("it has no end")


def _member_opener(
    open_member: Callable[[], IO[bytes]], file: OpenFile, label: str
) -> Callable[[], IO[bytes]]:
    """Return an opener for a member's stream, which reports damage and cannot seek.

    Seeking would unpack the member again and again.
    """

    def chunks() -> Iterator[bytes]:
        with damage_errors(file.name, f"a {label} archive"), open_member() as member:
            yield from chunks_of(member)

    return lambda: as_stream(chunks())


def _as_tree(members: Iterable[Entry]) -> list[Entry]:
    """Arrange entries that are named by their whole paths into nested folders."""
    top: list[Entry] = []
    folders: dict[tuple[int, str], list[Entry]] = {}
    for member in members:
        parts = [part for part in member.name.replace("\\", "/").split("/") if part.strip(".")]
        place = top
        for part in parts[:-1]:
            if (key := (id(place), part)) not in folders:
                folders[key] = []
                place.append(Entry(part, children=folders[key].copy))
            place = folders[key]
        place += [member._replace(name=name) for name in parts[-1:]]
    return top
