"""A worker's progress, shown while it has any."""

from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.gui.widgets import action, button, label, row
from workbench.gui.workers import Worker
from workbench.jobs import Progress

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
