"""The file formats. Light to import, so that `--help` is quick."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from workbench.base.errors import WorkbenchError, require_choice
from workbench.families.catalogue import ALGORITHMS

if TYPE_CHECKING:
    from workbench.tokenizer.tokenizer import Tokenizer

Encoder = Callable[[str], list[int]]


class FormatModule(Protocol):
    """The functions from `markers` on are needed only by a format that is checked."""

    def objection(self, tokenizer: "Tokenizer") -> str | None:
        """Why the format cannot hold this tokenizer, although it holds its algorithm."""

    def write(self, tokenizer: "Tokenizer") -> tuple[str | bytes, ...]:
        """The contents of each file."""

    def usage(self, files: Sequence[Path], tokenizer: "Tokenizer") -> str:
        """A few lines of Python that load the files."""

    def markers(self, tokenizer: "Tokenizer") -> list[str]:
        """The spellings that the format cannot tell from text."""

    def library_encoder(self, files: Sequence[Path], tokenizer: "Tokenizer") -> Encoder:
        """The consuming library, with the files loaded."""


@dataclass(frozen=True)
class Format:
    label: str
    module_name: str
    algorithms: tuple[str, ...]
    file_names: tuple[str, ...]
    """Inside a folder. A single file may have any name, and its companion is named after it."""
    is_folder: bool = False
    library: str | None = None
    """Which reloads each export, to check it."""
    holds_roles: bool = False
    caveat: str = ""
    side_files: tuple[str, ...] = ()
    """Files that our loader reads too if they lie beside it, apart from its companion."""
    in_transformers: bool = False
    """Whether transformers finds it in a folder, and reads its own side files with it."""
    is_loadable: bool = True

    @property
    def module(self) -> FormatModule:
        return cast(FormatModule, import_module(f"{__package__}.{self.module_name}"))

    def target(self, typed: str) -> Path:
        """A `Path` forgets that it was empty, or ended in a slash."""
        if not typed:
            raise WorkbenchError("The path to export to is empty. For this folder, give “.”.")
        path = Path(typed)
        if typed.endswith(("/", os.sep)):
            return path if self.is_folder else path / self.file_names[0]
        return path.parent if self.is_folder and path.name in self.file_names else path

    def files(self, path: Path) -> list[Path]:
        if self.is_folder or path.is_dir():
            return [path / name for name in self.file_names]
        if len(self.file_names) == 1:
            return [path]
        main, *companions = suffixes = [Path(name).suffix for name in self.file_names]
        suffix = path.suffix.lower()
        stem = path.stem if suffix in suffixes else path.name
        # SentencePiece's own trainer takes a prefix, so its users may give one.
        is_whole_name = suffix == main or (suffix not in suffixes and main != ".model")
        first = path if is_whole_name else path.with_name(stem + main)
        return [first, *(path.with_name(stem + each) for each in companions)]


_NO_SPLIT = "The files hold neither the split nor the normalising, so load them as shown."

FORMATS = {
    "huggingface": Format(
        "Hugging Face",
        "huggingface",
        tuple(ALGORITHMS),
        ("tokenizer.json", "tokenizer_config.json"),
        is_folder=True,
        library="tokenizers",
        holds_roles=True,
        side_files=("tokenizer_config.json", "chat_template.jinja"),
        in_transformers=True,
    ),
    "sentencepiece": Format(
        "SentencePiece",
        "sentencepiece",
        ("unigram", "sentencepiece-bpe"),
        ("tokenizer.model", "tokenizer.vocab"),
        library="sentencepiece",
        holds_roles=True,
        in_transformers=True,
    ),
    "tiktoken": Format(
        "tiktoken", "tiktoken", ("byte-bpe",), ("ranks.tiktoken", "ranks.json"), library="tiktoken"
    ),
    "gpt2": Format(
        "GPT-2 files",
        "gpt2",
        ("byte-bpe",),
        ("vocab.json", "merges.txt"),
        is_folder=True,
        library="tokenizers",
        caveat=_NO_SPLIT,
        side_files=("added_tokens.json",),
        in_transformers=True,
    ),
    "bert": Format(
        "BERT vocabulary",
        "bert",
        ("wordpiece",),
        ("vocab.txt",),
        library="tokenizers",
        caveat=_NO_SPLIT,
        side_files=("tokenizer_config.json", "added_tokens.json"),
        in_transformers=True,
    ),
    "subword-nmt": Format(
        "subword-nmt codes",
        "subword_nmt",
        ("bpe",),
        ("codes.txt",),
        caveat="Codes hold no ids to compare, and apply to text that is split and normalised.",
    ),
    "csv": Format(
        "CSV table", "vocabulary_table", tuple(ALGORITHMS), ("vocabulary.csv",), is_loadable=False
    ),
}


def format_named(name: str) -> Format:
    return FORMATS[require_choice("format", name, FORMATS)]
