"""These results are kept to save time, and are worked out again if they are missing."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from workbench.analysis.corpus.profile import Profile, analyse
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, T
from workbench.project.items import Corpus, Experiment
from workbench.project.storage import archives, schema
from workbench.project.storage.corpora import read_blocks
from workbench.project.storage.database import Database
from workbench.text.counting.word_table import WordTable
from workbench.text.passages import HeldOut
from workbench.text.pipeline import Pipeline

_MOST_TABLES = 4
_MOST_BYTES = 200 * 10**6
"""The room for all word tables but the latest."""


def profile_of(
    database: Database, corpus: Corpus, schedule: Callable[[Job[Profile]], Job[Profile]]
) -> Job[Profile]:
    """Return a corpus's stored profile. One that is missing or damaged is made and stored."""
    with suppress(ValueError, TypeError):
        packed = _recall(database, schema.profiles.c.arrays, corpus_id=corpus.id)
        return Profile(**archives.unpack_arrays(packed))
    profile = yield from schedule(analyse(read_blocks(database, [corpus])))
    _keep(
        database, schema.profiles, corpus_id=corpus.id, arrays=archives.pack_arrays(vars(profile))
    )
    return profile


def figures_of(
    database: Database,
    experiment: Experiment,
    key: str,
    measure: Callable[[], Job[Any]],
    revive: Callable[[Any], T],
) -> Job[T]:
    """Return an experiment's stored figures. Those that `revive` cannot take are measured again."""
    place = {"experiment_id": experiment.id, "key": key}
    with suppress(TypeError, AttributeError, LookupError, ValueError, zlib.error):
        return revive(_recall(database, schema.measurements.c.figures, **place))
    figures = yield from measure()
    _keep(database, schema.measurements, figures=figures, **place)
    return revive(figures)


def _recall(database: Database, column: sa.ColumnElement[Any], **place: object) -> Any:
    with database.reading() as connection:
        return connection.scalar(sa.select(column).filter_by(**place))


def _keep(database: Database, table: sa.Table, **row: object) -> None:
    # A project that cannot be written can still be looked at.
    with suppress(WorkbenchError), database.writing() as connection:
        connection.execute(table.insert().prefix_with("OR REPLACE").values(row))


class WordTables:
    """This cache keeps the latest word tables, so another run on the same text counts nothing.

    The dictionary is replaced and never changed, so threads need no lock.
    """

    def __init__(self) -> None:
        self._tables: dict[object, WordTable] = {}

    def remembered(
        self,
        corpora: Sequence[Corpus],
        rules: tuple[Pipeline, HeldOut, bool],
        count: Callable[[], Job[WordTable]],
    ) -> Job[WordTable]:
        """Return the table of corpora under a pipeline, a held-out rule and `word_counts`."""
        key = (*((it.sha256, it.weight, it.is_read_as_sentences) for it in corpora), rules)
        if (table := self._tables.get(key)) is None:
            self._tables = self._others(key)
            table = yield from count()
        self._tables = self._others(key) | {key: table}
        return table

    def _others(self, latest: object) -> dict[object, WordTable]:
        kept = [item for item in self._tables.items() if item[0] != latest][1 - _MOST_TABLES :]
        while sum(it.words.values.nbytes + 2 * it.counts.nbytes for _, it in kept) > _MOST_BYTES:
            del kept[0]
        return dict(kept)
