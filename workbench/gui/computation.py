"""Keeping what a view shows up to date, for as long as the view can be seen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.base.jobs import Job, T
from workbench.gui.status import JobStatus
from workbench.gui.widgets import label, row
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace


class Computation(QWidget):
    """As a widget it shows the progress, or what went wrong, and a way to stop and go on."""

    def __init__(
        self,
        view: QWidget,
        workspace: Workspace,
        job: Callable[[], Job[T] | None],
        show: Callable[[T | None], object],
    ) -> None:
        """`job` gives none if there is nothing to work on. `show` gets none to empty the view."""
        super().__init__()
        self._view, self._workspace, self._job = view, workspace, job
        self._show: Callable[[Any], object] = show
        self._is_stale = True
        self.worker = Worker(self)
        self.problem = label(style="advice", wrap=True)
        self.status = JobStatus(self.worker, stoppable=True)
        self.resume_button = QPushButton("Measure again")
        self.resume_button.setObjectName("link")
        self.setLayout(layout := row(self.problem, self.status, self.resume_button))
        layout.setStretch(0, 1)
        # Progress that comes and goes must not move the view.
        self.setMinimumHeight(self.fontMetrics().height() + 4)
        self._say("")

        self.resume_button.clicked.connect(self.restart)
        self.status.stop_button.clicked.connect(lambda: self._give_up("Measuring was stopped."))
        view.installEventFilter(self)

    def restart(self) -> None:
        """For another subject: what is shown goes at once."""
        self.worker.cancel()
        self._say("")
        self._show(None)
        self.refresh()

    def refresh(self) -> None:
        """For the same subject in a newer state: what is shown stays until that is known."""
        self._is_stale = True
        if self._view.isVisible() and not self.worker.defers(self.refresh):
            self._is_stale = False
            if job := self._job():
                self._say("")
                self.worker.enqueue(self._workspace.kernels.then(job), self._show, self._fail)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._is_stale:
            self.restart()
        return False

    def _fail(self, error: BaseException) -> None:
        self._give_up(str(error))

    def _give_up(self, reason: str) -> None:
        self._show(None)
        self._say(reason)

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.resume_button.setVisible(bool(problem))
