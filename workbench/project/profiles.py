"""Corpus profiles, kept so that a large corpus is analysed only once."""

from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa

from workbench.analysis.corpus.profile import Profile, analyse
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.project import archives, schema
from workbench.project.corpora import Corpus, read_blocks
from workbench.project.database import Database


def profile_of(
    database: Database,
    corpus: Corpus,
    schedule: Callable[[Job[Profile]], Job[Profile]] = lambda job: job,
) -> Job[Profile]:
    """`schedule` may delay the analysis, which needs kernels. A stored profile needs none."""
    with database.reading() as connection:
        query = sa.select(schema.profiles.c.arrays).filter_by(corpus_id=corpus.id)
        packed = connection.scalar(query)
    # One that is missing, damaged or of another shape is simply made again.
    with suppress(ValueError, TypeError):
        return Profile(**archives.unpack_arrays(packed))
    profile = yield from schedule(analyse(read_blocks(database, [corpus])))
    row = {"corpus_id": corpus.id, "arrays": archives.pack_arrays(vars(profile))}
    # A project that cannot be written can still be looked at.
    with suppress(WorkbenchError), database.writing() as connection:
        connection.execute(schema.profiles.insert().prefix_with("OR REPLACE").values(row))
    return profile
