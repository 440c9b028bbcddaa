"""The main window, which puts the panels together."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QSplitter, QTabWidget, QWidget

from workbench.formats.loading import is_named_like_a_tokenizer
from workbench.gui import dialogs
from workbench.gui.compare.view import CompareView
from workbench.gui.corpora.panel import CorporaPanel
from workbench.gui.corpus_view.view import CorpusView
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
from workbench.gui.status import JobStatus
from workbench.gui.theme import apply_theme
from workbench.gui.training.panel import TrainingPanel
from workbench.gui.vocabulary import VocabularyView
from workbench.gui.widgets import STRETCH, column, heading, label, row, tooltip
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.project import SUFFIX

TITLE = "Tokenizer Workbench"
LOG_NAME = "workbench.log"

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class MainWindow(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` holds the preferences, the log and the first project."""
        super().__init__()
        self.log_path = home / LOG_NAME
        self._first_project = home / f"Samples{SUFFIX}"
        self._preferences = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.set_theme(self.theme_name())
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
        self._restore_layout()
        self.setAcceptDrops(True)
        self.segmentation.editor.setFocus()

        for worker in self.findChildren(Worker):
            worker.failed.connect(workspace.failed)
        workspace.failed.connect(self.show_error)
        workspace.remarked.connect(self._remark)
        workspace.project_changed.connect(self._show_project)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_desktop)
        self._show_project()

    def start(self, path: Path | None) -> None:
        """Open the project that is named, or else the last one, or else one with the samples."""

        def open_samples() -> None:
            self.workspace.open_project(self._first_project, create=True, then=fill_if_empty)

        def fill_if_empty() -> None:
            if not self.workspace.corpora:
                self.corpora.adder.add_samples()

        def fall_back(error: BaseException) -> None:
            self.show_error(error)
            open_samples()

        self.workspace.kernels.start()
        last = next(iter(self.project_files.recent), self._first_project)
        if path is not None:
            self.workspace.open_project(path, create=True, on_error=fall_back)
        elif last != self._first_project:
            self.workspace.open_project(last, on_error=fall_back)
        else:
            open_samples()

    def show_error(self, error: BaseException) -> None:
        dialogs.show_error(self, error)

    def theme_name(self) -> str:
        return str(self._preferences.value("theme", "system"))

    def set_theme(self, name: str) -> None:
        self._preferences.setValue("theme", name)
        apply_theme(cast(QApplication, QApplication.instance()), name)

    def reset_layout(self) -> None:
        left, right = self.docks[:3], self.docks[3:]
        for dock in self.docks:
            dock.setFloating(False)
            self.addDockWidget(_LEFT if dock in left else _RIGHT, dock)
            dock.show()
        unit = self.fontMetrics().horizontalAdvance("0")
        self.resizeDocks([left[0], right[0]], [40 * unit, 54 * unit], Qt.Orientation.Horizontal)
        self.resizeDocks(left, [250, 240, 190], Qt.Orientation.Vertical)
        self.resizeDocks(right, [400, 400], Qt.Orientation.Vertical)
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
        if was_visible:
            for name, state in (
                ("geometry", self.saveGeometry()),
                ("docks", self.saveState()),
                ("splitter", self._splitter.saveState()),
            ):
                self._preferences.setValue(name, state)
        self._preferences.sync()
        if transport.is_training:
            # Saving what it has learned takes a moment, and may fail.
            self.hide()
            transport.stop()
            transport.worker.drain()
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
        # A lesson has a tokenizer of its own, which the slider does not move.
        self.tabs.currentChanged.connect(lambda: self.size_bar.setHidden(self.lesson.isVisible()))
        centre = QWidget()
        centre.setLayout(layout := column(self.tabs, self.size_bar))
        layout.setStretch(0, 1)
        layout.setSpacing(8)
        layout.setContentsMargins(0, 2, 0, 0)
        self.setCentralWidget(centre)
        self.docks = [
            self._dock("Corpora", self.corpora, *self.corpora.buttons),
            self._dock("Training", self.training),
            self._dock("Experiments", self.experiments, *self.experiments.buttons),
            self._dock("History", self.history),
            self._dock("Why", self.explanation),
        ]

    def _dock(self, title: str, panel: QWidget, *buttons: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        bar = QWidget()
        bar.setLayout(layout := row(heading(title), STRETCH, *buttons))
        layout.setContentsMargins(8, 6, 8, 4)
        dock.setTitleBarWidget(bar)
        panel.setContentsMargins(8, 0, 8, 0)
        dock.setWidget(panel)
        return dock

    def _restore_layout(self) -> None:
        # The frame's size is not known yet, so some room is left for it.
        self.resize(QSize(1440, 880).boundedTo(self.screen().availableSize() - QSize(10, 40)))
        self.reset_layout()
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("docks", self.restoreState),
            ("splitter", self._splitter.restoreState),
        ):
            if isinstance(state := self._preferences.value(name), QByteArray):
                restore(state)

    def _build_status_bar(self) -> None:
        self.project_label, self.remark = label(), label()
        self.project_label.setContentsMargins(6, 0, 12, 0)
        self.remark.setMinimumWidth(1)
        bar = self.statusBar()
        bar.setMinimumHeight(self.fontMetrics().height() + 12)
        bar.addWidget(self.project_label)
        bar.addWidget(self.remark, 1)
        self.import_status = JobStatus(self.workspace.importer, stoppable=True)
        self.training_status = JobStatus(self.training.transport.worker)
        bar.addPermanentWidget(self.import_status)
        bar.addPermanentWidget(JobStatus(self.project_files.copier, stoppable=True))
        bar.addPermanentWidget(JobStatus(self.workspace.tidier, stoppable=True))
        bar.addPermanentWidget(JobStatus(self.saver.worker, stoppable=True))
        bar.addPermanentWidget(self.training_status)
        bar.addPermanentWidget(JobStatus(self.workspace.kernels))

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setToolTip(tooltip(text) if text else "")

    def _show_project(self) -> None:
        project = self.workspace.project
        self.setWindowTitle(f"{project.path.stem} – {TITLE}" if project else TITLE)
        self.project_label.setText(project.path.name if project else "No project is open")
        if project:
            self.project_label.setToolTip(tooltip(f"{project.path}\nWork is saved as it finishes."))
        self._remark("")

    def _follow_desktop(self) -> None:
        self.set_theme(self.theme_name())
