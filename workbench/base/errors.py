"""This module defines the error that users see, and the common checks that raise it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class WorkbenchError(ValueError):
    """The user can fix this error. Its message names the cause and the fix, and is shown as is."""


def require_choice(what: str, value: object, choices: Collection[str]) -> str:
    """Return `value` in lowercase if it is one of `choices`, or raise an error that lists them.

    >>> require_choice("split", "GPT2", ["gpt2", "bert"])
    'gpt2'
    """
    name = str(value).lower()
    if name not in choices:
        raise WorkbenchError(f"There is no {what} “{value}”. Choose from: {', '.join(choices)}.")
    return name


@contextmanager
def file_errors(action: str, path: Path) -> Iterator[None]:
    """Turn an `OSError` into a `WorkbenchError` that says "Cannot `action` `path`" and why."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"Cannot {action} {path}: {error.strerror or error}.") from error


def require_replaceable(path: Path) -> None:
    """Raise an error if `path` is a link, a folder, a device or a pipe.

    Files are saved by renaming, which would destroy whatever has that name.
    """
    with file_errors("write", path):
        if path.is_symlink():
            raise OSError("it is a link, not a file. Choose another name")
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise OSError(f"it is {kind}, not a file. Choose another name")


def require_no_project(path: Path) -> None:
    """Raise an error if `path` is a project or another database, so that it is not overwritten.

    A project may have any name, so it is recognised by the header of every SQLite file.
    """
    with file_errors("write", path):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    raise OSError("it is a project or another database. Choose another name")


def require_new_file(path: Path, inputs: Iterable[Path | str], overwrite: bool) -> None:
    """Refuse to write over a job's input, or over any other file unless that is allowed."""
    if any(path.resolve() == Path(it).resolve() for it in inputs):
        raise WorkbenchError(f"{path} is an input of this job. Choose another output.")
    if path.exists() and not overwrite:
        raise WorkbenchError(
            f"{path} exists already. To replace it, use --overwrite, or overwrite=True in Python."
        )
    if not path.parent.is_dir():
        raise WorkbenchError(f"Cannot write {path}: there is no folder {path.parent}.")


class UnsupportedError(WorkbenchError):
    """A valid tokenizer has something that our own engine lacks. The message is a clause."""
