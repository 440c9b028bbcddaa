"""Writing a tokenizer's files, once they have been tried in their library."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.corpus.sources import blocks_of
from workbench.errors import WorkbenchError, file_errors
from workbench.formats.catalogue import format_named
from workbench.formats.verification import first_difference, texts_to_check
from workbench.jobs import Job, Progress
from workbench.models.tokenizer import Tokenizer
from workbench.training.settings import Settings
from workbench.training.trainer import train


class WouldOverwriteError(WorkbenchError):
    pass


@dataclass(frozen=True)
class ExportReport:
    files: tuple[Path, ...]
    library: str
    texts: int
    """How many were compared."""
    difference: str | None
    """The first place where the library's ids are not ours."""
    markers: tuple[str, ...]
    """Texts that spell one of these out are excused: the format reads it as a marker."""
    usage: str
    """Python that loads the files."""

    @property
    def identical(self) -> bool:
        return self.difference is None

    def __str__(self) -> str:
        if self.identical:
            spelled = " or ".join(map(ascii, self.markers))
            excuse = f", but for those that spell out {spelled}" if spelled else ""
            return f"Reloaded with {self.library}: identical on {self.texts:,} texts{excuse}."
        return f"The files are written, but they do not give the same ids. {self.difference}"


def check_target(folder: Path, format_name: str, *, overwrite: bool) -> list[Path]:
    """The files that an export will write, unless something is in their way."""
    files = [folder / name for name in format_named(format_name).module.FILE_NAMES]
    with file_errors("write", folder):
        nearest = _nearest_existing(folder)
        if not nearest.is_dir():
            raise WorkbenchError(f"Cannot export into {folder}: {nearest} is a file, not a folder.")
        for file in files:
            if file.exists() and not overwrite:
                raise WouldOverwriteError(
                    f"{file} exists already. Choose another folder, or replace it with --overwrite."
                )
    return files


def export(
    tokenizer: Tokenizer,
    folder: Path,
    format_name: str,
    *,
    overwrite: bool = False,
    corpus_sample: Sequence[str] = (),
) -> Job[ExportReport]:
    file_format = format_named(format_name)
    files = check_target(folder, format_name, overwrite=overwrite)
    yield Progress("Writing")
    contents = file_format.module.write(tokenizer)
    texts = texts_to_check(tokenizer, corpus_sample)
    # Staging on the target's own drive makes each file's arrival atomic.
    staging_place = _nearest_existing(folder)
    with file_errors("write", folder), TemporaryDirectory(".export", ".", staging_place) as name:
        staging = Path(name)
        for file, text in zip(files, contents, strict=True):
            (staging / file.name).write_bytes(text.encode())
        difference, markers = yield from first_difference(tokenizer, file_format, staging, texts)
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            (staging / file.name).replace(file)
    usage = file_format.module.usage(folder.absolute())
    return ExportReport(
        tuple(files), file_format.library, len(texts), difference, tuple(markers), usage
    )


def rehearse(settings: Settings, format_name: str) -> Job[None]:
    """Export after training on next to nothing, so that a refusal comes before the real run."""
    tokenizer = yield from train(
        blocks_of(["a"]), replace(settings, held_out=0.0, word_counts=False)
    )
    with TemporaryDirectory() as folder:
        yield from export(tokenizer, Path(folder), format_name)


def _nearest_existing(folder: Path) -> Path:
    return next((path for path in (folder, *folder.absolute().parents) if path.exists()), folder)
