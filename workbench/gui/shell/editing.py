"""The Edit menu undoes and redoes changes to the project, edits text, and opens the trash."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from workbench.base.wording import counted
from workbench.gui.state.panel import State
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import JobStatus
from workbench.project.items import Item
from workbench.reports.table import Column, Table

_KEYS = QKeySequence.StandardKey
_EDITS = {"Cu&t": "cut", "&Copy": "copy", "&Paste": "paste", "Select &All": "selectAll"}


class Editing(QObject):
    """This object declares the Edit menu's commands, and shares Ctrl+Z with the text fields."""

    def __init__(self, window: QWidget, state: State) -> None:
        def stepping(verb: str, keys: QKeySequence.StandardKey, text: Callable[[], str]) -> Command:
            return Command(
                verb,
                partial(changes.step, is_undo=keys == _KEYS.Undo),
                keys,
                # What is being written can be undone as soon as it has been.
                enabled=lambda: text() or changes.writer.is_busy,
                subject=text,
            )

        def show_trash() -> None:
            dialogs.open_once(TrashDialog(window, workspace))

        super().__init__(window)
        workspace, changes, commands = state.workspace, state.workspace.changes, state.commands
        undo = stepping("&Undo", _KEYS.Undo, changes.stack.undoText)
        redo = stepping("&Redo", _KEYS.Redo, changes.stack.redoText)
        for step in commands.add("undo", undo, redo):
            # A key that is held to undo typing must not run on into the project.
            step.setAutoRepeat(False)
        for text, method in _EDITS.items():
            keys = getattr(_KEYS, method[0].upper() + method[1:])
            commands.add("text", Command(text, partial(_edit, method), keys))
        commands.add(
            "trash",
            Command("Tra&sh…", show_trash, enabled=lambda: workspace.project, button_text="Trash"),
        )
        changes.writer.busy_changed.connect(commands.refresh)
        for field in (*window.findChildren(QLineEdit), *window.findChildren(QPlainTextEdit)):
            (field.focusProxy() or field).installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep a text field from claiming Undo or Redo while it has nothing to use them on."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        field: Any = watched.findChild(QLineEdit) or watched
        typed = field.document() if isinstance(field, QPlainTextEdit) else field
        if event.matches(_KEYS.Undo):
            return not typed.isUndoAvailable()
        return event.matches(_KEYS.Redo) and not typed.isRedoAvailable()


def _edit(method: str) -> None:
    if command := getattr(QApplication.focusWidget(), method, None):
        command()


class TrashDialog(dialogs.FormDialog):
    """This dialog lists what has been deleted, restores it, and empties the trash."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Trash", "&Restore", self._restore, closes=False)
        self._workspace = workspace
        self._items: list[Item] = []
        self.table = TableView("Trash", "What you delete waits here until you empty the trash.")
        self.table.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.table.setMinimumSize(QSize(40, 14) * self.fontMetrics().height())
        self._empty_button = QPushButton("&Empty Trash…", autoDefault=False)
        self.cancel_button.setText("Close")
        self.form.addRow(self.table)
        self.footer.insertWidget(0, self._empty_button)
        self.footer.insertWidget(1, JobStatus(workspace.writer, stoppable=False))
        self._empty_button.clicked.connect(self._ask_to_empty)
        self.table.rows_chosen.connect(self._enable)
        workspace.writer.busy_changed.connect(self._enable)
        workspace.contents_changed.connect(self._show)
        self.table.setFocus()
        self._show()

    def _show(self) -> None:
        if self._items != (items := self._workspace.trash[::-1]):
            self.table.clear()
        self._items = items
        columns = [Column("name", "Name"), Column("kind", "Kind", width="an experiment")]
        rows = [(it.name, it.kind.replace("set", "parallel set")) for it in items]
        self.table.show_table(Table("Trash", columns, rows))
        self._enable()

    def _enable(self) -> None:
        is_idle = not self._workspace.writer.is_busy
        self.submit_button.setEnabled(is_idle and bool(self.table.selected_rows()))
        self._empty_button.setEnabled(is_idle and bool(self._items))

    def _restore(self) -> None:
        chosen = [self._items[at] for at in self.table.selected_rows()]
        self._workspace.edit("Restore", lambda project: project.restore(*chosen))

    def _ask_to_empty(self) -> None:
        question = f"Remove {counted(len(self._items), 'item')} for good? This cannot be undone."
        dialogs.ask(self, question, {"Empty Trash": self._workspace.empty_trash})
