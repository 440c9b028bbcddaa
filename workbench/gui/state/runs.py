"""The run queue starts, pauses, steps and stops training runs and replays."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.wording import percentage
from workbench.families.extension import Base
from workbench.gui.state.changes import names_of
from workbench.gui.state.live_training import Snapshot, Throttle, steer
from workbench.gui.state.workspace import Run, Workspace
from workbench.gui.widgets.workers import Worker
from workbench.project.items import Experiment
from workbench.project.outcomes import NotSavedError, SavedRun
from workbench.project.project import Project
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.plan import Plan

_FRAME_MS = 33
_FRAMES_AT_FULL_SPEED = 180


class RunQueue(QObject):
    """The queue trains one plan after another, and can pause, step and stop the current run.

    The same controls work the replay of a saved history.
    """

    changed = Signal()
    saved = Signal(object, object)
    """A run's plan, and the largest experiment that came of it."""
    refused = Signal(object, object)
    """A run has failed. The arguments are the run and the error."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.waiting: list[Run] = []
        self.current: Run | None = None
        self.unsaved: list[Run] = []
        """The runs that could not be saved. They outlast the project, to be kept in another."""
        self.latest: Experiment | None = None
        """The experiment that the last run was saved as."""
        self.dropped = 0
        """The number of waiting runs that quitting dropped."""
        self.worker = Worker(self)
        self.throttle: Throttle | None = None
        """The throttle of the run or replay, or None if there is neither."""
        self._pace: int | None = None
        self._step, self._owed = 0, 0.0
        self._replay = QTimer(self, interval=_FRAME_MS)
        self._replay.timeout.connect(self._show_next_frame)
        workspace.changes.needed = self._needed
        self.worker.progressed.connect(self._show_progress)
        workspace.selection_changed.connect(self._end_replay)
        workspace.project_changed.connect(self._leave_project)

    @property
    def is_training(self) -> bool:
        """Whether a run is under way, even if it is paused."""
        return self.throttle is not None and not self._replay.isActive()

    @property
    def is_live(self) -> bool:
        """Whether there is a run or a replay that has not been stopped."""
        return self.throttle is not None and not self.throttle.is_stopped

    @property
    def is_paused(self) -> bool:
        """Whether the run or the replay is paused."""
        return self.is_live and self.throttle is not None and self.throttle.is_paused

    def enqueue(self, plans: Sequence[Plan], base: Base | None = None) -> None:
        """Train the plans once the runs before them have ended."""
        self.waiting += [Run(plan, base) for plan in plans]
        self._take_next()

    def discard(self, run: Run) -> None:
        """Forget a run that is waiting, or that could not be saved."""
        self.waiting = [each for each in self.waiting if each is not run]
        self.unsaved = [each for each in self.unsaved if each is not run]
        self.changed.emit()
        if self._workspace.selection is run:
            self._workspace.show_latest()
        self._workspace.refresh(lambda _: None)

    def train(self, run: Run, *, one_step: bool = False) -> None:
        """Start a run, unless one is under way. What is shown stays until the run has tokens."""

        def job(project: Project) -> Job[SavedRun]:
            training = project.train(run.plan, base=run.base, steer=partial(steer, throttle))
            return workspace.kernels.then(training, run.plan.settings.algorithm)

        workspace = self._workspace
        if workspace.project is None or self.is_training:
            return
        self._end_replay()
        throttle, run.previous = Throttle(self._pace), workspace.selection
        if one_step:
            throttle.set_paused(True, steps=1)
        self.latest = None
        self._set_current(run)
        workspace.change(
            job, partial(self._finish, run), partial(self._fail, run), self.worker, "Train"
        )
        self._set_throttle(throttle)

    def play(self) -> None:
        """Replay the history from the slider's size, or from its start if that is the end."""
        workspace = self._workspace
        tokenizer, sized = workspace.tokenizer, workspace.sized
        if tokenizer and sized and self.throttle is None:
            # Steps that led to sizes too large to keep have nothing to show.
            unkept = int(np.count_nonzero(tokenizer.history.sizes > tokenizer.history.max_size))
            self._step = unkept if sized is tokenizer else len(sized.history.sizes)
            workspace.set_step(self._step)
            self._replay.start()
            self._set_throttle(Throttle(self._pace))

    def set_pace(self, pace: int | None) -> None:
        """Set the number of steps a second, now and for later runs. None means full speed."""
        self._pace = pace
        if self.throttle:
            self.throttle.set_pace(pace)

    def set_paused(self, is_paused: bool, steps: int = 0) -> None:
        """Pause the run or the replay after so many more steps, or let it go on."""
        if self.throttle:
            self.throttle.set_paused(is_paused, steps)
            self.changed.emit()

    def stop(self) -> None:
        """Stop, and empty the queue. A run is saved if it has learned anything, or else dropped."""
        self.waiting = []
        self._end_replay()
        if self.throttle and not self.throttle.stop():
            self.worker.cancel()
            self._end_run([])
            self._workspace.remarked.emit("Stopped before the first step. Nothing was kept.")
        self.changed.emit()

    def stop_and_wait(self) -> None:
        """Stop before quitting, and wait until what has been learned is saved or set aside."""
        self.dropped, was_training = len(self.waiting), self.is_training
        self.stop()
        if was_training:
            self.worker.drain()

    def _needed(self) -> list[Source]:
        return [it for run in (*self.waiting, self.current) if run for it in run.sources]

    def _leave_project(self) -> None:
        for run in self.unsaved:
            run.is_stranded = True
        self._set_current(None)
        self.stop()

    def _set_current(self, run: Run | None) -> None:
        self.current = run
        self._workspace.expect_run(run is not None)
        self.changed.emit()

    def _grow(self, tokenizer: Tokenizer) -> None:
        run, is_selected = self.current, self._workspace.selection is self.current
        if run is None or run.tokenizer is tokenizer:
            return
        is_first, run.tokenizer = run.tokenizer is None, tokenizer
        if is_first and (run.is_watched or is_selected):
            self._workspace.show(run, tokenizer)
        elif is_selected:
            self._workspace.show_growth(tokenizer)

    def _set_throttle(self, throttle: Throttle | None) -> None:
        self.throttle = throttle
        self.changed.emit()

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(progress, Snapshot):
            self._grow(progress.tokenizer)

    def _take_next(self, is_watched: bool = True) -> None:
        if self.waiting and not self.is_training:
            self.waiting[0].is_watched = is_watched
            self.train(self.waiting.pop(0))
        self.changed.emit()

    def _finish(self, run: Run, saved: SavedRun) -> None:
        self._grow(tokenizer := saved.outcome.tokenizer)
        was_watched = self._workspace.selection is run
        self._end_run(saved.experiments)
        if record := tokenizer.record:
            summary = " ".join(record.warnings) or f"Trained in {record.seconds:.2f} s."
            names, ending = names_of(saved.experiments[::-1]), saved.verdict or tokenizer.origin
            if any(it.share for it in run.sources):
                reached = ", ".join(map(percentage, saved.outcome.shares.values()))
                summary += f" The shares reached are {reached}."
            self._workspace.remarked.emit(f"{summary} Saved as {names}. {ending}".strip())
        self._take_next(was_watched)

    def _fail(self, run: Run, error: BaseException) -> None:
        if isinstance(error, NotSavedError):
            self._grow(tokenizer := error.outcome.tokenizer)
            run.results, run.tokenizer, self.throttle = error.outcome.results, tokenizer, None
            run.is_stranded = run is not self.current
            self.unsaved.append(run)
            self._set_current(None)
            advice = "The tokenizer is still here: export it, or use Experiment ▸ Save Elsewhere."
            error = WorkbenchError(f"{error} {advice}")
        else:
            self._end_run([])
        self.refused.emit(run, error)
        self._take_next()

    def _end_run(self, saved: Sequence[Experiment]) -> None:
        """Put the run's experiments in its place, or else show again what was shown before."""
        workspace, run, self.throttle = self._workspace, self.current, None
        self._set_current(None)
        if run and saved:
            self.latest = saved[-1]
            self.saved.emit(run.plan, saved[-1])
            workspace.list_now(saved)
        if run and workspace.selection is run:
            if saved and workspace.sized:
                workspace.show(saved[-1], run.tokenizer, workspace.sized.vocab_size)
            else:
                workspace.show(None, None)
                if run.previous and run.previous in [*workspace.experiments, *self.unsaved]:
                    workspace.select(run.previous)
        workspace.refresh()

    def _show_next_frame(self) -> None:
        tokenizer = self._workspace.tokenizer
        if self.throttle is None or tokenizer is None:
            return
        last, start = len(tokenizer.history.sizes), tokenizer.history.min_size
        # At full speed the marker crosses the plot's logarithmic axis evenly.
        growth = (1 + last / start) ** (1 / _FRAMES_AT_FULL_SPEED) - 1
        self._owed = self._owed % 1 + (start + self._step) * growth
        steps = self.throttle.take(int(self._owed))
        self._step += steps
        if self._step >= last:
            self._workspace.set_step(None)
            self._end_replay()
        elif steps:
            self._workspace.set_step(self._step)

    def _end_replay(self) -> None:
        if self._replay.isActive():
            self._replay.stop()
            self._set_throttle(None)
