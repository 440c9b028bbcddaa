"""Experiments in a project: a tokenizer, with its settings, history and results."""

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any
from zipfile import BadZipFile

import numpy as np
import sqlalchemy as sa

from workbench.corpus.compression import compress
from workbench.errors import WorkbenchError
from workbench.models.alphabets import ByteAlphabet, CharacterAlphabet
from workbench.models.record import TrainingRecord
from workbench.models.reserved import Reserved
from workbench.models.tokenizer import Basis, Tokenizer
from workbench.project import names, schema
from workbench.project.corpora import Corpus, list_corpora, unpack
from workbench.project.database import Database
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.totals import TextTotals
from workbench.training.choices import ALGORITHMS
from workbench.version import VERSION

_RECORD_ARRAYS = ("sizes", "tokens", "unknown")
_STEP = "steps."
_LARGEST_ARRAYS_BYTES = 1 << 30


@dataclass(frozen=True)
class Experiment:
    name: str
    algorithm: str
    vocab_size: int
    bytes_per_token: float | None
    """On the held-out text, or on the training text if none was held out."""
    corpora: tuple[Corpus, ...]
    """Those of the project that it was trained on."""
    created: str
    id: int = field(repr=False)


def list_experiments(connection: sa.Connection) -> list[Experiment]:
    corpus_with_id = {corpus.id: corpus for corpus in list_corpora(connection)}
    corpora = defaultdict(list)
    links = schema.experiment_corpora
    for link in connection.execute(links.select().order_by(links.c.position)):
        corpora[link.experiment_id].append(corpus_with_id[link.corpus_id])
    listed = ("id", "name", "algorithm", "vocab_size", "bytes_per_token", "created")
    rows = connection.execute(sa.select(*(schema.experiments.c[c] for c in listed)).order_by("id"))
    return [Experiment(**row._asdict(), corpora=tuple(corpora[row.id])) for row in rows]


def add_experiment(
    connection: sa.Connection,
    name: str,
    tokenizer: Tokenizer,
    corpora: Sequence[Corpus],
    *,
    name_is_given: bool,
) -> Experiment:
    listed: dict[str, Any] = {
        "name": names.free_name(connection, schema.experiments, name, numbered=not name_is_given),
        "algorithm": tokenizer.algorithm,
        "vocab_size": tokenizer.vocab_size,
        "bytes_per_token": tokenizer.bytes_per_token,
        "created": names.now(),
    }
    row = listed | _pack(tokenizer) | {"program_version": VERSION}
    experiment_id = connection.execute(schema.experiments.insert().values(row)).lastrowid
    for position, corpus in enumerate(corpora):
        link = {"experiment_id": experiment_id, "position": position, "corpus_id": corpus.id}
        connection.execute(schema.experiment_corpora.insert().values(link))
    return Experiment(**listed, corpora=tuple(corpora), id=experiment_id)


def load_experiment(database: Database, experiment: Experiment) -> Tokenizer:
    if experiment.algorithm not in ALGORITHMS:
        raise WorkbenchError(
            f"“{experiment.name}” uses the algorithm {experiment.algorithm}, which this version "
            "lacks. Upgrade the program to open it."
        )
    with database.reading() as connection:
        row = connection.execute(schema.experiments.select().filter_by(id=experiment.id)).one()
    try:
        return _unpack(row, unpack(database, row.arrays, _LARGEST_ARRAYS_BYTES, row.name))
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile) as error:
        raise database.damaged(f"“{experiment.name}”") from error


def _pack(tokenizer: Tokenizer) -> dict[str, Any]:
    arrays, alphabet = tokenizer.arrays(), None
    if isinstance(tokenizer.alphabet, CharacterAlphabet):
        alphabet = asdict(tokenizer.alphabet)
        arrays["characters"] = alphabet.pop("characters")
    basis = {"pipeline": asdict(tokenizer.pipeline), "reserved": asdict(tokenizer.reserved)}
    row: dict[str, Any] = {"model": basis | {"alphabet": alphabet}}
    if record := tokenizer.record:
        arrays |= {name: getattr(record, name) for name in _RECORD_ARRAYS}
        arrays |= {_STEP + name: column for name, column in record.steps.items()}
        row["settings"] = record.settings
        row["results"] = {
            "totals": [asdict(side) for side in record.totals],
            "seconds": record.seconds,
            "shortfall": record.shortfall,
        }
    archive = io.BytesIO()
    np.savez(archive, **arrays)  # type: ignore[arg-type]
    return row | {"arrays": compress(archive.getvalue())}


def _unpack(row: Any, archive: bytes) -> Tokenizer:
    arrays = dict(np.load(io.BytesIO(archive), allow_pickle=False))
    record = None
    if row.results is not None:
        training, held_out = (TextTotals(**side) for side in row.results["totals"])
        steps = [name for name in arrays if name.startswith(_STEP)]
        record = TrainingRecord(
            settings=row.settings,
            totals=(training, held_out),
            steps={name.removeprefix(_STEP): arrays.pop(name) for name in steps},
            seconds=row.results["seconds"],
            shortfall=row.results["shortfall"],
            **{name: arrays.pop(name) for name in _RECORD_ARRAYS},
        )
    stored, characters = row.model["pipeline"], row.model["alphabet"]
    normalizer, specials = Normalizer(**stored["normalizer"]), tuple(stored["special_tokens"])
    basis = Basis(
        row.algorithm,
        Pipeline(stored["pattern"], normalizer, specials, stored["spaces"]),
        Reserved(**row.model["reserved"]),
        CharacterAlphabet(arrays.pop("characters"), **characters) if characters else ByteAlphabet(),
    )
    tokenizer: Tokenizer = ALGORITHMS[row.algorithm].model_class(basis, record, **arrays)
    return tokenizer
