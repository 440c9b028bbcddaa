"""The main window puts the panels together. A new panel needs one row in `_PANELS`."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow

from workbench.gui.panels.adapting.audit import AuditPanel
from workbench.gui.panels.adapting.panel import AdaptPanel
from workbench.gui.panels.corpora.panel import CorporaPanel
from workbench.gui.panels.corpus_view.panel import CorpusView
from workbench.gui.panels.experiments.panel import ExperimentsPanel
from workbench.gui.panels.explanation import ExplanationPanel
from workbench.gui.panels.history import HistoryPanel
from workbench.gui.panels.lessons import LessonView
from workbench.gui.panels.results.panel import ResultsPanel
from workbench.gui.panels.segmentation import SegmentationPanel
from workbench.gui.panels.size_bar import SizeBar
from workbench.gui.panels.size_plot import SizePlot
from workbench.gui.panels.training.panel import TrainingPanel
from workbench.gui.panels.vocabulary import VocabularyView
from workbench.gui.shell.appearance import Appearance
from workbench.gui.shell.menus import ProjectFiles, build_menus
from workbench.gui.shell.saved_state import SavedState
from workbench.gui.shell.workspaces import Workspaces
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import OneLine, label, tooltip
from workbench.gui.widgets.saving import Saver
from workbench.gui.widgets.workers import JobStatus, Worker
from workbench.project.items import SUFFIX

TITLE = "Tokenizer Workbench"
LOG_NAME = "workbench.log"


_PANELS: dict[str, type[Panel]] = {
    "corpora": CorporaPanel,
    "training": TrainingPanel,
    "experiments": ExperimentsPanel,
    "segmentation": SegmentationPanel,
    "plot": SizePlot,
    "size_bar": SizeBar,
    "history": HistoryPanel,
    "explanation": ExplanationPanel,
    "vocabulary": VocabularyView,
    "adapt": AdaptPanel,
    "audit": AuditPanel,
    "lesson": LessonView,
    "corpus_view": CorpusView,
    "results": ResultsPanel,
}
"""Every panel by the name under which `WORKSPACES` places it."""


class MainWindow(QMainWindow):
    """The main window makes the panels, and opens and leaves a project."""

    def __init__(self, home: Path) -> None:
        """Keep the preferences, the log and the first project in the folder `home`."""
        super().__init__()
        self._first_project = home / f"Samples{SUFFIX}"
        preferences = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.state = state = State(self)
        self.workspace = workspace = state.workspace
        self.appearance = Appearance(self, state.commands, preferences)
        self._project_files = ProjectFiles(self, state, preferences)
        self.panels = {name: make(state) for name, make in _PANELS.items()}
        self.workspaces = Workspaces(state.commands, self.appearance, self.panels)
        self.setCentralWidget(self.workspaces)
        saver = Saver(self, workspace.remarked.emit)
        state.commands.add("files", Command("Save a &Plot or Table", items=saver.commands))
        self._fill_status_bar(self._project_files.copier, workspace.tidier, saver.worker)
        build_menus(self, state, home / LOG_NAME)
        self._saved = SavedState(self, self.workspaces, state, preferences)

        # Any earlier, and each widget would be restyled whenever it gets a new parent.
        self.appearance.apply()
        # The frame's size is not known yet, so some room is left for it.
        self.resize(QSize(1440, 880).boundedTo(self.screen().availableSize() - QSize(10, 40)))
        self.workspaces.reset()
        state.commands["go to/Text"].trigger()
        self._saved.restore(per_project=False)
        self.setAcceptDrops(True)
        for worker in self.findChildren(Worker):
            worker.failed.connect(workspace.failed)
        workspace.failed.connect(self.show_error)
        workspace.remarked.connect(self.remark.setText)
        workspace.project_changed.connect(self._show_project)
        self._show_project()

    def start(self, path: Path | None) -> None:
        """Open the project that is named, or else the last one, or else one with the samples."""
        resume = partial(self._saved.restore, per_project=True)

        def open_samples() -> None:
            self.workspace.open_project(self._first_project, create=True, then=fill_if_empty)

        def fill_if_empty() -> None:
            resume()
            if not self.workspace.corpora:
                self.state.commands["add corpus/Add Sample Corpora"].trigger()

        def fall_back(error: BaseException) -> None:
            self.show_error(error)
            open_samples()

        self.workspace.kernels.start()
        last = next(iter(self._project_files.recent), self._first_project)
        if path is None and last == self._first_project:
            open_samples()
        else:
            self.workspace.open_project(
                path or last, create=path is not None, then=resume, on_error=fall_back
            )

    def show_error(self, error: BaseException) -> None:
        """Show an error in a message box."""
        dialogs.show_error(self, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.workspace.open_project(paths[0])
        elif paths:
            # The first panel takes whatever the others leave.
            any(panel.take_drop(paths) for panel in reversed(self.panels.values()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        was_visible, runs = self.isVisible(), self.state.runs
        if was_visible:
            # The next start has the usual view, and so must not fill the screen.
            self.workspaces.leave_projector()
            self._saved.save(per_project=False)
        if runs.is_training:
            # Saving what it has learned takes a moment, and may fail.
            self.hide()
        runs.stop_and_wait()
        if was_visible:
            self._saved.save(per_project=True)
        if runs.unsaved and was_visible:
            event.ignore()
            self.show()
            question = "A tokenizer could not be saved, and quitting loses it. Quit all the same?"
            dialogs.ask(self, question, {"Quit": self._quit_all_the_same})
            return
        # A kernel that is compiling cannot be interrupted, and nobody needs to watch that.
        self.hide()
        for dialog in self.findChildren(QDialog):
            if not dialog.isModal():
                dialog.hide()
        workers = self.findChildren(Worker)
        for worker in workers:
            if worker is not self.workspace.writer:
                worker.cancel()
        for worker in workers:
            worker.shut_down()
        event.accept()

    def _quit_all_the_same(self) -> None:
        self.state.runs.unsaved.clear()
        self.close()

    def _fill_status_bar(self, *workers: Worker) -> None:
        bar, workspace = self.statusBar(), self.workspace
        self.project_label, self.remark = label(), OneLine()
        self.project_label.setContentsMargins(6, 0, 12, 0)
        bar.setMinimumHeight(bar.fontMetrics().height() + 12)
        bar.addWidget(self.project_label)
        bar.addWidget(self.remark, 1)
        bar.addPermanentWidget(JobStatus(workspace.writer, stoppable=False))
        for worker in (workspace.importer, *workers):
            bar.addPermanentWidget(JobStatus(worker))
        self.training_status = JobStatus(self.state.runs.worker, stoppable=False)
        bar.addPermanentWidget(self.training_status)
        bar.addPermanentWidget(JobStatus(workspace.kernels, stoppable=False))

    def _show_project(self) -> None:
        project = self.workspace.project
        self.setWindowTitle(f"{project.path.stem} – {TITLE}" if project else TITLE)
        self.project_label.setText(project.path.name if project else "No project is open")
        if project:
            self.project_label.setToolTip(tooltip(f"{project.path}\nWork is saved as it finishes."))
        self.remark.clear()
