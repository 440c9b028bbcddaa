"""A curve gives a figure at each vocabulary size, from a run's record or measured on any text."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.metrics.evaluation import unknown_in
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.families.measuring import count_tokens, sizes_to_measure
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.fidelity import flag_on_sample
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

SIZE_TITLE = "Vocabulary size (tokens)"

Points = tuple[Int64s, NDArray[np.number]]
"""Ascending sizes, and the figure at each."""


@dataclass(frozen=True)
class Curve:
    """A curve names a figure, and reads it at each size from the record of a run."""

    label: str
    description: str
    measure: Callable[[Tokenizer, TrainingRecord, int], Points | None]
    decimals: int = 0
    logarithmic: bool = False
    is_cost: bool = True
    """Whether losing text improves it."""

    def points(self, tokenizer: Tokenizer, side: int) -> Points | None:
        """Return the curve for the training or held-out side, or None if it does not apply."""
        record = tokenizer.record
        if record is None or not record.tokens[:, side].any():
            return None
        points = self.measure(tokenizer, record, side)
        return points if points and len(points[0]) else None

    def plain_points(self, tokenizer: Tokenizer, side: int) -> Points | None:
        """Return the curve that plain BPE has from the size on at which tokens span words."""
        record = tokenizer.record
        if not (record and record.transition and self.is_cost):
            return None
        tokens = np.concatenate([record.tokens[:1], record.steps["plain_tokens"]])
        later = record.sizes >= record.transition
        plain = replace(record, sizes=record.sizes[later], tokens=tokens[later])
        return self.measure(tokenizer, plain, side)

    def text_at(self, points: Points, size: int) -> str | None:
        """Return the figure at a size as text, or None if the curve does not reach that size.

        Between two measured sizes the figure is interpolated, and marked with ≈.
        """
        sizes, values = points
        if not sizes[0] <= size <= sizes[-1]:
            return None
        row = int(sizes.searchsorted(size))
        near = slice(max(row - 1, 0), row + 1)
        value = np.interp(np.log(size), np.log(sizes[near]), values[near])
        return f"{'' if sizes[row] == size else '≈ '}{value:,.{self.decimals}f}"


def _tokens_per_word(_: Tokenizer, record: TrainingRecord, side: int) -> Points | None:
    totals = record.totals[side]
    return (record.sizes, record.tokens[:, side] / totals.words) if totals.has_spaces else None


def _merge_count(tokenizer: Tokenizer, record: TrainingRecord, side: int) -> Points | None:
    counts = record.steps.get("count" if side == TRAINING else "in_held_out")
    if counts is None:
        return None
    # Where used-up pieces are dropped, several merges end at one size.
    sizes, firsts = np.unique(tokenizer.history.sizes, return_index=True)
    return sizes, counts[firsts]


def _unknown_share(_: Tokenizer, record: TrainingRecord, side: int) -> Points:
    return record.sizes, 100 * record.unknown[:, side] / record.tokens[:, side]


CURVES = {
    "bytes_per_token": Curve(
        "Bytes per token",
        "How much text one token covers. Higher is better, unless tokens are unknown.",
        lambda _, record, side: (record.sizes, record.totals[side].bytes / record.tokens[:, side]),
        decimals=2,
    ),
    "tokens": Curve(
        "Total tokens",
        "How many tokens the whole text takes. Lower is better, unless tokens are unknown.",
        lambda _, record, side: (record.sizes, record.tokens[:, side]),
        logarithmic=True,
    ),
    "tokens_per_word": Curve(
        "Tokens per word",
        "Tokens for each word between spaces. Not shown for scripts written without spaces.",
        _tokens_per_word,
        decimals=2,
    ),
    "merge_count": Curve(
        "Merge count",
        "How often the pair occurred whose merge gave this size.",
        _merge_count,
        logarithmic=True,
        is_cost=False,
    ),
    "unknown": Curve(
        "Unknown tokens, %",
        "The share of tokens that stand for text which the vocabulary cannot spell.",
        _unknown_share,
        decimals=2,
        is_cost=False,
    ),
}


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
