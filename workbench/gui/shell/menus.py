"""The menu bar arranges the declared commands, and adds those of the File and Help menus."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION
from workbench.gui.shell.editing import Editing
from workbench.gui.shell.help import CommandSearch, show_manual
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.dialogs import PROJECT_FILTERS, FileMode
from workbench.gui.widgets.workers import Worker

_Entry = str | None | dict[str, list["_Entry"]]
_SEPARATOR = None
_MENUS: dict[str, list[_Entry]] = {
    "&File": ["project", _SEPARATOR, "files", _SEPARATOR, "quit"],
    "&Edit": ["undo", "trash", _SEPARATOR, "text", _SEPARATOR, {"&Go To": ["go to"]}, "find"],
    "&View": [
        *("workspaces", _SEPARATOR, "display", _SEPARATOR),
        *("text size", "projector", "theme", _SEPARATOR, "layout"),
    ],
    "&Corpus": ["add corpus", _SEPARATOR, "corpus", _SEPARATOR, "analysis", "documents"],
    "&Train": ["train", _SEPARATOR, "plan", _SEPARATOR, "run", _SEPARATOR, "size", "retrain"],
    "E&xperiment": ["experiment", _SEPARATOR, "adapt"],
    "&Results": ["rows", _SEPARATOR, "table", _SEPARATOR, "handing over"],
    "&Lessons": ["lessons", _SEPARATOR, "lesson"],
    "&Help": ["help"],
}
"""The groups of commands in each menu. Within a group, commands are in the order of declaration."""
_MOST_RECENT = 10


def build_menus(window: QMainWindow, state: State, log: Path) -> None:
    """Add the shell's own commands, fill the menu bar, and keep the enabling current."""

    def fill(menu: QMenu, entries: list[_Entry]) -> None:
        for entry in entries:
            if entry is _SEPARATOR:
                menu.addSeparator()
            elif isinstance(entry, str):
                menu.addActions(groups.pop(entry))
            else:
                for title, inner in entry.items():
                    fill(menu.addMenu(title), inner)

    def find() -> None:
        dialogs.open_once(CommandSearch(window))

    commands, workspace = state.commands, state.workspace
    commands.add("quit", Command("&Quit", window.close, "Ctrl+Q"))
    Editing(window, state)
    commands.add(
        "help",
        Command("&Manual", partial(show_manual, window), "F1"),
        Command("&Find a Command…", find, "Ctrl+P", "Search all menus.", button_text="Find"),
        Command("Open the &Log", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(log))),
        Command("&About", partial(_about, window)),
    )
    groups = dict(commands.groups)
    for title, entries in _MENUS.items():
        fill(window.menuBar().addMenu(title), entries)
    assert not groups, f"No menu has the groups {list(groups)}"
    # These are connected last, so the panels have followed a change when the conditions are read.
    for signal in (workspace.contents_changed, workspace.corpora_selected, workspace.size_changed):
        signal.connect(commands.refresh)
    for signal in (state.runs.changed, workspace.remarked, workspace.failed):
        signal.connect(commands.refresh)
    commands.refresh()


def _about(window: QMainWindow) -> None:
    text = (
        f"Tokenizer Workbench {VERSION}\n\n"
        "Train subword tokenizers, watch them learn, and export files that are checked to work."
    )
    dialogs.open_once(dialogs.message(window, text, QMessageBox.Icon.Information))


class ProjectFiles:
    """This object declares the File menu's project commands, and keeps the recent projects."""

    def __init__(self, window: QWidget, state: State, preferences: QSettings) -> None:
        self._window, self._workspace, self._preferences = window, state.workspace, preferences
        self.copier = Worker(window)
        names = preferences.value("recent", [], list)
        self.recent = [Path(name) for name in names] if isinstance(names, list) else []
        """The recently opened projects, with the latest first."""
        keys, workspace = QKeySequence.StandardKey, state.workspace
        state.commands.add(
            "project",
            Command("&New Project…", self._new, keys.New),
            Command("&Open Project…", self._open, keys.Open),
            Command("Open &Recent", items=self._reopening, enabled=lambda: self.recent),
            Command("Save a &Copy…", self._copy, "Ctrl+Shift+S", enabled=lambda: workspace.project),
        )
        workspace.project_changed.connect(self._remember)

    def _remember(self) -> None:
        if project := self._workspace.project:
            self.recent = list(dict.fromkeys([project.path, *self.recent]))[:_MOST_RECENT]
            self._preferences.setValue("recent", [str(path) for path in self.recent])

    def _reopening(self) -> Iterator[Command]:
        for path in self.recent:
            yield Command(str(path).replace("&", "&&"), partial(self._workspace.open_project, path))

    def _new(self) -> None:
        def create(path: Path) -> None:
            if path.exists():
                advice = "Open it, or choose another name: a new project replaces nothing."
                self._workspace.failed.emit(WorkbenchError(f"{path} exists already. {advice}"))
            else:
                self._workspace.open_project(path, create=True)

        dialogs.choose_paths(
            self._window, "New Project", FileMode.AnyFile, create, PROJECT_FILTERS, confirm=False
        )

    def _open(self) -> None:
        mode, then = FileMode.ExistingFile, self._workspace.open_project
        dialogs.choose_paths(self._window, "Open Project", mode, then, PROJECT_FILTERS)

    def _copy(self) -> None:
        def copy(path: Path) -> None:
            if project := self._workspace.project:
                remark = f"Saved a copy as {path}."
                self.copier.enqueue(
                    project.save_copy(path), lambda _: self._workspace.remarked.emit(remark)
                )

        dialogs.choose_paths(self._window, "Save a Copy", FileMode.AnyFile, copy, PROJECT_FILTERS)
