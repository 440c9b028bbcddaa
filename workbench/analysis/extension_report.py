"""What extending a tokenizer gained, and what it disturbed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from workbench.analysis.metrics import percentage
from workbench.jobs import Job, Progress
from workbench.models.foreign import UNCUT
from workbench.models.tokenizer import Tokenizer
from workbench.text.batches import HELD_OUT, batches
from workbench.text.blocks import Block
from workbench.wording import counted


class Check(NamedTuple):
    """Text that an extension should leave as it was."""

    name: str
    corpus: Iterable[Block]


def with_report(extended: Tokenizer, check: Check | None) -> Job[Tokenizer]:
    """The report becomes its origin. A tokenizer that extends none is left as it is."""
    record = extended.record
    if record is None or "extends" not in record.settings:
        return extended
    before, after = record.tokens[[0, -1], record.judged_side].tolist()
    text = "held-out" if record.judged_side == HELD_OUT else "training"
    added = counted(extended.vocab_size - extended.min_size, "token")
    report = (
        f"Extending “{record.settings['extends']}” by {added} saves "
        f"{percentage(1 - after / max(before, 1))} of the tokens on the {text} text."
    )
    if check:
        report += f" {(yield from _changes(extended, check))}"
    return extended.with_basis(origin=report)


def _changes(extended: Tokenizer, check: Check) -> Job[str]:
    """New merges come after all old ones, so a document changes just if it gets shorter."""
    base = extended.at_size(extended.min_size)
    documents = changed = before = after = 0
    for batch in batches(check.corpus, UNCUT, 0):
        if batch.data:
            old, new = (each.encode_documents(batch.data).lengths for each in (base, extended))
            documents, changed = documents + len(old), changed + int(np.count_nonzero(old != new))
            before, after = before + int(old.sum()), after + int(new.sum())
        yield Progress("Checking what changed", batch.fraction)
    return (
        f"On “{check.name}” it changes {changed:,} of {counted(documents, 'document')} "
        f"({percentage(changed / max(documents, 1))}), and {before:,} tokens become {after:,}."
    )
