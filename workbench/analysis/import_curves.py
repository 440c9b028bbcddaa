"""The size curve of a tokenizer that came without one, measured on any corpus."""

import numpy as np

from workbench.analysis.vocabulary import usage_in
from workbench.jobs import Job
from workbench.kernels import Int64s
from workbench.models.bpe import Bpe
from workbench.models.record import TrainingRecord
from workbench.models.tokenizer import Tokenizer
from workbench.text.counting import WordTable
from workbench.training.measuring import count_tokens, sizes_to_measure


def with_curve(tokenizer: Tokenizer, table: WordTable) -> Job[Tokenizer]:
    """The record is for plotting alone: it has no settings. All text is on the training side."""
    steps = {}
    if isinstance(tokenizer, Bpe):
        usage = yield from usage_in(tokenizer, table)
        steps["count"] = merged = _times_merged(tokenizer, usage)
        sizes = np.arange(tokenizer.min_size, tokenizer.vocab_size + 1)
        tokens = usage.sum() + np.append(np.cumsum(merged[::-1])[::-1], 0)
        unknown = np.full(
            len(sizes), 0 if tokenizer.unknown_id is None else usage[tokenizer.unknown_id]
        )
    else:
        sizes = np.array(sizes_to_measure(max(tokenizer.min_size, 1), tokenizer.vocab_size))
        tokens, unknown = np.zeros((2, len(sizes)), np.int64)
        for row, size in enumerate(sizes.tolist()):
            counted = yield from count_tokens(tokenizer.at_size(size), table, "Measuring")
            tokens[row], unknown[row] = (each.sum() for each in counted)
    sides = (np.column_stack([each, np.zeros_like(each)]) for each in (tokens, unknown))
    return tokenizer.with_record(
        TrainingRecord({}, table.totals, sizes, next(sides), next(sides), steps)
    )


def _times_merged(tokenizer: Bpe, usage: Int64s) -> Int64s:
    """A token was made each time that it is given, and each time that it went into a later one."""
    first, made = tokenizer.alphabet.size, usage[tokenizer.layout.ordinary].tolist()
    for symbol, (left, right) in reversed(list(enumerate(tokenizer.pairs.tolist(), start=first))):
        made[left] += made[symbol]
        made[right] += made[symbol]
    return np.array(made[first:], np.int64)
