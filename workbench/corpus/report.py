"""What an import read and what it passed over."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.corpus.reading import FILE_TYPES
from workbench.wording import counted, listed


@dataclass
class Report:
    files: Counter[str] = field(default_factory=Counter)
    """Those that were read, by file type."""
    columns: list[str] = field(default_factory=list)
    """Of the latest table, for the user to choose from."""
    columns_read: dict[str, None] = field(default_factory=dict)
    unreadable_files: int = 0
    """In folders: what is hidden, linked folders, and files that are not text."""
    filtered_files: int = 0
    title_rows: int = 0
    empty_rows: int = 0
    bad_rows: int = 0
    first_bad_row: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether all was read just as it is, so that there is nothing to tell."""
        return self.files.keys() <= {"text"} and not self._skipped()

    def __str__(self) -> str:
        files = [counted(n, f"{FILE_TYPES[kind]} file") for kind, n in self.files.items()]
        columns = f", from {listed(self.columns_read, most=3)}" if self.columns_read else ""
        skipped = f"Skipped {listed(self._skipped())}." if self._skipped() else "Skipped nothing."
        first = f" The first bad row: {self.first_bad_row}" if self.bad_rows else ""
        return f"Read {listed(files) or 'no files'}{columns}. {skipped}{first}"

    def _skipped(self) -> list[str]:
        kinds = (
            (self.unreadable_files, "file", " as hidden, linked or not text"),
            (self.filtered_files, "file", " by name"),
            (self.title_rows, "title row", ""),
            (self.empty_rows, "row", " without text"),
            (self.bad_rows, "bad row", ""),
        )
        return [counted(count, noun) + reason for count, noun, reason in kinds if count]
