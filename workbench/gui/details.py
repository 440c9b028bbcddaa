"""The dialog that renames and annotates a corpus or an experiment, and lists what it records."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from workbench.base.errors import WorkbenchError
from workbench.gui.dialogs import FormDialog


class DetailsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        note: str,
        facts: Mapping[str, str],
        taken: Collection[str],
        save: Callable[[str, str], object],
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
                save(new_name, new_note)

        super().__init__(parent, "Name and Notes", "Save", submit)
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
