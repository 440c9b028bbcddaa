"""This module lists a folder on disk as entries, the form that an archive's listing takes too."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from workbench.base.errors import file_errors


class Entry(NamedTuple):
    """An entry is a file, a folder or a link, either on disk or in an archive."""

    name: str
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None
    """The function that opens the file, or None if this is not a readable file."""
    children: Callable[[], list["Entry"]] | None = None
    """The function that lists the folder, or None if this is not a folder."""
    is_link: bool = False
    position: int = 0
    """The entry's offset in an archive that cannot seek, which must be read in this order."""


def entries_in(folder: Path) -> list[Entry]:
    """Return the entries directly inside a folder on disk."""
    with file_errors("read", folder), os.scandir(folder) as found:
        return [_entry(each) for each in found]


def printable(name: str) -> str:
    """Return a file name with U+FFFD in place of undecodable bytes and control characters."""
    text = os.fsencode(name).decode(errors="replace")
    return "".join("\ufffd" if c < " " or "\x7f" <= c < "\xa0" else c for c in text)


def _entry(found: os.DirEntry[str]) -> Entry:
    path = Path(found.path)
    # A link either leaves the folder, or repeats something in it.
    if found.is_symlink() and not _is_download(path):
        return Entry(found.name, is_link=True)
    if found.is_dir():
        return Entry(found.name, children=partial(entries_in, path))
    if not found.is_file():
        return Entry(found.name)
    return Entry(found.name, found.stat().st_size, partial(_open, path))


def _is_download(link: Path) -> bool:
    """Return whether a link leads to a file in Hugging Face's download cache.

    That cache keeps files in `blobs`, and their names as links under `snapshots`.
    """
    target = Path(os.path.realpath(link))
    is_beside = link.parent.resolve().is_relative_to(target.parent.parent / "snapshots")
    return target.parent.name == "blobs" and is_beside and target.is_file()


def _open(path: Path) -> IO[bytes]:
    with file_errors("read", path):
        return path.open("rb")
