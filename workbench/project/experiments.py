"""Experiments in a project: a tokenizer, with its settings, history and results."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION
from workbench.families.catalogue import ALGORITHMS
from workbench.project import names, packing, schema
from workbench.project.corpora import DEVELOPMENT, TRAINING, Corpus, Source, list_corpora
from workbench.project.database import Database
from workbench.tokenizer.tokenizer import Tokenizer

_USES = ("weight", "language", "role", "held_out", "with_line_ends")
_CHECKED = ("algorithm", "vocab_size", "bytes_per_token", "model", "settings", "results")
"""The arrays have a checksum of their own."""


@dataclass(frozen=True)
class Experiment:
    """It stays equal to itself when it is renamed or annotated, or loses a corpus."""

    name: str = field(compare=False)
    algorithm: str
    vocab_size: int
    bytes_per_token: float | None
    """On the held-out text, or on the training text if none was held out."""
    flag: str = field(repr=False)
    """The sign that goes with that figure."""
    held_out_share: float | None = field(repr=False)
    created: str
    program_version: str = field(repr=False)
    note: str = field(repr=False, compare=False)
    sources: tuple[Source, ...] = field(repr=False, compare=False)
    """What it was made from. Those that the project still has are of the class `Corpus`."""
    id: int = field(repr=False)

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        """What it was trained on, or nothing if any of that has been deleted."""
        return _present([source for source in self.sources if source.role == TRAINING])

    @property
    def development(self) -> tuple[Corpus, ...]:
        return _present([source for source in self.sources if source.role == DEVELOPMENT])


def _present(sources: Sequence[Source]) -> tuple[Corpus, ...]:
    present = tuple(source for source in sources if isinstance(source, Corpus))
    return present if len(present) == len(sources) else ()


def list_experiments(connection: sa.Connection, only: int | None = None) -> list[Experiment]:
    corpora = list_corpora(connection)
    with_id = {corpus.id: corpus for corpus in corpora}
    with_hash = {corpus.sha256: corpus for corpus in corpora}
    sources: dict[int, list[Source]] = defaultdict(list)
    links, table = schema.experiment_corpora, schema.experiments
    for link in connection.execute(links.select().order_by(links.c.position)):
        # The same text, imported again, stands in for a corpus that was deleted.
        corpus = with_id.get(link.corpus_id) or with_hash.get(link.sha256)
        source = corpus or Source(link.name, link.sha256)
        uses = {name: getattr(link, name) for name in _USES}
        sources[link.experiment_id].append(replace(source, **uses))
    listed = (table.c[each.name] for each in fields(Experiment) if each.name in table.c)
    query = sa.select(*listed).order_by(table.c.id)
    rows = connection.execute(query if only is None else query.filter_by(id=only))
    return [Experiment(**row._asdict(), sources=tuple(sources[row.id])) for row in rows]


def recorded_runs(database: Database) -> dict[int, dict[str, Any]]:
    """Each experiment's settings and timings, by its id, without loading any tokenizer."""
    columns = schema.experiments.c
    with database.reading() as connection:
        rows = connection.execute(sa.select(columns.id, columns.settings, columns.results)).all()
    timings = ("seconds", "counting_seconds")
    return {
        row.id: {"settings": row.settings}
        | {name: (row.results or {}).get(name) for name in timings}
        for row in rows
    }


def add_experiment(
    connection: sa.Connection,
    name: str,
    tokenizer: Tokenizer,
    sources: Sequence[Source],
    *,
    name_is_given: bool,
) -> Experiment:
    """The sources may be another project's corpora."""
    row = packing.pack(tokenizer) | {
        "algorithm": tokenizer.algorithm,
        "vocab_size": tokenizer.vocab_size,
        "bytes_per_token": tokenizer.bytes_per_token,
        "flag": tokenizer.flag,
        "held_out_share": tokenizer.held_out_share,
        "created": names.now(),
        "program_version": VERSION,
    }
    row["checksum"] = _checksum(row)
    name = names.free_name(connection, schema.experiments, name, numbered=not name_is_given)
    return _insert(connection, row | {"name": name}, sources)


def duplicate_experiment(database: Database, experiment: Experiment) -> Experiment:
    with database.writing() as connection:
        row = _row(connection, experiment)._asdict()
        name = names.free_name(connection, schema.experiments, f"{row['name']} copy", numbered=True)
        return _insert(connection, row | {"id": None, "name": name}, experiment.sources)


def delete_experiment(database: Database, experiment: Experiment) -> None:
    with database.writing() as connection:
        connection.execute(schema.experiments.delete().filter_by(id=experiment.id))


def describe_experiment(database: Database, experiment: Experiment, name: str, note: str) -> None:
    with database.writing() as connection:
        names.describe(connection, schema.experiments, experiment.id, name, note)


def load_experiment(database: Database, experiment: Experiment) -> Tokenizer:
    if experiment.algorithm not in ALGORITHMS:
        raise WorkbenchError(
            f"“{experiment.name}” uses the algorithm {experiment.algorithm}, which this version "
            "lacks. Upgrade the program to open it."
        )
    with database.reading() as connection:
        row = _row(connection, experiment)
    if row.checksum != _checksum(row._asdict()):
        raise database.damaged(f"“{experiment.name}”")
    try:
        return packing.unpack(row)
    except (ValueError, LookupError, TypeError) as error:
        raise database.damaged(f"“{experiment.name}”") from error


def _checksum(row: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([row.get(name) for name in _CHECKED]).encode()).hexdigest()


def _row(connection: sa.Connection, experiment: Experiment) -> sa.Row[Any]:
    row = connection.execute(schema.experiments.select().filter_by(id=experiment.id)).first()
    if row is None:
        raise names.deleted(experiment.name)
    return row


def _insert(
    connection: sa.Connection, row: dict[str, Any], sources: Sequence[Source]
) -> Experiment:
    experiment_id = connection.execute(schema.experiments.insert().values(row)).lastrowid
    present = list_corpora(connection)
    for position, source in enumerate(sources):
        link = schema.experiment_corpora.insert().values(
            experiment_id=experiment_id,
            position=position,
            corpus_id=next((corpus.id for corpus in present if corpus == source), None),
            name=source.name,
            sha256=source.sha256,
            **{name: getattr(source, name) for name in _USES},
        )
        connection.execute(link)
    return list_experiments(connection, only=experiment_id)[0]
