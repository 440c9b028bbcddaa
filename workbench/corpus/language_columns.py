"""This module reads parallel text from one table that has a column for each language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.wording import listed
from workbench.corpus.contents import encode_row_text, read_rows
from workbench.corpus.folders import printable
from workbench.corpus.languages import is_language
from workbench.corpus.open_file import OpenFile
from workbench.corpus.reading import FILE_TYPES, Reading, ReadingError
from workbench.corpus.report import Report
from workbench.corpus.tables.columns import record_columns, text_columns
from workbench.corpus.unpacking import SizeLimit
from workbench.corpus.walking import Walker
from workbench.text.blocks import DOCUMENT_END

# These are codes of languages too, but far more often the names of other columns.
_DOUBTFUL = {"id", "no", "nr", "url", "uri", "key", "doc", "src", "tgt", "ref", "set", "tag", "uid"}
_METADATA = {"url", "uri", "domain", "topic", "split"}


def read_language_columns(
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
