"""How fast merges may happen. The GUI thread sets it, and the training thread obeys."""

import time
from threading import Condition

PACES = {None: "Full speed", 100: "100 a second", 10: "10 a second", 1: "1 a second"}

_LONGEST_WAIT_SECONDS = 0.05


class Throttle:
    def __init__(self, pace: int | None) -> None:
        self.pace = pace
        """Merges a second, or no limit."""
        self.is_paused = False
        self.is_stopped = False
        self._changed = Condition()
        self._single_steps = 0
        self._last_due: float | None = None
        self._has_allowed_any = False

    def set_pace(self, pace: int | None) -> None:
        with self._changed:
            self.pace, self._last_due = pace, None
            self._changed.notify()

    def set_paused(self, is_paused: bool) -> None:
        with self._changed:
            self.is_paused, self._last_due = is_paused, None
            self._changed.notify()

    def step(self) -> None:
        with self._changed:
            self._single_steps += 1
            self.set_paused(True)

    def stop(self) -> bool:
        """Return whether any merge was allowed; none will be from now on."""
        with self._changed:
            self.is_stopped = True
            self._changed.notify()
            return self._has_allowed_any

    def take(self, most: int) -> int:
        """How many merges are due now. `most` limits only full speed."""
        with self._changed:
            due = self._due(most)
            self._has_allowed_any |= due > 0
            return due

    def wait_and_take(self, most: int) -> int:
        """If none is due, wait a moment for one."""
        with self._changed:
            if due := self.take(most):
                return due
            self._changed.wait(min(1 / (self.pace or 1), _LONGEST_WAIT_SECONDS))
            return self.take(most)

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
