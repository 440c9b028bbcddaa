"""The menu bar arranges the declared commands, and adds those of the File and Help menus."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QMessageBox, QTextBrowser, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION
from workbench.gui.shell.editing import Editing
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.dialogs import PROJECT_FILTERS, FileMode
from workbench.gui.widgets.layouts import column
from workbench.gui.widgets.workers import Worker

_Entry = str | None | dict[str, list["_Entry"]]
_SEPARATOR = None
_MENUS: dict[str, list[_Entry]] = {
    "&File": ["project", _SEPARATOR, "files", _SEPARATOR, "quit"],
    "&Edit": ["undo", "trash", _SEPARATOR, "text", _SEPARATOR, {"&Go To": ["go to"]}, "find"],
    "&View": [
        *("tabs", _SEPARATOR, "display", _SEPARATOR),
        *("text size", "projector", "theme", _SEPARATOR, "docks"),
    ],
    "&Corpus": ["add corpus", _SEPARATOR, "corpus", _SEPARATOR, "analysis", "documents"],
    "&Train": ["train", _SEPARATOR, "plan", _SEPARATOR, "run", _SEPARATOR, "size", "retrain"],
    "E&xperiment": ["experiment", _SEPARATOR, "compare"],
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

    commands, workspace = state.commands, state.workspace
    commands.add("quit", Command("&Quit", window.close, "Ctrl+Q"))
    Editing(window, state)
    commands.add(
        "help",
        Command("&Quick Help", partial(_show_help, window), "F1"),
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


class HelpDialog(QDialog):
    """This dialog shows resources/help.md, and the shortcuts that the menus have."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Quick Help")
        text = (files("workbench.resources") / "help.md").read_text(encoding="utf-8")
        rows = (f"| {item} | `{keys}` |" for item, keys in _shortcuts(window.menuBar().actions()))
        table = "\n".join(["| Menu item | Key |", "|---|---|", *rows])
        self.page = QTextBrowser()
        self.page.setAccessibleName("Help")
        self.page.document().setDocumentMargin(12)
        self.page.setMarkdown(f"{text}\n## Shortcuts\n\n{table}")
        self.setLayout(column(self.page, dialogs.close_button(self), margin=12))
        self.resize(90 * self.fontMetrics().horizontalAdvance("0"), window.height() * 9 // 10)


def _show_help(window: QMainWindow) -> None:
    """Show the help, which stays open beside the work."""
    dialog = window.findChild(HelpDialog) or HelpDialog(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


def _shortcuts(actions: Sequence[QAction], path: str = "") -> Iterator[tuple[str, str]]:
    for each in actions:
        item = path + each.text().replace("&", "").partition(" “")[0]
        if isinstance(menu := each.menu(), QMenu):
            yield from _shortcuts(menu.actions(), f"{item} ▸ ")
        elif keys := each.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield item, keys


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
