"""A tokenizer is packed here into the columns of its experiment's row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from workbench.families.catalogue import ALGORITHMS
from workbench.formats import loading
from workbench.project.storage import archives
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.totals import TextTotals
from workbench.tokenizer.alphabets import ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.record import Source, TrainingRecord
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.tokenizer import Basis, Tokenizer
from workbench.training.plan import PLAN_VERSION

_RECORD_ARRAYS = ("sizes", "tokens", "unknown")
_STEP = "steps."
_RESULTS = ("seconds", "counting_seconds", "trained_to", "was_stopped", "shortfall", "sample_flag")


class _PlanSources(msgspec.Struct):
    sources: tuple[Source, ...]


def pack(tokenizer: Tokenizer) -> dict[str, Any]:
    """Return the columns `algorithm`, `model`, `plan`, `results` and `arrays`."""
    model, arrays = _pack_model(tokenizer)
    row: dict[str, Any] = {"algorithm": tokenizer.algorithm, "model": model}
    if record := tokenizer.record:
        arrays |= {name: getattr(record, name) for name in _RECORD_ARRAYS}
        arrays |= {_STEP + name: column for name, column in record.steps.items()}
        sources = msgspec.to_builtins(record.sources)
        row["plan"] = {"version": PLAN_VERSION, "sources": sources, "settings": record.settings}
        row["results"] = {name: getattr(record, name) for name in _RESULTS}
        row["results"]["totals"] = [asdict(side) for side in record.totals]
    return row | {"arrays": archives.pack_arrays(arrays)}


def unpack(row: Mapping[str, Any], sources: Sequence[Source] = ()) -> Tokenizer:
    """Return the tokenizer that `pack` packed, with `sources` in its record."""
    arrays: dict[str, Any] = archives.unpack_arrays(row["arrays"])
    record = None
    if results := row.get("results"):
        training, held_out = (TextTotals(**side) for side in results["totals"])
        steps = [name for name in arrays if name.startswith(_STEP)]
        record = TrainingRecord(
            settings=row["plan"]["settings"],
            sources=tuple(sources),
            totals=(training, held_out),
            steps={name.removeprefix(_STEP): arrays.pop(name) for name in steps},
            **{name: results[name] for name in _RESULTS if name in results},
            **{name: arrays.pop(name) for name in _RECORD_ARRAYS},
        )
    return _unpack_model(row["algorithm"], row["model"], arrays, record)


def sources_in(plan: bytes | None) -> tuple[Source, ...]:
    """Return the sources in a stored plan's JSON. A damaged one has none."""
    with suppress(ValueError, msgspec.MsgspecError):
        return msgspec.json.decode(plan or b"", type=_PlanSources).sources
    return ()


def _pack_model(tokenizer: Tokenizer) -> tuple[dict[str, Any], dict[str, Any]]:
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
    return model, arrays


def _unpack_model(
    algorithm: str, model: dict[str, Any], arrays: dict[str, Any], record: TrainingRecord | None
) -> Tokenizer:
    if "library" in model:
        files = [arrays[name].tobytes() for name in sorted(arrays)]
        tokenizer: Tokenizer = loading.reopen(model["library"], files)
    else:
        tokenizer = ALGORITHMS[algorithm].model_class(
            _basis(algorithm, model, arrays), record, **arrays
        )
    roles, origin, extras = map(model.get, ("roles", "origin", "extras"))
    return tokenizer.with_basis(roles=roles and Roles(**roles), origin=origin or "", extras=extras)


def _basis(algorithm: str, model: dict[str, Any], arrays: dict[str, Any]) -> Basis:
    stored, characters = model["pipeline"], model["alphabet"]
    normalizer, specials = Normalizer(**stored["normalizer"]), tuple(stored["special_tokens"])
    return Basis(
        algorithm,
        Pipeline(stored["pattern"], normalizer, specials, stored["spaces"]),
        Reserved(**model["reserved"]),
        CharacterAlphabet(arrays.pop("characters"), **characters) if characters else ByteAlphabet(),
        arrays.pop("published_ids", None),
    )
