"""Format 4 adds the trash, tags, corpora's passages, and experiments' specs, plans and checksums.

Format 3 held documents out whole, and trained on parallel text with its line ends. Its experiments
record that here, so that they rerun to the same vocabularies.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import regex
import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

from workbench.base.jobs import finish
from workbench.families.catalogue import ALGORITHMS
from workbench.formats.catalogue import FORMATS
from workbench.formats.stored import to_stored
from workbench.project.storage import archives
from workbench.tokenizer.spec import Config
from workbench.tokenizer.template import Template

_LONGEST_PASSAGE, _HASHED_BYTES_IN_FORMAT_3 = 2048, 1 << 16
_CHECKED = ("algorithm", "vocab_size", "bytes_per_token", "spec", "plan", "results")
_USES = ("name", "sha256", "weight", "language", "role", "held_out")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)
"""A damaged row is left as it is, so that the rest of the project still opens."""


def upgrade() -> None:
    """Change the tables, and work out the new columns from the old ones."""
    # From now on, `PRAGMA user_version` alone says which format a file has.
    op.drop_table("alembic_version")
    rebuilt = {"sqlite_autoincrement": True}
    with op.batch_alter_table("experiments", recreate="always", table_kwargs=rebuilt) as table:
        for column in (
            sa.Column("flag", sa.Text, nullable=False, server_default=""),
            sa.Column("held_out_share", sa.Float),
            sa.Column("tags", sa.JSON, nullable=False, server_default="[]"),
            sa.Column("checksum", sa.Text),
            _deleted(),
            sa.Column("parent_id", sa.Integer),
        ):
            table.add_column(column, insert_before="model")
        table.alter_column("model", new_column_name="spec")
        table.alter_column("settings", new_column_name="plan")
        _free_deleted_names(table, "experiments")
    with op.batch_alter_table("corpora", recreate="always", table_kwargs=rebuilt) as table:
        table.add_column(_deleted())
        _free_deleted_names(table, "corpora")
    # These were worked out by other rules, and are made again when they are needed.
    op.execute("DELETE FROM profiles")
    op.execute("DELETE FROM measurements")

    run = op.get_bind().exec_driver_sql
    unchanged = set()
    for corpus in run("SELECT * FROM corpora WHERE name IS NOT NULL").all():
        with suppress(*_DAMAGE):
            totals = json.loads(corpus.totals)
            totals["passages"] = totals["documents"] + _least_cuts(corpus.id)
            run("UPDATE corpora SET totals = ? WHERE id = ?", (json.dumps(totals), corpus.id))
            if totals["passages"] == totals["documents"]:
                unchanged.add(corpus.sha256)
    sources, held_out_whole = defaultdict(list), set()
    for link in run("SELECT * FROM experiment_corpora ORDER BY position").all():
        source = {name: getattr(link, name) for name in _USES}
        if link.sha256 not in unchanged:
            source["held_out"] = 0
            held_out_whole.add(link.experiment_id)
        sources[link.experiment_id].append(source | {"with_line_ends": link.role == "training"})
    with op.batch_alter_table("experiment_corpora", recreate="always") as table:
        for name in _USES[1:]:
            table.drop_column(name)
    for number in run("SELECT id FROM experiments").scalars().all():
        row = run("SELECT * FROM experiments WHERE id = ?", (number,)).one()._asdict()
        with suppress(*_DAMAGE):
            changes = _upgraded(row, sources[number], is_held_out_whole=number in held_out_whole)
            assignments = ", ".join(f"{name} = :{name}" for name in changes)
            run(f"UPDATE experiments SET {assignments} WHERE id = :id", changes | {"id": number})


def _deleted() -> sa.Column[int]:
    return sa.Column("deleted", sa.Integer, nullable=False, server_default="0")


def _free_deleted_names(table: BatchOperations, name: str) -> None:
    table.drop_constraint(f"uq_{name}_name")
    table.create_unique_constraint(f"uq_{name}_name", ["name", "deleted"])


def _least_cuts(corpus_id: int) -> int:
    """Return how often passages must cut the corpus's documents, at the least."""
    query = "SELECT data FROM blocks WHERE corpus_id = ? ORDER BY position"
    cuts = begun = 0
    with suppress(ValueError), op.get_bind().exec_driver_sql(query, (corpus_id,)) as rows:
        for (packed,) in rows:
            text = np.frombuffer(archives.unpack(packed, 1 << 26), np.uint8)
            ends = np.flatnonzero(text == 0xFF)
            lengths = np.diff(ends, prepend=-1 - begun, append=len(text)) - 1
            cuts += int((np.maximum(lengths[:-1] - 1, 0) // _LONGEST_PASSAGE).sum())
            begun = int(lengths[-1])
    return cuts


def _upgraded(
    row: dict[str, Any], sources: list[Any], *, is_held_out_whole: bool
) -> dict[str, Any]:
    for name in ("spec", "plan", "results"):
        row[name] = row[name] and json.loads(row[name])
    changes: dict[str, Any] = {}
    arrays = archives.unpack_arrays(row["arrays"])
    if (settings := row["plan"]) and (results := row["results"]):
        pipeline = row["spec"]["pipeline"]
        if pipeline["pattern"] != settings["pattern"]:
            raise ValueError("One of the pattern's two copies is damaged.")
        if is_held_out_whole and settings["held_out"]:
            settings["longest_passage"] = _HASHED_BYTES_IN_FORMAT_3
        training, held_out = (side["bytes"] for side in results["totals"])
        place = arrays["sizes"] == row["vocab_size"], int(held_out > 0)
        unknown = arrays["unknown"][place].sum() / max(arrays["tokens"][place].sum(), 1)
        may_change = pipeline["spaces"] == "dropped" or any(pipeline["normalizer"].values())
        results["sample_flag"] = "*" if may_change else ""
        row["plan"] = {"version": 1, "sources": sources, "settings": settings}
        changes = {
            "plan": json.dumps(row["plan"]),
            "results": json.dumps(results),
            "flag": "†" if unknown >= 0.005 else "*" if unknown or may_change else "",
            "held_out_share": held_out / (training + held_out),
        }
    row["spec"] = _spec(row, arrays)
    changes |= {
        "algorithm": row["algorithm"],
        "spec": json.dumps(row["spec"]),
        "arrays": archives.pack_arrays(arrays),
    }
    checked = json.dumps([row[name] for name in _CHECKED]).encode()
    return changes | {"checksum": hashlib.sha256(checked).hexdigest()}


def _spec(row: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """Return version 1 of the spec for a model of format 3, and put its ids into `arrays`."""
    model, extras = row["spec"], row["spec"].get("extras") or {}
    roles = model.get("roles")
    ends = [
        ((roles or {}).pop(f"add_{it}", False) and roles[it]) or None for it in ("start", "end")
    ]
    config = {"roles": roles, "origin": model.get("origin") or ""}
    config["handed_on"] = extras.get("settings", {})
    template = msgspec.to_builtins(Template().with_ends(*ends))
    spec = {"version": 1, "template": template, "config": config}
    if "library" in model:
        spec["library"] = model["library"].replace("tokenizers", "huggingface")
        with suppress(*_DAMAGE):
            return _read_again(spec, ends, row, arrays)
        return spec
    pipeline, reserved = model["pipeline"], model["reserved"]
    count, size = len(reserved["tokens"]), row["vocab_size"]
    ids = np.roll(np.arange(size, dtype=np.int32), 0 if reserved["first"] else count)
    if "published_ids" in arrays:
        ids[np.argsort(arrays.pop("published_ids")[:size])] = np.arange(size)
        arrays["ids"] = ids[count:]
    kinds = dict.fromkeys(reserved.get("unused", ()), "unused") | {reserved["unknown"]: "unknown"}
    plain = set(extras.get("plain_tokens", ()))
    spaces = {"dropped": ["WhitespaceSplit"], "prefixed": ["PrefixSpace"]}
    at_ends = ALGORITHMS[row["algorithm"]].class_of("model").marks_word_ends
    decoders: dict[str, Any] = {
        "dropped": {"type": "join-words", "at_ends": at_ends},
        "prefixed": {"type": "strip-prefix"},
    }
    return spec | {
        "algorithm": row["algorithm"],
        "normalizers": _normalizers(**pipeline["normalizer"]),
        "splitters": [
            *({"type": step} for step in spaces.get(pipeline["spaces"], ())),
            {"type": "Split", "pattern": pipeline["pattern"]},
        ],
        "model": {"alphabet": model["alphabet"]},
        "added_tokens": [
            {"id": at, "text": text, "kind": kinds.get(text, "special"), "is_plain": text in plain}
            | {"is_found": text not in kinds}
            for at, text in sorted(zip(ids.tolist(), reserved["tokens"], strict=False))
        ],
        "decoder": decoders.get(pipeline["spaces"], {"type": "concatenate"}),
    }


def _read_again(
    spec: dict[str, Any], ends: list[Any], row: dict[str, Any], arrays: dict[str, Any]
) -> dict[str, Any]:
    """Read the files of an import that its library ran, since our engine can now run most."""
    files = [arrays[name].tobytes() for name in sorted(arrays)]
    read = finish(FORMATS[spec["library"]].reader.read_kept(files))
    kept = msgspec.convert(spec["config"], Config)
    origin = regex.sub(r"The \w+ library runs this tokenizer.*?\.(?: |$)", "", kept.origin).strip()
    read = msgspec.structs.replace(read, template=read.template.with_ends(*ends)).configured(
        roles=kept.roles, handed_on=kept.handed_on, origin=f"{origin} {read.config.origin}".strip()
    )
    document, own_arrays = to_stored(read)
    row["algorithm"] = read.algorithm
    arrays.clear()
    arrays.update(own_arrays)
    return document


def _normalizers(form: str | None, lowercase: bool, strip_accents: bool) -> list[dict[str, str]]:
    recent = {"\u32ff": "令和", "\U0001f16c": "MR"} if form == "nfkc" else {}
    steps = [{"type": "Replace", "pattern": old, "content": new} for old, new in recent.items()]
    if strip_accents:
        steps.append({"type": "UnicodeForm", "form": "NFKD" if recent else "NFD"})
        steps.append({"type": "StripMarks"})
    if form:
        steps.append({"type": "UnicodeForm", "form": form.upper()})
    return steps + [{"type": "Lowercase"}] * lowercase
