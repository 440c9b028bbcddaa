"""Extending a Unigram estimates and prunes candidate pieces, while the old scores stay fixed."""

import math

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s
from workbench.families.extension import ListExtender
from workbench.families.pieces import Pieces
from workbench.families.unigram.estimation import Estimation, losses
from workbench.families.unigram.model import Unigram
from workbench.families.unigram.seeds import choose_seeds
from workbench.families.unigram.trainer import SCORE_STEPS
from workbench.text.ragged import Ragged, concatenate, empty_rows
from workbench.tokenizer.alphabets import UNKNOWN

_KEPT_PER_ROUND = 0.8
_MOST_CORRECTIONS = 32


class UnigramExtender(ListExtender):
    """The old pieces come first in its estimation, and the candidates after them."""

    def set_up(self) -> Job[None]:
        yield from self._add_characters()
        model: Unigram = self._model_at_start
        alphabet, self._old_scores = model.alphabet, model.pool_scores
        self._first, self._least = len(model.pool), float(model.precedence.min())
        parts = [(empty_rows(0), self.table.counts[:0]), *(yield from self._read_symbols(alphabet))]
        words = concatenate([symbols for symbols, _ in parts])
        seeds = yield from choose_seeds(self.table, words, alphabet, self.settings)
        is_token = np.isin(alphabet.keys, model.character_keys)
        is_new = (model.pool.look_up(seeds) == UNKNOWN) & (seeds.sums(~is_token[seeds.values]) == 0)
        seeds = yield from self._allowed(alphabet, seeds.take(np.flatnonzero(is_new)))
        pieces = Pieces(concatenate([model.pool.rows, seeds]), alphabet.size)
        state = yield from Estimation.start(pieces, parts)
        self._candidates, self._state = len(seeds), state
        counts = (yield from state.occurrences(self.progress)) * state.lattice.lengths[:-1]
        self._state = self._scored(state, counts)

    @property
    def is_finished(self) -> bool:
        return len(self._state) - self._first <= self._room

    @property
    def progress(self) -> Progress:
        left, whole = (
            math.log(max(it, 1) / max(self._room, 1))
            for it in (len(self._state) - self._first, self._candidates)
        )
        return Progress("Pruning", min(1 - left / whole, 1) if whole > 0 else 1)

    def _advance(self, steps: int | None) -> Job[None]:
        while steps != 0 and not self.is_finished:
            left = len(self._state) - self._first
            self._state = yield from self._pruned(max(int(left * _KEPT_PER_ROUND), self._room))
            steps = steps and steps - 1

    def _pruned(self, count: int) -> Job[Estimation]:
        """Estimate the candidates' scores, and keep the most useful, the best first."""
        state, first = self._state, self._first
        state = self._scored(state, (yield from state.expected_counts(self.progress)))
        counts = (yield from state.best_split(self.progress)).counts
        worth = (state.lattice.scores[first:-1], losses(state, counts, first))
        best = first + np.lexsort(worth)[::-1][:count]
        return state.keeping(np.append(np.arange(first), best).astype(np.int32))

    def _scored(self, state: Estimation, counts: Floats) -> Estimation:
        """Score the candidates by their share of the tokens, and no lower than any old piece."""
        shares = np.maximum(counts[self._first :], 0.5) / max(counts.sum(), 1)
        scores = np.ceil(np.maximum(np.log(shares), self._least) * SCORE_STEPS) / SCORE_STEPS
        return state.scored(np.append(self._old_scores, scores))

    def _learned(self) -> Job[tuple[Ragged, Floats]]:
        state, first = self._state, self._first
        if len(state) > first:
            state = yield from self._pruned(self._room)
            state = yield from self._settled(state)
        return state.pieces.rows(first, len(state)).compact(), state.lattice.scores[first:-1]

    def _settled(self, state: Estimation) -> Job[Estimation]:
        """Correct the new scores until each new piece wins its own text, and defeats no old one."""
        singles, step = self._model_at_start.alphabet.size, 1 / SCORE_STEPS
        old = state.keeping(np.arange(self._first, dtype=np.int32))
        was_winning = np.append(
            _margins(old, singles)[0] > 0, np.zeros(len(state) - len(old), bool)
        )
        is_new = np.arange(singles, len(state)) >= self._first
        for _ in range(_MOST_CORRECTIONS):
            margins, rivals = _margins(state, singles)
            gaps = np.where(margins > 0, 0, (np.floor(-margins / step) + 1) * step)
            if not gaps[was_winning | is_new].any():
                break
            excess = np.zeros(len(state))
            np.maximum.at(excess, rivals.values, (gaps * was_winning).repeat(rivals.lengths))
            scores = state.lattice.scores[:-1].copy()
            scores[self._first :] += gaps[is_new] - excess[self._first :]
            state = state.scored(scores)
            yield Progress("Settling the scores")
        return state

    def _exhausted(self) -> str:
        return "it has no more pieces that the tokenizer lacks"


def _margins(state: Estimation, first: int) -> tuple[Floats, Ragged]:
    """Return by how much each piece from `first` on beats the best other split of it, and that."""
    rivals, scores = state.alternatives(first), state.lattice.scores
    owners: Int32s = np.arange(len(rivals), dtype=np.int32).repeat(rivals.lengths)
    return scores[first:-1] - np.bincount(owners, scores[rivals.values], len(rivals)), rivals
