"""The rules for what an export may replace, and what it must remove.

A stale file is another tokenizer's, and would be loaded with an export or in its place.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.base.errors import WorkbenchError, require_no_project, require_replaceable
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.wording import listed
from workbench.formats import id_map_file, loading, spelling
from workbench.formats.catalogue import FORMATS, Format
from workbench.formats.huggingface.config import MORE_TEMPLATES, TEMPLATE_FILE, config_of
from workbench.formats.source import MALFORMED, LoadOptions, read_json, read_text
from workbench.formats.verification import gives_same_ids
from workbench.tokenizer.tokenizer import Tokenizer

_ADDED = "added_tokens.json"
_SIDE_FILES = (
    "tokenizer_config.json",
    _ADDED,
    "special_tokens_map.json",
    TEMPLATE_FILE,
    f"{MORE_TEMPLATES}/*.jinja",
)
"""transformers reads these together with whichever tokenizer it finds in a folder."""

_PARTNERS = {
    main: others
    for each in FORMATS.values()
    for main, *others in (each.file_names, *each.other_names)
    if each.found_as
}
"""The usual names of a folder's tokenizer, each with the files that belong to it."""


class WouldOverwriteError(WorkbenchError):
    """Files are in the way that `overwrite` would replace, or remove because they are stale."""

    def __init__(self, existing: Sequence[Path], stale: Sequence[Path]) -> None:
        super().__init__(existing, stale)
        self.existing, self.stale = existing, stale

    @property
    def question(self) -> str:
        """The question that the window asks in place of this error."""
        if not self.stale:
            return f"{self._obstacles} Replace it?"
        return f"{self._obstacles} Replace that tokenizer, and remove {names_of(self.stale)}?"

    def __str__(self) -> str:
        removal = f", which removes {names_of(self.stale)}" if self.stale else ""
        return f"{self._obstacles} Choose another place, or use --overwrite{removal}."

    @property
    def _obstacles(self) -> str:
        sentences = [f"{file} exists already." for file in self.existing[:1]]
        if self.stale:
            sentences.append(
                "The folder has files of another tokenizer, which would be loaded with this one "
                "or in its place."
            )
        return " ".join(sentences)


def names_of(files: Sequence[Path]) -> str:
    """Return all these paths as a list in words."""
    return listed([str(file) for file in files], most=len(files))


def require_free(
    file_format: Format,
    files: Sequence[Path],
    stale: Sequence[Path],
    inputs: Sequence[Path],
    *,
    overwrite: bool,
) -> None:
    """Refuse to write `files` and remove the `stale` ones, unless nothing is lost that must stay.

    What `overwrite` cannot allow is refused first, so that nobody is told to try it in vain.
    """
    nearest = nearest_existing(files[0].parent)
    if not nearest.is_dir():
        raise WorkbenchError(f"Cannot export to {files[0]}: {nearest} is a file, not a folder.")
    for file in (*files, *stale):
        require_replaceable(file)
        require_no_project(file)
        if file.exists() and any(it.exists() and it.samefile(file) for it in inputs):
            raise WorkbenchError(
                f"This tokenizer was loaded from {file}, and an export never "
                f"{'replaces' if file in files else 'removes'} its own input. Choose another place."
            )
    for file, usual_name in zip(files, file_format.file_names, strict=True):
        if file.exists() and not _is_of_kind(file_format, file, usual_name):
            raise WorkbenchError(
                f"Cannot write {file}: it is another kind of file than {usual_name}, and an export "
                "replaces only its own kind. Choose another name, or remove that file."
            )
    existing = [file for file in files if file.exists()]
    if (existing or stale) and not overwrite:
        raise WouldOverwriteError(existing, stale)


def nearest_existing(folder: Path) -> Path:
    """Return the folder itself if it exists, or else the nearest path above it that does."""
    return next((path for path in (folder, *folder.absolute().parents) if path.exists()), folder)


def _is_of_kind(file_format: Format, file: Path, usual_name: str) -> bool:
    """Return whether a file has the usual name or contents of the format's, or is empty."""
    if file.name.lower() == usual_name or not file.stat().st_size:
        return True
    with suppress(WorkbenchError):
        return file_format.writer.is_own_file(file, usual_name)
    return False


def stale_files(
    tokenizer: Tokenizer | None, file_format: Format, files: Sequence[Path]
) -> Job[list[Path]]:
    """Find the files that must go when `files` are written.

    Before training there is no `tokenizer`, so every such file counts as another tokenizer's.
    """
    main = files[0]
    is_usual, parent = main.name.lower() in _PARTNERS, tokenizer and tokenizer.parent
    id_map, stale, agreeing = main.with_name(id_map_file.FILE_NAME), [], []
    if id_map.is_file() and (parent or is_usual):
        is_own = parent and id_map.read_bytes() == id_map_file.contents_of(parent).encode()
        stale += [id_map] * (not is_own)
    if not (main.parent.is_dir() and file_format.found_as):
        return stale
    if not is_usual:
        _require_nothing_read_beside(tokenizer, file_format, main)
        return stale
    for rival in _rivals(main):
        name, other = rival.name.lower(), (yield from _loaded(rival, tokenizer))
        if tokenizer and other and (yield from _agrees(other, tokenizer)):
            agreeing.append(name)
        elif name not in _PARTNERS:
            if other:
                raise _in_the_way(rival, main)
        elif other or not _may_be_a_word_list(rival):
            stale += [rival, *map(rival.with_name, _PARTNERS[name])]
    # The side files of this same tokenizer's tokenizer.json are its own.
    if file_format.in_transformers and "tokenizer.json" not in agreeing:
        named = (file for name in _SIDE_FILES for file in sorted(main.parent.glob(name)))
        found = (file for file in named if file.is_file())
        stale += [file for file in found if not (tokenizer and _adds_nothing(file, tokenizer))]
    return [file for file in dict.fromkeys(stale) if file.is_file() and file not in files]


def _rivals(main: Path) -> Iterator[Path]:
    """Yield the files that our loader prefers to `main`, and usual names that rank with it."""
    rank = loading.rank_in_folder(main.name)
    for file in sorted(main.parent.iterdir()):
        theirs, is_usual = loading.rank_in_folder(file.name), file.name.lower() in _PARTNERS
        is_rival = theirs < rank or (theirs == rank and is_usual)
        if is_rival and file.is_file() and not (main.exists() and file.samefile(main)):
            yield file


def _may_be_a_word_list(file: Path) -> bool:
    """Return whether a file may be the user's own list, such as subword-nmt's word counts."""
    return file.stem.lower() == "vocab" and not (
        file.suffix.lower() == ".json" and file.with_name("merges.txt").exists()
    )


def _require_nothing_read_beside(
    tokenizer: Tokenizer | None, file_format: Format, main: Path
) -> None:
    """Refuse a side file that disagrees: an export under an unusual name removes nothing."""
    for file in map(main.with_name, file_format.side_files):
        if tokenizer and file.is_file() and not _adds_nothing(file, tokenizer, only_casing=True):
            raise _in_the_way(file, main)


def _in_the_way(file: Path, main: Path) -> WorkbenchError:
    return WorkbenchError(
        f"Cannot export to {main}: {file.name} in that folder is another tokenizer's, and would be "
        "loaded with it or in its place. Move that file, or choose another folder."
    )


def _loaded(file: Path, tokenizer: Tokenizer | None) -> Job[Tokenizer | None]:
    """Load a file, or return None. One that holds no split gets that of `tokenizer`."""
    options = LoadOptions()
    if tokenizer and file.name.lower() != "tokenizer.json" and file.suffix.lower() != ".model":
        pipeline = tokenizer.spec.pipeline
        options = LoadOptions(pattern=pipeline.pattern, special_tokens=pipeline.special_tokens)
    try:
        return (yield from relabelled(loading.load(file, options), Progress(f"Reading {file}")))
    except WorkbenchError:
        return None


def _agrees(other: Tokenizer, tokenizer: Tokenizer) -> Job[bool]:
    if other.vocab_size != tokenizer.vocab_size:
        return False
    markers = spelling.markers(tokenizer.spec)
    return (yield from gives_same_ids(tokenizer, other, "the folder's other files", markers))


def _adds_nothing(file: Path, tokenizer: Tokenizer, *, only_casing: bool = False) -> bool:
    """Return whether all that a side file says is true of this tokenizer too."""
    ours = config_of(tokenizer.spec)
    try:
        if file.suffix == ".jinja":
            return file.name == TEMPLATE_FILE and read_text(file) == ours.get("chat_template")
        theirs = read_json(file)
        if file.name == _ADDED:
            return tokenizer.pieces(theirs.values()) == list(theirs)
    except MALFORMED:
        return False
    if only_casing:
        lowercases = tokenizer.spec.pipeline.normalizer.options.lowercase
        return theirs.get("do_lower_case") in (None, lowercases)
    return all(
        ours.get(key) == (value.get("content", value) if isinstance(value, dict) else value)
        for key, value in theirs.items()
    )
