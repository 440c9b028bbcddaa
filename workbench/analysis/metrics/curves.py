"""A curve gives a figure as a function of the vocabulary size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int64s
from workbench.text.batches import TRAINING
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
