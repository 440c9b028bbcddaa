"""An extension's report says what it gained, and what it disturbed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted, percentage
from workbench.text.batches import HELD_OUT
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.tokenizer.tokenizer import Tokenizer


class Check(NamedTuple):
    """A check is a named text that an extension should leave as it was."""

    name: str
    corpus: Iterable[Block]


def with_report(extended: Tokenizer, check: Check | None) -> Job[Tokenizer]:
    """Return an extension with its report as its origin. Any other tokenizer is left as it is."""
    record = extended.record
    if record is None or "extends" not in record.settings:
        return extended
    before, after = record.tokens[[0, -1], record.judged_side].tolist()
    text = "held-out" if record.judged_side == HELD_OUT else "training"
    added = counted(extended.vocab_size - extended.history.min_size, "token")
    report = (
        f"Extending “{record.settings['extends']}” by {added} saves "
        f"{percentage(1 - after / max(before, 1))} of the tokens on the {text} text."
    )
    if check:
        report += f" {(yield from _changes(extended, check))}"
    return replace(extended, spec=extended.spec.configured(origin=report))


def _changes(extended: Tokenizer, check: Check) -> Job[str]:
    """Say what changed. New merges come after all old ones, so a changed line is a shorter one."""
    pair = (extended.at_size(extended.history.min_size), extended)
    sums = np.zeros(4, np.int64)
    for data, fraction, weight in extended.engine.stretches(check.corpus):
        if data:
            lines = filter(None, data.replace(DOCUMENT_END, b"\n").split(b"\n"))
            by_line = DOCUMENT_END.join([*lines, b""])
            old, new = (each.engine.encode_documents(by_line).lengths for each in pair)
            tokens = [len(each.engine.encode_documents(data).values) for each in pair]
            sums += weight * np.array([len(old), np.count_nonzero(old != new), *tokens])
        yield Progress("Checking what changed", fraction)
    count, changed, before, after = sums.tolist()
    return (
        f"On “{check.name}” it changes {changed:,} of {counted(count, 'line')} "
        f"({percentage(changed / max(count, 1))}), and {before:,} tokens become {after:,}."
    )
