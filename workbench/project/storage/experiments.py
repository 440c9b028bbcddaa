"""An experiment is a row that holds a tokenizer with its plan, history and results."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION
from workbench.corpus.reading import DEFAULT_READING
from workbench.families.catalogue import ALGORITHMS
from workbench.formats.source import MALFORMED
from workbench.formats.stored import SPEC_VERSION
from workbench.project.items import Corpus, DeletedError, Experiment, with_text_of
from workbench.project.storage import names, packing, schema
from workbench.project.storage.corpora import list_corpora
from workbench.project.storage.database import Database
from workbench.text.blocks import to_utf8
from workbench.tokenizer.id_map import Parent
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.inputs import anchored
from workbench.training.plan import PLAN_VERSION

_CHECKED = ("algorithm", "vocab_size", "bytes_per_token", "spec", "plan", "results")
"""The columns that the checksum covers. The arrays have a checksum of their own."""


def list_experiments(
    connection: sa.Connection, folder: Path, only: int | None = None, *, in_trash: bool = False
) -> list[Experiment]:
    """Return the experiments, oldest first. Their plans' paths start from `folder`."""
    corpora = {corpus.id: corpus for corpus in list_corpora(connection)}
    table, rows = schema.experiments, connection.execute(schema.experiment_corpora.select())
    links = {(link.experiment_id, link.position): link for link in rows}

    def found(source: Source, link: Any) -> Source:
        # The same text, imported again, stands in for a corpus that was deleted.
        if corpus := (link and corpora.get(link.corpus_id)) or with_text_of(
            source, corpora.values()
        ):
            return corpus.used_as(source)
        files = tuple(anchored(folder, name) for name in source.files)
        return replace(source, name=link.name if link else source.name, files=files)

    shown = [table.c[each.name] for each in fields(Experiment) if each.name in table.c]
    query = sa.select(*shown, sa.cast(table.c.plan, sa.LargeBinary).label("sources"))
    query = query.where((table.c.deleted > 0) == in_trash).order_by(table.c.id)
    experiments, name_of = (
        [],
        {it.id: it.name for it in connection.execute(sa.select(table.c.id, table.c.name))},
    )
    for row in connection.execute(query if only is None else query.where(table.c.id == only)):
        planned, parent = packing.sources_and_parent(row.sources)
        sources = tuple(found(it, links.get((row.id, at))) for at, it in enumerate(planned))
        parent = name_of.get(row.parent_id, parent)
        experiments.append(replace(Experiment(**row._asdict()), sources=sources, parent=parent))
    return experiments


def recorded_runs(connection: sa.Connection) -> dict[int, dict[str, Any]]:
    """Return each experiment's settings and timings by its id, without loading any tokenizer."""
    columns, timings = schema.experiments.c, ("seconds", "counting_seconds")
    return {
        row.id: {"settings": (row.plan or {}).get("settings")}
        | {name: (row.results or {}).get(name) for name in timings}
        for row in connection.execute(sa.select(columns.id, columns.plan, columns.results))
    }


def add_experiment(
    connection: sa.Connection, folder: Path, name: str, tokenizer: Tokenizer, *, numbered: bool
) -> Experiment:
    """Store a tokenizer, and link it to the corpora that have its sources' text."""
    present = list_corpora(connection)
    sources = tuple(_as_stored(source, folder, present) for source in tokenizer.sources)
    if record := tokenizer.record:
        tokenizer = replace(tokenizer, record=replace(record, sources=sources))
    row = packing.pack(tokenizer) | {
        "name": names.free_name(connection, schema.experiments, name, numbered=numbered),
        "vocab_size": tokenizer.vocab_size,
        "bytes_per_token": tokenizer.bytes_per_token,
        "flag": tokenizer.flag,
        "held_out_share": tokenizer.held_out_share,
        "created": names.now(),
        "program_version": VERSION,
        "parent_id": _id_of(connection, tokenizer.parent) if tokenizer.parent else None,
    }
    links = [
        {"position": position, "corpus_id": corpus.id, "name": corpus.name}
        for position, source in enumerate(sources)
        if (corpus := with_text_of(source, present))
    ]
    return _insert(connection, folder, row | {"checksum": _checksum(row)}, links)


def _id_of(connection: sa.Connection, parent: Parent) -> int | None:
    """Return the experiment that a parent's name means, which may end in @SIZE."""
    table, size = schema.experiments, parent.id_map.old_size
    named = table.c.name.in_([parent.name, parent.name.removesuffix(f"@{size}")])
    query = sa.select(table.c.id).where(named, table.c.deleted == 0, table.c.vocab_size >= size)
    return connection.execute(query.order_by(table.c.name.desc())).scalar()


def _as_stored(source: Source, folder: Path, present: Sequence[Corpus]) -> Source:
    """Keep only the paths that a rerun needs, and of those in the project's folder only the end."""
    if with_text_of(source, present):
        return replace(source, files=(), reading=DEFAULT_READING)
    paths = map(Path, source.files)
    files = (
        it.relative_to(folder).as_posix() if it.is_relative_to(folder) else str(it) for it in paths
    )
    return replace(source, files=tuple(files))


def duplicate_experiment(database: Database, experiment: Experiment) -> Experiment:
    """Store a copy of an experiment under a name of its own."""
    with database.writing() as connection:
        row = _row(connection, experiment.id, experiment.name)
        name = names.free_name(connection, schema.experiments, f"{row['name']} copy", numbered=True)
        own = schema.experiment_corpora.select().filter_by(experiment_id=experiment.id)
        links = [link._asdict() for link in connection.execute(own)]
        return _insert(connection, database.path.parent, row | {"id": None, "name": name}, links)


def retag(
    connection: sa.Connection, chosen: Sequence[Any], add: Iterable[str], remove: Iterable[str]
) -> None:
    """Change the tags of experiments. Each keeps its own in alphabetical order."""
    added, removed = (
        {it.strip() for it in ([its] if isinstance(its, str) else its)} for its in (add, remove)
    )
    if any(not to_utf8(tag) or "," in tag for tag in added):
        raise WorkbenchError("A tag cannot be empty, or have a comma.")
    for it in chosen:
        names.change(
            connection, schema.experiments, it, {"tags": sorted({*it.tags} - removed | added)}
        )


def load_experiment(database: Database, number: int, name: str) -> Tokenizer:
    """Return the tokenizer of the experiment with an id, or refuse it by `name` as damaged."""
    with database.reading() as connection:
        row = _row(connection, number, name)
        (listing,) = list_experiments(connection, database.path.parent, number)
    if row["algorithm"] not in ALGORITHMS:
        raise _too_new(f"“{name}” uses the algorithm {row['algorithm']}, which this version lacks")
    if row["checksum"] != _checksum(row):
        raise database.damaged(f"“{name}”")
    for column, latest in (("spec", SPEC_VERSION), ("plan", PLAN_VERSION)):
        if row[column] and row[column]["version"] > latest:
            raise _too_new(f"“{name}” has a newer kind of {column}")
    try:
        return packing.unpack(row, [source.plain() for source in listing.sources])
    except MALFORMED as error:
        raise database.damaged(f"“{name}”") from error


def _too_new(cause: str) -> WorkbenchError:
    return WorkbenchError(f"{cause}. Upgrade the program to open it.")


def _checksum(row: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([row.get(name) for name in _CHECKED]).encode()).hexdigest()


def _row(connection: sa.Connection, number: int, name: str) -> dict[str, Any]:
    row = connection.execute(schema.experiments.select().filter_by(id=number, deleted=0)).first()
    if row is None:
        raise DeletedError(name)
    return row._asdict()


def _insert(
    connection: sa.Connection, folder: Path, row: dict[str, Any], links: list[dict[str, Any]]
) -> Experiment:
    number = connection.execute(schema.experiments.insert().values(row)).lastrowid
    for link in links:
        connection.execute(schema.experiment_corpora.insert(), link | {"experiment_id": number})
    return list_experiments(connection, folder, number)[0]
