"""A training run as the window wants it: throttled, watched, and saved even when stopped."""

import time
from dataclasses import dataclass

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.trainer import Trainer
from workbench.gui.training.throttle import Throttle
from workbench.project.experiments import Experiment
from workbench.project.operations import keep_all
from workbench.project.plans import Plan
from workbench.project.project import Project
from workbench.tokenizer.tokenizer import Tokenizer

_SECONDS_PER_BURST = 0.04


@dataclass(frozen=True, kw_only=True)
class Snapshot(Progress):
    tokenizer: Tokenizer


@dataclass(frozen=True)
class Outcome:
    results: dict[str, Tokenizer]
    """By name, with the largest last."""
    saved: list[Experiment] | WorkbenchError
    """Or the reason why they could not be."""
    verdict: str

    @property
    def tokenizer(self) -> Tokenizer:
        return [*self.results.values()][-1]


def train_live(project: Project, plan: Plan, throttle: Throttle) -> Job[Outcome]:
    trainer = yield from plan.prepare(project)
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
    trained = yield from trainer.conclude()
    results = yield from plan.results(project.database, trained, trainer.table)
    *_, largest = results.values()
    verdict = plan.verdict(largest)
    try:
        return Outcome(results, keep_all(project, results, plan.sources), verdict)
    except WorkbenchError as error:
        return Outcome(results, error, verdict)


def _advance(trainer: Trainer, merges: int, throttle: Throttle) -> None:
    for _ in trainer.advance(merges):
        if throttle.is_stopped:
            return
