"""Telling what kind of tokenizer a file, a folder or a Hub name is, and loading it."""

import os
from pathlib import Path

import regex

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.folders import printable
from workbench.formats.catalogue import FORMATS, Format
from workbench.formats.id_map_file import parent_beside
from workbench.formats.source import MALFORMED, FileStart, LoadOptions
from workbench.tokenizer.tokenizer import Tokenizer

_READ = {name: it for name, it in FORMATS.items() if it.found_as}
_IN_A_FOLDER = [
    pattern for _, pattern in sorted(filter(None, (it.found_as for it in _READ.values())))
]
_HUB_NAME = regex.compile(
    r"\w[\w.-]*(?:/\w[\w.-]*)?(?<!\.(?:json|model|txt|tiktoken|gguf|tokproj))"
)
_KINDS = (
    "a tokenizer.json, a SentencePiece model, tiktoken ranks, GPT-2's vocab.json and merges.txt, "
    "a BERT vocab.txt, a Tekken or GGUF file, or subword-nmt codes"
)


def load(source: str | os.PathLike[str], options: LoadOptions) -> Job[Tokenizer]:
    """Load a file, a folder or a Hub name. Only a `str` that names no file is a Hub name."""
    path = Path(source)
    with file_errors("read", path):
        is_remote = isinstance(source, str) and _is_hub_name(source)
    if is_remote:
        from workbench.formats import hub

        path = yield from hub.download(str(source))
    try:
        with file_errors("read", path):
            main = _main_file(path) if path.is_dir() else path
            main, file_format = _identify(main)
            spec = yield from file_format.reader.read(main, options)
    except WorkbenchError as error:
        if str(error).startswith("Cannot read"):
            raise
        raise WorkbenchError(f"Cannot load {source}. {error}") from error
    except (*MALFORMED, RecursionError) as e:
        reason = f"it lacks {e}" if isinstance(e, KeyError) else str(e)
        if isinstance(e, TypeError | AttributeError):
            reason = "one of its values is of the wrong type, such as an id that is no whole number"
        raise WorkbenchError(f"Cannot load {source}. It is malformed: {reason}.") from e
    whence = f"the Hub's {source}" if is_remote else printable(main.name)
    origin = f"Imported from {whence}. {spec.config.origin}".strip()
    parent = parent_beside(main, spec.vocabulary.size)
    return Tokenizer(spec.configured(origin=origin), None, _files_read(main, file_format), parent)


def name_for(source: str) -> str:
    """Return a name for an import: the model's or the file's, or its folder's if that says more."""
    path = Path(os.path.abspath(source))  # noqa: PTH100 (keeps the names of links)
    is_generic = path.stem.lower() in (
        "tokenizer",
        "vocab",
        "merges",
        "ranks",
        "codes",
        "spiece",
        "tekken",
        "vocabulary",
    )
    name = path.parent.name if is_generic else path.stem if path.is_file() else path.name
    return printable(name) or "Tokenizer"


def is_named_like_a_tokenizer(path: Path) -> bool:
    """Return whether a path looks like a tokenizer's, and so not like a corpus's."""
    names = ("tokenizer.json", "vocab.json", "merges.txt", "vocab.txt")
    is_file = path.name.lower() in names or path.suffix.lower() in (".model", ".tiktoken", ".gguf")
    return is_file or (path / names[0]).is_file()


def rank_in_folder(name: str) -> int:
    """Return a file name's rank. Of the files in a folder, the lowest is loaded."""
    matches = (regex.fullmatch(pattern, name, regex.IGNORECASE) for pattern in _IN_A_FOLDER)
    return next((rank for rank, match in enumerate(matches) if match), len(_IN_A_FOLDER))


def _is_hub_name(text: str) -> bool:
    """Return whether a text names a Hub model. If its first part exists here, it is a path."""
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


def _files_read(main: Path, file_format: Format) -> tuple[Path, ...]:
    """Return the files that were read, resolved in case the working folder changes."""
    reader = file_format.reader
    companions = reader.companions(main) if hasattr(reader, "companions") else []
    files = [main, *map(main.with_name, file_format.side_files), *companions]
    return tuple(dict.fromkeys(file.resolve() for file in files if file.is_file()))


def _identify(path: Path) -> tuple[Path, Format]:
    """Return the file to read, and its format."""
    start = FileStart(path)
    if not start.text:
        raise WorkbenchError("The file is empty.")
    if start.text.startswith("SQLite format 3"):
        raise WorkbenchError(
            "It is a project or another database. Name an experiment, and give the project with "
            "--project; in Python, use Project.open(path).load(name)."
        )
    if start.text.startswith("version https://git-lfs"):
        raise WorkbenchError("It is a Git LFS pointer to the file. Fetch that with `git lfs pull`.")
    for file_format in _READ.values():
        if main := file_format.reader.recognize(start):
            return main, file_format
    subject = f"{path.name} is JSON, but" if start.is_json else "It is"
    raise WorkbenchError(f"{subject} not {_KINDS}.")
