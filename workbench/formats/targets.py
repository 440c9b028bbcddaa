"""The rules for what an export may replace or remove."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workbench.base.errors import WorkbenchError, require_no_project, require_replaceable
from workbench.base.wording import listed
from workbench.formats.catalogue import Format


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
    """A file is of a kind if it has that kind's usual name or contents, or has nothing to lose."""
    if file.name.lower() == usual_name or not file.stat().st_size:
        return True
    with suppress(WorkbenchError):
        return file_format.writer.is_own_file(file, usual_name)
    return False
