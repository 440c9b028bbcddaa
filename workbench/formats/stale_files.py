"""Finding another tokenizer's files, which would be loaded with an export or in its place."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, relabelled
from workbench.formats import loading, spelling
from workbench.formats.catalogue import FORMATS, Format
from workbench.formats.huggingface.config import TEMPLATE_FILE, config_of
from workbench.formats.source import MALFORMED, LoadOptions, read_json, read_text
from workbench.formats.verification import compare, texts_to_check
from workbench.tokenizer.tokenizer import Tokenizer

_ADDED = "added_tokens.json"
_SIDE_FILES = (
    "tokenizer_config.json",
    _ADDED,
    "special_tokens_map.json",
    TEMPLATE_FILE,
    "additional_chat_templates/*.jinja",
)
"""transformers reads these together with whichever tokenizer it finds in a folder."""

_PARTNERS = {
    main: others
    for each in FORMATS.values()
    for main, *others in (each.file_names, *each.other_names)
    if each.found_as
}
"""The usual names of a folder's tokenizer, each with the files that belong to it."""


def stale_files(
    tokenizer: Tokenizer | None, file_format: Format, files: Sequence[Path]
) -> Job[list[Path]]:
    """Find what must go when `files` are written. Before training, no file is its own."""
    main = files[0]
    if not (main.parent.is_dir() and file_format.found_as):
        return []
    if main.name.lower() not in _PARTNERS:
        _require_nothing_read_beside(tokenizer, file_format, main)
        return []
    stale, agreeing = [], []
    for rival in _rivals(main):
        name, other = rival.name.lower(), (yield from _loaded(rival, tokenizer))
        if tokenizer and other and (yield from _gives_same_ids(other, tokenizer)):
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
    """People give these names to lists of their own too, such as subword-nmt's word counts."""
    return file.stem.lower() == "vocab" and not (
        file.suffix.lower() == ".json" and file.with_name("merges.txt").exists()
    )


def _require_nothing_read_beside(
    tokenizer: Tokenizer | None, file_format: Format, main: Path
) -> None:
    """An export under a name of the user's own removes no neighbour, so it can only refuse."""
    for file in map(main.with_name, file_format.side_files):
        if tokenizer and file.is_file() and not _adds_nothing(file, tokenizer, only_casing=True):
            raise _in_the_way(file, main)


def _in_the_way(file: Path, main: Path) -> WorkbenchError:
    return WorkbenchError(
        f"Cannot export to {main}: {file.name} in that folder is another tokenizer's, and would be "
        "loaded with it or in its place. Move that file, or choose another folder."
    )


def _loaded(file: Path, tokenizer: Tokenizer | None) -> Job[Tokenizer | None]:
    """Files that hold no split are read with that of `tokenizer`."""
    options = LoadOptions()
    if tokenizer and file.name.lower() != "tokenizer.json" and file.suffix.lower() != ".model":
        pipeline = tokenizer.spec.pipeline
        options = LoadOptions(pattern=pipeline.pattern, special_tokens=pipeline.special_tokens)
    try:
        return (yield from relabelled(loading.load(file, options), Progress(f"Reading {file}")))
    except WorkbenchError:
        return None


def _gives_same_ids(other: Tokenizer, tokenizer: Tokenizer) -> Job[bool]:
    if other.vocab_size != tokenizer.vocab_size:
        return False
    texts, markers = texts_to_check(tokenizer, ()), spelling.markers(tokenizer.spec)
    verdict = yield from compare(
        tokenizer, "the folder's other files", lambda text: other.encode(text).ids, texts, markers
    )
    return verdict.difference is None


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
        return theirs.get("do_lower_case") in (
            None,
            tokenizer.spec.pipeline.normalizer.options.lowercase,
        )
    return all(
        ours.get(key) == (value.get("content", value) if isinstance(value, dict) else value)
        for key, value in theirs.items()
    )
