"""The menu bar. The panels own their actions; it only arranges them."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QMenu, QMessageBox, QTextBrowser

from workbench.base.version import VERSION
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.layouts import column

_Entry = str | None | dict[str, list["_Entry"]]
_SEPARATOR = None
_MENUS: dict[str, list[_Entry]] = {
    "&File": ["project", _SEPARATOR, "files", _SEPARATOR, "quit"],
    "&Edit": ["text", _SEPARATOR, {"&Go To": ["go to"]}, "find"],
    "&View": [
        *("tabs", _SEPARATOR, "display", _SEPARATOR),
        *("text size", "projector", "theme", _SEPARATOR, "docks"),
    ],
    "&Corpus": ["add corpus", _SEPARATOR, "corpus", _SEPARATOR, "analysis", "documents"],
    "&Train": ["train", _SEPARATOR, "run", _SEPARATOR, "size", "retrain"],
    "E&xperiment": ["experiment", _SEPARATOR, "compare"],
    "&Lessons": ["lessons", _SEPARATOR, "lesson"],
    "&Help": ["help"],
}
"""The groups of commands in each menu. Within a group, commands are in the order of declaration."""
_EDITS = {
    "&Undo": "undo",
    "&Redo": "redo",
    "Cu&t": "cut",
    "&Copy": "copy",
    "&Paste": "paste",
    "Select &All": "selectAll",
}


def build_menus(window: QMainWindow, state: State, log: Path) -> None:
    """Add the shell's own commands, fill the menu bar, and keep the enabling current."""

    def fill(menu: QMenu, entries: list[_Entry]) -> None:
        menu.setToolTipsVisible("experiment" in entries)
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
    for text, method in _EDITS.items():
        keys = QKeySequence.StandardKey[method[0].upper() + method[1:]]
        commands.add("text", Command(text, partial(_edit, method), keys))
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
    for signal in (
        workspace.contents_changed,
        workspace.corpora_selected,
        workspace.history_changed,
        workspace.size_changed,
        state.runs.changed,
    ):
        signal.connect(commands.refresh)
    commands.refresh()


def _edit(method: str) -> None:
    if command := getattr(QApplication.focusWidget(), method, None):
        command()


def _about(window: QMainWindow) -> None:
    text = (
        f"Tokenizer Workbench {VERSION}\n\n"
        "Train subword tokenizers, watch them learn, and export files that are checked to work."
    )
    dialogs.open_once(dialogs.message(window, text, QMessageBox.Icon.Information))


class HelpDialog(QDialog):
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
    """It stays open beside the work."""
    dialog = window.findChild(HelpDialog) or HelpDialog(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


def _shortcuts(actions: Sequence[QAction], path: str = "") -> Iterator[tuple[str, str]]:
    for each in actions:
        item = path + each.text().replace("&", "")
        if isinstance(menu := each.menu(), QMenu):
            yield from _shortcuts(menu.actions(), f"{item} ▸ ")
        elif keys := each.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield item, keys
