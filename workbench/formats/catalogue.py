"""The table of file formats. It is light to import, so that `--help` is quick."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.jobs import Job

if TYPE_CHECKING:
    from workbench.formats.source import FileStart, LoadOptions
    from workbench.tokenizer.library import LibraryModel
    from workbench.tokenizer.roles import Roles
    from workbench.tokenizer.spec import Spec
    from workbench.tokenizer.tokenizer import Tokenizer

Encoder = Callable[[str], list[int]]


class Reloaded(NamedTuple):
    """An export as its library runs it. What the format does not hold is None."""

    encode: Encoder
    encode_whole: Callable[[str, str | None], tuple[list[int], ...]] | None = None
    """Gives the ids and type ids of a text or a pair with the special tokens, as far as it can."""
    decode: Callable[[list[int]], str | None] | None = None
    """Gives the text of some ids, or None if the library has a way of its own with them."""
    roles: "Roles | None" = None


class Writer(Protocol):
    """The functions of a module that writes a format.

    `holds`, `refusal` and `cause` are optional. Only a format with a `library` needs `reload` and
    `markers`.
    """

    def holds(self, spec: "Spec") -> bool:
        """Return whether the format is for this kind of model. The window waits for the answer."""

    def refusal(self, spec: "Spec") -> str | None:
        """Return why the format cannot hold this spec, although it holds its kind of model."""

    def write(self, tokenizer: "Tokenizer") -> tuple[str | bytes, ...]:
        """Return the contents of each file."""

    def usage(self, files: Sequence[Path], spec: "Spec") -> str:
        """Return a few lines of Python that load the files."""

    def markers(self, spec: "Spec") -> list[str]:
        """Return the spellings that the format cannot tell from text."""

    def reload(self, files: Sequence[Path], spec: "Spec") -> Reloaded:
        """Load the files into the format's `library`."""

    def cause(self, tokenizer: "Tokenizer", text: str, near: list[int]) -> str | None:
        """Return why the library may split a text otherwise, near these ids, if that is known."""

    def is_own_file(self, file: Path, usual_name: str) -> bool:
        """Return whether a file of another name has the contents of the one with `usual_name`."""


class Reader(Protocol):
    """The functions of a module that reads a format."""

    Model: "Callable[[Sequence[bytes]], LibraryModel]"
    """Loads stored files into the library again, if the format has such a model."""

    def recognize(self, start: "FileStart") -> Path | None:
        """Return the file to read, if this one is of the format. Contents count more than names."""

    def read(self, path: Path, options: "LoadOptions") -> "Job[Spec]":
        """Read the file that `recognize` returned."""

    def read_kept(self, files: list[bytes]) -> "Job[Spec]":
        """Read the files of a `Model` again, as our own model if we now have its steps."""

    def companions(self, path: Path) -> list[Path]:
        """Return the files that are read with this one, if they are named after it."""


@dataclass(frozen=True)
class Format:
    """One file format. Its modules are imported when first needed."""

    label: str
    module: str
    """The module that writes and reads it, or a package with the modules writing and reading."""
    file_names: tuple[str, ...]
    """The usual names, the main file's first. Unless `is_folder`, users may choose others."""
    made_for: str = ""
    """The algorithms that it holds, in words, if not all."""
    is_folder: bool = False
    library: str | None = None
    """The library that reloads each export, to check it."""
    holds_roles: bool = False
    adds_tokens: bool = False
    """Whether its files can say that the start and end tokens are added to each text."""
    caveat: str = ""
    found_as: tuple[int, str] | None = None
    """Its rank among a folder's files, and a pattern for its name. None if it is never read."""
    other_names: tuple[tuple[str, ...], ...] = ()
    """The names that published models have in place of `file_names`."""
    side_files: tuple[str, ...] = ()
    """Files that our loader reads too if they lie beside it, apart from its companion."""
    in_transformers: bool = False
    """Whether transformers finds it in a folder, and reads its own side files with it."""

    @property
    def writer(self) -> Writer:
        """The module that writes the format."""
        return cast(Writer, self._import("writing"))

    @property
    def reader(self) -> Reader:
        """The module that reads the format."""
        return cast(Reader, self._import("reading"))

    def _import(self, part: str) -> object:
        module = import_module(f"{__package__}.{self.module}")
        return import_module(f"{module.__name__}.{part}") if hasattr(module, "__path__") else module

    def target(self, typed: str) -> Path:
        """Return the path to export to. It takes text, as a `Path` forgets a final slash."""
        if not typed:
            raise WorkbenchError("The path to export to is empty. For this folder, give “.”.")
        path = Path(typed)
        if typed.endswith(("/", os.sep)):
            return path if self.is_folder else path / self.file_names[0]
        return path.parent if self.is_folder and path.name in self.file_names else path

    def files(self, path: Path) -> list[Path]:
        """Return the files that an export to `path` writes, the main one first."""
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


_NO_SPLIT = "The files hold neither the pre-tokenizer nor the normalizers, so load them as shown."

_SIDE_FILES = (
    "tokenizer_config.json",
    "added_tokens.json",
    "special_tokens_map.json",
    "chat_template.jinja",
)

FORMATS = {
    "huggingface": Format(
        "Hugging Face",
        "huggingface",
        ("tokenizer.json", "tokenizer_config.json"),
        is_folder=True,
        library="tokenizers",
        holds_roles=True,
        adds_tokens=True,
        found_as=(0, r"tokenizer\.json"),
        side_files=_SIDE_FILES,
        in_transformers=True,
    ),
    "sentencepiece": Format(
        "SentencePiece",
        "sentencepiece",
        ("tokenizer.model", "tokenizer.vocab"),
        "unigram and sentencepiece-bpe",
        library="sentencepiece",
        holds_roles=True,
        found_as=(1, r".*\.model"),
        other_names=tuple((f"{it}.model", f"{it}.vocab") for it in ("spiece", "sentencepiece.bpe")),
        in_transformers=True,
    ),
    "tiktoken": Format(
        "tiktoken",
        "tiktoken",
        ("ranks.tiktoken", "ranks.json"),
        "byte-bpe",
        library="tiktoken",
        found_as=(3, r".*\.tiktoken|tekken.*\.json"),
    ),
    "gpt2": Format(
        "GPT-2 files",
        "gpt2",
        ("vocab.json", "merges.txt"),
        "byte-bpe",
        is_folder=True,
        library="tokenizers",
        caveat=_NO_SPLIT,
        found_as=(2, r".*(?:vocab|encoder)\.json"),
        other_names=(("encoder.json", "vocab.bpe"),),
        side_files=_SIDE_FILES,
        in_transformers=True,
    ),
    "bert": Format(
        "BERT vocabulary",
        "bert",
        ("vocab.txt",),
        "wordpiece",
        library="tokenizers",
        caveat=_NO_SPLIT,
        found_as=(4, r"vocab\.txt"),
        side_files=_SIDE_FILES,
        in_transformers=True,
    ),
    "subword-nmt": Format(
        "subword-nmt codes",
        "subword_nmt",
        ("codes.txt",),
        "bpe",
        caveat="Codes hold no ids to compare, and apply to text that is split and normalized.",
        found_as=(5, r".*codes(?:\.txt)?|codes\..*"),
    ),
    "gguf": Format(
        "GGUF, for llama.cpp",
        "gguf",
        ("vocabulary.gguf",),
        "byte-bpe, sentencepiece-bpe and unigram",
        library="our copy of llama.cpp's rules",
        holds_roles=True,
        adds_tokens=True,
        found_as=(6, r".*\.gguf"),
    ),
    "csv": Format("CSV table", "vocabulary_table", ("vocabulary.csv",)),
}


def format_named(name: str) -> Format:
    """Return the format of this name, in any letter case."""
    return FORMATS[require_choice("format", name, FORMATS)]
