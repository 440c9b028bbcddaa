"""Saying what goes on: a worker's progress, and the status bar."""

from PySide6.QtWidgets import QBoxLayout, QLabel, QProgressBar, QStatusBar, QWidget

from workbench.base.jobs import Progress
from workbench.gui.widgets import OneLine, action, button, label, row, tooltip
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace

_STEPS = 1000


class JobStatus(QWidget):
    def __init__(self, worker: Worker, *, stoppable: bool = False) -> None:
        super().__init__()
        self.stage = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(110)
        layout = row(self.stage, self._bar)
        if stoppable:
            self.stop_button = button(action(self, "Stop", worker.cancel), "link")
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
    """What a view says of its contents, and beside it the work in progress."""
    line = row(text, JobStatus(worker, stoppable=True))
    line.setStretch(0, 1)
    return line


def fill_status_bar(bar: QStatusBar, workspace: Workspace) -> tuple[QLabel, QLabel]:
    """With the project's name and the latest remark."""

    def show_project() -> None:
        project = workspace.project
        name.setText(project.path.name if project else "No project is open")
        if project:
            name.setToolTip(tooltip(f"{project.path}\nWork is saved as it finishes."))
        remark.clear()

    name, remark = label(), OneLine()
    name.setContentsMargins(6, 0, 12, 0)
    bar.setMinimumHeight(bar.fontMetrics().height() + 12)
    bar.addWidget(name)
    bar.addWidget(remark, 1)
    workspace.remarked.connect(remark.setText)
    workspace.project_changed.connect(show_project)
    show_project()
    return name, remark
