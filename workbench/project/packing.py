"""A tokenizer as the columns of its experiment's row."""

from dataclasses import asdict
from typing import Any

from workbench.families.catalogue import ALGORITHMS
from workbench.formats import loading
from workbench.project import archives
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.totals import TextTotals
from workbench.tokenizer.alphabets import ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.tokenizer import Basis, Tokenizer

_RECORD_ARRAYS = ("sizes", "tokens", "unknown")
_STEP = "steps."
_RESULTS = ("seconds", "counting_seconds", "trained_to", "was_stopped", "shortfall", "sample_flag")


def pack(tokenizer: Tokenizer) -> dict[str, Any]:
    arrays, alphabet = tokenizer.arrays(), None
    if isinstance(tokenizer.alphabet, CharacterAlphabet):
        alphabet = asdict(tokenizer.alphabet)
        arrays["characters"] = alphabet.pop("characters")
    basis = {"pipeline": asdict(tokenizer.pipeline), "reserved": asdict(tokenizer.reserved)}
    model: dict[str, Any] = basis | {"alphabet": alphabet}
    if isinstance(tokenizer, ForeignTokenizer):
        model = {"library": tokenizer.library}
    elif tokenizer.basis.published_ids is not None:
        arrays["published_ids"] = tokenizer.basis.published_ids
    roles = tokenizer.basis.roles and asdict(tokenizer.basis.roles)
    model |= {"roles": roles, "origin": tokenizer.origin, "extras": tokenizer.basis.extras}
    row: dict[str, Any] = {"model": model}
    if record := tokenizer.record:
        arrays |= {name: getattr(record, name) for name in _RECORD_ARRAYS}
        arrays |= {_STEP + name: column for name, column in record.steps.items()}
        row["settings"] = record.settings
        row["results"] = {name: getattr(record, name) for name in _RESULTS}
        row["results"]["totals"] = [asdict(side) for side in record.totals]
    return row | {"arrays": archives.pack_arrays(arrays)}


def unpack(row: Any) -> Tokenizer:
    arrays = archives.unpack_arrays(row.arrays)
    if "library" in row.model:
        files = [arrays[name].tobytes() for name in sorted(arrays)]
        tokenizer: Tokenizer = loading.reopen(row.model["library"], files)
    else:
        tokenizer = _unpack_own(row, arrays)
    roles, origin, extras = map(row.model.get, ("roles", "origin", "extras"))
    return tokenizer.with_basis(roles=roles and Roles(**roles), origin=origin or "", extras=extras)


def _unpack_own(row: Any, arrays: dict[str, Any]) -> Tokenizer:
    record = None
    if row.results is not None:
        training, held_out = (TextTotals(**side) for side in row.results["totals"])
        steps = [name for name in arrays if name.startswith(_STEP)]
        record = TrainingRecord(
            settings=row.settings,
            totals=(training, held_out),
            steps={name.removeprefix(_STEP): arrays.pop(name) for name in steps},
            **{name: row.results[name] for name in _RESULTS if name in row.results},
            **{name: arrays.pop(name) for name in _RECORD_ARRAYS},
        )
    stored, characters = row.model["pipeline"], row.model["alphabet"]
    normalizer, specials = Normalizer(**stored["normalizer"]), tuple(stored["special_tokens"])
    basis = Basis(
        row.algorithm,
        Pipeline(stored["pattern"], normalizer, specials, stored["spaces"]),
        Reserved(**row.model["reserved"]),
        CharacterAlphabet(arrays.pop("characters"), **characters) if characters else ByteAlphabet(),
        arrays.pop("published_ids", None),
    )
    tokenizer: Tokenizer = ALGORITHMS[row.algorithm].model_class(basis, record, **arrays)
    return tokenizer
