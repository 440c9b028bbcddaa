"""A tokenizer is packed here into the columns of its experiment's row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import msgspec

from workbench.formats.stored import from_stored, to_stored
from workbench.project.storage import archives
from workbench.text.totals import TextTotals
from workbench.tokenizer.record import Source, TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.plan import PLAN_VERSION

_RECORD_ARRAYS = ("sizes", "tokens", "unknown")
_STEP = "steps."
_RESULTS = ("seconds", "counting_seconds", "trained_to", "was_stopped", "shortfall", "sample_flag")


class _PlanSources(msgspec.Struct):
    """This is the part of a stored plan that a listing needs."""

    sources: tuple[Source, ...]


def pack(tokenizer: Tokenizer) -> dict[str, Any]:
    """Return the columns `algorithm`, `spec`, `plan`, `results` and `arrays`."""
    spec, arrays = to_stored(tokenizer.spec)
    row: dict[str, Any] = {"algorithm": tokenizer.algorithm, "spec": spec}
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
    return Tokenizer(from_stored(row["spec"], arrays), record)


def sources_in(plan: bytes | None) -> tuple[Source, ...]:
    """Return the sources in a stored plan's JSON. A damaged one has none."""
    with suppress(ValueError, msgspec.MsgspecError):
        return msgspec.json.decode(plan or b"", type=_PlanSources).sources
    return ()
