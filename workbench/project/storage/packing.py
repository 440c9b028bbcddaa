"""A tokenizer is packed here into the columns of its experiment's row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from workbench.formats.stored import from_stored, to_stored
from workbench.project.storage import archives
from workbench.text.ragged import Ragged
from workbench.text.totals import TextTotals
from workbench.tokenizer.id_map import IdMap, Parent
from workbench.tokenizer.record import Source, TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.plan import PLAN_VERSION

_RECORD_ARRAYS = ("sizes", "tokens", "unknown")
_STEP = "steps."
_RESULTS = (
    *("seconds", "counting_seconds", "trained_to", "was_stopped", "shortfall", "sample_flag"),
    *("base_tokens", "overlap"),
)


class _Parent(msgspec.Struct):
    name: str


class _Listed(msgspec.Struct):
    """This is the part of a stored plan that a listing needs."""

    sources: tuple[Source, ...]
    parent: _Parent | None = None


def pack(tokenizer: Tokenizer) -> dict[str, Any]:
    """Return the columns `algorithm`, `spec`, `plan`, `results` and `arrays`."""
    spec, arrays = to_stored(tokenizer.spec)
    row: dict[str, Any] = {"algorithm": tokenizer.algorithm, "spec": spec}
    record, parent = tokenizer.record, tokenizer.parent
    if record or parent:
        row["plan"] = {"version": PLAN_VERSION, "sources": msgspec.to_builtins(tokenizer.sources)}
    if parent:
        row["plan"]["parent"] = {"name": parent.name, "size": parent.id_map.old_size}
        arrays |= {"old_ids": parent.id_map.rows.values, "old_id_bounds": parent.id_map.rows.bounds}
    if record:
        arrays |= {name: getattr(record, name) for name in _RECORD_ARRAYS}
        arrays |= {_STEP + name: column for name, column in record.steps.items()}
        row["plan"]["settings"] = record.settings
        row["results"] = {name: getattr(record, name) for name in _RESULTS}
        row["results"]["totals"] = [asdict(side) for side in record.totals]
    return row | {"arrays": archives.pack_arrays(arrays)}


def unpack(row: Mapping[str, Any], sources: Sequence[Source] = ()) -> Tokenizer:
    """Return the tokenizer that `pack` packed, with `sources` in its record."""
    arrays: dict[str, Any] = archives.unpack_arrays(row["arrays"])
    record = parent = None
    if named := (row.get("plan") or {}).get("parent"):
        id_map = IdMap(named["size"], Ragged(arrays.pop("old_ids"), arrays.pop("old_id_bounds")))
        parent = Parent(named["name"], id_map, tuple(sources))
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
    return Tokenizer(from_stored(row["spec"], arrays), record, parent=parent)


def sources_and_parent(plan: bytes | None) -> tuple[tuple[Source, ...], str | None]:
    """Return the sources and the parent's name in a stored plan's JSON. A damaged one has none."""
    with suppress(ValueError, msgspec.MsgspecError):
        listed = msgspec.json.decode(plan or b"", type=_Listed)
        return listed.sources, listed.parent.name if listed.parent else None
    return (), None
