"""A new panel is one class, one row and a place, and the shell wires what it declares."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from workbench.base.errors import WorkbenchError
from workbench.gui.shell import window, workspaces
from workbench.gui.shell.help import Manual
from workbench.gui.state.panel import Panel, Saved
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import button
from workbench.gui.widgets.layouts import column


class Notes(Panel):
    def __init__(self, state):
        super().__init__(state)
        self.line = QLineEdit()
        (note,) = state.commands.add(
            "experiment",
            Command("Note the Size", self._note, "F11", enabled=lambda: state.workspace.sized),
        )
        state.saved["note"] = Saved(self.line.text, self.line.setText)
        self.lay_out(column(self.line, button(note)))

    def _note(self):
        if self.line.text():
            raise WorkbenchError("There is a note already.")
        self.line.setText(str(self._workspace.sized.vocab_size))


@pytest.fixture(autouse=True)
def _notes(monkeypatch):
    monkeypatch.setitem(window._PANELS, "notes", Notes)
    monkeypatch.setitem(workspaces.WORKSPACES, "Notes", ("note", "notes"))


@pytest.mark.usefixtures("launch")
def test_a_command_gets_its_enabling_its_key_its_menu_item_and_its_help(user):
    user.shortcut(Qt.Key.Key_6, Qt.KeyboardModifier.ControlModifier)
    assert not user.button("Note the Size").isEnabled()
    user.menu("Train", "Train")
    user.settle()

    user.shortcut(Qt.Key.Key_F11)
    assert user.window.panels["notes"].line.text() == "400"
    user.menu("Note the Size", "Experiment")
    assert user.read_message() == "There is a note already."
    user.menu("Manual")
    assert "Experiment ▸ Note the Size\nF11" in user.dialog(Manual).page.toPlainText()


def test_declared_state_is_back_at_the_next_start(trained, launch):
    trained.menu("Notes", "View")
    trained.press("Note the Size")
    trained.window.close()

    notes = launch().window.panels["notes"]
    assert (notes.isVisible(), notes.line.text()) == (True, "400")
