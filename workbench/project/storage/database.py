"""`Database` opens and migrates a project's SQLite file, and runs its transactions."""

import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from importlib import import_module
from json import JSONDecodeError
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError, file_errors, require_replaceable
from workbench.base.staging import staging_in
from workbench.project.items import UnusableProjectError
from workbench.project.storage import schema
from workbench.project.storage.schema import APPLICATION_ID, FORMAT_VERSION, OLDEST_FORMAT_VERSION

_READ_ONLY = "it is read-only, or its folder is"
_DAMAGED = "it is damaged"
_CAUSES = {
    "SQLITE_NOTADB": "it is not a project file",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR": "the disk is full, or could not be read or written",
    "SQLITE_READONLY": _READ_ONLY,
    "SQLITE_BUSY": "another program keeps it locked",
    "SQLITE_CANTOPEN": "it is gone, or its folder is missing or closed to you",
}
_WANTED_FILE = ContextVar[Path]("project file")


def _connect() -> sqlite3.Connection:
    # In this mode SQLite does not create a file that has been moved away since.
    uri = f"{uri_of(_WANTED_FILE.get())}?mode=rw"
    # Left to itself, the driver would run schema changes outside our transactions.
    return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=30, check_same_thread=False)


_ENGINE = sa.create_engine("sqlite://", poolclass=sa.NullPool, creator=_connect)
"""One engine serves all files, because each engine compiles every statement for itself."""


class GarbledRowError(Exception):
    """A row has the wrong shape. The transaction around it reports that as damage."""


class Database:
    """A database is an open project file, which any thread may use.

    Each transaction has its own connection. The rollback journal stays on: in WAL mode, a copy of
    an open project would lack work.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path.absolute()
        self._stand_in: TemporaryDirectory[str] | None = None
        self._is_known_sound = False
        with file_errors("create" if create else "open", path):
            if create and not path.exists():
                self._create()
            is_empty = path.stat().st_size == 0
        if not path.is_file():
            raise UnusableProjectError(self.path, _CAUSES["SQLITE_NOTADB"])
        self._file = self.path
        if create and is_empty:
            self._migrate()
        elif self._version() < FORMAT_VERSION:
            self._upgrade()

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """Begin a transaction that only reads."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """Begin a transaction that writes, once other writers have finished."""
        if self._stand_in:
            raise UnusableProjectError(self.path, _READ_ONLY)
        self._require_sound()
        # Taking the lock first makes writers queue; upgrading a read lock would fail at once.
        return self._transaction(
            "PRAGMA foreign_keys = ON", "PRAGMA secure_delete = ON", "BEGIN IMMEDIATE"
        )

    def require_writable(self) -> None:
        """Refuse a long job before it starts, and not when its result is to be saved."""
        with self.writing() as connection:
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.rollback()

    def copy_to(self, target: Path) -> None:
        """Write a compact copy to a path that does not exist yet."""
        with self._transaction() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(target),))

    def compact(self) -> None:
        """Rebuild the file, which drops any old bytes that its pages still hold."""
        with self._transaction("VACUUM"):
            pass

    def damaged(self, what: str) -> WorkbenchError:
        """Return the refusal for a part of the project that cannot be read."""
        return WorkbenchError(f"The project {self.path} is damaged: {what} cannot be read.")

    def _create(self) -> None:
        """Make the file appear whole, so that a crash leaves a project or nothing."""
        require_replaceable(self.path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with staging_in(self.path.parent) as staging:
            new = staging / "project"
            new.touch()
            self._file = new
            self._migrate()
            try:
                # Unlike renaming, this never replaces what another program has just made.
                os.link(new, self.path)
            except OSError:
                if not self.path.exists():
                    new.rename(self.path)

    def _upgrade(self) -> None:
        """Migrate an older file, or a temporary copy of it if it is read-only."""
        self._require_sound()
        try:
            self._migrate()
        except UnusableProjectError as error:
            if error.cause != _READ_ONLY:
                raise
            self._stand_in = TemporaryDirectory()
            weakref.finalize(self, self._stand_in.cleanup)
            self.copy_to(copy := Path(self._stand_in.name, "project"))
            self._file = copy
            self._migrate()

    def _require_sound(self) -> None:
        """Refuse a damaged file, because writing could overwrite what is still to be rescued."""
        if not self._is_known_sound:
            with self.reading() as connection:
                if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                    raise UnusableProjectError(self.path, _DAMAGED)
            self._is_known_sound = True

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[sa.Connection]:
        _WANTED_FILE.set(self._file)
        try:
            with _ENGINE.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement)
                yield connection
        except sa.exc.DBAPIError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            cause = _CAUSES.get(code, f"{_DAMAGED} ({error.orig})")
            raise UnusableProjectError(self.path, cause) from error
        except (GarbledRowError, JSONDecodeError, UnicodeDecodeError) as error:
            raise UnusableProjectError(self.path, _DAMAGED) from error

    def _version(self) -> int:
        with self.reading() as connection:
            application = connection.exec_driver_sql("PRAGMA application_id").scalar_one()
            version: int = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
        if application != APPLICATION_ID:
            raise UnusableProjectError(self.path, _CAUSES["SQLITE_NOTADB"])
        if version < OLDEST_FORMAT_VERSION:
            raise self.damaged("its format's number")
        if version > FORMAT_VERSION:
            raise WorkbenchError(
                f"{self.path} was saved by a newer Tokenizer Workbench (format {version}; this "
                f"one reads up to {FORMAT_VERSION}). Upgrade the program to open it."
            )
        return version

    def _migrate(self) -> None:
        """Bring the file to the present format. An empty file gets the schema's tables."""
        # Auto-vacuum gives back the space of a cancelled import. Foreign keys stay off, because
        # SQLite alters a table by replacing it, which would delete the rows that depend on it.
        with self._transaction("PRAGMA auto_vacuum = FULL", "BEGIN IMMEDIATE") as connection:
            # Another program may have migrated it while this one waited for the lock.
            if version := connection.exec_driver_sql("PRAGMA user_version").scalar_one():
                from alembic.migration import MigrationContext
                from alembic.operations import Operations

                with Operations.context(MigrationContext.configure(connection)):
                    for number in range(version + 1, FORMAT_VERSION + 1):
                        import_module(f"{__package__}.migrations.format_{number}").upgrade()
            else:
                schema.metadata.create_all(connection)
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise self.damaged("a link between its tables")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")


def uri_of(path: PurePath) -> str:
    """Return a path's URI. SQLite takes no host, so a Windows network folder's goes in the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
