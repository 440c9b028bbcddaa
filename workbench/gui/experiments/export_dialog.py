"""Exporting the tokenizer that is shown, and the result of its check."""

from contextlib import suppress
from pathlib import Path

import regex
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.formats.catalogue import FORMATS
from workbench.formats.exporting import ExportReport, WouldOverwriteError, export
from workbench.gui import dialogs
from workbench.gui.status import JobStatus
from workbench.gui.widgets import combo, label, row
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.jobs import Job
from workbench.models.tokenizer import Tokenizer
from workbench.project.corpora import Corpus
from workbench.project.operations import sample_of
from workbench.project.project import Project


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setMinimumWidth(600)
        self._workspace = workspace
        self._worker = Worker(self)
        self._offered: tuple[Project, tuple[Corpus, ...], Tokenizer] | None = None
        self.subject = label(wrap=True)
        self.format = combo({name: each.label for name, each in FORMATS.items()}, "Format")
        self.format.setToolTip("The library that is to load the tokenizer.")
        self.folder = QLineEdit()
        self.folder.setToolTip("The files go into this folder, which is created if need be.")
        browse = QPushButton("Browse…", autoDefault=False)
        self.outcome = label(wrap=True)
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.usage = QPlainTextEdit(readOnly=True)
        self.usage.setObjectName("code")
        self.usage.setFixedHeight(5 * self.fontMetrics().height())
        self.usage.setPlaceholderText("The lines that load the files will appear here.")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.export_button = buttons.addButton("Export", QDialogButtonBox.ButtonRole.ActionRole)
        self.export_button.setObjectName("primary")

        form = QFormLayout()
        form.addRow("Tokenizer", self.subject)
        form.addRow("Format", self.format)
        form.addRow("Folder", row(self.folder, browse))
        layout = QVBoxLayout(self)
        layout.addLayout(form)
        layout.addWidget(self.outcome)
        layout.addWidget(self.usage)
        layout.addLayout(row(JobStatus(self._worker, stoppable=True), buttons))
        self.export_button.setDefault(True)

        browse.clicked.connect(self._browse)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._worker.cancel)
        self.export_button.clicked.connect(lambda: self._export(overwrite=False))
        self.folder.textChanged.connect(self._enable)
        self._worker.busy_changed.connect(self._enable)

    def offer(self) -> None:
        """What is shown now is what will be exported, even if a run goes on meanwhile."""
        workspace = self._workspace
        project, selection, sized = workspace.project, workspace.selection, workspace.sized
        if project and selection and sized:
            self._offered = project, selection.corpora, sized
            name = workspace.selection_name
            self.subject.setText(f"{name}, at size {sized.vocab_size:,}")
            folder = regex.sub(r"[^\w-]+", "-", f"{name} {sized.vocab_size}").strip("-")
            self.folder.setText(str(project.path.parent / folder))
            self.outcome.setText("The files are reloaded by their library, and the ids compared.")
            self.usage.clear()
            self.folder.setFocus()
            self.open()

    def _enable(self) -> None:
        self.export_button.setEnabled(bool(self.folder.text().strip()) and not self._worker.is_busy)

    def _browse(self) -> None:
        mode = QFileDialog.FileMode.Directory
        dialogs.open_once(
            dialogs.choose_paths(
                self, "Export To", mode, lambda to: self.folder.setText(str(to[0]))
            )
        )

    def _export(self, *, overwrite: bool) -> None:
        if self._offered is None:
            return
        project, corpora, sized = self._offered
        folder = project.path.parent / Path(self.folder.text().strip()).expanduser()
        format_name = self.format.currentData()

        def job() -> Job[ExportReport]:
            sample: list[str] = []
            # A project that cannot be read must not stand in the way of rescuing a tokenizer.
            with suppress(WorkbenchError):
                sample = yield from sample_of(project, corpora)
            return (
                yield from export(
                    sized, folder, format_name, overwrite=overwrite, corpus_sample=sample
                )
            )

        def fail(error: BaseException) -> None:
            if isinstance(error, WouldOverwriteError):
                question = f"{folder} holds a tokenizer already. Replace its files?"
                dialogs.ask(self, question, "Replace", lambda: self._export(overwrite=True))
            else:
                dialogs.show_error(self, error)

        self.outcome.clear()
        self.usage.clear()
        self._worker.replace(
            self._workspace.kernels.then(job(), sized.algorithm), self._report, fail
        )

    def _report(self, report: ExportReport) -> None:
        self.outcome.setText(f"{'✓ Exported.' if report.identical else '⚠'} {report}")
        self.usage.setPlainText(report.usage)
