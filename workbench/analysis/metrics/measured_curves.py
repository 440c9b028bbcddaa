"""A tokenizer's size curve on any text, also if it was not trained here."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from workbench.analysis.metrics.evaluation import evaluate
from workbench.analysis.vocabulary.listing import usage_in
from workbench.base.jobs import Job
from workbench.base.kernels import Int32s, Int64s, kernel
from workbench.families.bpe.model import Bpe
from workbench.families.measuring import count_tokens, sizes_to_measure
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.fidelity import flag_on_sample
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

_KEPT_SIZES = 120


class TokenCounts(NamedTuple):
    """A text's tokens at ascending sizes."""

    sizes: list[int]
    tokens: list[int]


def count_at_sizes(tokenizer: Tokenizer, corpus: Iterable[Block]) -> Job[TokenCounts]:
    if tokenizer.min_size == tokenizer.vocab_size:
        evaluation = yield from evaluate(tokenizer, corpus)
        return TokenCounts([tokenizer.vocab_size], [evaluation.tokens])
    table = yield from count_words(corpus, tokenizer.pipeline, threads=1)
    record = (yield from with_curve(tokenizer, table)).record
    assert record is not None
    sizes = record.sizes
    rows = np.unique(sizes.searchsorted(sizes_to_measure(sizes[0], sizes[-1], _KEPT_SIZES)))
    return TokenCounts(sizes[rows].tolist(), record.tokens[rows].sum(axis=1).tolist())


def with_curve(tokenizer: Tokenizer, table: WordTable) -> Job[Tokenizer]:
    """The record is for plotting alone: it has no settings. All text is on the training side."""
    steps = {}
    if isinstance(tokenizer, Bpe):
        usage = yield from usage_in(tokenizer, table)
        made = usage[tokenizer.layout.ordinary]
        _add_to_parts(np.array(tokenizer.pairs, np.int32), made)
        steps["count"] = merged = made[tokenizer.first_learned :]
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
    flag = flag_on_sample(tokenizer, table.sample, bool(unknown[-1]))
    return tokenizer.with_record(
        TrainingRecord({}, table.totals, sizes, next(sides), next(sides), steps, sample_flag=flag)
    )


@kernel
def _add_to_parts(pairs: Int32s, made: Int64s) -> None:
    """A token was made each time that it is given, and each time that it went into a later one."""
    first = len(made) - len(pairs)
    for rank in range(len(pairs) - 1, -1, -1):
        made[pairs[rank, 0]] += made[first + rank]
        made[pairs[rank, 1]] += made[first + rank]
