"""Messages, forms and file choosers. None blocks its caller: answers arrive through callbacks."""

import logging
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QMessageBox,
    QWidget,
)

from workbench.base.errors import WorkbenchError
from workbench.gui.widgets import column, label, row, tooltip
from workbench.project.project import SUFFIX

_log = logging.getLogger("workbench")
_UNEXPECTED = (
    "Something unexpected went wrong: {}. Your saved work is safe. "
    "The details are in the log, which the Help menu opens."
)


class FormDialog(QDialog):
    """If `submit` refuses what has been entered, the reason is shown and the dialog stays."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        submit: Callable[[], object],
        *,
        closes: bool = True,
    ) -> None:
        """Unless it `closes`, `submit` only starts something that will close the dialog."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self._submit, self._closes = submit, closes
        self.form = QFormLayout()
        self.beside = column()
        self.problem = label(style="advice", wrap=True)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.hide()
        self._buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.submit_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.submit_button.setObjectName("primary")
        self.footer = row(buttons)
        sides = row(self.form, self.beside)
        sides.setSpacing(16)
        self.beside.setSpacing(6)
        self.form.setSpacing(6)
        self.setLayout(layout := column(sides, self.problem, self.footer))
        layout.setContentsMargins(12, 12, 12, 12)
        layout.setSpacing(10)
        self.submit_button.setDefault(True)
        buttons.accepted.connect(self._try_to_submit)
        buttons.rejected.connect(self.reject)

    def showEvent(self, event: QShowEvent) -> None:
        """Typing starts in the first input, and not on the buttons, which were made before it."""
        super().showEvent(event)
        if self.focusWidget() is None:
            for _ in range(len(self._buttons.buttons()) + 1):
                self.focusNextChild()

    def add_row(self, text: str, widget: QWidget, tip: str) -> None:
        self.form.addRow(text, widget)
        widget.setToolTip(tooltip(tip))

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _try_to_submit(self) -> None:
        try:
            self._submit()
        except WorkbenchError as error:
            self.show_problem(str(error))
        else:
            if self._closes:
                self.accept()


def close_button(dialog: QDialog) -> QDialogButtonBox:
    # The standard button gets an icon if it is made before the style sheet is applied.
    buttons = QDialogButtonBox()
    buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    return buttons


def open_once(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def show_error(parent: QWidget, error: BaseException) -> None:
    is_refusal = isinstance(error, WorkbenchError)
    text = str(error) if is_refusal else _UNEXPECTED.format(repr(error))
    # An error that repeats must not bury the window.
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        if not is_refusal:
            _log.error("Unexpected error", exc_info=error)
        open_once(message(parent, text, QMessageBox.Icon.Warning))


def ask(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    box = message(parent, question, QMessageBox.Icon.Question)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    open_once(box)


def message(parent: QWidget, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Tokenizer Workbench")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setIcon(icon)
    box.setText(text)
    return box


def choose_paths(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    then: Callable[[list[Path]], object],
) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode == QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    return dialog


def choose_project(
    parent: QWidget, title: str, then: Callable[[Path], object], *, saving: bool
) -> QFileDialog:
    mode = QFileDialog.FileMode.AnyFile if saving else QFileDialog.FileMode.ExistingFile
    dialog = choose_paths(parent, title, mode, lambda paths: then(paths[0]))
    dialog.setNameFilters([f"Tokenizer projects (*{SUFFIX})", "All files (*)"])
    if saving:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(SUFFIX)
    return dialog
