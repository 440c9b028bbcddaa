"""Training Unigram estimates the pieces' probabilities, prunes, and repeats."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s
from workbench.families.lesson import Lesson
from workbench.families.measuring import MEASURED_SIZES, sizes_to_measure
from workbench.families.pieces import Pieces
from workbench.families.trainer import Trainer
from workbench.families.unigram.estimation import BestSplit, Estimation, merits, spare_by_loss
from workbench.families.unigram.lesson import Recorder, frames_by_viterbi
from workbench.families.unigram.model import Unigram
from workbench.families.unigram.seeds import choose_seeds
from workbench.text.ragged import concatenate, empty_rows
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

KEPT_MULTIPLE = 4
"""Rounds are kept in full from this multiple of the target size down."""
LISTED_REMOVALS = 100
EXPECTATION_PASSES = 2
MOST_VITERBI_PASSES = 20

_LEAST_COUNT = 0.5
SCORE_STEPS = 128
"""Sums of such scores are exact in 32 bits, so every library breaks ties alike."""


@dataclass(frozen=True)
class _Round:
    size: int
    log_likelihood: float
    best: BestSplit
    removed: list[str]
    """The most probable of the pieces that it removed."""


class UnigramTrainer(Trainer):
    """Trains Unigram. Its steps have each round's `size`, `log_likelihood` and `removed` pieces.

    The first round only estimates the seeds' probabilities.
    """

    _recorder: Recorder | None = None
    """What is told of each step, during a lesson."""

    def set_up(self) -> Job[None]:
        self.alphabet = alphabet = yield from self._choose_alphabet()
        self._added = len(self.settings.added_tokens)
        self._target = self.settings.vocab_size - self._added
        # A table without words has no parts, so an empty one comes first.
        parts = [(empty_rows(0), self.table.counts[:0])]
        parts += yield from self._read_symbols(alphabet)
        words = [symbols for symbols, _ in parts]
        seeds = yield from choose_seeds(self.table, concatenate(words), alphabet, self.settings)
        pieces = Pieces.after_alphabet((yield from self._allowed(alphabet, seeds)), alphabet.size)
        state = yield from Estimation.start(pieces, parts)

        self._rounds: list[_Round] = []
        self._pool: Estimation | None = None
        counts = yield from state.occurrences(self.progress)
        kept = self._with_alphabet(np.flatnonzero(counts[alphabet.size :]))
        state = state.keeping(kept)
        scores = self._scores(np.log, counts[kept] * state.lattice.lengths[:-1])
        yield from self._finish_round(state.scored(scores), np.arange(len(kept), dtype=np.int32))

    @property
    def is_finished(self) -> bool:
        return len(self._state) <= self._target

    @property
    def progress(self) -> Progress:
        if not self._rounds:
            return Progress("Estimating probabilities")
        first, size = self._rounds[0].size, self._rounds[-1].size
        whole_way = math.log(first / self.settings.vocab_size)
        return Progress("Pruning", math.log(first / size) / whole_way if whole_way > 0 else 1)

    def snapshot(self) -> Tokenizer:
        measured = {each.size: each.best for each in self._rounds}
        return self._tokenizer(self._model(len(self._state)), self._record_of(measured))

    def lesson(self) -> Job[Lesson]:
        # A size that leaves room for only a few pieces gives several rounds to watch.
        size = self.alphabet.size + self._added + max(self.alphabet.size // 4, 1)
        trainer = UnigramTrainer(self.table, replace(self.settings, vocab_size=size))
        trainer._recorder = recorder = Recorder(self.table, self.alphabet)
        yield from trainer.set_up()
        yield from trainer.advance()
        recorder.finished(trainer._state)
        tokenizer = trainer.snapshot()
        model = cast(Unigram, tokenizer.spec.model)
        return Lesson(
            recorder.frames, tokenizer, partial(frames_by_viterbi, model, tokenizer.vocabulary)
        )

    def _advance(self, steps: int | None) -> Job[None]:
        goal = math.inf if steps is None else len(self._rounds) + steps
        first = self.alphabet.size
        while len(self._rounds) < goal and not self.is_finished:
            state, counts = self._state, self._rounds[-1].best.counts
            kept = self._without(state, *merits(state, counts, first, self.settings))
            if self._recorder:
                self._recorder.pruned(state, counts, kept, spare_by_loss(state, self.settings) > 0)
            yield from self._finish_round(state.keeping(kept), kept)

    def _finish_round(self, state: Estimation, origins: Int32s) -> Job[None]:
        """Estimate the scores and record the round. `origins` are the pieces' earlier numbers."""
        first = self.alphabet.size
        by_viterbi, counts = self.settings.counts == "viterbi", np.zeros(0)
        for _ in range(MOST_VITERBI_PASSES if by_viterbi else EXPECTATION_PASSES):
            before = counts
            if by_viterbi:
                counts = (yield from state.best_split(self.progress)).counts
            else:
                counts = yield from state.expected_counts(self.progress)
            if np.array_equal(counts, before):
                break
            longer = counts[first:]
            kept = self._without(state, longer, int((longer < _LEAST_COUNT).sum()))
            # Digamma is variational Bayes: each count loses about a half, which pushes rare pieces
            # out.
            scores = self._scores(np.log if by_viterbi else digamma, counts[kept])
            after = (state.keeping(kept) if len(kept) < len(state) else state).scored(scores)
            if self._recorder:
                self._recorder.estimated(state, counts, kept, after)
            state, counts, origins = after, counts[kept], origins[kept]

        state = state.scored(np.round(state.lattice.scores[:-1] * SCORE_STEPS) / SCORE_STEPS)
        log_likelihood = yield from state.log_likelihood(self.progress)
        best = yield from state.best_split(self.progress)
        # Nothing changes before this point, so a round that is stopped leaves no trace.
        removed = self._removed(origins) if self._rounds else []
        self._rounds.append(_Round(len(state) + self._added, log_likelihood, best, removed))
        self._keep_scores(state, origins)
        self._state = state

    def _without(self, state: Estimation, worth: Floats, unwanted: int) -> Int32s:
        """Return the pieces that stay. The size never falls below the target."""
        going = max(min(unwanted, len(state) - self._target), 0)
        scores = state.lattice.scores[self.alphabet.size : -1]
        last = np.partition(worth, going - 1)[going - 1] if going else np.nan
        # Of the pieces that are worth as much as the last to go, the least probable go.
        stays, (tied,) = ~(worth <= last), np.nonzero(worth == last)
        tied = tied[np.argsort(scores[tied], kind="stable")]
        stays[tied[going - np.count_nonzero(worth < last) :]] = True
        return self._with_alphabet(np.flatnonzero(stays))

    def _with_alphabet(self, longer: np.ndarray) -> Int32s:
        first = self.alphabet.size
        return np.append(np.arange(first), first + longer).astype(np.int32)

    def _scores(self, log: Callable[[Floats], Floats], counts: Floats) -> Floats:
        """Return log-probabilities. Fallback bytes have no rivals, so they get no share."""
        first = self.alphabet.first_mergeable
        counted = np.maximum(counts[first:], _LEAST_COUNT)
        return np.append(np.zeros(first), log(counted) - log(counted.sum(keepdims=True)))

    def _removed(self, origins: Int32s) -> list[str]:
        scores = self._state.lattice.scores[:-1].copy()
        scores[origins] = -np.inf
        listed = min(len(scores) - len(origins), LISTED_REMOVALS)
        return self._texts(np.argsort(-scores, kind="stable")[:listed])

    def _texts(self, pieces: np.ndarray) -> list[str]:
        return self.alphabet.spell(self._state.pieces.take(pieces)).data.texts()

    def _keep_scores(self, state: Estimation, origins: Int32s) -> None:
        """Add this round's scores to those that the model keeps for its other sizes."""
        most = KEPT_MULTIPLE * self.settings.vocab_size - self._added
        if self._pool is None or len(self._pool) > most:
            self._pool, self._pool_scores = state, []
            self._pool_rows = np.arange(len(state))
        else:
            self._pool_rows = self._pool_rows[origins]
        scores = np.full(len(self._pool), -np.inf, np.float32)
        scores[self._pool_rows] = state.lattice.scores[:-1]
        self._pool_scores.append(scores)

    def _conclude(self) -> Job[Tokenizer]:
        """Trim to the target, if the run was stopped above it, and measure the smaller sizes."""
        stopped = not self.is_finished
        whole = self._tokenizer(self._model(min(len(self._state), self._target)), None)
        least, most = whole.history.min_size, whole.history.max_size
        measured = {each.size: each.best for each in self._rounds if each.size <= most}
        count = MEASURED_SIZES // 5 if stopped else MEASURED_SIZES - min(len(measured), 5)
        sizes = set(sizes_to_measure(least, whole.vocab_size, count)) - set(measured)
        state, first = self._state, self.alphabet.size
        # Ranked as the model ranks them when it trims a round.
        ranking = np.argsort(-state.lattice.scores[first:-1], kind="stable")
        state = state.keeping(self._with_alphabet(ranking[: whole.vocab_size - least]))
        for done, size in enumerate(sorted(sizes, reverse=True)):
            state = state.keeping(np.arange(size - self._added, dtype=np.int32))
            measured[size] = yield from state.best_split(Progress("Measuring", done / len(sizes)))
        return replace(whole, record=self._record_of(measured))

    def _model(self, count: int) -> Unigram:
        assert self._pool is not None
        longer = self._pool.pieces.rows(self.alphabet.size, len(self._pool)).compact()
        return Unigram(
            self.alphabet,
            longer=longer.values,
            longer_bounds=longer.bounds,
            round_scores=np.array(self._pool_scores),
            count=np.array(count),
        )

    def _record_of(self, measured: dict[int, BestSplit]) -> TrainingRecord:
        sizes, rounds = sorted(measured), self._rounds
        listed = [each.removed + [""] * (LISTED_REMOVALS - len(each.removed)) for each in rounds]
        return self._record(
            sizes=np.array(sizes),
            tokens=np.array([measured[size].tokens + self.table.special_tokens for size in sizes]),
            unknown=np.array([measured[size].unknown for size in sizes]),
            steps={
                "size": np.array([each.size for each in rounds]),
                "log_likelihood": np.array([each.log_likelihood for each in rounds]),
                "removed": np.array(listed),
            },
        )

    def _exhausted(self) -> str:
        return "the seed pieces are too few"

    def _stop_notice(self, reached: str) -> str:
        size = self._rounds[-1].size
        return f"Training was stopped at {size:,} pieces, and the least probable were trimmed."


def digamma(x: Floats) -> Floats:
    """Return the digamma function by its asymptotic series, shifted to where that is accurate."""
    shifted = x + 6
    inverse_square = shifted**-2
    series = inverse_square * (1 / 12 - inverse_square * (1 / 120 - inverse_square / 252))
    result: Floats = np.log(shifted) - 0.5 / shifted - series - sum(1 / (x + n) for n in range(6))
    return result
