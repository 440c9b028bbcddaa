"""The entries of a folder on disk. An archive's entries take the same form."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from workbench.errors import file_errors


class Entry(NamedTuple):
    name: str
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None
    """Present in a file that can be read."""
    children: Callable[[], list["Entry"]] | None = None
    """Present in a folder that can be entered."""
    link: tuple[str, ...] | None = None
    """For a link, the names on the way from the root to its file. Empty if it leads elsewhere."""
    position: int = 0
    """An archive that cannot seek is read in the order of these."""


def entries_in(folder: Path, root: Path | None = None) -> list[Entry]:
    with file_errors("read", folder), os.scandir(folder) as found:
        root = root or folder.resolve()
        return [_entry(each, root) for each in found]


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text, and characters that steer a terminal."""
    text = os.fsencode(name).decode(errors="replace")
    return "".join("\ufffd" if c < " " or "\x7f" <= c < "\xa0" else c for c in text)


def _entry(found: os.DirEntry[str], root: Path) -> Entry:
    path, link = Path(found.path), None
    if found.is_symlink():
        # A linked folder may lead in a circle.
        target = Path(os.path.realpath(path))
        if not (target.is_relative_to(root) and target.is_file()):
            return Entry(found.name, link=())
        link = target.relative_to(root).parts
    if found.is_dir():
        return Entry(found.name, children=partial(entries_in, path, root))
    if not found.is_file():
        return Entry(found.name)
    return Entry(found.name, found.stat().st_size, partial(_open, path), link=link)


def _open(path: Path) -> IO[bytes]:
    with file_errors("read", path):
        return path.open("rb")
