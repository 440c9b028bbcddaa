"""A training run as the window wants it: throttled, watched, and saved even when stopped."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.gui.training.throttle import Throttle
from workbench.jobs import Job, Progress
from workbench.models.tokenizer import Tokenizer
from workbench.project.corpora import Corpus, read_blocks
from workbench.project.experiments import Experiment
from workbench.project.operations import keep
from workbench.project.project import Project
from workbench.training.settings import Settings
from workbench.training.trainer import Trainer, prepare

_SECONDS_PER_BURST = 0.04


@dataclass(frozen=True, kw_only=True)
class Snapshot(Progress):
    tokenizer: Tokenizer


def train_live(
    project: Project,
    corpora: Sequence[Corpus],
    settings: Settings,
    throttle: Throttle,
    name: str | None,
) -> Job[tuple[Tokenizer, Experiment | WorkbenchError]]:
    """The result comes with its experiment, or with the reason why it could not be saved."""
    trainer = yield from prepare(read_blocks(project.database, corpora), settings)
    tokenizer, burst = trainer.snapshot(), 1
    while True:
        stage = "Paused" if throttle.is_paused else trainer.progress.stage
        yield Snapshot(stage, trainer.progress.fraction, tokenizer=tokenizer)
        if trainer.is_finished or throttle.is_stopped:
            break
        if merges := throttle.wait_and_take(burst):
            started = time.perf_counter()
            _advance(trainer, merges, throttle)
            # Merges get quicker as pairs get rarer, so bursts grow to keep their duration.
            is_quick = time.perf_counter() - started < _SECONDS_PER_BURST
            burst = 2 * merges if is_quick else max(merges // 2, 1)
            tokenizer = trainer.snapshot()
    tokenizer = yield from trainer.conclude()
    try:
        return tokenizer, keep(project, tokenizer, corpora, name)
    except WorkbenchError as error:
        return tokenizer, error


def _advance(trainer: Trainer, merges: int, throttle: Throttle) -> None:
    for _ in trainer.advance(merges):
        if throttle.is_stopped:
            return
