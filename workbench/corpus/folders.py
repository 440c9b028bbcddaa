"""The entries of a folder on disk. An archive's entries take the same form."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from workbench.base.errors import file_errors


class Entry(NamedTuple):
    name: str
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None
    """Present in a file that can be read."""
    children: Callable[[], list["Entry"]] | None = None
    """Present in a folder that can be entered."""
    is_link: bool = False
    position: int = 0
    """An archive that cannot seek is read in the order of these."""


def entries_in(folder: Path) -> list[Entry]:
    with file_errors("read", folder), os.scandir(folder) as found:
        return [_entry(each) for each in found]


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text, and characters that steer a terminal."""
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
    """Hugging Face's cache keeps files in `blobs`, and their names as links under `snapshots`."""
    target = Path(os.path.realpath(link))
    is_beside = link.parent.resolve().is_relative_to(target.parent.parent / "snapshots")
    return target.parent.name == "blobs" and is_beside and target.is_file()


def _open(path: Path) -> IO[bytes]:
    with file_errors("read", path):
        return path.open("rb")
