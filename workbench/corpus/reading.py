"""How files are to be read. Light to import, so that `--help` is quick."""

from dataclasses import dataclass
from pathlib import PurePath

from workbench.errors import WorkbenchError, require_choice

DOCUMENT_KINDS = {"line": "A line", "paragraph": "A paragraph", "file": "A whole file or cell"}

FILE_TYPES = {
    "text": "plain text",
    "csv": "CSV",
    "tsv": "TSV",
    "unquoted-tsv": "TSV without quoting",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
}

LONGEST_ROW = 100_000_000
"""In characters. A row is held whole, which a line of plain text need not be."""

_PACKED = {".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd"}
_TYPE_OF_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}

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

    def __init__(self, cause: str, option: str) -> None:
        super().__init__(f"{cause} {_ADVICE[option]}")
        self.cause, self.option = cause, option


@dataclass(frozen=True)
class Reading:
    document: str | None = None
    encoding: str = "utf-8"
    column: str | None = None
    header: bool | None = None
    """Whether delimited text has one, if that is not left to be found."""
    file_type: str | None = None
    include: tuple[str, ...] = ()
    """Patterns such as *.txt. A folder's files that match none are passed over."""
    keep_line_ends: bool = False
    skip_bad_rows: bool = False
    sample: int | str | None = None
    """Read only so many bytes, drawn from all over the text."""
    seed: int | None = None

    def type_of(self, path: PurePath) -> str:
        if self.file_type:
            return require_choice("file type", self.file_type, FILE_TYPES)
        return _TYPE_OF_SUFFIX.get(unpacked_name(path).suffix.lower(), "text")

    def document_or(self, usual: str) -> str:
        kind = require_choice("kind of document", self.document or usual, [*DOCUMENT_KINDS, "row"])
        return "file" if kind == "row" else kind


AS_IT_COMES = Reading()


def unpacked_name(path: PurePath) -> PurePath:
    return PurePath(path.stem if path.suffix.lower() in _PACKED else path.name)
