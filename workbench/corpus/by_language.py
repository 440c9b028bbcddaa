"""This module groups training files by the language that their names state."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.wording import listed
from workbench.corpus.folders import printable
from workbench.corpus.languages import find_language
from workbench.corpus.parallel import ParallelText, is_companion_file
from workbench.corpus.reading import unpacked_name
from workbench.corpus.sources import expand_pattern


def paths_by_language(paths: Iterable[Path], development: ParallelText) -> dict[str, list[Path]]:
    """Return the paths of each language of the `development` text, or raise if one has none.

    A folder that is not named after a language stands for the files and folders in it.
    """
    found = defaultdict(list)
    for given in (path for pattern in paths for path in expand_pattern(pattern)):
        for path in _inside(given, development.texts):
            if (language := _language_of(path, development.texts)) is None:
                raise unknown_language(printable(str(path)), development.name, development.texts)
            found[language].append(path)
    return dict(found)


def unknown_language(corpus: str, development: str, languages: Collection[str]) -> WorkbenchError:
    """Return the error for a corpus whose name is no language of the development text."""
    return WorkbenchError(
        f"{corpus} is not named after a language of the development text “{development}”, which "
        f"has {listed(languages)}. Rename it, or leave it out."
    )


def _inside(path: Path, languages: Collection[str]) -> Iterator[Path]:
    with file_errors("read", path):
        path.stat()
        if path.is_dir() and _language_of(path, languages) is None:
            yield from (inner for inner in sorted(path.iterdir()) if not is_companion_file(inner))
        else:
            yield path


def _language_of(path: Path, languages: Collection[str]) -> str | None:
    name = unpacked_name(path)
    found = (find_language(printable(part), languages) for part in (name.stem, name.suffix[1:]))
    return next(filter(None, found), None)
