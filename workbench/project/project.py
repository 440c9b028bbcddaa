"""A project: corpora and experiments in one SQLite file."""

import os
from pathlib import Path
from typing import Self

from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.project import names
from workbench.project.corpora import Corpus, list_corpora
from workbench.project.database import Database
from workbench.project.experiments import (
    Experiment,
    add_experiment,
    list_experiments,
    load_experiment,
)
from workbench.project.imports import sweep_up
from workbench.project.word_tables import WordTables
from workbench.tokenizer.tokenizer import Tokenizer

SUFFIX = ".tokproj"


class Project:
    """Every change is saved at once. Several threads and programs may use one file together."""

    def __init__(self, database: Database) -> None:
        require_type("argument", database, Database, "Open a file with Project.open(path).")
        self.path = database.path
        self._database: Database | None = database
        self.word_tables = WordTables()

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, create: bool = False) -> Self:
        """With `create`, a project that does not exist yet is made."""
        return cls(Database(Path(path), create=create))

    def close(self) -> None:
        self._database = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def database(self) -> Database:
        if self._database is None:
            raise WorkbenchError(f"The project {self.path} has been closed.")
        return self._database

    def corpora(self) -> list[Corpus]:
        with self.database.reading() as connection:
            return list_corpora(connection)

    def experiments(self) -> list[Experiment]:
        """Oldest first."""
        with self.database.reading() as connection:
            return list_experiments(connection)

    def corpus(self, name: str) -> Corpus:
        return names.find("corpus", name, self.corpora())

    def experiment(self, name: str) -> Experiment:
        return names.find("experiment", name, self.experiments())

    def store(self, name: str, tokenizer: Tokenizer) -> Experiment:
        """Keep a tokenizer, with its history and results, under a name that is not in use."""
        require_type("name", name, str, "The tokenizer comes after it.")
        require_type("second argument", tokenizer, Tokenizer)
        finish(sweep_up(self.database))
        with self.database.writing() as connection:
            return add_experiment(connection, name, tokenizer, (), name_is_given=True)

    def load(self, name: str) -> Tokenizer:
        return load_experiment(self.database, self.experiment(name))
