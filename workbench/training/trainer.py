"""What every trainer offers, and the way from a corpus to a tokenizer."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.jobs import Job, Progress, T
from workbench.kernels import Int64s
from workbench.models.alphabets import Alphabet
from workbench.models.fidelity import flag_on_sample
from workbench.models.record import TrainingRecord
from workbench.models.tokenizer import Basis, Tokenizer
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting import count_words
from workbench.text.word_table import WordTable
from workbench.training.choices import ALGORITHMS
from workbench.training.memory import Budget
from workbench.training.parity import Languages, Parity
from workbench.training.settings import Settings


class Trainer(ABC):
    """A step is one merge, one round of pruning, or one more word."""

    def __init__(self, table: WordTable, settings: Settings) -> None:
        self.table = table
        self.settings = settings
        self.parity: Parity | None = None
        self.counting_seconds = 0.0
        self._seconds = 0.0

    @abstractmethod
    def set_up(self) -> Job[None]:
        """Everything before the first step."""

    @property
    @abstractmethod
    def is_finished(self) -> bool: ...

    @property
    @abstractmethod
    def progress(self) -> Progress: ...

    def advance(self, steps: int | None = None) -> Job[None]:
        """Take so many steps, or all that are left. Once closed midway, only `conclude` works."""
        return self.timed(self._advance(steps))

    @abstractmethod
    def snapshot(self) -> Tokenizer:
        """What has been learned so far. Further training does not change it."""

    def conclude(self) -> Job[Tokenizer]:
        """The result, also of a run that is stopped early."""
        was_finished = self.is_finished
        tokenizer = yield from self.timed(self._conclude())
        size, wanted = tokenizer.vocab_size, self.settings.vocab_size
        reached = f"at {size:,} of {wanted:,} tokens"
        shortfall = None
        if not was_finished:
            shortfall = self._stop_notice(reached)
        elif size < wanted:
            shortfall = f"The corpus ran out {reached}: {self._exhausted()}."
            if self.settings.min_frequency > 1:
                shortfall += " To go on, lower the minimum frequency (--min-frequency 1)."
        assert tokenizer.record is not None
        has_unknown = bool(tokenizer.record.unknown[-1:].any())
        record = replace(
            tokenizer.record,
            seconds=self.counting_seconds + self._seconds,
            counting_seconds=self.counting_seconds,
            was_stopped=not was_finished,
            shortfall=shortfall,
            sample_flag=flag_on_sample(tokenizer, self.table.sample, has_unknown),
        )
        return tokenizer.with_record(record)

    def timed(self, job: Job[T]) -> Job[T]:
        """Count the job's time as training. Pauses between its steps do not count."""
        with closing(job):
            while True:
                started = time.perf_counter()
                try:
                    progress = next(job)
                except StopIteration as end:
                    result: T = end.value
                    return result
                finally:
                    self._seconds += time.perf_counter() - started
                yield progress

    @abstractmethod
    def _advance(self, steps: int | None) -> Job[None]: ...

    @abstractmethod
    def _exhausted(self) -> str:
        """What there was no more of."""

    def _conclude(self) -> Job[Tokenizer]:
        yield from ()
        return self.snapshot()

    def _stop_notice(self, reached: str) -> str:
        return f"Training was stopped {reached}."

    def _basis(self, alphabet: Alphabet) -> Basis:
        settings = self.settings
        return Basis(settings.algorithm, settings.pipeline, settings.reserved, alphabet)

    def _record(
        self, sizes: Int64s, tokens: Int64s, unknown: Int64s, steps: dict[str, NDArray[Any]]
    ) -> TrainingRecord:
        settings = self.settings.as_json()
        return TrainingRecord(settings, self.table.totals, sizes, tokens, unknown, steps)


class Workforce(NamedTuple):
    """Who counts the words. It never changes the result."""

    threads: int | None = None
    scheduler: str | None = None


EVERY_CORE = Workforce()


class Base(Protocol):
    """A tokenizer that is to be extended."""

    def trainer(self, table: WordTable, settings: Settings) -> Trainer: ...


def count(
    corpus: Iterable[Block], settings: Settings, workforce: Workforce = EVERY_CORE
) -> Job[WordTable]:
    return count_words(
        corpus,
        settings.pipeline,
        held_out=settings.held_out_rule,
        word_counts=settings.word_counts,
        threads=workforce.threads,
        scheduler=workforce.scheduler,
        watch=Budget(settings).check_tallies,
    )


def prepare(
    corpus: Iterable[Block] | Languages | Callable[[], Job[WordTable]],
    settings: Settings,
    *,
    base: Base | None = None,
    workforce: Workforce = EVERY_CORE,
) -> Job[Trainer]:
    """A `corpus` that is a function gives its word table, which it may have already."""
    started, parity = time.perf_counter(), None
    if isinstance(corpus, Languages):
        table, parity = yield from corpus.count(lambda it: count(it, settings, workforce), settings)
    else:
        table = yield from corpus() if callable(corpus) else count(corpus, settings, workforce)
    if not table.counts[:, TRAINING].any() and table.counts.any():
        raise WorkbenchError(
            "Every passage fell into the held-out share, which leaves nothing to train on. "
            "Hold out nothing, or add more text."
        )
    Budget(settings).check_table(table)
    make = base.trainer if base else ALGORITHMS[settings.algorithm].trainer_class
    trainer: Trainer = make(table, settings)
    trainer.parity, trainer.counting_seconds = parity, time.perf_counter() - started
    yield from trainer.timed(trainer.set_up())
    return trainer


def train(
    corpus: Iterable[Block] | Languages,
    settings: Settings,
    *,
    base: Base | None = None,
    workforce: Workforce = EVERY_CORE,
) -> Job[Tokenizer]:
    trainer = yield from prepare(corpus, settings, base=base, workforce=workforce)
    yield from trainer.advance()
    return (yield from trainer.conclude())
