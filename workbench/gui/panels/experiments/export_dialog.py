"""The export dialog writes the tokenizer that is shown, and reports the check of its files."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import regex
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.formats.catalogue import FORMATS
from workbench.formats.exporting import DifferentIdsError, ExportReport, SecretsError, wrong_kind
from workbench.formats.targets import WouldOverwriteError
from workbench.gui.state.folders import export_folder
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import chooser, label, refill, tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.fields import enable_items
from workbench.gui.widgets.layouts import column, row
from workbench.project.excerpts import sample_of
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.project.separate_process import export
from workbench.tokenizer.roles import USUAL_NAMES
from workbench.tokenizer.tokenizer import Tokenizer

_ENDING = regex.compile(r"\.(?:model|tiktoken|txt|csv)$", regex.IGNORECASE)
_MOST_OFFERED = 2000
_REMOVING = "Reserved tokens can take their place in the files, so that all other ids stay."
_TIPS = {
    "unknown": "Stands for text that the vocabulary cannot spell.",
    "padding": "Fills up the shorter texts of a batch.",
    "start": "Marks the start of a text.",
    "end": "Marks the end of a text.",
    "mask": "Hides a token that a model is to guess.",
}


class ExportDialog(dialogs.FormDialog):
    """This dialog asks for a format and a path, and exports."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Export", "&Export", self._export, closes=False)
        self.cancel_button.setText("Close")
        self.setMinimumWidth(720)
        self._workspace = workspace
        self._worker = self.add_worker()
        self._offered: tuple[Project, tuple[Corpus, ...], Tokenizer] | None = None
        self.subject = label(wrap=True)
        self.format = chooser("Format", "The library that is to load the tokenizer.")
        self.path, self._path_label = QLineEdit(), label()
        self._path_label.setBuddy(self.path)
        self.path.setAccessibleName("Where to export")
        self.path.setToolTip("Its folder is created if need be.")
        self.roles = RoleForm()
        browse = QPushButton("&Browse…", autoDefault=False)
        self.outcome = label(wrap=True)
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.usage = QPlainTextEdit(readOnly=True)
        self.usage.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.usage.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.usage.setFixedHeight(7 * self.fontMetrics().height())
        self.usage.setPlaceholderText("The lines that load the files will appear here.")

        form = self.form
        form.addRow("Tokenizer", self.subject)
        form.addRow("&Format", self.format)
        form.addRow(self._path_label, row(self.path, browse))
        form.addRow("Roles", self.roles)
        form.addRow(column(self.outcome, self.usage))

        browse.clicked.connect(self._browse)
        self.finished.connect(self._worker.cancel)
        self.format.currentIndexChanged.connect(self._show_format)
        self._worker.busy_changed.connect(lambda: self.format.setDisabled(self._worker.is_busy))

    def offer(self) -> None:
        """Open the dialog for the tokenizer as it is now, even if a run goes on meanwhile."""
        workspace = self._workspace
        project, selection, sized = workspace.project, workspace.selection, workspace.sized
        if project and selection and sized:
            corpora = selection.corpora or tuple(workspace.selected_corpora)
            self._offered = project, corpora, sized
            name = workspace.selection_name
            self.subject.setText(f"{name}, at size {sized.vocab_size:,}")
            stem = regex.sub(r"[^\w-]+", "-", f"{name[:80]} {sized.vocab_size}").strip("-")
            self.path.setText(str(export_folder(project.path) / stem))
            self.roles.show_roles(sized)
            reasons = {name: wrong_kind(sized.spec, name) for name in FORMATS}
            refill(
                self.format,
                {k: FORMATS[k].label + f"  ({v})" * bool(v) for k, v in reasons.items()},
            )
            enable_items(self.format, [reason is None for reason in reasons.values()])
            self._show_format()
            self.path.setFocus()
            self.open()

    def _show_format(self) -> None:
        """Follow the chosen format. The path keeps its folder and name, and takes a new ending."""
        name = self.format.currentData()
        chosen, typed = FORMATS[name], self.path.text().strip()
        ending = "" if chosen.is_folder else Path(chosen.file_names[0]).suffix
        self.path.setText(_ENDING.sub("", typed) + ending)
        self._path_label.setText("Fo&lder" if chosen.is_folder else "Fi&le")
        has_specials = bool(self._offered and self._offered[2].vocabulary.special_ids)
        self.form.setRowVisible(self.roles, has_specials and chosen.holds_roles)
        self.roles.allow_adding(chosen.adds_tokens)
        check = f"The files are reloaded with {chosen.library}, and the results compared."
        self.outcome.setText(f"{check if chosen.library else ''} {chosen.caveat}".strip())
        self.usage.clear()

    def _browse(self) -> None:
        is_folder = FORMATS[self.format.currentData()].is_folder
        dialogs.browse_for(self.path, FileMode.Directory if is_folder else FileMode.AnyFile)

    def _export(self, **answers: bool) -> None:
        if not (self._offered and self.path.text().strip()):
            raise WorkbenchError("Type where to export, or press Browse.")
        project, corpora, sized = self._offered
        format_name = self.format.currentData()
        typed = FORMATS[format_name].target(self.path.text().strip())
        path = export_folder(project.path) / typed.expanduser()
        roles = self.roles.changes() if self.roles.isVisible() else {}

        def job() -> Job[ExportReport]:
            sample: list[str] = []
            # A project that cannot be read must not stand in the way of rescuing a tokenizer.
            with suppress(WorkbenchError):
                sample = yield from sample_of(project, corpora)
            options: dict[str, Any] = {"overwrite": False, "remove_secrets": None} | roles | answers
            return (yield from export(sized, path, format_name, corpus_sample=sample, **options))

        def fail(error: BaseException) -> None:
            again = partial(partial, self._export, **answers)
            if isinstance(error, WouldOverwriteError):
                dialogs.ask(self, error.question, {"Replace": again(overwrite=True)})
            elif isinstance(error, DifferentIdsError):
                self.outcome.setText(f"⚠ Nothing was exported. {error.finding}")
                dialogs.ask(self, error.finding, {"Export Anyway": again(allow_differences=True)})
            elif isinstance(error, SecretsError):
                ways = {"Remove Them": True, "Export Anyway": False}
                question = f"{error} {_REMOVING}"
                dialogs.ask(
                    self, question, {verb: again(remove_secrets=it) for verb, it in ways.items()}
                )
            else:
                dialogs.show_error(self, error)

        self.problem.say("")
        self.outcome.clear()
        self.usage.clear()
        self._worker.replace(
            self._workspace.kernels.then(job(), sized.algorithm), self._report, fail
        )

    def _report(self, report: ExportReport) -> None:
        self.outcome.setText(f"{'✓ Exported.' if report.identical else '⚠'} {report}")
        self.usage.setPlainText(report.usage)


class RoleForm(QWidget):
    """This form gives special tokens their roles in an export."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = {
            role: chooser(f"{role.capitalize()} token", _TIPS[role], 9) for role in USUAL_NAMES
        }
        self.added = {role: QCheckBox("Add it") for role in ("start", "end")}
        self._can_add = True
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for at, (role, box) in enumerate(self.tokens.items()):
            box.currentIndexChanged.connect(self._enable)
            grid.addWidget(box, 0, at)
            grid.addWidget(label(role, "muted"), 1, at)
            if added := self.added.get(role):
                added.setAccessibleName(f"Add the {role} token")
                added.setToolTip(tooltip("To every text, as BERT does. Not every format can."))
                grid.addWidget(added, 2, at)

    def show_roles(self, tokenizer: Tokenizer) -> None:
        """Offer a tokenizer's special tokens, with its present roles chosen."""
        roles, fixed = tokenizer.spec.roles, tokenizer.vocabulary.unknown_token
        for role, box in self.tokens.items():
            chosen = getattr(roles, role)
            box.clear()
            offered = [
                *list(tokenizer.vocabulary.special_ids)[:_MOST_OFFERED],
                *filter(None, [chosen]),
            ]
            refill(box, {"": "None"} | {token: token for token in offered}, usual=chosen)
        self.tokens["unknown"].setEnabled(fixed is None)
        for added, token in zip(self.added.values(), tokenizer.spec.template.ends, strict=True):
            added.setChecked(token is not None)

    def allow_adding(self, can_add: bool) -> None:
        """Set whether the format can add the start and end tokens to every text."""
        self._can_add = can_add
        self._enable()

    def changes(self) -> dict[str, Any]:
        """Return the chosen roles as options of the export."""
        added = {
            f"add_{role}": it.isChecked() and it.isEnabled() if self._can_add else None
            for role, it in self.added.items()
        }
        return {role: box.currentData() for role, box in self.tokens.items()} | added

    def _enable(self) -> None:
        for role, added in self.added.items():
            added.setEnabled(self._can_add and bool(self.tokens[role].currentData()))
