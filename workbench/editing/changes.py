"""What an extension, a trim or an edit changes in a text."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted, percentage
from workbench.text.batches import Batch
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.ragged import Ragged
from workbench.text.threads import map_in_order, thread_count
from workbench.tokenizer.id_map import IdMap
from workbench.tokenizer.tokenizer import Tokenizer

Encoder = Callable[[Batch], Ragged]

_MOST_EXAMPLES = 20
_LONGEST_EXAMPLE_BYTES = 2000


class Check(NamedTuple):
    """A check is a named text on which a tokenizer is compared with its parent."""

    name: str
    corpus: Iterable[Block]


@dataclass(frozen=True)
class Change:
    """How a text fares after a tokenizer is adapted. Empty lines are not counted."""

    text: str
    lines: int
    changed_lines: int
    tokens_before: int
    tokens: int
    unknown_before: int
    unknown: int
    examples: Sequence[str]
    """The first of the lines that are split in another way."""

    def __str__(self) -> str:
        share = percentage(self.changed_lines / max(self.lines, 1))
        unknown = f" Unknown tokens go from {self.unknown_before:,} to {self.unknown:,}."
        return (
            f"On “{self.text}” it changes {self.changed_lines:,} of {counted(self.lines, 'line')} "
            f"({share}), and {self.tokens_before:,} tokens become {self.tokens:,}."
        ) + unknown * (self.unknown != self.unknown_before)


class Adapted(NamedTuple):
    """A new tokenizer, whose origin sums up the changes."""

    tokenizer: Tokenizer
    changes: Sequence[Change]


def checked(before: Tokenizer, after: Tokenizer, checks: Iterable[Check]) -> Job[Adapted]:
    """Measure what `after` changes in each text, and add that to its origin."""
    changes, spec = [], after.spec
    for check in checks:
        changes.append((yield from change_in(before, after, check)))
        spec = spec.with_remark(str(changes[-1]))
    return Adapted(replace(after, spec=spec), changes)


def change_in(before: Tokenizer, after: Tokenizer, check: Check) -> Job[Change]:
    """Compare an adapted tokenizer with its parent on one text."""
    new_ids, pair = cast(IdMap, after.id_map).new_ids, (before, after)

    def compare(encoders: Sequence[Encoder], block: Block) -> tuple[list[int], list[bytes]]:
        lines = [*filter(None, block.data.replace(DOCUMENT_END, b"\n").split(b"\n"))]
        old, new = (encode(Batch(DOCUMENT_END.join([*lines, b""]))) for encode in encoders)
        changed = _differing(Ragged(new_ids[old.values], old.bounds), new)
        whole = [encode(Batch(block.data)).values for encode in encoders]
        unknown = (ids == it.vocabulary.unknown_id for ids, it in zip(whole, pair, strict=True))
        counts = [len(lines), len(changed), *map(len, whole), *(int(it.sum()) for it in unknown)]
        return counts, [lines[at][:_LONGEST_EXAMPLE_BYTES] for at in changed[:_MOST_EXAMPLES]]

    sums, examples = np.zeros(6, np.int64), list[str]()
    encoders = [[it.engine.batch_encoder() for it in pair] for _ in range(thread_count())]
    with closing(map_in_order(compare, after.engine.stretches(check.corpus), encoders)) as results:
        for block, found in results:
            if found:
                sums += block.weight * np.array(found[0])
                shown = found[1][: _MOST_EXAMPLES - len(examples)] * (block.weight > 0)
                examples += (line.decode(errors="ignore") for line in shown)
            yield Progress("Checking what changed", block.fraction)
    figures: list[Any] = [*sums.tolist(), examples if sums[1] else []]
    return Change(check.name, *figures)


def _differing(old: Ragged, new: Ragged) -> list[int]:
    """Return the rows that are not the same."""
    differs = old.lengths != new.lengths
    (alike,) = (~differs).nonzero()
    old, new = old.take(alike), new.take(alike)
    differs[alike] = old.sums(old.values != new.values) > 0
    return list(np.flatnonzero(differs).tolist())
