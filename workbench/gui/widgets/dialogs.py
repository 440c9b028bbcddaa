"""These messages, forms and file choosers never block: answers arrive through callbacks."""

import logging
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from workbench.base.errors import WorkbenchError
from workbench.gui.widgets.controls import Notice
from workbench.gui.widgets.fields import add_row
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.workers import JobStatus, Worker
from workbench.project.items import SUFFIX, Item

FileMode = QFileDialog.FileMode
PROJECT_FILTERS = {f"Tokenizer projects (*{SUFFIX})": SUFFIX, "All files (*)": SUFFIX}
_log = logging.getLogger("workbench")
_UNEXPECTED = (
    "Something unexpected went wrong: {}. Your saved work is safe. "
    "The details are in the log, which the Help menu opens."
)


class FormDialog(QDialog):
    """This dialog submits a form. If `submit` refuses it, the dialog stays and shows why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        verb: str,
        submit: Callable[[], object],
        *,
        closes: bool = True,
    ) -> None:
        """Make an empty form. Unless it `closes`, `submit` starts work that closes the dialog."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self._submit, self._closes = submit, closes
        self.form = QFormLayout()
        self.beside = column()
        self.problem = Notice("advice")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = buttons = QDialogButtonBox()
        self.cancel_button = buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.submit_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.submit_button.setObjectName("primary")
        self.footer = row(buttons)
        self.form.setSpacing(6)
        sides = row(self.form, self.beside, spacing=16)
        self.setLayout(column(sides, self.problem, self.footer, spacing=10, margin=12))
        self.submit_button.setDefault(True)
        buttons.accepted.connect(self._try_to_submit)
        buttons.rejected.connect(self.reject)

    def showEvent(self, event: QShowEvent) -> None:
        """Focus the first input, and not the buttons, which were made before it."""
        super().showEvent(event)
        if self.focusWidget() is None:
            for _ in range(len(self._buttons.buttons()) + 1):
                self.focusNextChild()

    def add_row(self, text: str, widget: QWidget, tip: str) -> None:
        """Add a labelled input with a tooltip."""
        add_row(self.form, text, widget, tip)

    def add_worker(self) -> Worker:
        """Return a worker whose progress is shown, and whose work disables the submit button."""
        self.footer.insertWidget(0, JobStatus(worker := Worker(self)))
        worker.busy_changed.connect(lambda: self.submit_button.setDisabled(worker.is_busy))
        return worker

    def _try_to_submit(self) -> None:
        try:
            self._submit()
        except WorkbenchError as error:
            self.problem.say(str(error))
        else:
            if self._closes:
                self.accept()


def close_button(dialog: QDialog) -> QDialogButtonBox:
    """Return a button box with one button, which closes the dialog."""
    # The standard button gets an icon if it is made before the style sheet is applied.
    buttons = QDialogButtonBox()
    buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    return buttons


def open_once(dialog: QDialog) -> None:
    """Open a dialog, and delete it when it closes."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def show_error(parent: QWidget, error: BaseException, then: Callable[[], object] = bool) -> None:
    """Show an error in a message box, call `then` once it is read, and log what is no refusal."""
    is_refusal = isinstance(error, WorkbenchError)
    text = str(error) if is_refusal else _UNEXPECTED.format(repr(error))
    # An error that repeats must not bury the window.
    if not any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        if not is_refusal:
            _log.error("Unexpected error", exc_info=error)
        open_once(box := message(parent, text, QMessageBox.Icon.Warning))
        box.finished.connect(lambda: then())


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Ask a question. Each answer but Cancel is a button, with the function that it calls."""
    box = message(parent, question, QMessageBox.Icon.Question)
    for verb, then in answers.items():
        pressed = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked
        pressed.connect(lambda *_, then=then: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    open_once(box)


def message(parent: QWidget, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    """Return a message box whose text is plain and can be selected."""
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
    mode: FileMode,
    then: Callable[..., object],
    filters: Mapping[str, str] | None = None,
    *,
    suggested: str = "",
    confirm: bool = True,
) -> QFileDialog:
    """Open a file chooser, and call `then` with each chosen path as an argument.

    The mode `AnyFile` chooses a file to write, and asks before replacing one if `confirm` is set.
    `filters` maps each name filter to the suffix that it gives a new file.
    """
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode == mode.Directory)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    if filters:
        dialog.setNameFilters(list(filters))
    if mode == mode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        if filters:
            dialog.setDefaultSuffix(next(iter(filters.values())))
            dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
        dialog.selectFile(suggested)
    # Qt may list a selected row beside the typed name, even where only one file is wanted.
    wanted = slice(None if mode == mode.ExistingFiles else 1)
    dialog.accepted.connect(lambda: then(*map(Path, dialog.selectedFiles()[wanted])))
    open_once(dialog)
    return dialog


def browse_for(box: QLineEdit, mode: FileMode) -> None:
    """Open a file chooser for the path in a box, under the title of the box's dialog."""
    enter, dialog = lambda path: box.setText(str(path)), box.window()
    choose_paths(dialog, dialog.windowTitle(), mode, enter, suggested=box.text(), confirm=False)


class DetailsDialog(FormDialog):
    """This dialog renames and annotates a corpus or an experiment, and lists its record."""

    def __init__(
        self,
        parent: QWidget,
        item: Item,
        facts: Mapping[str, str],
        taken: Collection[str],
        save: Callable[[Item, str, str], object],
    ) -> None:
        def submit() -> None:
            # What has not been edited may hold characters that the boxes cannot.
            new_name = self.name.text().strip() if self.name.text() != shown_name else name
            new_note = self.note.toPlainText() if self.note.toPlainText() != shown_note else note
            if not new_name:
                raise WorkbenchError("A name cannot be empty.")
            if new_name != name and new_name in taken:
                raise WorkbenchError(f"The name “{new_name}” is taken. Choose another.")
            if (new_name, new_note) != (name, note):
                save(item, new_name, new_note)

        super().__init__(parent, "Name and Notes", "Save", submit)
        name, note = item.name, item.note
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 90))
        self.name = QLineEdit(name)
        self.name.selectAll()
        self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setPlaceholderText("What is it for, and what did you find?")
        self.note.setPlainText(note)
        self.note.setFixedHeight(5 * self.fontMetrics().height())
        shown_name, shown_note = self.name.text(), self.note.toPlainText()
        self.facts = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.facts.setPlainText("\n".join(f"{what}: {fact}" for what, fact in facts.items()))
        self.add_row("&Name", self.name, "What lists and the command line call it.")
        self.add_row("N&otes", self.note, "Kept in the project, and shown in its tooltip.")
        self.add_row("&Record", self.facts, "What the project has recorded about it.")
        self.name.setFocus()
