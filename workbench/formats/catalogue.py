"""The export formats. Light to import, so that `--help` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from workbench.errors import require_choice

if TYPE_CHECKING:
    from workbench.models.tokenizer import Tokenizer


class FormatModule(Protocol):
    FILE_NAMES: tuple[str, ...]

    def write(self, tokenizer: "Tokenizer") -> tuple[str, ...]:
        """The text of each file."""

    def markers(self, tokenizer: "Tokenizer") -> list[str]:
        """The spellings that the format cannot tell from text."""

    def encode_with_library(self, folder: Path, texts: Sequence[str]) -> list[list[int]]:
        """The ids that the consuming library gives, from the files in `folder`."""

    def usage(self, folder: Path) -> str:
        """A few lines of Python that load the files."""


@dataclass(frozen=True)
class Format:
    label: str
    library: str
    module_name: str

    @property
    def module(self) -> FormatModule:
        return cast(FormatModule, import_module(self.module_name))


FORMATS = {
    "huggingface": Format("Hugging Face", "tokenizers", "workbench.formats.huggingface"),
}


def format_named(name: str) -> Format:
    return FORMATS[require_choice("format", name, FORMATS)]
