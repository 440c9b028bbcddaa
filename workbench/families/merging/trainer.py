"""BPE and WordPiece share this part of training."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job, Progress
from workbench.families.lesson import Frame, Lesson
from workbench.families.merging.engine import MergeEngine, Start
from workbench.families.merging.lesson import MOST_MERGES, frames_by_rank, training_frames
from workbench.families.merging.model import MergeModel
from workbench.families.trainer import Trainer
from workbench.text.ragged import Ragged


class MergeTrainer(Trainer):
    """Trains with the merge engine. Its steps have each merge's `count` and `contenders`.

    A parity-aware run also has the `language` that chose each merge, or "" if all chose together.
    The count and the contenders are then that language's.
    """

    def set_up(self) -> Job[None]:
        self.alphabet = yield from self._choose_alphabet()
        yield from self._start_from(self.alphabet, len(self.settings.added_tokens))

    @property
    def is_finished(self) -> bool:
        return self._engine.is_finished or self._size() == self.settings.vocab_size

    @property
    def progress(self) -> Progress:
        return Progress("Merging", self._size() / self.settings.vocab_size)

    def lesson(self) -> Job[Lesson]:
        yield from self.advance(MOST_MERGES)
        training = training_frames(self._model(), self.table, self.settings)
        return Lesson(training, self.snapshot(), self._encoding_frames)

    def _encoding_frames(self, word: Ragged) -> list[Frame]:
        return frames_by_rank(self._model(), self.settings.unknown, word)

    @abstractmethod
    def _model(self) -> MergeModel: ...

    def _start_from(self, start: Start, added_tokens: int) -> Job[None]:
        self._min_size = len(start.symbol_sizes) + added_tokens
        balance = self.parity.balance if self.parity else None
        most = self._most_merges()
        self._engine = MergeEngine(self.table, start, self.settings, most, balance, self._allows)
        yield from self._engine.advance(0)

    def _most_merges(self) -> int:
        return self.settings.vocab_size - self._min_size

    def _size(self) -> int:
        return self._min_size + len(self._engine)

    def _steps_of(self, engine: MergeEngine) -> dict[str, NDArray[Any]]:
        contenders = engine.contenders
        steps = {"count": contenders["count"][:, 0], "contenders": contenders}
        if self.parity:
            steps["language"] = np.array([*self.parity.languages, ""])[engine.choosers]
        return steps

    def _exhausted(self) -> str:
        settings, limits = self.settings, []
        if settings.min_frequency > 1:
            limits.append(f"occurs at least {settings.min_frequency:,} times")
        if settings.max_token_length:
            limits.append(f"makes a token of length {settings.max_token_length:,} or less")
        return f"no pair is left that {' and '.join(limits)}" if limits else "no pair is left"
