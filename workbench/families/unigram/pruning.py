"""Choosing which of Unigram's pieces to remove in a round. Single characters always stay."""

import math
from collections.abc import Callable

import numpy as np

from workbench.base.kernels import Floats
from workbench.families.settings import Settings
from workbench.families.unigram.estimation import Estimation

_BY_LOSS_DOWN_TO = 1.1
"""Times the target size."""

Verdict = tuple[Floats, int]
"""Each longer piece's merit, and how many of the least deserving should go."""


def losses(state: Estimation, counts: Floats, first: int) -> Floats:
    """Estimate the log-likelihood per token that is lost if a piece gives way to its next split.

    `counts` are those of the best splits. A piece that none of them uses has minus infinity.
    """
    alternatives = state.alternatives(first)
    own, total, parts = counts[first:], counts.sum(), alternatives.lengths
    with np.errstate(divide="ignore", invalid="ignore"):
        total_after = np.log(total + own * (parts - 1))
        parts_after = np.log(counts[alternatives.values] + np.repeat(own, parts))
        after = np.add.reduceat(parts_after, alternatives.bounds[:-1]) - parts * total_after
        loss = own / total * (np.log(own / total) - after)
    return np.where(own > 0, loss, -np.inf)


def _by_loss(state: Estimation, counts: Floats, first: int, settings: Settings) -> Verdict:
    """As in SentencePiece, the last tenth goes by probability, which gives fewer tokens."""
    spare = len(state) - int(_BY_LOSS_DOWN_TO * settings.vocab_size) + len(settings.added_tokens)
    if spare <= 0:
        return state.lattice.scores[first:-1], len(state)
    merits = losses(state, counts, first)
    return merits, min(max(_share(state, first, settings), int(np.isinf(merits).sum())), spare)


def _by_probability(state: Estimation, counts: Floats, first: int, settings: Settings) -> Verdict:
    return state.lattice.scores[first:-1], _share(state, first, settings)


def _by_cutoff(state: Estimation, counts: Floats, first: int, settings: Settings) -> Verdict:
    """Once nothing is below the cutoff, the least probable go until the size is right."""
    scores = state.lattice.scores[first:-1]
    return scores, int((scores < math.log(settings.cutoff or 1)).sum()) or len(scores)


def _share(state: Estimation, first: int, settings: Settings) -> int:
    return math.ceil((len(state) - first) * (settings.prune_share or 1))


PRUNINGS: dict[str | None, Callable[[Estimation, Floats, int, Settings], Verdict]] = {
    "loss": _by_loss,
    "least-probable": _by_probability,
    "cutoff": _by_cutoff,
}
