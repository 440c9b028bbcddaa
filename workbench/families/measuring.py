"""Counting tokens by real encoding, for the families whose history does not give the count."""

from dataclasses import replace
from typing import cast

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.tokenizer import Tokenizer

MEASURED_SIZES = 20


def sizes_to_measure(least: int, most: int, count: int = MEASURED_SIZES) -> list[int]:
    """Return about `count` sizes from `least` to `most`, evenly spaced on a logarithmic axis."""
    return list(np.unique(np.geomspace(least, most, count).round().astype(int)).tolist())


def count_tokens(tokenizer: Tokenizer, table: WordTable) -> Job[tuple[Int64s, Int64s]]:
    """Count all tokens and the unknown ones, each in the training and in the held-out text."""
    tokens, unknown = table.special_tokens.copy(), np.zeros(2, np.int64)
    for words, weights, done in table.in_parts():
        found, _ = cast(SymbolModel, tokenizer.spec.model).split_words(words)
        tokens += found.lengths @ weights
        unknown += found.sums(found.values == UNKNOWN) @ weights
        yield Progress("Measuring", done)
    return tokens, unknown


def with_figures(tokenizer: Tokenizer, table: WordTable) -> Job[Tokenizer]:
    """Return the tokenizer with the figures at its size, which training may not have measured."""
    record = tokenizer.record
    if record is None or tokenizer.vocab_size in record.sizes:
        return tokenizer
    counts = yield from count_tokens(tokenizer, table)
    return replace(tokenizer, record=record.with_measurement(tokenizer.vocab_size, *counts))
