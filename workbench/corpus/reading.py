"""How files are to be read. Light to import, so that `--help` is quick."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError, require_choice

DOCUMENT_KINDS = {"line": "A line", "paragraph": "A paragraph", "file": "A whole file or cell"}


class FileType(NamedTuple):
    label: str
    form: Literal["text", "document", "table", "archive"]
    suffixes: tuple[str, ...] = ()
    reader: str = ""
    """A "module:function" of this package, imported when first needed."""
    is_binary: bool = False
    """The reader of a binary type needs to seek in the file."""


FILE_TYPES = {
    "text": FileType("plain text", "text"),
    "csv": FileType("CSV", "table", (".csv",), "tables.delimited:read_rows"),
    "tsv": FileType("TSV", "table", (".tsv", ".tab"), "tables.delimited:read_rows"),
    "unquoted-tsv": FileType("TSV without quoting", "table", (), "tables.delimited:read_rows"),
    "json": FileType("JSON", "table", (".json",), "tables.json_rows:read_rows"),
    "jsonl": FileType("JSON Lines", "table", (".jsonl", ".ndjson"), "tables.json_rows:read_rows"),
    "parquet": FileType("Parquet", "table", (".parquet", ".pq"), "tables.arrow:read_parquet", True),
    "arrow": FileType("Arrow", "table", (".arrow", ".feather"), "tables.arrow:read_arrow", True),
    "xlsx": FileType("XLSX", "table", (".xlsx", ".xlsm"), "tables.workbook:read_rows", True),
    "docx": FileType("DOCX", "document", (".docx",), "extraction:docx_text", True),
    "pdf": FileType("PDF", "document", (".pdf",), "extraction:pdf_text", True),
    "epub": FileType("EPUB", "document", (".epub",), "extraction:epub_text", True),
    "html": FileType("HTML", "document", (".html", ".htm", ".xhtml"), "extraction:html_text"),
    "notebook": FileType("notebook", "document", (".ipynb",), "extraction:notebook_text"),
    "zip": FileType("zip", "archive", (".zip",), "archives:zip_entries", True),
    "tar": FileType("tar", "archive", (".tar", ".tgz", ".txz"), "archives:tar_entries", True),
}

LONGEST_ROW = 100_000_000
"""In characters. A row is held whole, which a line of plain text need not be."""

_PACKED = {".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd"}
_TYPE_OF_SUFFIX = {suffix: name for name, it in FILE_TYPES.items() for suffix in it.suffixes}
# As in rows.jsonl.1 and train.csv-00002-of-00008.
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
    """An `option` of `Reading` is the way out. The window has its own words for that."""

    def __init__(self, cause: str, option: str, columns: Sequence[str] = ()) -> None:
        """`columns` are those of the table, for the user to choose from."""
        super().__init__(f"{cause} {_ADVICE[option]}")
        self.cause, self.option, self.columns = cause, option, tuple(columns)


@dataclass(frozen=True)
class Reading:
    document: str | None = None
    encoding: str = "utf-8"
    columns: tuple[str, ...] = ()
    header: bool | None = None
    """Whether a table has one, if that is not left to be found."""
    file_type: str | None = None
    include: tuple[str, ...] = ()
    """Patterns such as *.txt. A folder's files that match none are passed over."""
    exclude: tuple[str, ...] = ()
    """Patterns for the files and folders to pass over."""
    keep_line_ends: bool = False
    skip_bad_rows: bool = False
    sample: int | str | None = None
    """Read only so many bytes, drawn from all over the text."""
    seed: int | None = None
    word_counts: bool = False
    """Read lists of words and counts, and give each entry as a line such as “lower 5”."""
    keeps_empty: bool = False
    """Give an empty document for an empty cell, empty file or skipped row, to keep its place."""
    as_sentences: bool = False
    """Give each line of a text without its line end, and each cell of a table whole."""

    def __post_init__(self) -> None:
        if self.file_type:
            require_choice("file type", self.file_type, FILE_TYPES)
        if self.document:
            require_choice("kind of document", self.document, [*DOCUMENT_KINDS, "row"])

    @property
    def document_kind(self) -> str:
        kind = (self.document or "file").lower()
        return "file" if kind == "row" else kind


AS_IT_COMES = Reading()


def type_by_name(path: PurePath) -> str:
    """The key in `FILE_TYPES`. A name that shows no type gives `text`."""
    name = unpacked_name(PurePath(_SERIAL_NUMBER.sub("", path.name)))
    return _TYPE_OF_SUFFIX.get(PurePath(_SERIAL_NUMBER.sub("", name.name)).suffix.lower(), "text")


def unpacked_name(path: PurePath) -> PurePath:
    return PurePath(path.stem if path.suffix.lower() in _PACKED else path.name)
