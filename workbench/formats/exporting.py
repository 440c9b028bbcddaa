"""Writing a tokenizer's files, once they have been tried in their library."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.analysis.audit.secrets import Secret, find_secrets, warning_about
from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job, Progress, finish
from workbench.base.staging import clear_leftovers, move_into_place, staging_in
from workbench.base.wording import listed
from workbench.corpus.sources import blocks_of
from workbench.editing.edits import blanked
from workbench.families.settings import Settings
from workbench.formats import id_map_file
from workbench.formats.catalogue import FORMATS, Format, format_named
from workbench.formats.targets import names_of, nearest_existing, require_free, stale_files
from workbench.formats.verification import Verdict, compare, texts_to_check
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.roles import USUAL_NAMES
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import readable
from workbench.training.run import train

_ROUNDING = (
    "SentencePiece rounds its sums more coarsely, so far into a long text it now and then takes "
    "the other of two splits that score almost alike."
)


class DifferentIdsError(WorkbenchError):
    """The export failed its check, and `allow_differences` would write it all the same."""

    def __init__(self, difference: str) -> None:
        super().__init__(difference)
        self.finding = f"The files would not give the same ids. {difference}"

    def __str__(self) -> str:
        return f"{self.finding} Nothing was exported. To export anyway, use --allow-differences."


class SecretsError(WorkbenchError):
    """The tokens spell secrets, and the caller wants to be asked before anything is written."""


@dataclass(frozen=True)
class ExportReport:
    """What an export wrote, and how the files fared in their library."""

    files: tuple[Path, ...]
    library: str | None
    """The library that reloaded the files, or None for a format that is not checked."""
    texts: int
    """How many texts were compared."""
    difference: str | None
    """The first place where the library's ids are not ours."""
    markers: tuple[str, ...]
    """Texts that spell one of these out are excused: the format reads it as a marker."""
    usage: str
    """Python that loads the files."""
    caveat: str = ""
    removed: tuple[Path, ...] = ()
    """Another tokenizer's files, which would have been loaded with these or in their place."""
    secrets: tuple[Secret, ...] = ()
    """What the exported tokens spell that looks like a key, an address or a telephone number."""
    removed_secrets: tuple[Secret, ...] = ()

    @property
    def identical(self) -> bool:
        """Whether the library gave our ids for every text."""
        return self.difference is None

    @property
    def warning(self) -> str:
        """A sentence on the first difference, or nothing if the ids are the same."""
        lead = "The files are written, but they do not give the same ids."
        return "" if self.identical else f"{lead} {self.difference}"

    @property
    def removal(self) -> str:
        """Sentences on the files and the secrets that were removed, or nothing."""
        files = f"Removed another tokenizer's {names_of(self.removed)}." * bool(self.removed)
        secrets = listed([*map(str, self.removed_secrets)], most=5)
        return f"{files} {f'Reserved tokens replace those of {secrets}.' * bool(secrets)}".strip()

    @property
    def leak(self) -> str:
        """A warning about the secrets in the files, or nothing."""
        way_out = "To put reserved tokens in their place, export with --remove-secrets."
        return f"{warning_about(self.secrets)} {way_out}" if self.secrets else ""

    def __str__(self) -> str:
        names = [f"“{readable(marker.encode())}”" for marker in self.markers]
        spelled = " or ".join(names if len(names) < 5 else [*names[:3], f"{len(names) - 3} others"])
        excuse = f" Text that contains {spelled} is split differently." if spelled else ""
        check = f"Reloaded with {self.library}: identical on {self.texts:,} texts.{excuse}"
        outcome = [self.warning] if self.warning else [check if self.library else "", self.caveat]
        return " ".join(filter(None, [*outcome, self.removal]))


def wrong_kind(spec: Spec, name: str) -> str | None:
    """Return at once why a format is not for this kind of tokenizer, or None if it is."""
    file_format, model = FORMATS[name], spec.model
    if isinstance(model, LibraryModel):
        is_held = name == model.format_name or not file_format.found_as
        return None if is_held else f"{model.limitation}, so it cannot be converted."
    is_held = getattr(file_format.writer, "holds", lambda _: True)(spec)
    return None if is_held else f"It is only for {file_format.made_for}."


def refusal(spec: Spec, name: str) -> str | None:
    """Return why a format cannot hold this tokenizer, or None if it can."""
    reason = wrong_kind(spec, name)
    if reason or isinstance(spec.model, LibraryModel):
        return reason
    return getattr(FORMATS[name].writer, "refusal", lambda _: None)(spec)


def check_target(
    path: Path, format_name: str, *, overwrite: bool, inputs: Sequence[Path] = ()
) -> None:
    """Refuse before training what the export would refuse after it.

    `inputs` are the source files of a tokenizer that is to be extended.
    """
    file_format = format_named(format_name)
    with file_errors("write", path):
        files = file_format.files(path)
        stale = finish(stale_files(None, file_format, files))
        # What was read with a tokenizer agrees with its extension too.
        stale = [file for file in stale if file.resolve() not in inputs]
        require_free(file_format, files, stale, inputs, overwrite=overwrite)


def export(
    tokenizer: Tokenizer,
    path: Path,
    format_name: str,
    *,
    overwrite: bool = False,
    allow_differences: bool = False,
    remove_secrets: bool | None = False,
    corpus_sample: Sequence[str] = (),
    **role_changes: Any,
) -> Job[ExportReport]:
    """Write the files beside `path`, check them in their library, and only then move them there.

    `role_changes` are the arguments of `Spec.with_roles`. If `remove_secrets` is None, secrets
    raise a `SecretsError`.
    """
    file_format = format_named(format_name)
    secrets = tuple((yield from find_secrets(tokenizer, blocks_of(corpus_sample))))
    if secrets and remove_secrets is None:
        raise SecretsError(warning_about(secrets))
    removed_secrets = secrets if remove_secrets else ()
    if removed_secrets:
        tokenizer, secrets = blanked(tokenizer, sorted({at for it in secrets for at in it.ids})), ()
    spec = tokenizer.spec.with_roles(**role_changes)
    _require_fit(tokenizer.spec, format_name.lower(), spec)
    tokenizer = replace(tokenizer, spec=spec)
    inputs = tokenizer.source_files
    with file_errors("write", path):
        files = file_format.files(path)
        stale = yield from stale_files(tokenizer, file_format, files)
        require_free(file_format, files, stale, inputs, overwrite=overwrite)
    yield Progress("Writing")
    contents = file_format.writer.write(tokenizer)
    folder = files[0].parent
    # An export that was killed before its folder existed left its files further up.
    for above in folder.absolute().parents:
        clear_leftovers(above)
    with file_errors("write", path), staging_in(nearest_existing(folder)) as staging:
        staged = [staging / file.name for file in files]
        for file, content in zip(staged, contents, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        verdict = yield from _check(tokenizer, file_format, staged, corpus_sample)
        if verdict.difference and not allow_differences:
            raise DifferentIdsError(verdict.difference)
        # The check takes long enough for other files to arrive.
        require_free(file_format, files, stale, inputs, overwrite=overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        if tokenizer.parent:
            files = [*files, folder / id_map_file.FILE_NAME]
            staged.append(staging / id_map_file.FILE_NAME)
            staged[-1].write_bytes(id_map_file.contents_of(tokenizer.parent).encode())
            stale = [file for file in stale if file not in files]
        for file, target in zip(staged, files, strict=True):
            move_into_place(file, target)
    for file in stale:
        with file_errors("remove", file):
            file.unlink(missing_ok=True)
    usage = file_format.writer.usage([file.absolute() for file in files[: len(contents)]], spec)
    rounds = tokenizer.engine.is_sequential and spec.offsets == "sentencepiece"
    caveat = (
        _ROUNDING
        if rounds and format_name.lower() in ("huggingface", "gguf")
        else file_format.caveat
    )
    found = (tuple(stale), secrets, removed_secrets)
    return ExportReport(tuple(files), file_format.library, *verdict, usage, caveat, *found)


def rehearse(settings: Settings, format_name: str, *, allow_differences: bool = False) -> Job[None]:
    """Export after training on next to nothing, so that a refusal comes before the real run."""
    settings = replace(settings, held_out=0.0, word_counts=False)
    tokenizer = yield from train(blocks_of(["a"]), settings)
    with TemporaryDirectory() as folder:
        yield from export(tokenizer, Path(folder), format_name, allow_differences=allow_differences)


def _require_fit(spec: Spec, name: str, wanted: Spec) -> None:
    """Refuse a format that cannot hold the spec, or roles that the user has asked for."""
    reason, others, had, roles = refusal(wanted, name), list(FORMATS), spec.roles, wanted.roles
    if not reason and not FORMATS[name].adds_tokens:
        others = [other for other in FORMATS if FORMATS[other].adds_tokens]
        takes_roles = FORMATS[name].holds_roles and isinstance(spec.model, SymbolModel)
        if any(
            new and not old
            for old, new in zip(spec.template.ends, wanted.template.ends, strict=True)
        ):
            reason = "It has no way to add start and end tokens."
        elif not takes_roles and any(getattr(roles, r) != getattr(had, r) for r in USUAL_NAMES):
            reason = "It cannot take other roles for the special tokens."
    if reason:
        able = [other for other in others if not refusal(spec, other)]
        way_out = f" These can: {', '.join(able)}." if able else ""
        raise WorkbenchError(f"The {name} format cannot hold this tokenizer. {reason}{way_out}")


def _check(
    tokenizer: Tokenizer, file_format: Format, files: Sequence[Path], corpus_sample: Sequence[str]
) -> Job[Verdict]:
    if file_format.library is None:
        return Verdict(0, None, ())
    writer, spec = file_format.writer, tokenizer.spec
    texts = texts_to_check(tokenizer, corpus_sample)
    yield Progress(f"Checking with {file_format.library}", 0)
    theirs = writer.reload(files, spec)
    markers = writer.markers(spec) if isinstance(spec.model, SymbolModel) else []
    cause = getattr(writer, "cause", lambda *_: None)
    return (yield from compare(tokenizer, file_format.library, theirs, texts, markers, cause))
