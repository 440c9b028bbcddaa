"""Messages and file choosers. None blocks its caller: answers arrive through callbacks."""

import logging
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from workbench.errors import WorkbenchError

_log = logging.getLogger("workbench")


def open_once(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def show_error(parent: QWidget, error: BaseException) -> None:
    text = str(error)
    if not isinstance(error, WorkbenchError):
        _log.error("Unexpected error", exc_info=error)
        text = (
            f"Something unexpected went wrong: {error!r}. Your saved work is safe. "
            "The details are in the log, which the Help menu opens."
        )
    # An error that repeats must not bury the window.
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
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
