"""Running jobs away from the GUI thread."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, T, finish
from workbench.families.catalogue import ALGORITHMS

_PROGRESS_INTERVAL_MS = 40


def job_of(work: Callable[[], T], stage: str = "") -> Job[T]:
    """A job that can be cancelled until `work` starts."""
    yield Progress(stage)
    return work()


@dataclass(eq=False)
class _Task:
    on_done: Callable[[Any], object]
    on_error: Callable[[BaseException], object] | None
    cancelled: bool = False
    progress: Progress | None = None

    def report(self, progress: Progress) -> None:
        if self.cancelled:
            raise CancelledError
        self.progress = progress


class Worker(QObject):
    """A thread that runs jobs in turn. Signals and callbacks arrive on the GUI thread.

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
        self._deferred: Callable[[], object] | None = None
        self._is_shut_down = False
        self._timer = QTimer(self, interval=_PROGRESS_INTERVAL_MS)
        self._timer.timeout.connect(self._report)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._retired.connect(self._vanish, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def enqueue(
        self,
        job: Job[T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        if self._is_shut_down:
            return
        task = _Task(on_done, on_error)
        future = self._thread.submit(finish, job, task.report)
        future.add_done_callback(lambda _: self._ended.emit(task, future))
        self._set_tasks([*self._tasks, task])

    def replace(
        self,
        job: Job[T],
        on_done: Callable[[T], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        self.cancel()
        self.enqueue(job, on_done, on_error)

    def defers(self, update: Callable[[], object]) -> bool:
        """While a job runs, put `update` off until it has been delivered.

        A view that changes faster than it can be worked out then shows every so many states,
        where cancelling each job for the next would show none.
        """
        self._deferred = update if self.is_busy else None
        return self.is_busy

    def cancel(self) -> None:
        """Each job is closed when it next yields."""
        self._deferred = None
        if self._tasks:
            for task in self._tasks:
                task.cancelled = True
            self._set_tasks([])
            self.gave_up.emit()

    def drain(self) -> None:
        """Wait for the jobs to end, and deliver their results now."""
        if not self._is_shut_down:
            self._thread.submit(bool).result()
            QCoreApplication.sendPostedEvents(self)

    def retire(self) -> None:
        """For a dialog that closes: its job is cancelled, and the window does not wait for that."""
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
        if self._deferred and not self.is_busy:
            update, self._deferred = self._deferred, None
            update()


class KernelLoader(Worker):
    """Compiling cannot be interrupted, so other jobs wait for it here, where they can be."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ready = {algorithm: Event() for algorithm in ALGORITHMS}

    def start(self) -> None:
        self.enqueue(self._load(), lambda _: None)

    def then(self, job: Job[T], algorithm: str | None = None) -> Job[T]:
        """Wait for one algorithm's kernels, or for all."""
        while not self._ready[algorithm or list(ALGORITHMS)[-1]].wait(0.02):
            yield Progress("Waiting for the engine")
        return (yield from job)

    def first(self, job: Job[T]) -> Job[T]:
        """Wait for the kernels that every algorithm needs."""
        return self.then(job, next(iter(ALGORITHMS)))

    def _load(self) -> Job[None]:
        from workbench.analysis.warm_up import warm_up

        loading = Progress("Preparing the engine (slow only the first time)")
        try:
            for algorithm, ready in self._ready.items():
                yield loading
                for _ in warm_up([algorithm]):
                    yield loading
                ready.set()
        finally:
            for ready in self._ready.values():
                ready.set()
