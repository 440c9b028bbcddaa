"""Training WordPiece."""

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.families.catalogue import LARGEST_VOCAB_SIZE
from workbench.families.extension import ListExtender
from workbench.families.lesson import Frame
from workbench.families.measuring import sizes_to_measure
from workbench.families.merging.extension import TokensAsSymbols
from workbench.families.merging.rules import MergeRules
from workbench.families.merging.trainer import MergeTrainer
from workbench.families.wordpiece.lesson import frames_by_prefix
from workbench.families.wordpiece.model import NEVER, WordPiece
from workbench.text.ragged import Ragged
from workbench.text.threads import map_in_threads
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.tokenizer import Tokenizer


class WordPieceTrainer(MergeTrainer):
    """Trains WordPiece. Its steps also have `part_counts`, and say which parts are `used_up`."""

    _marking = "continuing"

    def set_up(self) -> Job[None]:
        yield from super().set_up()
        self._to_measure = sizes_to_measure(self._min_size, self.settings.vocab_size)
        self._parts = yield from self._read_symbols(self.alphabet)
        nothing = np.zeros((0, 2), np.int64)
        self._curve = self._record(np.zeros(0, np.int64), nothing, nothing, {})
        yield from self._measure()

    def snapshot(self) -> Tokenizer:
        merges = self._engine.merges
        steps = self._steps_of(self._engine) | {
            "part_counts": np.column_stack([merges["left_count"], merges["right_count"]]),
            "used_up": self._used_up(),
        }
        record = self._record(self._curve.sizes, self._curve.tokens, self._curve.unknown, steps)
        return self._tokenizer(self._model(), record)

    def _encoding_frames(self, word: Ragged) -> list[Frame]:
        return frames_by_prefix(self._model(), self.snapshot().vocabulary, word)

    def _model(self) -> WordPiece:
        return WordPiece(self.alphabet, pairs=self._engine.pairs, dropped_at=self._dropped_at())

    def _advance(self, steps: int | None) -> Job[None]:
        goal = np.inf if steps is None else len(self._engine) + steps
        while len(self._engine) < goal and not self.is_finished:
            next_size = next(size for size in self._to_measure if size > self._curve.sizes[-1])
            # A merge adds one piece at most, so this cannot pass that size.
            merges = int(min(next_size - self._size(), goal - len(self._engine)))
            for _ in self._engine.advance(merges):
                yield self.progress
            if self._size() == next_size:
                yield from self._measure()

    def _conclude(self) -> Job[Tokenizer]:
        """Measure the final size, and forget larger ones that dropping pieces has undone."""
        size = self._size()
        self._curve = self._curve.cut(size, largest=size - 1, steps=None)
        yield from self._measure()
        return self.snapshot()

    def _measure(self) -> Job[None]:
        model = self._model()
        # Built here, or each thread would build its own.
        model.pool.prepare()

        def count(part: tuple[Ragged, Int64s]) -> Int64s:
            found, _ = model.split_whole(part[0])
            # An unknown token is always its word's only one.
            is_unknown = found.values[found.bounds[:-1]] == UNKNOWN
            return np.array([found.lengths @ part[1], part[1][is_unknown].sum(axis=0)])

        progress = Progress("Measuring", self.progress.fraction)
        counts = yield from map_in_threads(count, self._parts, progress)
        tokens, unknown = sum(counts, np.array([self.table.special_tokens, [0, 0]]))
        self._curve = self._curve.with_measurement(self._size(), tokens, unknown)

    def _most_merges(self) -> int:
        return LARGEST_VOCAB_SIZE if self.settings.drop_used_up else super()._most_merges()

    def _size(self) -> int:
        dropped = np.count_nonzero(self._dropped_at() != NEVER) if self.settings.drop_used_up else 0
        return super()._size() - int(dropped)

    def _used_up(self) -> np.ndarray[tuple[int, int], np.dtype[np.bool]]:
        """Return whether each merge took the last occurrence of its left and of its right part."""
        merges, pairs = self._engine.merges, self._engine.pairs
        taken = merges["in_training"] * (1 + (pairs[:, 0] == pairs[:, 1]))
        return np.column_stack([merges["left_count"] == taken, merges["right_count"] == taken])

    def _dropped_at(self) -> Int32s:
        dropped_at = np.full(len(self._engine), NEVER, np.int32)
        if self.settings.drop_used_up:
            learned = self._engine.pairs - self.alphabet.size
            steps, sides = np.nonzero(self._used_up() & (learned >= 0))
            dropped_at[learned[steps, sides]] = steps
        return dropped_at


class WordPieceExtender(ListExtender, MergeTrainer):
    """Goes on merging from the pieces into which a base splits the words."""

    def set_up(self) -> Job[None]:
        yield from self._add_characters()
        model = self._model()
        others = self._start.vocab_size - len(model)
        yield from self._start_from(TokensAsSymbols(model, len(model)), others)

    def _model(self) -> WordPiece:
        model: WordPiece = self._model_at_start
        return model

    def _advance(self, steps: int | None) -> Job[None]:
        return self._engine.advance(steps)

    def _learned(self) -> Job[tuple[Ragged, Floats]]:
        yield self.progress
        model, pairs = self._model(), self._engine.pairs
        made = len(model) + np.arange(len(pairs), dtype=np.int32)
        old = model.symbols_of(np.arange(len(model), dtype=np.int32))
        return MergeRules(pairs, len(model)).expand(made).expanded(old), np.zeros(0)
