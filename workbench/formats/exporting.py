"""Writing a tokenizer's files, once they have been tried in their library."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.corpus.sources import blocks_of
from workbench.errors import WorkbenchError, file_errors, require_replaceable
from workbench.formats.catalogue import FORMATS, Format, format_named
from workbench.formats.verification import Verdict, compare, texts_to_check
from workbench.jobs import Job, Progress
from workbench.models.foreign import ForeignTokenizer
from workbench.models.roles import USUAL_NAMES, Roles
from workbench.models.tokenizer import Tokenizer
from workbench.models.tokens import readable
from workbench.training.settings import Settings
from workbench.training.trainer import train
from workbench.wording import listed


class WouldOverwriteError(WorkbenchError):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{file} exists already. Choose another place, or use --overwrite.")
        self.file = file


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
    warning: str = ""

    @property
    def identical(self) -> bool:
        return self.difference is None

    def __str__(self) -> str:
        if not self.identical:
            return f"The files are written, but they do not give the same ids. {self.difference}"
        spelled = " or ".join(f"“{readable(marker.encode())}”" for marker in self.markers)
        excuse = f", but for those that spell out {spelled}" if spelled else ""
        check = f"Reloaded with {self.library}: identical on {self.texts:,} texts{excuse}."
        return f"{check if self.library else ''} {self.caveat or self.warning}".strip()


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


def check_target(path: Path, format_name: str, *, overwrite: bool) -> list[Path]:
    """The files that an export will write, unless something is in their way."""
    with file_errors("write", path):
        files = format_named(format_name).files(path)
        nearest = _nearest_existing(files[0].parent)
        if not nearest.is_dir():
            raise WorkbenchError(f"Cannot export to {path}: {nearest} is a file, not a folder.")
        for file in files:
            require_replaceable(file)
            if file.exists() and not overwrite:
                raise WouldOverwriteError(file)
    return files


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
    files = check_target(path, format_name, overwrite=overwrite)
    yield Progress("Writing")
    contents = file_format.module.write(tokenizer)
    # Staging on the target's own drive makes each file's arrival atomic.
    folder = files[0].parent
    with (
        file_errors("write", path),
        TemporaryDirectory(".export", ".", _nearest_existing(folder)) as staging,
    ):
        staged = [Path(staging, file.name) for file in files]
        for file, content in zip(staged, contents, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        verdict = yield from _check(tokenizer, file_format, staged, corpus_sample)
        check_target(path, format_name, overwrite=overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        for file, target in zip(staged, files, strict=True):
            file.replace(target)
    usage = file_format.module.usage([file.absolute() for file in files], tokenizer)
    remarks = (file_format.caveat, _leftovers(folder, file_format))
    return ExportReport(tuple(files), file_format.library, *verdict, usage, *remarks)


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


def _leftovers(folder: Path, file_format: Format) -> str:
    found = [name for name in file_format.also_read if (folder / name).exists()]
    return (
        f"But the folder also has {listed(found)}, which will be loaded too. Remove what is left "
        "from another tokenizer."
        if found
        else ""
    )


def _nearest_existing(folder: Path) -> Path:
    return next((path for path in (folder, *folder.absolute().parents) if path.exists()), folder)
