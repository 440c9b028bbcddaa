"""Writing a tokenizer's files, once they have been tried in their library."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.base.errors import WorkbenchError, file_errors
from workbench.base.jobs import Job, Progress, finish
from workbench.base.staging import clear_leftovers, move_into_place, staging_in
from workbench.base.wording import listed
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.formats.catalogue import FORMATS, Format, format_named
from workbench.formats.stale_files import stale_files
from workbench.formats.targets import names_of, nearest_existing, require_free
from workbench.formats.verification import Verdict, compare, texts_to_check
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.roles import USUAL_NAMES, Roles
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import readable
from workbench.training.run import train


class DifferentIdsError(WorkbenchError):
    """The export failed its check, and `allow_differences` would write it all the same."""

    def __init__(self, difference: str) -> None:
        super().__init__(difference)
        self.finding = f"The files would not give the same ids. {difference}"

    def __str__(self) -> str:
        return f"{self.finding} Nothing was exported. To export anyway, use --allow-differences."


@dataclass(frozen=True)
class ExportReport:
    files: tuple[Path, ...]
    library: str | None
    """Absent for a format that is not checked."""
    texts: int
    """How many were compared."""
    difference: str | None
    """The first place where the library's ids are not ours."""
    markers: tuple[str, ...]
    """Texts that spell one of these out are excused: the format reads it as a marker."""
    usage: str
    """Python that loads the files."""
    caveat: str = ""
    removed: tuple[Path, ...] = ()
    """Another tokenizer's files, which would have been loaded with these or in their place."""

    @property
    def identical(self) -> bool:
        return self.difference is None

    @property
    def warning(self) -> str:
        """Empty if the ids are the same."""
        lead = "The files are written, but they do not give the same ids."
        return "" if self.identical else f"{lead} {self.difference}"

    @property
    def removal(self) -> str:
        """Empty if no file was removed."""
        return f"Removed another tokenizer's {names_of(self.removed)}." if self.removed else ""

    def __str__(self) -> str:
        spelled = " or ".join(f"“{readable(marker.encode())}”" for marker in self.markers)
        excuse = f", but for those that spell out {spelled}" if spelled else ""
        check = f"Reloaded with {self.library}: identical on {self.texts:,} texts{excuse}."
        outcome = [self.warning] if self.warning else [check if self.library else "", self.caveat]
        return " ".join(filter(None, [*outcome, self.removal]))


def misfit(tokenizer: Tokenizer, name: str) -> str | None:
    """Why this format is not for this kind of tokenizer. Unlike `objection`, it is instant."""
    if isinstance(tokenizer, ForeignTokenizer):
        is_held = name in ("csv", tokenizer.format_name)
        return None if is_held else f"{tokenizer.limitation}, so it cannot be converted."
    algorithms = FORMATS[name].algorithms
    return None if tokenizer.algorithm in algorithms else f"It is only for {listed(algorithms)}."


def objection(tokenizer: Tokenizer, name: str) -> str | None:
    """Why this format cannot hold the tokenizer."""
    reason = misfit(tokenizer, name)
    if reason or isinstance(tokenizer, ForeignTokenizer):
        return reason
    return FORMATS[name].module.objection(tokenizer)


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
    corpus_sample: Sequence[str] = (),
    **role_changes: str | bool | None,
) -> Job[ExportReport]:
    file_format = format_named(format_name)
    roles = tokenizer.roles.changed(tokenizer.reserved, **role_changes)
    _require_fit(tokenizer, format_name.lower(), roles)
    tokenizer = tokenizer.with_basis(roles=roles)
    inputs = tokenizer.basis.source_files
    with file_errors("write", path):
        files = file_format.files(path)
        stale = yield from stale_files(tokenizer, file_format, files)
        require_free(file_format, files, stale, inputs, overwrite=overwrite)
    yield Progress("Writing")
    contents = file_format.module.write(tokenizer)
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
        for file, target in zip(staged, files, strict=True):
            move_into_place(file, target)
    for file in stale:
        with file_errors("remove", file):
            file.unlink(missing_ok=True)
    usage = file_format.module.usage([file.absolute() for file in files], tokenizer)
    return ExportReport(
        tuple(files), file_format.library, *verdict, usage, file_format.caveat, tuple(stale)
    )


def rehearse(settings: Settings, format_name: str, *, allow_differences: bool = False) -> Job[None]:
    """Export after training on next to nothing, so that a refusal comes before the real run."""
    tokenizer = yield from train(
        blocks_of(["a"]), replace(settings, held_out=0.0, word_counts=False)
    )
    with TemporaryDirectory() as folder:
        yield from export(tokenizer, Path(folder), format_name, allow_differences=allow_differences)


def _require_fit(tokenizer: Tokenizer, name: str, roles: Roles) -> None:
    """Roles that came with the tokenizer may be left out, but not those that are asked for."""
    reason, others, had = objection(tokenizer, name), list(FORMATS), tokenizer.roles
    if not reason and name != "huggingface":
        takes_roles = FORMATS[name].holds_roles and not isinstance(tokenizer, ForeignTokenizer)
        if roles.add_start > had.add_start or roles.add_end > had.add_end:
            reason, others = "It has no way to add start and end tokens.", ["huggingface"]
        elif not takes_roles and any(getattr(roles, r) != getattr(had, r) for r in USUAL_NAMES):
            reason, others = "It cannot take other roles for the special tokens.", ["huggingface"]
    if reason:
        able = [other for other in others if not objection(tokenizer, other)]
        way_out = f" These can: {', '.join(able)}." if able else ""
        raise WorkbenchError(f"The {name} format cannot hold this tokenizer. {reason}{way_out}")


def _check(
    tokenizer: Tokenizer, file_format: Format, files: Sequence[Path], corpus_sample: Sequence[str]
) -> Job[Verdict]:
    if file_format.library is None:
        return Verdict(0, None, ())
    module, texts = file_format.module, texts_to_check(tokenizer, corpus_sample)
    yield Progress(f"Checking with {file_format.library}", 0)
    theirs = module.library_encoder(files, tokenizer)
    markers = [] if isinstance(tokenizer, ForeignTokenizer) else module.markers(tokenizer)
    return (yield from compare(tokenizer, file_format.library, theirs, texts, markers))
