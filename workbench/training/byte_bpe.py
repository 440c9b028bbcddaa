"""Training byte-level BPE with the merge engine."""

import numpy as np

from workbench.jobs import Job
from workbench.models.byte_bpe import ALPHABET_SIZE, ByteBpe, starting_symbols
from workbench.models.record import TrainingRecord
from workbench.text.counting import WordTable
from workbench.training.merge_engine import MergeEngine
from workbench.training.settings import Settings
from workbench.training.trainer import Trainer


class ByteBpeTrainer(Trainer):
    def __init__(self, table: WordTable, settings: Settings) -> None:
        super().__init__(table, settings)
        self._pipeline = settings.pipeline
        self._totals = table.totals
        self._min_size = ALPHABET_SIZE + len(settings.special_tokens)
        self._starting_tokens = table.words.lengths @ table.counts + table.special_tokens
        self._engine = MergeEngine(
            starting_symbols(table.words),
            table.counts,
            alphabet_size=ALPHABET_SIZE,
            most_merges=settings.vocab_size - self._min_size,
            min_frequency=settings.min_frequency,
            longest=settings.max_token_length,
            ties_by_place=settings.ties == "first-seen",
        )

    @property
    def is_finished(self) -> bool:
        return self._engine.is_finished

    def tokenizer(self, *, stopped: bool = False) -> ByteBpe:
        merges = self._engine.merges
        saved = np.column_stack([merges["in_training"], merges["in_held_out"]])
        record = TrainingRecord(
            settings=self.settings.as_json(),
            totals=self._totals,
            sizes=self._min_size + np.arange(len(merges) + 1),
            tokens=np.cumsum(np.vstack([self._starting_tokens, -saved]), axis=0),
            merge_counts=np.append(0, merges["count"]),
            seconds=self.seconds,
            shortfall=self._shortfall(self._min_size + len(merges), stopped),
        )
        return ByteBpe(
            self._pipeline,
            record,
            pairs=np.column_stack([merges["left"], merges["right"]]).astype(np.int32),
            specials_first=self.settings.special_position == "first",
        )

    def _advance(self, steps: int | None) -> Job[None]:
        return self._engine.advance(steps)

    def _shortfall(self, size: int, stopped: bool) -> str | None:
        settings = self.settings
        reached = f"at {size:,} of {settings.vocab_size:,} tokens"
        if not self._engine.ran_out:
            return f"Training was stopped {reached}." if stopped and not self.is_finished else None
        limits = []
        if settings.min_frequency > 1:
            limits.append(f"occurs at least {settings.min_frequency:,} times")
        if settings.max_token_length:
            limits.append(f"makes a token of at most {settings.max_token_length:,} bytes")
        reason = f"no pair is left that {' and '.join(limits)}" if limits else "no pair is left"
        return f"The corpus ran out {reached}: {reason}."
