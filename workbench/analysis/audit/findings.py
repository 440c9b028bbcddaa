"""An audit lists each kind of finding with its tokens, and the probes."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.analysis.audit.kinds import KINDS, LONGEST_USUAL, FindingKind
from workbench.analysis.audit.probes import probe
from workbench.analysis.audit.secrets import find_secrets
from workbench.base.jobs import Job, Progress
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT, ID, Figure
from workbench.text.blocks import Block
from workbench.tokenizer.display import TOKEN, token_text
from workbench.tokenizer.reach import texts_of, unreachable
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, readable

_BYTES_OF_UTF8 = [it for it in range(0xF5) if it not in (0xC0, 0xC1)]
_EXAMPLES = 4


@dataclass(frozen=True)
class Finding:
    """All that an audit found of one kind."""

    kind: FindingKind
    count: int | None
    """How many tokens, bytes or secrets there are, or None if that takes a text to tell."""
    ids: Sequence[int] = ()
    notes: Sequence[str] = ()
    """Perhaps a note on each token. Missing bytes have only these."""


@dataclass(frozen=True)
class Audit:
    """The findings about a tokenizer by their names, and a table of the probes."""

    tokenizer: Tokenizer
    findings: Mapping[str, Finding]
    probes: Table

    def summary(self) -> Table:
        """Return a row for each kind of finding."""
        rows = []
        for name, found in self.findings.items():
            shown = [token_text(self.tokenizer.vocabulary, it) for it in found.ids[:_EXAMPLES]]
            examples = dict.fromkeys(found.notes) if name in ("secrets", "missing_bytes") else shown
            count = Figure(found.count, COUNT, instead="needs text" * (found.count is None))
            rows.append(
                (found.kind.title, count, "  ".join(it[:40] for it in [*examples][:_EXAMPLES]))
            )
        columns = [
            Column("finding", "Finding", width="Missing bytes "),
            Column("count", "Count", COUNT, width="needs text"),
            Column("examples", "Such as"),
        ]
        return Table("Findings", columns, rows)

    def tokens(self, name: str) -> Table:
        """Return a row for each token of one finding. The notes say why it matters."""
        found, vocabulary = self.findings[name], self.tokenizer.vocabulary

        def row(at: int) -> Row:
            note = found.notes[at] if found.notes else ""
            return (
                (found.ids[at], token_text(vocabulary, found.ids[at]), note)
                if found.ids
                else (None, "", note)
            )

        columns = [Column("id", "Id", ID), TOKEN, Column("note", "Note")]
        rows = LazyRows(range(len(found.ids or found.notes)), row)
        return Table(found.kind.title, columns, rows, notes=[found.kind.why, found.kind.mend])

    def as_json(self) -> dict[str, Any]:
        """Return everything as plain values. The pieces are as an edit takes them."""
        findings = {
            name: {"count": it.count, "why": it.kind.why, "mend": it.kind.mend}
            | {"ids": it.ids, "pieces": self.tokenizer.pieces(it.ids), "notes": it.notes}
            for name, it in self.findings.items()
        }
        keys = [column.key for column in self.probes.columns]
        probes = [dict(zip(keys, row, strict=True)) for row in self.probes.rows]
        return {"findings": findings, "probes": probes, "probe_notes": self.probes.notes}


def audit(tokenizer: Tokenizer, corpus: Iterable[Block] | None = None) -> Job[Audit]:
    """Audit a tokenizer. A corpus, which is read twice, shows unused tokens and more secrets."""
    yield Progress("Reading the tokens")
    vocabulary, texts = tokenizer.vocabulary, texts_of(tokenizer.vocabulary)
    ids = np.sort(vocabulary.ordinary_ids)
    spelled = dict(zip(ids.tolist(), vocabulary.token_bytes(ids), strict=True))
    present = {it[0] for it in spelled.values() if len(it) == 1}
    missing = [readable(bytes([it]), Kind.BYTE) for it in _BYTES_OF_UTF8 if it not in present]
    secrets = yield from find_secrets(tokenizer, corpus or ())
    of_secrets = [(at, str(secret)) for secret in secrets for at in secret.ids]
    found: dict[str, dict[int, str]] = {
        "partial_utf8": {at: "" for at, it in spelled.items() if len(it) > 1 and at not in texts},
        "unreachable": dict.fromkeys((yield from unreachable(tokenizer)).tolist(), ""),
        "overlong": {
            at: f"{len(it):,} characters" for at, it in texts.items() if len(it) > LONGEST_USUAL
        },
        "duplicates": _duplicates(tokenizer, texts),
        "secrets": dict(of_secrets),
    }
    if corpus is not None:
        counts = (yield from tokenizer.engine.usage(corpus)).counts
        found["unused"] = dict.fromkeys(ids[counts[ids] == 0].tolist(), "")
    findings = {name: Finding(kind, None) for name, kind in KINDS.items()}
    for name, notes in found.items():
        count = len(secrets if name == "secrets" else notes)
        findings[name] = Finding(
            KINDS[name], count, [*notes], [*notes.values()] * any(notes.values())
        )
    findings["missing_bytes"] = Finding(KINDS["missing_bytes"], len(missing), (), missing)
    return Audit(tokenizer, findings, probe(tokenizer))


def _duplicates(tokenizer: Tokenizer, texts: Mapping[int, str]) -> dict[int, str]:
    """Return the tokens that NFKC turns into another token's text, each with a note of that one."""
    _, *flags = tokenizer.vocabulary.spell(np.array([*texts], np.int32))
    marks = zip(*(it.tolist() for it in flags), strict=True)
    groups: dict[object, list[int]] = {}
    for (at, text), mark in zip(texts.items(), marks, strict=True):
        groups.setdefault((unicodedata.normalize("NFKC", text), mark), []).append(at)
    notes: dict[int, str] = {}
    for alike in (it for it in groups.values() if len(it) > 1):
        usual = min(alike, key=lambda at: not unicodedata.is_normalized("NFKC", texts[at]))
        note = f"like {token_text(tokenizer.vocabulary, usual)}"
        # A byte that stands alone is needed, whatever character it spells.
        notes |= {at: note for at in alike if at != usual and len(texts[at].encode()) > 1}
    return dict(sorted(notes.items()))
