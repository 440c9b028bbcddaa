"""Reading a tokenizer's files, and the options that state what they do not hold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import regex
import webencodings

from workbench.base.errors import WorkbenchError, file_errors
from workbench.corpus.decoding import decode
from workbench.corpus.reading import ReadingError
from workbench.families.settings import checked_option
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for

Json = dict[str, Any]

LARGEST_FILE_BYTES = 1 << 30
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
"""What is raised when a file has another shape than its format's."""

RANK = regex.compile(r"[A-Za-z0-9+/]+=* \d+")
"""Matches a line of tiktoken's ranks."""

_START_BYTES = 1 << 16
_SPECIAL = regex.compile(r"<.+>|\[.+\]")


@dataclass(frozen=True)
class LoadOptions:
    """What a user states about files such as vocab.txt, which hold only a model."""

    split: str | None = None
    pattern: str | None = None
    digits: str | None = None
    normalize: str | None = None
    lowercase: bool | None = None
    strip_accents: bool | None = None
    special_tokens: tuple[str, ...] = ()

    @property
    def has_split(self) -> bool:
        """Whether a split or a pattern is stated."""
        return self.split is not None or self.pattern is not None

    def require_none(self) -> None:
        """Refuse any option, because the file holds all of this itself."""
        if self != LoadOptions():
            raise WorkbenchError(
                "It has its own pre-tokenizer, casing and special tokens, so leave those "
                "options out."
            )

    def pipeline(self, split: str, special_tokens: Sequence[str], spaces: str) -> Pipeline:
        """Return the stated pipeline. `split` applies unless another is stated."""
        if self.pattern is not None and (self.split or self.digits):
            raise WorkbenchError("Give a pattern or a named pre-tokenizer, not both.")
        pattern = self.pattern or pattern_for(self.split or split, self.digits)
        normalizer = Normalizer.of(
            checked_option("normalize", self.normalize or None),
            checked_option("lowercase", self.lowercase or False),
            checked_option("strip_accents", self.strip_accents or False),
        )
        return Pipeline.of(pattern, normalizer, tuple(special_tokens), spaces)

    def is_special(self, piece: str) -> bool:
        """Return whether a token that nothing in the files explains is a special one."""
        return piece in self.special_tokens or _SPECIAL.fullmatch(piece) is not None


def described(pipeline: Pipeline) -> str:
    """Return a sentence that says how an import reads text."""
    split = pipeline.split_name
    casing = "lowercased" if pipeline.normalizer.options.lowercase else "with its case"
    return f"Text is read {casing}, by {f'the {split} split' if split else 'the stated pattern'}."


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """Return a file's bytes, or at most so many. A whole file of over 1 GB is refused."""
    with file_errors("read", path), path.open("rb") as file:
        if (size := path.stat().st_size) > LARGEST_FILE_BYTES and not most:
            raise WorkbenchError("It is over 1 GB, which is too large for a tokenizer.")
        # A pipe has no size.
        return file.read(most or size or LARGEST_FILE_BYTES)


def read_text(path: Path) -> str:
    """Return a file's text, without a byte order mark and with LF for line ends."""
    try:
        return "".join(decode([read_bytes(path)], "utf-8", path.name))
    except ReadingError as error:
        raise WorkbenchError(error.cause) from error


def read_lines(path: Path) -> list[str]:
    """Return a file's lines, without blank ones at the end. Only LF and CR end a line."""
    return read_text(path).rstrip("\n").split("\n")


def read_json(path: Path) -> Json:
    """Return the JSON object in a file."""
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path.name} is not valid JSON, or is cut short: {error}.") from error
    if not isinstance(document, dict):
        raise WorkbenchError(f"{path.name} is JSON, but not a tokenizer's.")
    return document


def as_json(document: Json) -> bytes:
    """Return a document as a library is given it."""
    return json.dumps(document, ensure_ascii=False).encode()


def json_beside(path: Path, name: str) -> Json:
    """Return the JSON object of this name in the same folder, or an empty one if there is none."""
    try:
        return read_json(path.with_name(name)) if path.with_name(name).is_file() else {}
    except WorkbenchError as error:
        raise WorkbenchError(
            f"{error} Mend that file, or load the tokenizer without it."
        ) from error


class FileStart:
    """The first bytes of a file, by which the formats recognize their own."""

    def __init__(self, path: Path) -> None:
        self.path, self.data = path, read_bytes(path, 4096)
        self.text: str = webencodings.decode(self.data, "utf-8")[0].lstrip()
        self.is_ranks = all(map(RANK.fullmatch, self.text.splitlines()[:2]))
        self.is_json = regex.match(r'\{\s*["}]', self.text) is not None
        self.is_lines = not (self.is_json or "\ufffd" in self.text[:20] or "\0\0" in self.text[:20])

    @cached_property
    def json(self) -> Json:
        """The whole file if it is a JSON object, and else an empty one."""
        return read_json(self.path) if self.is_json else {}


def first_lines(path: Path) -> list[str]:
    """Return the whole lines near the start of a file, whatever its bytes are."""
    data = read_bytes(path, _START_BYTES)
    lines: list[str] = regex.split(r"\r?\n", webencodings.decode(data, "utf-8")[0].rstrip("\r\n"))
    is_cut = len(data) == _START_BYTES and len(lines) > 1
    return lines[:-1] if is_cut else lines
