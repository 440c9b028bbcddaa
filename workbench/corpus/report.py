"""This module records what an import read and what it skipped."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from workbench.base.wording import counted, listed


class Skip(StrEnum):
    """Each value is a reason to skip a file or folder, in words that can follow “skipped”."""

    HIDDEN = "as hidden"
    LINK = "as a link"
    SECRET = "as a likely secret"
    DEPENDENCY = "as dependencies or caches"
    IGNORED = "by .gitignore"
    NAME = "by name"
    TOKENIZER = "as an export or a project"
    DESCRIPTION = "as describing the data"
    NOT_SOURCE = "as data in a source tree"
    NOT_TEXT = "as not text"
    UNREADABLE = "as unreadable"
    NO_COLUMN = "as lacking the column"


class FileOutcome(NamedTuple):
    """This says whether one file was read, and how or why not."""

    path: str
    read: bool
    reason: str
    """The way it was read, such as “as JSON Lines”, or the reason that it was skipped."""


@dataclass
class Report:
    """A report lists the files, columns and rows that were read or skipped. `str` sums it up."""

    listing: list[FileOutcome] = field(default_factory=list)
    files: Counter[str] = field(default_factory=Counter)
    """The number of files that were read, by the label of their type."""
    skipped: Counter[tuple[str, Skip]] = field(default_factory=Counter)
    """The number of things skipped, by their noun (such as "file" or "folder") and reason."""
    columns: list[str] = field(default_factory=list)
    """The columns of the latest table, for the user to choose from."""
    columns_read: dict[str, None] = field(default_factory=dict)
    columns_unread: dict[str, None] = field(default_factory=dict)
    """The unread columns with text that the user may have expected to be read."""
    title_rows: int = 0
    empty_rows: int = 0
    bad_rows: int = 0
    first_bad_row: str = ""

    def add_read(self, path: str, label: str) -> None:
        """Record that a file is read as the type with this label."""
        self.files[label] += 1
        self.listing.append(FileOutcome(path, True, f"as {label}"))

    def undo_read(self, label: str) -> None:
        """Undo the last `add_read`, for a file that has turned out to be unreadable."""
        self.files -= Counter([label])
        self.listing.pop()

    def add_skipped(self, path: str, why: Skip, detail: str = "", noun: str = "file") -> None:
        """Record that a file, or whatever `noun` says it is, was skipped."""
        self.skipped[noun, why] += 1
        self.listing.append(FileOutcome(path, False, f"{why}: {detail}" if detail else why.value))

    @property
    def is_plain(self) -> bool:
        """Whether only plain text was read and nothing was skipped, so there is nothing to tell."""
        return self.files.keys() <= {"plain text"} and not self._omissions()

    @property
    def has_losses(self) -> bool:
        """Whether text that the user meant to be read was left out."""
        return bool(self.bad_rows or self.skipped["file", Skip.UNREADABLE])

    def __str__(self) -> str:
        files = [counted(count, f"{label} file") for label, count in self.files.items()]
        columns = f", from {listed(self.columns_read, most=3)}" if self.columns_read else ""
        return f"Read {listed(files) or 'no files'}{columns}. {self.what_was_skipped}"

    @property
    def what_was_skipped(self) -> str:
        """A sentence that lists what was skipped, followed by the first bad row if there is one."""
        first = f" The first bad row: {self.first_bad_row}" if self.bad_rows else ""
        return f"Skipped {listed(self._omissions()) or 'nothing'}.{first}"

    def _omissions(self) -> list[str]:
        kinds = (
            *((count, noun, why) for (noun, why), count in self.skipped.items()),
            (self.title_rows, "title row", ""),
            (self.empty_rows, "row", "without text"),
            (self.bad_rows, "bad row", ""),
        )
        unread = [f"the column “{name[:60]}”" for name in self.columns_unread]
        return [f"{counted(n, noun)} {why}".strip() for n, noun, why in kinds if n] + unread
