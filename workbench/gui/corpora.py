"""The project's corpora: adding them, choosing them, and a look at their text."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QPlainTextEdit, QToolButton, QWidget

from workbench.corpus.decoding import UndecodableTextError
from workbench.corpus.samples import SAMPLES
from workbench.corpus.sources import Files
from workbench.gui import dialogs
from workbench.gui.tables import Column, Table
from workbench.gui.widgets import action, as_size, column, counted, label, tooltip
from workbench.gui.workers import Worker, job_of
from workbench.gui.workspace import Workspace
from workbench.jobs import Job
from workbench.project.corpora import Corpus
from workbench.project.operations import add_corpus, preview_of
from workbench.project.project import Project

_ENCODINGS = ["windows-1252", "windows-1250", "windows-1251", "utf-16", "shift_jis", "gbk", "big5"]


class CorporaPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._previewer = Worker(self)
        mode = QFileDialog.FileMode
        self.add_actions = [
            action(self, "Add &Files…", lambda: self._choose(mode.ExistingFiles), "Ctrl+I"),
            action(self, "Add Fol&der…", lambda: self._choose(mode.Directory), "Ctrl+Shift+I"),
            action(self, "Add Sa&mple Corpora", self.add_samples),
        ]
        self.add_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.add_button.setText("Add…")
        self.add_button.setToolTip(
            "Copy text into the project. You can also drop it on the window."
        )
        menu = QMenu(self)
        menu.addActions(self.add_actions)
        self.add_button.setMenu(menu)

        self.table = Table(
            "Corpora",
            [
                Column("Name", lambda row: workspace.corpora[row].name),
                Column("Size", lambda row: as_size(workspace.corpora[row].bytes), "000.0 MB"),
            ],
            "Drop text files or a folder here, or press Add.",
        )
        self.table.rows.describe = lambda row: (
            f"{workspace.corpora[row].name}\nSelect several to train on them together."
        )
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.totals = label(style="muted")
        self.totals.setMinimumWidth(1)
        self.preview = QPlainTextEdit(readOnly=True)
        self.preview.setObjectName("preview")
        self.preview.setAccessibleName("The start of the corpus")
        self.preview.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview.document().setDocumentMargin(0)
        self.preview.setFixedHeight(2 * self.fontMetrics().height() + 2)
        self.setLayout(column(self.table, self.totals, self.preview))

        self.table.rows_chosen.connect(
            lambda rows: workspace.select_corpora([workspace.corpora[row] for row in rows])
        )
        workspace.contents_changed.connect(self._show_list)
        workspace.corpora_selected.connect(self._show_selection)
        self._show_list()

    def add(self, paths: Sequence[Path], encoding: str = "utf-8") -> None:
        """Import the files and folders as one corpus."""

        def job(project: Project) -> Job[tuple[Corpus, int]]:
            files = Files(paths, encoding=encoding)
            return (yield from add_corpus(project, files, files.name)), files.skipped

        def fail(error: BaseException) -> None:
            if isinstance(error, UndecodableTextError):
                self._offer_encodings(paths, error)
            else:
                self._workspace.failed.emit(error)

        if project := self._workspace.project:
            self._workspace.importer.enqueue(job(project), lambda end: self._added(*end), fail)

    def add_samples(self) -> None:
        def job(project: Project, name: str) -> Job[Corpus]:
            return (yield from add_corpus(project, SAMPLES[name](), name))

        def add(corpus: Corpus) -> None:
            workspace.add_corpus(corpus, select=not workspace.selected_corpora)

        workspace = self._workspace
        if project := workspace.project:
            for name in SAMPLES:
                workspace.importer.enqueue(job(project, name), add)

    def _added(self, corpus: Corpus, skipped: int) -> None:
        if corpus in self._workspace.corpora:
            remark = f"The project has this text already, as “{corpus.name}”."
        else:
            remark = f"Added “{corpus.name}”: {counted(corpus.documents, 'document')}."
        if skipped:
            remark += f" Skipped as hidden, linked or not text: {skipped:,}."
        self._workspace.remarked.emit(remark)
        self._workspace.add_corpus(corpus, select=True)

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        dialogs.open_once(dialogs.choose_paths(self, "Add a Corpus", mode, self.add))

    def _offer_encodings(self, paths: Sequence[Path], error: UndecodableTextError) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Choose an Encoding")
        advice = "If it is text in another encoding, choose or type that. It applies to all files."
        dialog.setLabelText(tooltip(f"{error.cause}\n\n{advice}"))
        dialog.setComboBoxItems(_ENCODINGS)
        dialog.setComboBoxEditable(True)
        dialog.setOkButtonText("Try Again")
        dialog.textValueSelected.connect(lambda encoding: self.add(paths, encoding))
        dialogs.open_once(dialog)

    def _show_list(self) -> None:
        self.table.show_rows(len(self._workspace.corpora))
        for each in self.add_actions:
            each.setEnabled(self._workspace.project is not None)

    def _show_selection(self) -> None:
        project, chosen = self._workspace.project, self._workspace.selected_corpora
        self.table.select_rows(
            [n for n, one in enumerate(self._workspace.corpora) if one in chosen]
        )
        self._previewer.cancel()
        self.preview.clear()
        self.totals.clear()
        if project and chosen:
            documents = counted(sum(corpus.documents for corpus in chosen), "document")
            words = counted(sum(corpus.words for corpus in chosen), "word")
            self.totals.setText(f"{documents}, {words}")
            self._previewer.enqueue(
                job_of(lambda: preview_of(project, chosen[0])), self.preview.setPlainText
            )
