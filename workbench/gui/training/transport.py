"""Starting, pausing, stepping and stopping: of a run, or of the replay of a saved history."""

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Progress
from workbench.base.wording import listed
from workbench.gui.run import Run
from workbench.gui.training.job import Outcome, Snapshot, train_live
from workbench.gui.training.throttle import Throttle
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.plans import Plan
from workbench.training.memory import TooLargeError

_FRAME_MS = 33
_FRAMES_AT_FULL_SPEED = 180


class Transport(QObject):
    changed = Signal()
    too_large = Signal(object, object)
    """A plan that does not fit in memory, and the error that says so."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.worker = Worker(self)
        self.throttle: Throttle | None = None
        """Present while something is running or paused."""
        self._pace: int | None = None
        self._step, self._owed = 0, 0.0
        self._replay = QTimer(self, interval=_FRAME_MS)
        self._replay.timeout.connect(self._show_next_frame)
        self.worker.progressed.connect(self._show_progress)
        workspace.selection_changed.connect(self._end_replay)
        workspace.queue_changed.connect(self._take_next)
        workspace.project_changed.connect(self.stop)

    @property
    def is_training(self) -> bool:
        return self.throttle is not None and not self._replay.isActive()

    def train(self, plan: Plan, *, one_step: bool = False, takes_stage: bool = True) -> None:
        project = self._workspace.project
        if project is None or self.is_training:
            return
        self._end_replay()
        throttle = Throttle(self._pace)
        if one_step:
            throttle.step()
        run = Run(plan, takes_stage)
        self._workspace.begin_run(run)
        self.worker.enqueue(
            self._workspace.kernels.then(
                train_live(project, plan, throttle), plan.settings.algorithm
            ),
            lambda outcome: self._finish(run, outcome),
            lambda error: self._fail(plan, error),
        )
        self._set_throttle(throttle)

    def play(self) -> None:
        """Replay the history from the slider's size, or from its start if that is the end."""
        workspace = self._workspace
        tokenizer, sized = workspace.tokenizer, workspace.sized
        if tokenizer and sized and self.throttle is None:
            # Steps that led to sizes too large to keep have nothing to show.
            unkept = int(np.count_nonzero(tokenizer.step_sizes > tokenizer.max_size))
            self._step = unkept if sized is tokenizer else len(sized.step_sizes)
            workspace.set_step(self._step)
            self._replay.start()
            self._set_throttle(Throttle(self._pace))

    def set_pace(self, pace: int | None) -> None:
        self._pace = pace
        if self.throttle:
            self.throttle.set_pace(pace)

    def toggle_pause(self) -> None:
        if self.throttle:
            self.throttle.set_paused(not self.throttle.is_paused)
            self.changed.emit()

    def step(self) -> None:
        if self.throttle:
            self.throttle.step()
            self.changed.emit()

    def stop(self) -> None:
        """A run that has learned anything is saved; one that has not is dropped at once."""
        self._workspace.set_queue([])
        self._end_replay()
        if self.throttle and not self.throttle.stop():
            self.worker.cancel()
            self._drop_run()
            self._workspace.remarked.emit("Stopped before the first step. Nothing was kept.")
        self.changed.emit()

    def _set_throttle(self, throttle: Throttle | None) -> None:
        self.throttle = throttle
        self.changed.emit()

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(progress, Snapshot):
            self._workspace.extend_run(progress.tokenizer)

    def _take_next(self, takes_stage: bool = True) -> None:
        workspace = self._workspace
        if workspace.queue and not self.is_training:
            plan, *rest = workspace.queue
            self.train(plan, takes_stage=takes_stage)
            workspace.set_queue(rest)

    def _finish(self, run: Run, outcome: Outcome) -> None:
        workspace, saved = self._workspace, outcome.saved
        self._set_throttle(None)
        # If another project has been opened meanwhile, the run is no longer on show.
        workspace.extend_run(outcome.tokenizer)
        was_watched = workspace.selection is run
        if isinstance(saved, WorkbenchError):
            workspace.set_aside(run, outcome.results)
            advice = "The tokenizer is still here: export it, or use Experiment ▸ Save Elsewhere."
            workspace.failed.emit(WorkbenchError(f"{saved} {advice}"))
        else:
            workspace.end_run(saved)
            if record := outcome.tokenizer.record:
                summary = " ".join(record.warnings) or f"Trained in {record.seconds:.2f} s."
                names = listed([f"“{each.name}”" for each in saved[::-1]], most=1)
                workspace.remarked.emit(f"{summary} Saved as {names}. {outcome.verdict}".strip())
        self._take_next(was_watched)

    def _fail(self, plan: Plan, error: BaseException) -> None:
        self._drop_run()
        if isinstance(error, TooLargeError) and error.sample:
            self.too_large.emit(plan, error)
        else:
            self._workspace.failed.emit(error)
        self._take_next()

    def _drop_run(self) -> None:
        self._set_throttle(None)
        self._workspace.end_run(())

    def _show_next_frame(self) -> None:
        tokenizer = self._workspace.tokenizer
        if self.throttle is None or tokenizer is None:
            return
        last, start = len(tokenizer.step_sizes), tokenizer.min_size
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
