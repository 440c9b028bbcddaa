"""This module lists the file types, and the options that say how files are read.

It imports little, so that `--help` is quick.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError, require_choice

DOCUMENT_KINDS = {"line": "A line", "paragraph": "A paragraph", "file": "A whole file or cell"}


class FileType(NamedTuple):
    """A file type is one row of `FILE_TYPES`, which says how to recognise and read such files."""

    label: str
    form: Literal["text", "document", "table", "archive"]
    suffixes: tuple[str, ...] = ()
    reader: str = ""
    """The reader, as a "module:function" of this package. It is imported when first needed."""
    is_binary: bool = False
    """Whether the type is binary, in which case its reader needs to seek in the file."""


FILE_TYPES = {
    "text": FileType("plain text", "text"),
    "csv": FileType("CSV", "table", (".csv",), "tables.delimited:read_csv"),
    "tsv": FileType("TSV", "table", (".tsv", ".tab"), "tables.delimited:read_csv"),
    "unquoted-tsv": FileType("TSV without quoting", "table", (), "tables.delimited:read_csv"),
    "json": FileType("JSON", "table", (".json",), "tables.json_rows:read_json"),
    "jsonl": FileType("JSON Lines", "table", (".jsonl", ".ndjson"), "tables.json_rows:read_json"),
    "parquet": FileType("Parquet", "table", (".parquet", ".pq"), "tables.arrow:read_parquet", True),
    "arrow": FileType("Arrow", "table", (".arrow", ".feather"), "tables.arrow:read_arrow", True),
    "xlsx": FileType("XLSX", "table", (".xlsx", ".xlsm"), "tables.workbook:read_xlsx", True),
    "docx": FileType("DOCX", "document", (".docx",), "extraction:docx_text", True),
    "pdf": FileType("PDF", "document", (".pdf",), "extraction:pdf_text", True),
    "epub": FileType("EPUB", "document", (".epub",), "extraction:epub_text", True),
    "html": FileType("HTML", "document", (".html", ".htm", ".xhtml"), "extraction:html_text"),
    "notebook": FileType("notebook", "document", (".ipynb",), "extraction:notebook_text"),
    "zip": FileType("zip", "archive", (".zip",), "archives:zip_entries", True),
    "tar": FileType("tar", "archive", (".tar", ".tgz", ".txz"), "archives:tar_entries", True),
}

LONGEST_ROW = 100_000_000
"""The most characters in a row, which unlike a line of plain text is held in memory whole."""

_COMPRESSION_SUFFIXES = {".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd"}
_TYPE_OF_SUFFIX = {suffix: name for name, it in FILE_TYPES.items() for suffix in it.suffixes}
# This matches the endings of names such as rows.jsonl.1 and train.csv-00002-of-00008.
_SERIAL_NUMBER = re.compile(r"(?:\.\d+|-\d+-of-\d+)$")

_ADVICE = {
    "encoding": "If it is text in another encoding, name that with the encoding option, "
    "such as --encoding windows-1252.",
    "column": "Name the one to read with --column, or read the file as it is with "
    "--file-type text.",
    "header": "Say which with --header or --no-header.",
    "file_type": "If it is a table, name its type, such as --file-type csv.",
    "skip_bad_rows": "Mend it, or pass over such rows with --skip-bad-rows.",
}


class ReadingError(WorkbenchError):
    """This error can be fixed by setting the `Reading` option that `option` names.

    The message gives advice for the command line. The window shows `cause` with its own advice.
    """

    def __init__(self, cause: str, option: str, columns: Sequence[str] = ()) -> None:
        """Keep the table's `columns` too, so that the user can choose among them."""
        super().__init__(f"{cause} {_ADVICE[option]}")
        self.cause, self.option, self.columns = cause, option, tuple(columns)


@dataclass(frozen=True)
class Reading:
    """These options say which files to read, and how to turn them into documents."""

    document: str | None = None
    """What makes one document: a key of `DOCUMENT_KINDS`. The default is a whole file or cell."""
    encoding: str = "utf-8"
    columns: tuple[str, ...] = ()
    header: bool | None = None
    """Whether a table has a header row, or None to detect that."""
    file_type: str | None = None
    include: tuple[str, ...] = ()
    """Patterns such as *.txt. If there are any, a folder's files that match none are skipped."""
    exclude: tuple[str, ...] = ()
    """Patterns for the files and folders to skip."""
    keep_line_ends: bool = False
    skip_bad_rows: bool = False
    sample: int | str | None = None
    """The size of a sample to draw from all over the text, or None to read it all."""
    seed: int | None = None
    word_counts: bool = False
    """Whether to read lists of words and counts, giving each entry as a line like “lower 5”."""
    keeps_empty: bool = False
    """Whether an empty cell, empty file or skipped row keeps its place as an empty document."""
    as_sentences: bool = False
    """Whether each line of a text is a document, without its line end. Cells stay whole."""

    def __post_init__(self) -> None:
        if self.file_type:
            require_choice("file type", self.file_type, FILE_TYPES)
        if self.document:
            require_choice("kind of document", self.document, [*DOCUMENT_KINDS, "row"])

    @property
    def document_kind(self) -> str:
        """The key in `DOCUMENT_KINDS` that `document` stands for."""
        kind = (self.document or "file").lower()
        return "file" if kind == "row" else kind


DEFAULT_READING = Reading()
"""The default options."""


def type_by_name(path: PurePath) -> str:
    """Return the key in `FILE_TYPES` that a file's name shows, or "text" if it shows none.

    >>> type_by_name(PurePath("train.jsonl.gz")), type_by_name(PurePath("notes.md"))
    ('jsonl', 'text')
    """
    name = unpacked_name(PurePath(_SERIAL_NUMBER.sub("", path.name)))
    return _TYPE_OF_SUFFIX.get(PurePath(_SERIAL_NUMBER.sub("", name.name)).suffix.lower(), "text")


def unpacked_name(path: PurePath) -> PurePath:
    """Return a file's name without its folder or a compression suffix such as .gz."""
    return PurePath(path.stem if path.suffix.lower() in _COMPRESSION_SUFFIXES else path.name)
