"""These functions write the splits and figures that several views show."""

from workbench.analysis.metrics.evaluation import Evaluation
from workbench.reports.units import Figure, Unit

SHORT_RATIO = Unit("{:.2f}".format)
"""The unit of a ratio that stands by itself. A table that compares ratios has a decimal more."""


def compression_text(result: Evaluation) -> str:
    """Return a result's bytes per token with its flag."""
    return Figure(result.bytes_per_token, SHORT_RATIO, result.flag).text
