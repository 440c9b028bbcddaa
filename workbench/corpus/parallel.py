"""This module reads parallel text: the same sentences in one file or column per language."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import as_file, files
from itertools import zip_longest
from pathlib import Path

import regex

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job, Progress
from workbench.base.wording import as_size, counted, listed
from workbench.corpus.contents import encode_row_text, read_rows
from workbench.corpus.folders import printable
from workbench.corpus.languages import find_language, is_language
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import (
    DEFAULT_READING,
    FILE_TYPES,
    Reading,
    ReadingError,
    type_by_name,
    unpacked_name,
)
from workbench.corpus.report import Report
from workbench.corpus.sources import Files, expand_pattern
from workbench.corpus.tables.columns import record_columns, text_columns
from workbench.corpus.unpacking import SizeLimit
from workbench.corpus.walking import Walker
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block, in_parts

MOST_LANGUAGES = 1000
LARGEST_BYTES = 500 * 10**6
USUAL_REFERENCE = "eng_Latn"
SAMPLE_NAME = "Demo sentences"
SAMPLE_NOTICE = "Model-translated, and for demonstration only. Measure on FLORES-200 or the like."

_COMPANION_FILE = regex.compile(
    r"\..*|(?:read[ _-]?me|licen[cs]es?|copying|notice|citation|change(?:s|log)|authors|metadata"
    r"|thumbs|desktop)(?:[ ._-].*)?|.*\.(?:md|rst|html?|pdf|ya?ml|py|zip|tar|xml|ids)",
    regex.IGNORECASE,
)
# These are codes of languages too, but far more often the names of other columns.
_DOUBTFUL = {"id", "no", "nr", "url", "uri", "key", "doc", "src", "tgt", "ref", "set", "tag", "uid"}
_METADATA = {"url", "uri", "domain", "topic", "split"}


@dataclass(frozen=True)
class ParallelText:
    """A parallel text holds the same sentences, in the same order, in several languages."""

    name: str
    texts: Mapping[str, bytes]
    """Each language's sentences as a block's data, one document each, without line ends."""
    notice: str = ""
    """A caveat to show with any measurement on this text."""

    def sentences(self, language: str) -> Iterator[Block]:
        """Return one language's sentences as a corpus."""
        return in_parts([Block(self.texts[language])], BLOCK_BYTES)

    def sentence(self, language: str, line: int) -> str:
        """Return one sentence. Lines count from 0, and wrap around after the last."""
        text = self.texts[language]
        line %= text.count(DOCUMENT_END)
        return text.split(DOCUMENT_END, line + 1)[line].decode()

    def language(self, wanted: str) -> str:
        """Return the key of the language that `wanted` names, or raise an error that lists them."""
        if (found := find_language(wanted, self.texts)) is None:
            raise WorkbenchError(
                f"“{self.name}” has no one language “{wanted}”. It has {listed(self.texts)}."
            )
        return found

    @property
    def usual_reference(self) -> str:
        """The default language to compare the others with: English, or else the first."""
        return usual_reference(self.texts)


def usual_reference(languages: Collection[str]) -> str:
    """Return the key of English, or else the first."""
    english = find_language(USUAL_REFERENCE, languages) or find_language("eng", languages)
    return english or next(iter(languages))


def is_companion_file(path: Path) -> bool:
    """Return whether a file only accompanies the languages' files, as a README does."""
    return _COMPANION_FILE.fullmatch(unpacked_name(path).name) is not None


def language_files(folder: Path) -> dict[str, Path]:
    """Return a folder's file for each language, keyed by stem or, as in corpus.en, by extension."""
    with file_errors("read", folder):
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        paths = [path for path in inside if path.is_file() and not is_companion_file(path)]
        # A table beside several plain text files is only their metadata.
        plain = [path for path in paths if type_by_name(path) == "text"]
        paths = plain if len(plain) > 1 else paths
        if len(paths) < 2:
            folders = [printable(path.name) for path in inside if path.is_dir()]
            raise WorkbenchError(
                f"{folder} needs a file for each of at least two languages, such as eng_Latn.txt."
                + f" Did you mean one of its folders, {listed(folders, most=5)}?" * bool(folders)
            )
    if len(paths) > MOST_LANGUAGES:
        raise WorkbenchError(f"{folder} has over {MOST_LANGUAGES:,} files, which is the limit.")
    names = [unpacked_name(path) for path in paths]
    for keys in ([name.stem for name in names], [name.suffix[1:] for name in names]):
        if len(set(keys)) == len(keys) and all(keys):
            return dict(zip(map(printable, keys), paths, strict=True))
    ((stem, _),) = Counter(name.stem for name in names).most_common(1)
    twins = [printable(path.name) for path in paths if unpacked_name(path).stem == stem]
    raise WorkbenchError(
        f"The names in {folder} do not tell the languages apart: it has {listed(twins)}. Keep one "
        "file for each language there, named like eng_Latn.txt or like corpus.en."
    )


def files_by_language(path: Path) -> dict[str, Path]:
    """Return each language's own file, or nothing if the path is a table or a saved dataset."""
    is_table = not path.is_dir() or (path / "dataset_info.json").exists()
    return {} if is_table else language_files(path)


def read_parallel(path: Path, reading: Reading = DEFAULT_READING) -> Job[ParallelText]:
    """Read and align a folder with a file for each language, or a table with a column for each."""
    reading = replace(reading, as_sentences=True, keeps_empty=True)
    report, names = Report(), {}
    parts: Iterator[tuple[str, bytes, float]]
    if paths := files_by_language(path):
        names = {language: printable(file.name) for language, file in paths.items()}
        parts = _read_language_files(paths, reading, report)
    else:
        tables = sorted(path.glob("data-*.arrow")) if path.is_dir() else [path]
        parts = (part for it in tables for part in _read_language_columns(it, reading, report))
    texts_read: dict[str, bytearray] = defaultdict(bytearray)
    size = 0
    for language, data, fraction in parts:
        texts_read[language] += data
        if (size := size + len(data)) > LARGEST_BYTES:
            raise WorkbenchError(
                f"{path} has over {as_size(LARGEST_BYTES)} of text. A few thousand lines of "
                "each language are enough."
            )
        yield Progress("Reading the languages", fraction)
    lines = {language: _lines_of(bytes(data)) for language, data in texts_read.items()}
    if not any(lines.values()):
        raise WorkbenchError(f"There is no text in {listed(names.values(), most=3) or path}.")
    aligned = _aligned(lines, names) if names else _by_row(lines)
    texts = {key: DOCUMENT_END.join([*own, b""]) for key, own in aligned.items()}
    has_omissions = report.bad_rows or report.columns_unread
    notice = f"{report.what_was_skipped * bool(has_omissions)} {_gaps(aligned)}".strip()
    name = path.resolve().name if path.is_dir() else unpacked_name(path).stem
    return ParallelText(printable(name) or "Parallel text", texts, notice)


def _read_language_files(
    paths: Mapping[str, Path], reading: Reading, report: Report
) -> Iterator[tuple[str, bytes, float]]:
    for done, (language, path) in enumerate(paths.items()):
        file = Files(path, reading)
        yield from ((language, block.data, done / len(paths)) for block in file.parts())
        report.bad_rows += file.report.bad_rows
        report.first_bad_row = report.first_bad_row or file.report.first_bad_row


def read_sample() -> Job[ParallelText]:
    """Read the demonstration sentences that come with the program."""
    with as_file(files("workbench.resources") / "parallel") as folder:
        sample = yield from read_parallel(folder)
    return ParallelText(SAMPLE_NAME, sample.texts, SAMPLE_NOTICE)


def _lines_of(data: bytes) -> list[bytes]:
    """Return each document as one line. Blank ones become empty, and are dropped from the end."""
    joined = data.replace(b"\r\n", b"\n").replace(b"\n" + DOCUMENT_END, DOCUMENT_END)
    joined = joined.replace(b"\n", b" ")
    lines = [line if line.strip() else b"" for line in joined.split(DOCUMENT_END)]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _aligned(lines: dict[str, list[bytes]], names: dict[str, str]) -> dict[str, list[bytes]]:
    """Align the files' lines, or raise an error if their numbers differ.

    A blank line is a missing translation if the files then align. Otherwise it is only layout.
    """
    if len({len(own) for own in lines.values()}) == 1:
        return _by_row(lines)
    lines = {key: list(filter(None, own)) for key, own in lines.items()}
    ((usual, files_with_it),) = Counter(map(len, filter(None, lines.values()))).most_common(1)
    if odd := [f"{names[key]} has {len(own):,}" for key, own in lines.items() if len(own) != usual]:
        first = next(names[key] for key, own in lines.items() if len(own) == usual)
        others = f"{first} has" if files_with_it == 1 else f"{files_with_it:,} files have"
        raise WorkbenchError(
            f"The files are not aligned: {others} {counted(usual, 'line')}, but {listed(odd)}. "
            "Each line must be the same sentence in every file."
        )
    return lines


def _by_row(lines: dict[str, list[bytes]]) -> dict[str, list[bytes]]:
    """Pad all languages to one length, and drop the rows that are blank in every language."""
    rows = [row for row in zip_longest(*lines.values(), fillvalue=b"") if any(row)]
    return {key: [row[at] for row in rows] for at, key in enumerate(lines)}


def _gaps(lines: Mapping[str, Sequence[bytes]]) -> str:
    """Return a notice that names the languages with blank lines, or "" if there are none."""
    gaps = [f"{key} ({blank:,})" for key, own in lines.items() if (blank := own.count(b""))]
    return f"Some lines are blank in {listed(gaps, most=5)}, which lowers the cost." * bool(gaps)


def paths_by_language(paths: Iterable[Path], development: ParallelText) -> dict[str, list[Path]]:
    """Return the paths of each language of the `development` text, or raise if one has none.

    A folder that is not named after a language stands for the files and folders in it.
    """
    found = defaultdict(list)
    for given in (path for pattern in paths for path in expand_pattern(pattern)):
        for path in _inside(given, development.texts):
            if (language := _language_of(path, development.texts)) is None:
                raise unknown_language_error(
                    printable(str(path)), development.name, development.texts
                )
            found[language].append(path)
    return dict(found)


def unknown_language_error(
    corpus: str, development: str, languages: Collection[str]
) -> WorkbenchError:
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


def _read_language_columns(
    path: Path, reading: Reading, report: Report
) -> Iterator[tuple[str, bytes, float]]:
    """Yield each cell as a document, with its language and the share of the file that is read."""
    title, languages = printable(str(path)), list[str]()

    def choose(file: OpenFile, names: Sequence[str], has_text: Sequence[bool]) -> list[int]:
        chosen = _language_columns(file, names, has_text)
        languages[:] = _keys([names[at] or str(at + 1) for at in chosen])
        return chosen

    with file_errors("read", path), path.open("rb") as raw:
        size = path.stat().st_size
        # The header is what names the languages.
        reading = replace(reading, header=reading.header is not False)
        file, file_type = Walker(reading, report, SizeLimit(title, size)).open(title, path, raw)
        if FILE_TYPES[file_type].form != "table":
            raise WorkbenchError(
                f"{title} is not parallel text, which is a folder with a file for each language, "
                "or a table with a column for each."
            )
        for number, columns in read_rows(file, file_type, choose):
            cells = [[encode_row_text(file, number, text) for text in texts] for texts in columns]
            if len({len(texts) for texts in cells}) > 1:
                file.bad_row(number, "has more sentences in one language than in another")
            elif cells and not any(None in texts for texts in cells):
                for language, texts in zip(languages, cells, strict=True):
                    data = b"".join((text or b"") + DOCUMENT_END for text in texts)
                    yield language, data, raw.tell() / size if size else 0


def _language_columns(file: OpenFile, names: Sequence[str], has_text: Sequence[bool]) -> list[int]:
    """Choose the user's columns, or those named after languages, or the only two with text."""
    with_text = [at for at in range(len(names)) if has_text[at]]
    if file.reading.columns:
        chosen = text_columns(file, names, has_text)
    else:
        chosen = [at for at in with_text if _is_language(names[at])]
        chosen = with_text if len(chosen) < 2 and len(with_text) == 2 else chosen
    if len(chosen) < 2:
        raise ReadingError(
            f"{file.name} needs a column for each of at least two languages, such as “en” and "
            f"“deu_Latn”. Its columns are {listed([f'“{name}”' for name in names]) or 'none'}.",
            "column",
            names,
        )
    if not file.reading.columns:
        others = (names[at] for at in with_text if at not in chosen)
        file.report.columns_unread |= {it: None for it in others if it.lower() not in _METADATA}
    return record_columns(file, names, chosen)


def _is_language(name: str) -> bool:
    return is_language(name) and name.lower() not in _DOUBTFUL


def _keys(names: list[str]) -> list[str]:
    """Shorten names such as “translation.en” to “en”, as long as they all stay different."""
    short = [name.rpartition(".")[2] for name in names]
    if len(set(names)) < len(names):
        return [f"{name} {number}" for number, name in enumerate(names, start=1)]
    return short if len(set(short)) == len(short) else names
