"""What an import read and what it passed over."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from workbench.base.wording import counted, listed


class Skip(StrEnum):
    """Why something in a folder is passed over, in words that follow “skipped”."""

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
    path: str
    read: bool
    reason: str
    """How it was read, such as “as JSON Lines”, or why it was not."""


@dataclass
class Report:
    listing: list[FileOutcome] = field(default_factory=list)
    files: Counter[str] = field(default_factory=Counter)
    """Those that were read, by the label of their type."""
    skipped: Counter[tuple[str, Skip]] = field(default_factory=Counter)
    """By what they are, such as a file or a folder, and by the reason."""
    columns: list[str] = field(default_factory=list)
    """Of the latest table, for the user to choose from."""
    columns_read: dict[str, None] = field(default_factory=dict)
    columns_unread: dict[str, None] = field(default_factory=dict)
    """Those with text that the user may have expected to be read."""
    title_rows: int = 0
    empty_rows: int = 0
    bad_rows: int = 0
    first_bad_row: str = ""

    def add_read(self, path: str, label: str) -> None:
        self.files[label] += 1
        self.listing.append(FileOutcome(path, True, f"as {label}"))

    def retract(self, label: str) -> None:
        """The file that was added last has turned out to be unreadable."""
        self.files -= Counter([label])
        self.listing.pop()

    def add_skipped(self, path: str, why: Skip, detail: str = "", noun: str = "file") -> None:
        self.skipped[noun, why] += 1
        self.listing.append(FileOutcome(path, False, f"{why}: {detail}" if detail else why.value))

    @property
    def is_plain(self) -> bool:
        """Whether all was read just as it is, so that there is nothing to tell."""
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
