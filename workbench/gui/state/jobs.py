"""These classes run a view's work in the background, once the kernels are loaded."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, T
from workbench.families.catalogue import ALGORITHMS
from workbench.gui.widgets.controls import label
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.workers import JobStatus, Worker
from workbench.project.items import DeletedError

MEASURING_STOPPED = "Measuring was stopped."


class ViewJob(Worker):
    """This worker keeps what a view shows up to date.

    `job` reads the view's inputs on the GUI thread and returns the work, or None if there is
    nothing to work on. `show` gets the result. `clear` empties the view: it gets the reason after a
    failure, the text `stopped` after Stop, and an empty text before a new subject. Without `clear`,
    a failure is shown as a message. Work waits until the view is visible, unless `when_hidden`.
    """

    def __init__(
        self,
        view: QWidget,
        job: Callable[[], Job[T] | None],
        show: Callable[[T], object],
        clear: Callable[[str], object] | None = None,
        *,
        stopped: str = "",
        when_hidden: bool = False,
    ) -> None:
        super().__init__(view)
        self._view, self._stopped, self._when_hidden = view, stopped, when_hidden
        self._job, self._show, self._clear = job, show, clear
        self._is_stale = True
        if not when_hidden:
            view.installEventFilter(self)

    def refresh(self) -> None:
        """Work the result out again once the running job has been delivered.

        A view that changes faster than it can be worked out then shows every so many states,
        where cancelling each job for the next would show none.
        """
        self._is_stale = True
        if not self.is_busy and (self._when_hidden or self._view.isVisible()):
            self._is_stale = False
            if job := self._job():
                self.enqueue(job, self._show, self._fail)

    def _fail(self, error: BaseException) -> None:
        if self._clear:
            self._clear(str(error))
        # The view is about to learn of a deletion anyway.
        elif isinstance(error, WorkbenchError) and not isinstance(error, DeletedError):
            self.failed.emit(error)

    def restart(self) -> None:
        """Cancel the running job and start again. What is shown stays until the new result."""
        self.cancel()
        self.refresh()

    def reset(self) -> None:
        """Clear the view and start again, for another subject."""
        self._give_up("")
        self.refresh()

    def stop(self) -> None:
        """Cancel the job, and let the view say that it was stopped."""
        self._give_up(self._stopped)

    def _give_up(self, reason: str) -> None:
        self.cancel()
        if self._clear:
            self._clear(reason)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._is_stale:
            self.reset()
        return False

    def _deliver(self, task: Any, future: Future[Any]) -> None:
        super()._deliver(task, future)
        if self._is_stale and not task.cancelled:
            self.refresh()


class Measurement(QWidget):
    """This line shows a view's measuring: its progress, or why it ended and a way to go on."""

    def __init__(
        self,
        view: QWidget,
        kernels: "KernelLoader",
        job: Callable[[], Job[T] | None],
        show: Callable[[T | None], object],
    ) -> None:
        """Measure with `job` as a `ViewJob` does. `show` gets None to empty the view."""

        def start() -> Job[T] | None:
            self._say("")
            return kernels.then(work) if (work := job()) else None

        def clear(reason: str) -> None:
            show(None)
            self._say(reason)

        super().__init__()
        self.job = ViewJob(view, start, show, clear, stopped=MEASURING_STOPPED)
        self.problem = label(style="advice", wrap=True)
        self.status = JobStatus(self.job)
        self.resume_button = QPushButton("Measure again")
        self.resume_button.setObjectName("link")
        self.setLayout(row(self.problem, self.status, self.resume_button, stretch=[1]))
        # Progress that comes and goes must not move the view.
        self.setMinimumHeight(self.fontMetrics().height() + 4)
        self._say("")
        self.resume_button.clicked.connect(self.job.reset)

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.resume_button.setVisible(bool(problem))


class KernelLoader(Worker):
    """This worker loads the kernels.

    Compiling cannot be interrupted, so other jobs wait for it here, where they can be cancelled.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ready = {algorithm: Event() for algorithm in ALGORITHMS}

    def start(self) -> None:
        """Start loading the kernels of every algorithm."""
        self.enqueue(self._load(), lambda _: None)

    def then(self, job: Job[T], algorithm: str | None = None) -> Job[T]:
        """Run a job once one algorithm's kernels are loaded, or those of all algorithms."""
        while not self._ready[algorithm or list(ALGORITHMS)[-1]].wait(0.02):
            yield Progress("Waiting for the engine")
        return (yield from job)

    def first(self, job: Job[T]) -> Job[T]:
        """Run a job once the kernels that every algorithm needs are loaded."""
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
