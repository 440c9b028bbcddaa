"""Listing the files of a folder."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from workbench.corpus.reading import unpacked_name
from workbench.corpus.report import Report
from workbench.errors import file_errors


def files_in(root: Path, include: Sequence[str], report: Report) -> Iterator[Path | None]:
    """In name order, recursively. What is passed over gives `None`, so that callers can stop."""
    patterns = [_as_pattern(part) for each in include for part in each.replace(";", ",").split(",")]
    patterns = [pattern for pattern in patterns if pattern]
    for folder, subfolders, names in os.walk(root, onerror=_refuse):
        visible = sorted(name for name in subfolders if _may_enter(Path(folder, name)))
        report.unreadable_files += len(subfolders) - len(visible)
        subfolders[:] = visible
        for file in (Path(folder, name) for name in sorted(names)):
            if file.name.startswith(".") or not file.is_file():
                report.unreadable_files += 1
                yield None
            elif patterns and not _matches(file.relative_to(root), patterns):
                report.filtered_files += 1
                yield None
            else:
                yield file


def _as_pattern(text: str) -> str:
    pattern = text.strip().casefold().removeprefix("**/")
    # Hidden files are never read, so this can only mean an extension.
    return f"*{pattern}" if pattern.startswith(".") else pattern


def _matches(file: Path, patterns: Sequence[str]) -> bool:
    spellings = {file.name, unpacked_name(file).name, file.as_posix()}
    return any(fnmatchcase(name.casefold(), pattern) for name in spellings for pattern in patterns)


def _may_enter(folder: Path) -> bool:
    """Links are not followed, because they may lead in a circle."""
    return not (folder.name.startswith(".") or folder.is_symlink())


def _refuse(error: OSError) -> None:
    with file_errors("read", Path(error.filename)):
        raise error
