"""Telling what kind of tokenizer a file, a folder or a Hub name is, and loading it."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import regex
import webencodings

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.folders import printable
from workbench.formats import bert, gpt2
from workbench.formats.catalogue import FORMATS
from workbench.formats.file_kinds import RANK
from workbench.formats.source import MALFORMED, Statement, read_bytes, read_json, read_lines
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.tokenizer import Tokenizer

_IN_A_FOLDER = (
    r"tokenizer\.json",
    r".*\.model",
    r".*(?:vocab|encoder)\.json",
    r".*\.tiktoken",
    r"vocab\.txt",
    r".*codes(?:\.txt)?|codes\..*",
)
_HUB_NAME = regex.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?(?<!\.(?:json|model|txt|tiktoken|tokproj))")
_KINDS = (
    "a tokenizer.json, a SentencePiece model, tiktoken ranks, GPT-2's vocab.json and merges.txt, "
    "a BERT vocab.txt, or subword-nmt codes"
)
_READERS = {
    "huggingface": "huggingface_reading.read",
    "sentencepiece": "sentencepiece_reading.read",
    "tiktoken": "tiktoken.read",
    "gpt2": "gpt2.read",
    "bert": "bert.read",
    "subword-nmt": "subword_nmt.read",
}
_FOREIGN = {
    "tokenizers": "foreign_huggingface.HuggingFaceTokenizer",
    "sentencepiece": "sentencepiece_reading.SentencePieceTokenizer",
    "tiktoken": "tiktoken.TiktokenTokenizer",
}


def load(source: str | os.PathLike[str], statement: Statement) -> Job[Tokenizer]:
    """Only a `str` that names nothing here is looked for on the Hub."""
    path = Path(source)
    with file_errors("read", path):
        is_remote = isinstance(source, str) and _is_hub_name(source)
    if is_remote:
        from workbench.formats import hub

        path = yield from hub.download(str(source))
    try:
        with file_errors("read", path):
            main = _main_file(path) if path.is_dir() else path
            main, format_name = _identify(main)
            read: Callable[[Path, Statement], Job[Tokenizer]] = _import(_READERS[format_name])
            tokenizer = yield from read(main, statement)
            tokenizer = tokenizer.with_basis(source_files=_files_read(main, format_name))
    except WorkbenchError as error:
        if str(error).startswith("Cannot read"):
            raise
        raise WorkbenchError(f"Cannot load {source}. {error}") from error
    except (*MALFORMED, RecursionError) as e:
        reason = f"it lacks {e}" if isinstance(e, KeyError) else str(e)
        raise WorkbenchError(f"Cannot load {source}. It is malformed: {reason}.") from e
    whence = f"the Hub's {source}" if is_remote else printable(main.name)
    return tokenizer.with_basis(origin=f"Imported from {whence}. {tokenizer.basis.origin}".strip())


def name_for(source: str) -> str:
    """The model's name on the Hub, or the file's, or its folder's if that says more."""
    path = Path(os.path.abspath(source))  # noqa: PTH100 (keeps the names of links)
    is_generic = path.stem.lower() in ("tokenizer", "vocab", "merges", "ranks", "codes", "spiece")
    name = path.parent.name if is_generic else path.stem if path.is_file() else path.name
    return printable(name) or "Tokenizer"


def is_named_like_a_tokenizer(path: Path) -> bool:
    """And so not like a corpus."""
    names = ("tokenizer.json", "vocab.json", "merges.txt", "vocab.txt")
    is_file = path.name.lower() in names or path.suffix.lower() in (".model", ".tiktoken")
    return is_file or (path / names[0]).is_file()


def rank_in_folder(name: str) -> int:
    """Of the files in a folder, the one of the lowest rank is loaded as its tokenizer."""
    matches = (regex.fullmatch(pattern, name, regex.IGNORECASE) for pattern in _IN_A_FOLDER)
    return next((rank for rank, match in enumerate(matches) if match), len(_IN_A_FOLDER))


def reopen(library: str, files: list[bytes]) -> ForeignTokenizer:
    """From the files that a project has kept."""
    tokenizer: ForeignTokenizer = _import(_FOREIGN[library])(files)
    return tokenizer


def _import(name: str) -> Any:
    module, _, attribute = name.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def _is_hub_name(text: str) -> bool:
    """If its first part exists here, it is a path, although perhaps a mistyped one."""
    if _HUB_NAME.fullmatch(text) is None or os.path.lexists(text):
        return False
    first = text.partition("/")[0]
    if os.path.lexists(first):
        raise WorkbenchError(
            f"Cannot read {text}: No such file or directory. If you mean a model on the Hub, work "
            f"in a folder that has no “{first}”."
        )
    return True


def _main_file(folder: Path) -> Path:
    files = sorted(file for file in folder.iterdir() if file.is_file())
    for rank in range(len(_IN_A_FOLDER)):
        found = [file for file in files if rank_in_folder(file.name) == rank]
        if len(found) > 1:
            raise WorkbenchError(f"It has {listed([it.name for it in found])}. Name one of them.")
        if found:
            return found[0]
    raise WorkbenchError(f"The folder has no tokenizer. That would be {_KINDS}.")


def _files_read(main: Path, format_name: str) -> tuple[Path, ...]:
    """They are resolved, so that a later change of the working folder does no harm."""
    files = [main, *map(main.with_name, FORMATS[format_name].side_files)]
    if format_name == "tiktoken":
        files += FORMATS[format_name].files(main)
    elif format_name == "gpt2":
        files += filter(None, [gpt2.partner_of(main)])
    return tuple(dict.fromkeys(file.resolve() for file in files if file.is_file()))


def _identify(path: Path) -> tuple[Path, str]:
    """The file to read, and its format. Contents count for more than names."""
    data = read_bytes(path, 4096)
    start: str = webencodings.decode(data, "utf-8")[0].lstrip()
    first_lines = start.splitlines()[:2]
    if not start:
        raise WorkbenchError("The file is empty.")
    if start.startswith("SQLite format 3"):
        raise WorkbenchError(
            "It is a project or another database. Name an experiment, and give the project with "
            "--project; in Python, use Project.open(path).load(name)."
        )
    if start.startswith("version https://git-lfs"):
        raise WorkbenchError("It is a Git LFS pointer to the file. Fetch that with `git lfs pull`.")
    if all(map(RANK.fullmatch, first_lines)):
        return path, "tiktoken"
    if regex.match(r'\{\s*["}]', start):
        return _identify_json(path)
    if path.suffix.lower() == ".model" or regex.match(rb"\n.\n", data, regex.DOTALL):
        return path, "sentencepiece"
    if (partner := gpt2.partner_of(path)) and partner.is_file():
        return path, "gpt2"
    if "\ufffd" not in start[:20]:
        if path.suffix.lower() == ".vocab" and "\t" in start:
            raise WorkbenchError("It only lists a SentencePiece model's pieces. Name the .model.")
        if start.startswith("#version:") or regex.fullmatch(
            r"\S \S(?: \d+)?|\S \S?</w>", first_lines[0].strip()
        ):
            return path, "subword-nmt"
        if not set(bert.UNKNOWN_TOKENS).isdisjoint(read_lines(path)):
            return path, "bert"
    raise WorkbenchError(f"It is not {_KINDS}.")


def _identify_json(path: Path) -> tuple[Path, str]:
    document = read_json(path)
    if isinstance(document.get("model"), dict):
        return path, "huggingface"
    if isinstance(document.get("pat_str"), str):
        return path.with_suffix(".tiktoken"), "tiktoken"
    if (
        document
        and all(type(value) is int for value in document.values())
        and ("Ġ" in document or gpt2.partner_of(path))
    ):
        return path, "gpt2"
    raise WorkbenchError(f"{path.name} is JSON, but not {_KINDS}.")
