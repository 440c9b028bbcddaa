"""A run in the window is throttled, and reports snapshots of its tokenizer."""

import time
from dataclasses import dataclass
from threading import Lock

from workbench.base.jobs import Job, Progress
from workbench.families.trainer import Trainer
from workbench.tokenizer.tokenizer import Tokenizer

PACES = {None: "Full speed", 100: "100 a second", 10: "10 a second", 1: "1 a second"}

_WAIT_SECONDS = 0.02
_SECONDS_PER_BURST = 0.04


class Throttle:
    """A throttle limits how fast merges happen. The GUI thread sets it, and training obeys."""

    def __init__(self, pace: int | None) -> None:
        self.pace = pace
        """The number of merges a second, or None for no limit."""
        self.is_paused = False
        self.is_stopped = False
        self._lock = Lock()
        self._single_steps = 0
        self._last_due: float | None = None
        self._has_allowed_any = False

    def set_pace(self, pace: int | None) -> None:
        """Set the number of merges a second, or None for no limit."""
        with self._lock:
            self.pace, self._last_due = pace, None

    def set_paused(self, is_paused: bool, steps: int = 0) -> None:
        """Pause after so many more merges, or go on without making up for the pause."""
        with self._lock:
            self.is_paused, self._last_due = is_paused, None
            self._single_steps += steps

    def stop(self) -> bool:
        """Allow no more merges, and return whether any was allowed before."""
        with self._lock:
            self.is_stopped = True
            return self._has_allowed_any

    def take(self, most: int) -> int:
        """Return how many merges are due now. `most` limits only full speed."""
        with self._lock:
            due = self._due(most)
            self._has_allowed_any |= due > 0
            return due

    def _due(self, most: int) -> int:
        if self.is_stopped:
            return 0
        if self._single_steps or self.is_paused:
            due, self._single_steps = self._single_steps, 0
            return due
        if self.pace is None:
            return most
        now = time.monotonic()
        if self._last_due is None:
            self._last_due = now
            return 1
        due = int((now - self._last_due) * self.pace)
        self._last_due += due / self.pace
        return due


@dataclass(frozen=True, kw_only=True)
class Snapshot(Progress):
    """A snapshot is progress that carries the tokenizer as it is so far."""

    tokenizer: Tokenizer


def steer(throttle: Throttle, trainer: Trainer) -> Job[None]:
    """Take a trainer's steps at the throttle's pace, and yield snapshots."""
    tokenizer, burst = trainer.snapshot(), 1
    while True:
        stage = "Paused" if throttle.is_paused else trainer.progress.stage
        yield Snapshot(stage, trainer.progress.fraction, tokenizer=tokenizer)
        if trainer.is_finished or throttle.is_stopped:
            break
        if merges := throttle.take(burst):
            started = time.perf_counter()
            for _ in trainer.advance(merges):
                if throttle.is_stopped:
                    break
            # Merges get quicker as pairs get rarer, so bursts grow to keep their duration.
            is_quick = time.perf_counter() - started < _SECONDS_PER_BURST
            burst = 2 * merges if is_quick else max(merges // 2, 1)
            tokenizer = trainer.snapshot()
        else:
            time.sleep(_WAIT_SECONDS)
