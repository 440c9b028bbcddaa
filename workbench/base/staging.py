"""Files are written in a hidden staging folder and then moved into place, so none is half written.

The writer locks a file beside its staging folder. The system releases that lock when a process
dies, so a folder whose lock is free is a leftover and can be removed.
"""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from workbench.base.errors import file_errors, require_no_project, require_replaceable

_PREFIX = ".workbench-"
_LOCK_SUFFIX = ".lock"


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """Create an empty staging folder in `folder`, and remove it afterwards.

    It is on the same drive as `folder`, so a rename from it is atomic.
    """
    clear_leftovers(folder)
    with _claimed(folder / f"{_PREFIX}{secrets.token_hex(8)}") as staging:
        staging.mkdir()
        yield staging


def write_whole(path: Path, data: bytes) -> None:
    """Write one file so that it arrives whole or not at all. It never replaces a project."""
    require_replaceable(path)
    require_no_project(path)
    with file_errors("write", path), staging_in(path.parent) as staging:
        (staging / path.name).write_bytes(data)
        move_into_place(staging / path.name, path)


def move_into_place(staged: Path, target: Path) -> None:
    """Rename `staged` to `target` atomically.

    If that replaces a file, its permissions are kept, and so are its owner and group where the
    system allows.
    """
    with suppress(FileNotFoundError):
        old = target.stat()
        if sys.platform != "win32":
            # Only root may give a file away, but any member of a group may choose that group.
            for owner in (-1, old.st_uid):
                with suppress(OSError):
                    os.chown(staged, owner, old.st_gid)
        # Some drives have no permissions, and refuse to set any.
        if staged.stat().st_mode != old.st_mode:
            shutil.copymode(target, staged)
    staged.replace(target)


def clear_leftovers(folder: Path) -> None:
    """Remove the staging folders of writers that were killed."""
    with suppress(OSError):
        for lock in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 16}{_LOCK_SUFFIX}"):
            with suppress(OSError), _claimed(lock.with_suffix("")):
                pass


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock file, or raise `filelock.Timeout` at once if another writer holds it."""
    lock = FileLock(path, timeout=0, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()


@contextmanager
def _claimed(staging: Path) -> Iterator[Path]:
    # Fail if the folder is missing, because `filelock` would create it.
    staging.parent.stat()
    with locked(staging.with_suffix(_LOCK_SUFFIX)):
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
