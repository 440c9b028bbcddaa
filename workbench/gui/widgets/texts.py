"""These functions write the splits and figures that several views show."""

from collections.abc import Iterable

from workbench.analysis.metrics.evaluation import Evaluation
from workbench.reports.units import Figure, Unit
from workbench.tokenizer.display import BETWEEN, token_text
from workbench.tokenizer.tokenizer import Tokenizer

SHORT_RATIO = Unit("{:.2f}".format)
"""The unit of a ratio that stands by itself. A table that compares ratios has a decimal more."""


def compression_text(result: Evaluation) -> str:
    """Return a result's bytes per token with its flag."""
    return Figure(result.bytes_per_token, SHORT_RATIO, result.flag).text


def split_text(tokenizer: Tokenizer, ids: Iterable[int]) -> str:
    """Return the tokens with these ids as one line."""
    return BETWEEN.join(token_text(tokenizer.vocabulary, int(it)) for it in ids)
