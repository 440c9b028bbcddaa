"""A project's SQLite file: opening, migrating, transactions and their errors."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa

from workbench.errors import WorkbenchError, file_errors
from workbench.project.schema import APPLICATION_ID, FORMAT_VERSION

_CAUSES = {
    "SQLITE_NOTADB": "it is not a project file",
    "SQLITE_CORRUPT": "it is damaged",
    "SQLITE_FULL": "the disk is full",
    "SQLITE_READONLY": "it is read-only",
    "SQLITE_BUSY": "another program keeps it locked",
    "SQLITE_CANTOPEN": "it is gone, or its folder is missing or closed to you",
}


class Database:
    """Each transaction has a connection of its own, so any thread may use this object.

    The rollback journal stays on: in WAL mode, a copy of an open project would lack work.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path.absolute()
        with file_errors("create" if create else "open", path):
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            is_new = path.stat().st_size == 0
        # In this mode SQLite does not create a file that has been moved away since.
        url = sa.URL.create(
            "sqlite", database=self.path.as_uri(), query={"mode": "rw", "uri": "true"}
        )
        # Left to itself, the driver would run schema changes outside our transactions.
        arguments = {"isolation_level": None, "timeout": 30}
        self._engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments)
        if (create and is_new) or self._version() < FORMAT_VERSION:
            self._migrate()

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        # Taking the lock first makes writers queue; upgrading a read lock would fail at once.
        return self._transaction("PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE")

    def copy_to(self, target: Path) -> None:
        """`target` must not exist."""
        with self._transaction() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(target),))

    def damaged(self, what: str) -> WorkbenchError:
        return WorkbenchError(f"The project {self.path} is damaged: {what} cannot be read.")

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement)
                yield connection
        except sa.exc.DBAPIError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            cause = _CAUSES.get(code, error.orig)
            raise WorkbenchError(f"Cannot use the project {self.path}: {cause}.") from error

    def _version(self) -> int:
        with self.reading() as connection:
            application = connection.exec_driver_sql("PRAGMA application_id").scalar_one()
            version: int = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
        if application != APPLICATION_ID:
            raise WorkbenchError(f"Cannot use the project {self.path}: it is not a project file.")
        if version > FORMAT_VERSION:
            raise WorkbenchError(
                f"{self.path} was saved by a newer Tokenizer Workbench (format {version}; this "
                f"one reads up to {FORMAT_VERSION}). Upgrade the program to open it."
            )
        return version

    def _migrate(self) -> None:
        from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", "workbench.project:migrations")
        # Auto-vacuum gives back the space of a cancelled import. Foreign keys stay off, because
        # SQLite alters a table by replacing it, which would delete the rows that depend on it.
        with self._transaction("PRAGMA auto_vacuum = FULL", "BEGIN IMMEDIATE") as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, str(FORMAT_VERSION))
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise self.damaged("a link between its tables")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")
