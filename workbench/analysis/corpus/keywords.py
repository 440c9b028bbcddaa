"""Keywords are the words that one corpus uses far more often than another."""

from typing import NamedTuple

import numpy as np

from workbench.analysis.corpus.profile import Profile
from workbench.analysis.corpus.tables import CORPUS_TEXT
from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int64s
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, Unit
from workbench.text.ragged import Ragged
from workbench.text.scanner import padded
from workbench.text.word_set import WordSet

_NOTE = (
    "The log-likelihood says how sure the difference is: above 10.8, p < 0.001. The log ratio says "
    "how large it is: +1 is twice as frequent as in the other corpus, and +2 four times."
)


class Keyword(NamedTuple):
    """A keyword has its counts in both corpora, and two measures of their difference."""

    word: str
    count: int  # type: ignore[assignment]
    other_count: int
    log_likelihood: float
    log_ratio: float

    def mirrored(self) -> "Keyword":
        """Return the keyword as the other corpus sees it."""
        return self._replace(
            count=self.other_count, other_count=self.count, log_ratio=-self.log_ratio
        )


def log_likelihoods(counts: Int64s, totals: Int64s) -> Floats:
    """Return Dunning's G² for each word. `counts` has a row for each of two corpora.

    >>> log_likelihoods(np.array([[10, 5], [10, 50]]), np.array([100, 100])).round(1).tolist()
    [0.0, 56.9]
    """
    observed = np.array([counts, totals[:, None] - counts], np.float64)
    expected = observed.sum(axis=1, keepdims=True) * (totals / totals.sum())[:, None]
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(2 * (observed * np.log(ratios)).sum(axis=(0, 1)))


def keywords(own: Profile, other: Profile, top: int) -> list[list[Keyword]]:
    """Return the `top` keywords of each of the two corpora, the highest likelihood first."""
    profiles, known = (own, other), WordSet()
    totals = np.array([it.word_total for it in profiles])
    if not totals.all():
        raise WorkbenchError("One of the two corpora has no words, so they cannot be compared.")
    numbers = [known.add(Ragged(padded(it.word_text.tobytes()), it.word_bounds)) for it in profiles]
    counts = np.zeros((2, len(known)), np.int64)
    for row, places, profile in zip(counts, numbers, profiles, strict=True):
        row[places] = profile.word_counts
    likelihoods = log_likelihoods(counts, totals)
    order = np.argsort(-likelihoods, kind="stable")
    lean = np.sign(counts[0] / totals[0] - counts[1] / totals[1])[order]
    # A word that one corpus lacks counts as half there, as is usual for the log ratio.
    shares = np.maximum(counts, 0.5) / totals[:, None]
    columns = *counts, likelihoods, np.log2(shares[0] / shares[1])
    return [
        [*map(Keyword, known.words.take(rows).texts(), *(it[rows].tolist() for it in columns))]
        for rows in (order[lean == side][:top] for side in (1, -1))
    ]


def keywords_table(title: str, found: list[Keyword]) -> Table:
    """Return keywords as a table whose keys are their fields."""
    signed = Unit(lambda it: f"{it:+.1f}".replace("-", "−"), "+00.0")
    columns = [
        Column("word", "Word", CORPUS_TEXT),
        Column("count", "Count", COUNT, "Its count in the corpus of this list.", "0,000,000"),
        Column(
            "other_count", "In the other", COUNT, "Its count in the other corpus.", "In the other"
        ),
        Column("log_likelihood", "Log-likelihood", Unit("{:,.1f}".format, "000,000.0"), _NOTE),
        Column("log_ratio", "Log ratio", signed, _NOTE),
    ]
    return Table(title, columns, found, notes=[_NOTE])
