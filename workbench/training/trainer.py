"""What every trainer offers, and the way from a corpus to a tokenizer."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pkgutil import resolve_name

from workbench.errors import WorkbenchError
from workbench.jobs import Job
from workbench.models.tokenizer import Tokenizer
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting import WordTable, count_words
from workbench.training.choices import ALGORITHMS
from workbench.training.settings import Settings


class Trainer(ABC):
    def __init__(self, table: WordTable, settings: Settings) -> None:
        self.settings = settings
        self.seconds = 0.0
        """Spent working; pauses do not count."""

    @property
    @abstractmethod
    def is_finished(self) -> bool: ...

    def advance(self, steps: int | None = None) -> Job[None]:
        """Take so many steps, or all that are left. A step is one merge."""
        with closing(self._advance(steps)) as job:
            while True:
                with self._clock():
                    progress = next(job, None)
                if progress is None:
                    return
                yield progress

    @abstractmethod
    def tokenizer(self, *, stopped: bool = False) -> Tokenizer:
        """What has been learned so far. Further training does not change it."""

    @abstractmethod
    def _advance(self, steps: int | None) -> Job[None]: ...

    @contextmanager
    def _clock(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


def prepare(
    corpus: Iterable[Block], settings: Settings, *, threads: int | None = None
) -> Job[Trainer]:
    started = time.perf_counter()
    table = yield from count_words(
        corpus, settings.pipeline, held_out=settings.held_out, threads=threads
    )
    if not table.counts[:, TRAINING].any() and table.counts.any():
        raise WorkbenchError(
            "Every document fell into the held-out share, which leaves nothing to train on. "
            "Hold out nothing, or read smaller documents, such as lines."
        )
    trainer: Trainer = resolve_name(ALGORITHMS[settings.algorithm].trainer)(table, settings)
    trainer.seconds = time.perf_counter() - started
    return trainer


def train(
    corpus: Iterable[Block], settings: Settings, *, threads: int | None = None
) -> Job[Tokenizer]:
    trainer = yield from prepare(corpus, settings, threads=threads)
    yield from trainer.advance()
    return trainer.tokenizer()
