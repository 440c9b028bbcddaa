"""Figures as a function of vocabulary size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.kernels import Int64s
from workbench.models.record import TrainingRecord
from workbench.text.batches import TRAINING

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    label: str
    description: str
    measure: Callable[[TrainingRecord, int, Int64s], NDArray[np.number] | None]
    decimals: int = 0
    logarithmic: bool = False

    def values(self, record: TrainingRecord, side: int, rows: Int64s) -> Floats | None:
        """At these rows of the record; nothing if the figure does not apply to that side."""
        if not record.tokens[0, side]:
            return None
        values = self.measure(record, side, rows)
        return None if values is None else values.astype(np.float64)


def _tokens_per_word(record: TrainingRecord, side: int, rows: Int64s) -> Floats | None:
    totals = record.totals[side]
    return record.tokens[rows, side] / totals.words if totals.has_spaces else None


def _merge_count(record: TrainingRecord, side: int, rows: Int64s) -> Int64s:
    if side == TRAINING:
        return record.merge_counts[rows]
    saved: Int64s = record.tokens[np.maximum(rows - 1, 0), side] - record.tokens[rows, side]
    return saved


CURVES = {
    "bytes_per_token": Curve(
        "Bytes per token",
        "How much text one token covers. Higher is better.",
        lambda record, side, rows: record.totals[side].bytes / record.tokens[rows, side],
        decimals=2,
    ),
    "tokens": Curve(
        "Total tokens",
        "How many tokens the whole text takes. Lower is better.",
        lambda record, side, rows: record.tokens[rows, side],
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
    ),
}
