"""A tokenizer's files, and what the user states about them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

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

_SPECIAL = regex.compile(r"<.+>|\[.+\]")


class NotOursError(WorkbenchError):
    """Why a valid tokenizer cannot load as our own model, as a clause."""


@dataclass(frozen=True)
class Statement:
    """What files such as vocab.txt do not hold."""

    split: str | None = None
    pattern: str | None = None
    digits: str | None = None
    normalize: str | None = None
    lowercase: bool | None = None
    strip_accents: bool | None = None
    special_tokens: tuple[str, ...] = ()

    @property
    def has_split(self) -> bool:
        return self.split is not None or self.pattern is not None

    def require_none(self) -> None:
        if self != Statement():
            raise WorkbenchError("It holds its own split, casing and special tokens; state none.")

    def pipeline(self, split: str, special_tokens: Sequence[str], spaces: str) -> Pipeline:
        """`split` applies unless one is stated."""
        if self.pattern is not None and (self.split or self.digits):
            raise WorkbenchError("State a pattern or a split, not both.")
        pattern = self.pattern or pattern_for(self.split or split, self.digits)
        normalizer = Normalizer(
            checked_option("normalize", self.normalize or None),
            checked_option("lowercase", self.lowercase or False),
            checked_option("strip_accents", self.strip_accents or False),
        )
        return Pipeline(pattern, normalizer, tuple(special_tokens), spaces)

    def is_special(self, piece: str) -> bool:
        """For a token that nothing in the files explains."""
        return piece in self.special_tokens or _SPECIAL.fullmatch(piece) is not None


def described(pipeline: Pipeline) -> str:
    split = pipeline.split_name
    casing = "lowercased" if pipeline.normalizer.lowercase else "with its case"
    return f"Text is read {casing}, by {f'the {split} split' if split else 'the stated pattern'}."


def read_bytes(path: Path, most: int | None = None) -> bytes:
    with file_errors("read", path), path.open("rb") as file:
        if (size := path.stat().st_size) > LARGEST_FILE_BYTES:
            raise WorkbenchError("It is over 1 GB, which is too large for a tokenizer.")
        # A pipe has no size.
        return file.read(most or size or LARGEST_FILE_BYTES)


def read_text(path: Path) -> str:
    try:
        return "".join(decode([read_bytes(path)], "utf-8", path.name))
    except ReadingError as error:
        raise WorkbenchError(error.cause) from error


def read_lines(path: Path) -> list[str]:
    """Only LF and CR end a line: other separators may be tokens. Blank ones at the end are not."""
    return read_text(path).rstrip("\n").split("\n")


def read_json(path: Path) -> Json:
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path.name} is not valid JSON, or is cut short: {error}.") from error
    if not isinstance(document, dict):
        raise WorkbenchError(f"{path.name} is JSON, but not a tokenizer's.")
    return document


def json_beside(path: Path, name: str) -> Json:
    """Empty if there is no such file."""
    try:
        return read_json(path.with_name(name)) if path.with_name(name).is_file() else {}
    except WorkbenchError as error:
        raise WorkbenchError(
            f"{error} Mend that file, or load the tokenizer without it."
        ) from error
