"""The main window, which puts the panels together."""

from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from workbench.formats.loading import is_named_like_a_tokenizer
from workbench.gui import dialogs, resuming
from workbench.gui.appearance import Appearance
from workbench.gui.compare.view import CompareView
from workbench.gui.corpora.panel import CorporaPanel
from workbench.gui.corpus_view.view import CorpusView
from workbench.gui.docks import Docks, dock_of
from workbench.gui.experiments.panel import ExperimentsPanel
from workbench.gui.explanation.panel import ExplanationPanel
from workbench.gui.history import HistoryPanel
from workbench.gui.languages.view import LanguagesView
from workbench.gui.lessons.view import LessonView
from workbench.gui.lineup import Lineup
from workbench.gui.menus import build_menus
from workbench.gui.project_files import ProjectFiles
from workbench.gui.remedies.actions import Remedies
from workbench.gui.saving import Saver
from workbench.gui.segmentation.panel import SegmentationPanel
from workbench.gui.size_bar import SizeBar
from workbench.gui.size_plot import SizePlot
from workbench.gui.status import JobStatus, fill_status_bar
from workbench.gui.training.panel import TrainingPanel
from workbench.gui.vocabulary import VocabularyView
from workbench.gui.widgets import column
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.project import SUFFIX

TITLE = "Tokenizer Workbench"
LOG_NAME = "workbench.log"


class MainWindow(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` holds the preferences, the log and the first project."""
        super().__init__()
        self.log_path = home / LOG_NAME
        self._first_project = home / f"Samples{SUFFIX}"
        self._preferences = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.appearance = Appearance(self, self._preferences)
        self.workspace = workspace = Workspace(self)
        self.project_files = ProjectFiles(self, workspace, self._preferences)
        self.corpora = CorporaPanel(workspace)
        self.training = TrainingPanel(workspace)
        self.experiments = ExperimentsPanel(workspace)
        self.segmentation = SegmentationPanel(workspace)
        self.plot = SizePlot(workspace)
        self.size_bar = SizeBar(workspace, self.training.retrain_action)
        self.history = HistoryPanel(workspace)
        self.explanation = ExplanationPanel(workspace)
        self.vocabulary = VocabularyView(workspace)
        self.lesson = LessonView(workspace)
        self.corpus_view = CorpusView(workspace)
        self.saver = Saver(self, workspace.remarked.emit)
        self.lineup = lineup = Lineup(self, workspace)
        self.compare = CompareView(workspace, lineup)
        self.remedies = Remedies(
            self, workspace, lineup, self.training.form.settings, lambda: self.languages.chosen()
        )
        self.languages: LanguagesView = LanguagesView(
            workspace,
            lineup,
            (self.corpora.adder.parallel_action, self.corpora.adder.demo_action),
            (self.remedies.extend_action, self.remedies.parity_action),
        )
        self._lay_out()
        self._build_status_bar()
        build_menus(self)
        # Any earlier, and each widget would be restyled whenever it gets a new parent.
        self.appearance.apply()
        # The frame's size is not known yet, so some room is left for it.
        self.resize(QSize(1440, 880).boundedTo(self.screen().availableSize() - QSize(10, 40)))
        self.reset_layout()
        resuming.restore_layout(self, self._preferences)
        self.setAcceptDrops(True)
        self.segmentation.editor.setFocus()

        for worker in self.findChildren(Worker):
            worker.failed.connect(workspace.failed)
        self.training.swept.connect(lineup.expect)
        workspace.failed.connect(self.show_error)
        workspace.project_changed.connect(self._show_title)
        self._show_title()

    def start(self, path: Path | None) -> None:
        """Open the project that is named, or else the last one, or else one with the samples."""

        def resume() -> None:
            resuming.restore_place(self, self._preferences)

        def open_samples() -> None:
            self.workspace.open_project(self._first_project, create=True, then=fill_if_empty)

        def fill_if_empty() -> None:
            resume()
            if not self.workspace.corpora:
                self.corpora.adder.add_samples()

        def fall_back(error: BaseException) -> None:
            self.show_error(error)
            open_samples()

        self.workspace.kernels.start()
        last = next(iter(self.project_files.recent), self._first_project)
        if path is None and last == self._first_project:
            open_samples()
        else:
            self.workspace.open_project(
                path or last, create=path is not None, then=resume, on_error=fall_back
            )

    def show_error(self, error: BaseException) -> None:
        dialogs.show_error(self, error)

    def reset_layout(self) -> None:
        self.docks.reset()
        self._splitter.setSizes([1000, 1000])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.workspace.open_project(paths[0])
        elif len(paths) == 1 and is_named_like_a_tokenizer(paths[0]):
            self.experiments.offer_import(str(paths[0]))
        elif paths:
            self.corpora.adder.offer_files(paths)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        was_visible, transport = self.isVisible(), self.training.transport
        queued = len(self.workspace.queue)
        if was_visible:
            resuming.remember_layout(self, self._preferences)
        if transport.is_training:
            # Saving what it has learned takes a moment, and may fail.
            self.hide()
            transport.stop()
            transport.worker.drain()
        if was_visible:
            resuming.remember_place(self, self._preferences, queued)
        if self.workspace.unsaved and was_visible:
            event.ignore()
            self.show()
            question = "A tokenizer could not be saved, and quitting loses it. Quit all the same?"
            dialogs.ask(self, question, "Quit", self._quit_all_the_same)
            return
        # A kernel that is compiling cannot be interrupted, and nobody needs to watch that.
        self.hide()
        self.training.form.more.hide()
        transport.stop()
        workers = self.findChildren(Worker)
        for worker in workers:
            if worker is not self.workspace.writer:
                worker.cancel()
        for worker in workers:
            worker.shut_down()
        event.accept()

    def _quit_all_the_same(self) -> None:
        self.workspace.unsaved.clear()
        self.close()

    def _lay_out(self) -> None:
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.setObjectName("splitter")
        self._splitter.addWidget(self.segmentation)
        self._splitter.addWidget(self.plot)
        self.tabs = QTabWidget()
        views = {
            "Segment": self._splitter,
            "Vocabulary": self.vocabulary,
            "Lesson": self.lesson,
            "Corpus": self.corpus_view,
            "Compare": self.compare,
            "Languages": self.languages,
        }
        for title, view in views.items():
            self.tabs.addTab(view, title)
        self.lesson.opened.connect(lambda: self.tabs.setCurrentWidget(self.lesson))
        self.corpus_view.opened.connect(lambda: self.tabs.setCurrentWidget(self.corpus_view))
        self.tabs.currentChanged.connect(self._follow_tab)
        centre = QWidget()
        centre.setLayout(layout := column(self.tabs, self.size_bar))
        layout.setStretch(0, 1)
        layout.setSpacing(8)
        layout.setContentsMargins(0, 2, 0, 0)
        self.setCentralWidget(centre)
        controls = (
            dock_of(self, "Corpora", self.corpora, *self.corpora.buttons),
            dock_of(self, "Training", self.training),
            dock_of(self, "Experiments", self.experiments, *self.experiments.buttons),
        )
        readings = dock_of(self, "History", self.history), dock_of(self, "Why", self.explanation)
        self.docks = Docks(self, self.appearance, controls, readings)
        self.segmentation.add_button(self.plot.show_action)
        self.lesson.add_button(self.docks.projector_action)

    def _follow_tab(self) -> None:
        shown = self.tabs.currentWidget()
        # A lesson has a tokenizer of its own, which the slider does not move.
        self.size_bar.setHidden(shown is self.lesson)
        self.docks.set_readings_needed(shown is self._splitter)

    def _build_status_bar(self) -> None:
        bar, workspace = self.statusBar(), self.workspace
        self.project_label, self.remark = fill_status_bar(bar, workspace)
        self.import_status = JobStatus(workspace.importer, stoppable=True)
        self.training_status = JobStatus(self.training.transport.worker)
        others = (self.project_files.copier, workspace.tidier, self.saver.worker)
        for status in (
            self.import_status,
            *(JobStatus(worker, stoppable=True) for worker in others),
            self.training_status,
            JobStatus(workspace.kernels),
        ):
            bar.addPermanentWidget(status)

    def _show_title(self) -> None:
        project = self.workspace.project
        self.setWindowTitle(f"{project.path.stem} – {TITLE}" if project else TITLE)
