"""This module decides from their names which files of a folder or an archive to read."""

import io
import re
from collections import Counter
from collections.abc import Generator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from workbench.corpus.decoding import preview_text
from workbench.corpus.folders import Entry, printable
from workbench.corpus.reading import FILE_TYPES, Reading, type_by_name, unpacked_name
from workbench.corpus.report import Report, Skip

IGNORE_FILE = ".gitignore"
LARGEST_IGNORE_FILE = 1 << 20


def _names(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.DOTALL)


_HIDDEN = _names(r"\..*", r"__MACOSX", r"~\$.*", r"thumbs\.db", r"desktop\.ini")
_FILE_RULES = {
    Skip.SECRET: _names(
        r"id_(?:rsa|dsa|ecdsa|ed25519).*",
        r".*\.env(?:~|\.(?:local|bak|old|orig|txt))?|env\.(?:local|dev\w*|prod\w*|staging)",
        r"(?:.*[_-])?(?:api|access|auth|hf|secret)[_-]?(?:key|token)s?(?:\.txt|\.json)?",
        r".*\.(?:pem|key|ppk|p12|pfx|jks|keystore|kdbx|tfvars|tfstate|ovpn)",
        r"(?:credentials|secrets?|token|kaggle|client_secret.*|service[-_]account.*)\.(?:json|ya?ml|toml|ini)",
        r"credentials|authorized_keys|kubeconfig|htpasswd|_netrc",
    ),
    Skip.TOKENIZER: _names(
        r"(?:tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab|ranks)\.json",
        r"(?:merges|vocab)\.txt|chat_template\.jinja|.*\.(?:tiktoken|vocab|tokproj)",
    ),
    Skip.DESCRIPTION: _names(r"dataset_(?:infos?|dict)\.json|cache-[0-9a-f]+(?:_\w+)?\.arrow"),
}
_DEPENDENCY_FOLDER = _names(
    r"node_modules|bower_components|venv|(?:site|dist)-packages|__pycache__|.*\.(?:egg|dist)-info"
)
_VENDORED = {"vendor", "third_party"}
_MARKS_OF_DEPENDENCIES = {"pyvenv.cfg", "conda-meta", "cachedir.tag"}
_MANIFEST = _names(
    r"(?:package|tsconfig|composer|deno)\.json|pyproject\.toml|setup\.(?:py|cfg)|cargo\.toml",
    r"go\.mod|pom\.xml|build\.gradle.*|cmakelists\.txt|gemfile|.*\.(?:sln|csproj)",
)
_CODE = _names(
    r".*\.(?:py|c|h|cc|cpp|hpp|cs|java|kt|scala|go|rs|rb|php|swift|tsx?|jsx|vue|sh|pl|lua|r|jl)"
)
_WEB_CODE = _names(r".*\.(?:m?js|css)")
_NOTES = _names(r"(?:read[ _-]?me|licen[cs]e|copying|notice|citation|changelog)(?:\.\w+)?|.*\.py")
_LARGEST_SETTINGS_BYTES = 100_000


class SelectedFile(NamedTuple):
    """This is a file that was selected for reading."""

    entry: Entry
    path: PurePosixPath
    """The path from the root of the folder or the archive."""
    is_source: bool
    """Whether it is in a source tree, where JSON, HTML and notebooks are read as code."""


class _Folder(NamedTuple):
    """This is a folder that is being searched, with what it inherits from the folders above."""

    path: PurePosixPath
    entries: list[Entry]
    ignore_rules: tuple[tuple[PurePosixPath, Any], ...] = ()
    """The rules of each .gitignore that applies, with its folder, the innermost first."""
    is_source: bool = False


class Selection:
    """A selection chooses the files of one folder or archive, and reports those that it skips."""

    def __init__(self, title: str, reading: Reading, report: Report) -> None:
        self._title, self._report = title, report
        self._include, self._exclude = _patterns(reading.include), _patterns(reading.exclude)
        self._may_be_source = not (reading.file_type or reading.columns or reading.word_counts)
        self._has_tables = False

    def title_of(self, path: PurePosixPath) -> str:
        """Return the name to show for a path inside the folder or archive."""
        return printable(f"{self._title.rstrip('/')}/{path}")

    def select(self, entries: list[Entry]) -> Generator[bytes, None, list[SelectedFile]]:
        """Return the files to read from the tree `entries`. This yields only to allow a stop.

        They come in name order, a folder's files before its folders, or in a tar's own order.
        """
        found: list[SelectedFile] = []
        waiting = [_Folder(PurePosixPath(), entries)]
        while waiting:
            place, folders = self._entered(waiting.pop()), []
            names = {entry.name.lower() for entry in place.entries}
            if place.path.parts and names & _MARKS_OF_DEPENDENCIES:
                self._skip(place.path, Skip.DEPENDENCY, "folder")
                continue
            for entry in sorted(place.entries, key=lambda entry: entry.name):
                path = place.path / entry.name
                if why := self._reason_to_skip(entry, place, names):
                    self._skip(path, why, "folder" if entry.children else "file")
                elif entry.children:
                    folders.append(place._replace(path=path, entries=entry.children()))
                else:
                    found.append(SelectedFile(entry, path, place.is_source))
                self._has_tables |= why in (None, Skip.IGNORED) and _is_table(path, entry)
                yield b""
            waiting += reversed(folders)
        is_checkout = any(entry.name in (".git", IGNORE_FILE) for entry in entries)
        if self._may_be_source and _is_mostly_code(found, is_checkout=is_checkout):
            found = [each._replace(is_source=True) for each in found]
        return sorted(filter(self._should_keep, found), key=lambda it: it.entry.position)

    def _entered(self, place: _Folder) -> _Folder:
        for entry in place.entries:
            if entry.name == IGNORE_FILE and entry.open:
                rules = ((place.path, _ignore_rules(entry.open)), *place.ignore_rules)
                place = place._replace(ignore_rules=rules)
            if self._may_be_source and _MANIFEST.fullmatch(entry.name):
                place = place._replace(is_source=True)
        return place

    def _reason_to_skip(self, entry: Entry, place: _Folder, beside: set[str]) -> Skip | None:
        path, name = place.path / entry.name, unpacked_name(PurePosixPath(entry.name)).name
        if _HIDDEN.fullmatch(entry.name):
            return Skip.HIDDEN
        if not (entry.open or entry.children):
            return Skip.LINK if entry.is_link else Skip.NOT_TEXT
        if _matches(path, self._exclude):
            return Skip.NAME
        if entry.children:
            is_vendored = place.is_source and name in _VENDORED
            is_store = name in ("blobs", "refs") and {"blobs", "snapshots"} <= beside
            if _DEPENDENCY_FOLDER.fullmatch(name) or is_vendored or is_store:
                return Skip.DEPENDENCY
        elif self._include and not _matches(path, self._include):
            return Skip.NAME
        elif why := next((why for why, it in _FILE_RULES.items() if it.fullmatch(name)), None):
            return why
        elif name.lower() == "state.json" and "dataset_info.json" in beside:
            return Skip.DESCRIPTION
        for folder, rules in place.ignore_rules:
            inner = printable(path.relative_to(folder).as_posix()) + "/" * bool(entry.children)
            if (is_ignored := rules.is_ignored(inner.encode())) is not None:
                return Skip.IGNORED if is_ignored else None
        return None

    def _should_keep(self, file: SelectedFile) -> bool:
        """Return whether to keep a file, given what else the folder has. Report it if not."""
        file_type, why = type_by_name(file.path), None
        if self._include:
            return True
        if file.is_source:
            why = Skip.NOT_SOURCE if is_data(file_type) else None
        elif self._has_tables and _NOTES.fullmatch(file.path.name):
            why = Skip.DESCRIPTION
        if why:
            self._skip(file.path, why, "file")
        return why is None

    def _skip(self, path: PurePosixPath, why: Skip, noun: str) -> None:
        self._report.add_skipped(self.title_of(path) + "/" * (noun == "folder"), why, noun=noun)


def reason_to_skip_given(path: Path, reading: Reading, *, is_match: bool) -> Skip | None:
    """Return why to skip a path that the user gave, or None to read it.

    `is_match` says that a pattern found the path, in which case likely secrets are skipped too.
    """
    inner, patterns = PurePosixPath(path.as_posix()), _patterns(reading.exclude)
    names = [inner, *inner.parents] if is_match else [inner]
    if any(_matches(name, patterns) for name in names):
        return Skip.NAME
    is_secret = is_match and _FILE_RULES[Skip.SECRET].fullmatch(unpacked_name(path).name)
    return Skip.SECRET if is_secret else None


def is_data(file_type: str) -> bool:
    """Return whether a file of this type is data rather than code, even in a source tree."""
    return file_type not in ("text", "json", "html", "notebook")


def _is_table(path: PurePosixPath, entry: Entry) -> bool:
    return entry.open is not None and FILE_TYPES[type_by_name(path)].form == "table"


def _is_mostly_code(files: Sequence[SelectedFile], *, is_checkout: bool) -> bool:
    """Return whether files without a manifest make a source tree.

    Saved web pages come with scripts, so those count as code only in a Git checkout.
    """
    sizes: Counter[str] = Counter()
    for entry, path, is_source in files:
        file_type = type_by_name(path)
        is_large_json = file_type == "json" and entry.size > _LARGEST_SETTINGS_BYTES
        if is_source:
            continue
        if _CODE.fullmatch(path.name) or (is_checkout and _WEB_CODE.fullmatch(path.name)):
            sizes["code"] += entry.size
        elif FILE_TYPES[file_type].is_binary or is_large_json or path.suffix.lower() == ".txt":
            sizes["other"] += entry.size
        elif is_data(file_type):
            # A dataset often comes with the script that made it, which may be the larger.
            sizes["other"] += 10 * entry.size
    return sizes["code"] > sizes["other"]


def _ignore_rules(open_file: Any) -> Any:
    from dulwich.ignore import IgnoreFilter, read_ignore_patterns

    with open_file() as file:
        text = preview_text(file.read(LARGEST_IGNORE_FILE), "utf-8")
    return IgnoreFilter(read_ignore_patterns(io.BytesIO(text.encode())))


def _patterns(given: Sequence[str]) -> list[str]:
    parts = (part for each in given for part in re.split("[,;]", each.replace("\\", "/")))
    patterns = (it.strip().casefold().removeprefix("./").removeprefix("**/") for it in parts)
    # Hidden files are never read, so a leading dot can only mean an extension.
    return [f"*{it}" if it.startswith(".") else it.rstrip("/") for it in patterns if it]


def _matches(path: PurePosixPath, patterns: Sequence[str]) -> bool:
    spellings = (path.name, unpacked_name(path).name, path.as_posix()) if patterns else ()
    return any(fnmatchcase(name.casefold(), pattern) for name in spellings for pattern in patterns)
