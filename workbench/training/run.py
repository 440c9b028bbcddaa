"""The way from a corpus to a trained tokenizer."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.families.trainer import Trainer
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.memory import Budget
from workbench.training.parity import Languages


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
