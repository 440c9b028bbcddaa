"""Choosing the commonest words, or characters."""

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, with_capacity
from workbench.families.baselines.model import Words
from workbench.families.catalogue import ALGORITHMS
from workbench.families.extension import ListExtender
from workbench.families.trainer import Trainer
from workbench.text.batches import TRAINING
from workbench.text.ragged import Ragged
from workbench.text.scanner import padded
from workbench.text.word_set import WordSet
from workbench.tokenizer.alphabets import ByteAlphabet
from workbench.tokenizer.tokenizer import Tokenizer


class BaselineTrainer(Trainer):
    """Ranks words or characters. Equal counts go by first occurrence. Its steps have a `count`."""

    def set_up(self) -> Job[None]:
        yield from self._rank(self.settings.vocab_size - len(self.settings.added_tokens))

    def _rank(self, most: int) -> Job[None]:
        self._model: type[Words] = ALGORITHMS[self.settings.algorithm].class_of("model")
        distinct, counts = WordSet(), np.zeros((0, 2), np.int64)
        for words, weights, done in self.table.in_parts():
            units = self._model.units_of(Ragged(padded(words.values.tobytes()), words.bounds))
            numbers = distinct.add(units)
            counts = with_capacity(counts, len(distinct))
            units_per_word = np.diff(units.bounds.searchsorted(words.bounds))
            for side in range(2):
                np.add.at(counts[:, side], numbers, np.repeat(weights[:, side], units_per_word))
            yield Progress("Ranking", done)
        self._all_units = counts.sum(axis=0)
        order = np.argsort(-counts[:, TRAINING], kind="stable")
        order = order[counts[order, TRAINING] >= max(self.settings.min_frequency, 1)]
        if self._allows:
            order = order[[*map(self._allows, distinct.words.take(order).as_bytes())]]
        self._units = ByteAlphabet().symbols(distinct.words.take(order[:most]))
        self._counts = counts[order[:most]]
        self._taken = 0

    @property
    def is_finished(self) -> bool:
        return self._taken == len(self._units)

    @property
    def progress(self) -> Progress:
        return Progress("Ranking", self._taken / max(len(self._units), 1))

    def snapshot(self) -> Tokenizer:
        counts, units = self._counts[: self._taken], self._units.rows(0, self._taken).compact()
        tokens = self._all_units + self.table.special_tokens
        record = self._record(
            sizes=len(self.settings.added_tokens) + np.arange(self._taken + 1),
            tokens=np.broadcast_to(tokens, (self._taken + 1, 2)),
            unknown=np.cumsum(np.vstack([self._all_units, -counts]), axis=0),
            steps={"count": counts[:, TRAINING]},
        )
        model = self._model(ByteAlphabet(), units=units.values, unit_bounds=units.bounds)
        return self._tokenizer(model, record)

    def _advance(self, steps: int | None) -> Job[None]:
        left = len(self._units) - self._taken
        self._taken += left if steps is None else min(steps, left)
        yield self.progress

    def _exhausted(self) -> str:
        least = self.settings.min_frequency
        return "nothing else occurs " + (f"at least {least:,} times" if least > 1 else "in it")


class BaselineExtender(ListExtender, BaselineTrainer):
    """Adds the commonest words or characters that a base lacks."""

    def set_up(self) -> Job[None]:
        vocabulary = self._start.vocabulary
        known = {*vocabulary.token_bytes(vocabulary.listed_ids)}
        self._allows = lambda token: token not in known and self.settings.allows(token)
        yield from self._rank(self._room)

    def _learned(self) -> Job[tuple[Ragged, Floats]]:
        yield self.progress
        return self._units.rows(0, self._taken).compact(), np.zeros(0)
