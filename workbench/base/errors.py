"""Refusals that a user can act on."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path


class WorkbenchError(ValueError):
    """Its message names the cause and the way out, and is shown as it is."""


def require_choice(what: str, value: object, choices: Collection[str]) -> str:
    """Return the choice that `value` names in any letter case."""
    name = str(value).lower()
    if name not in choices:
        raise WorkbenchError(f"There is no {what} “{value}”. Choose from: {', '.join(choices)}.")
    return name


@contextmanager
def file_errors(action: str, path: Path) -> Iterator[None]:
    """Turn the operating system's refusal to `action` a file into a `WorkbenchError`."""
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"Cannot {action} {path}: {error.strerror or error}.") from error


def require_replaceable(path: Path) -> None:
    """Files are saved by renaming, which would destroy a link or device of that name."""
    with file_errors("write", path):
        if path.is_symlink():
            raise OSError("it is a link, not a file. Choose another name")
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise OSError(f"it is {kind}, not a file. Choose another name")


def require_no_project(path: Path) -> None:
    """A project may have any name, so it is known by the header that every SQLite file has."""
    with file_errors("write", path):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    raise OSError("it is a project or another database. Choose another name")
