"""This module measures a tokenizer's size curve on any text, even if it was not trained here."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analysis.metrics.evaluation import evaluate, unknown_in
from workbench.base.jobs import Job
from workbench.families.measuring import count_tokens, sizes_to_measure
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.fidelity import flag_on_sample
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

_KEPT_SIZES = 120


class TokenCounts(NamedTuple):
    """These are the numbers of tokens that a text takes at ascending sizes."""

    sizes: list[int]
    tokens: list[int]


def count_at_sizes(tokenizer: Tokenizer, corpus: Iterable[Block]) -> Job[TokenCounts]:
    """Count a corpus's tokens at sizes spread over the tokenizer's history."""
    if tokenizer.history.min_size == tokenizer.vocab_size:
        evaluation = yield from evaluate(tokenizer, corpus)
        return TokenCounts([tokenizer.vocab_size], [evaluation.tokens])
    table = yield from count_words(corpus, tokenizer.spec.pipeline, threads=1)
    record = (yield from with_curve(tokenizer, table)).record
    assert record is not None
    sizes = record.sizes
    rows = np.unique(sizes.searchsorted(sizes_to_measure(sizes[0], sizes[-1], _KEPT_SIZES)))
    return TokenCounts(sizes[rows].tolist(), record.tokens[rows].sum(axis=1).tolist())


def with_curve(tokenizer: Tokenizer, table: WordTable) -> Job[Tokenizer]:
    """Return the tokenizer with a record that is only for plotting its curve on a word table."""
    steps = {}
    usage = yield from tokenizer.engine.usage_in(table)
    if (merged := tokenizer.history.tokens_saved(usage)) is not None:
        steps["count"] = merged
        sizes = np.arange(tokenizer.history.min_size, tokenizer.vocab_size + 1)
        tokens = usage.sum() + np.append(np.cumsum(merged[::-1])[::-1], 0)
        unknown = np.full(len(sizes), unknown_in(tokenizer, usage))
    else:
        sizes = np.array(sizes_to_measure(max(tokenizer.history.min_size, 1), tokenizer.vocab_size))
        tokens, unknown = np.zeros((2, len(sizes)), np.int64)
        for row, size in enumerate(sizes.tolist()):
            counted = yield from count_tokens(tokenizer.at_size(size), table)
            tokens[row], unknown[row] = (each.sum() for each in counted)
    # All the text counts as training text.
    tokens, unknown = (np.column_stack([it, np.zeros_like(it)]) for it in (tokens, unknown))
    flag = flag_on_sample(tokenizer.engine, table.sample, bool(unknown[-1].any()))
    record = TrainingRecord({}, table.totals, sizes, tokens, unknown, steps, sample_flag=flag)
    return replace(tokenizer, record=record)
