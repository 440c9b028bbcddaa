"""A worker runs jobs away from the GUI thread, and a status widget shows its progress."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QBoxLayout, QLabel, QProgressBar, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, T, finish
from workbench.gui.widgets.commands import Command, action
from workbench.gui.widgets.controls import button, label
from workbench.gui.widgets.layouts import row

OnError = Callable[[BaseException], object] | None
_PROGRESS_INTERVAL_MS = 40
_POLL_SECONDS = 0.01
_STEPS = 1000


def job_of(work: Callable[[], T], stage: str = "") -> Job[T]:
    """Return a job that calls `work`, and can be cancelled until that starts."""
    yield Progress(stage)
    return work()


def in_turn(jobs: Iterable[Job[T]]) -> Job[list[T]]:
    """Run jobs one after another, and return their results."""
    results = []
    for job in jobs:
        results.append((yield from job))
    return results


@dataclass(eq=False)
class _Task:
    on_done: Callable[[Any], object]
    on_error: OnError
    cancelled: bool = False
    progress: Progress | None = None

    def report(self, progress: Progress) -> None:
        """Note the job's progress, or end the job if it has been cancelled."""
        if self.cancelled:
            raise CancelledError
        self.progress = progress


class Worker(QObject):
    """A worker runs jobs in turn on one thread. Signals and callbacks arrive on the GUI thread.

    Nothing is heard of a job once it is cancelled. Progress is polled, so a quick job cannot flood
    a slow window.
    """

    progressed = Signal(object)
    busy_changed = Signal()
    failed = Signal(object)
    gave_up = Signal()
    """A job has failed or been cancelled."""
    _ended = Signal(object, object)
    _retired = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self._tasks: list[_Task] = []
        self._reported: Progress | None = None
        self._is_shut_down = False
        self._timer = QTimer(self, interval=_PROGRESS_INTERVAL_MS)
        self._timer.timeout.connect(self._report)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._retired.connect(self._vanish, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        """Whether a job is running or waiting."""
        return bool(self._tasks)

    def enqueue(
        self, job: Job[T], on_done: Callable[[T], object], on_error: OnError = None
    ) -> None:
        """Run a job after the others, and pass its result or its error to a callback."""
        if self._is_shut_down:
            return
        task = _Task(on_done, on_error)
        future = self._thread.submit(finish, job, task.report)
        future.add_done_callback(lambda _: self._ended.emit(task, future))
        self._set_tasks([*self._tasks, task])

    def replace(
        self, job: Job[T], on_done: Callable[[T], object], on_error: OnError = None
    ) -> None:
        """Cancel all jobs, and run this one."""
        self.cancel()
        self.enqueue(job, on_done, on_error)

    def cancel(self) -> None:
        """Cancel all jobs. Each is closed when it next yields."""
        if self._tasks:
            for task in self._tasks:
                task.cancelled = True
            self._set_tasks([])
            self.gave_up.emit()

    def stop(self) -> None:
        """Cancel the jobs because the user asked for that."""
        self.cancel()

    def drain(self) -> None:
        """Wait for the jobs to end, and deliver their results now."""
        if not self._is_shut_down:
            self._thread.submit(bool).result()
            QCoreApplication.sendPostedEvents(self)

    def retire(self) -> None:
        """Cancel the jobs of a dialog that closes, without making the window wait for them."""
        if self._is_shut_down:
            return
        self.cancel()
        self._is_shut_down = True
        # It must outlive its thread, which the window joins at the latest when it closes.
        if dialog := self.parent():
            self.setParent(dialog.parent())
        self._thread.submit(bool).add_done_callback(lambda _: self._retired.emit())

    def shut_down(self) -> None:
        """Wait for the jobs to end, and deliver nothing more."""
        self._is_shut_down = True
        self._thread.shutdown()
        self.cancel()

    def _vanish(self) -> None:
        self._thread.shutdown()
        self.deleteLater()

    def _set_tasks(self, tasks: list[_Task]) -> None:
        was_busy, self._tasks = self.is_busy, tasks
        if self.is_busy != was_busy:
            self._timer.start() if self.is_busy else self._timer.stop()
            self.busy_changed.emit()

    def _report(self) -> None:
        progress = self._tasks[0].progress if self._tasks else None
        if progress is not None and progress is not self._reported:
            self._reported = progress
            self.progressed.emit(progress)

    def _deliver(self, task: _Task, future: Future[Any]) -> None:
        if task.cancelled:
            return
        self._set_tasks([other for other in self._tasks if other is not task])
        if error := future.exception():
            self.gave_up.emit()
            if task.on_error:
                task.on_error(error)
            # A view explains refusals in its own way, but no fault may go unreported.
            if not (task.on_error and isinstance(error, WorkbenchError)):
                self.failed.emit(error)
        else:
            task.on_done(future.result())


class Backlog(Worker):
    """A backlog holds calls back while a condition lasts, and then makes them in order."""

    def __init__(self, parent: QObject, is_blocked: Callable[[], object]) -> None:
        super().__init__(parent)
        self.calls: list[Callable[[], object]] = []
        self._is_blocked = is_blocked

    def add(self, call: Callable[[], object]) -> None:
        """Make a call on the GUI thread after those before it, and at once if nothing blocks it."""
        self.calls.append(call)
        self._go_on()

    def _go_on(self, _: object = None) -> None:
        while self.calls and not self._is_blocked():
            self.calls.pop(0)()
        if self.calls and not self.is_busy:
            self.enqueue(job_of(lambda: time.sleep(_POLL_SECONDS)), self._go_on)


class JobStatus(QWidget):
    """This widget shows a worker's stage and progress while it is busy."""

    def __init__(self, worker: Worker, *, stoppable: bool = True) -> None:
        super().__init__()
        self.stage = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(110)
        layout = row(self.stage, self._bar)
        if stoppable:
            self.stop_button = button(action(self, Command("Stop", worker.stop)), "link")
            layout.addWidget(self.stop_button)
        self.setLayout(layout)
        self.hide()
        worker.progressed.connect(self._show)
        worker.busy_changed.connect(self.hide)

    def _show(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self._bar.setMaximum(0 if progress.fraction is None else _STEPS)
        # The bar would repaint at once, and with it all else that is waiting to be painted.
        self._bar.setUpdatesEnabled(False)
        self._bar.setValue(round(_STEPS * (progress.fraction or 0)))
        self._bar.setUpdatesEnabled(True)
        self.show()


def status_line(text: QLabel, worker: Worker) -> QBoxLayout:
    """Return a row with a view's summary, and beside it the work in progress."""
    return row(text, JobStatus(worker), stretch=[1])
