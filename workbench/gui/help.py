"""The quick help: resources/help.md, and the shortcuts that the menus have."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTextBrowser

from workbench.gui.dialogs import close_button
from workbench.gui.widgets import column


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
        self.setLayout(layout := column(self.page, close_button(self)))
        layout.setContentsMargins(12, 12, 12, 12)
        self.resize(90 * self.fontMetrics().horizontalAdvance("0"), window.height() * 9 // 10)


def show_help(window: QMainWindow) -> None:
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
