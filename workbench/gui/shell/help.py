"""Help is the manual, which is read offline, and a search through the menus."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

import regex
from PySide6.QtCore import QEvent, QObject, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QMainWindow, QMenu, QTextBrowser

from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import search_box
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.reports.table import Column, Table

_PAGES = (
    "guide glossary window results models study corpora algorithms languages formats project "
    "reference performance"
)
_COLUMNS = (Column("command", "Command"), Column("keys", "Keys", width="Ctrl+Shift+W"))


def menu_items(actions: Sequence[QAction], path: str = "") -> Iterator[tuple[str, str, QAction]]:
    """Yield each item of the menus with its path and its shortcut."""
    for each in actions:
        item = path + regex.sub("&(.)", r"\1", each.text())
        if isinstance(menu := each.menu(), QMenu):
            menu.aboutToShow.emit()
            yield from menu_items(menu.actions(), f"{item} ▸ ")
        elif not each.isSeparator():
            yield item, each.shortcut().toString(QKeySequence.SequenceFormat.NativeText), each


class CommandSearch(QDialog):
    """This dialog finds any menu item by words of its name or its tooltip, and runs it."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Find a Command")
        self._items = self._found = [*menu_items(window.menuBar().actions())]
        self.search = search_box("Type what you want to do")
        self.search.setAccessibleName("Command")
        self.table = TableView("Commands", "No command has these words.")
        self.table.horizontalHeader().hide()
        self.table.colours = lambda at, theme: (
            theme.text if self._found[at][2].isEnabled() else theme.faint,
            theme.card,
        )
        self.setLayout(column(self.search, self.table, margin=12))
        self.resize(76 * self.fontMetrics().horizontalAdvance("0"), window.height() * 3 // 5)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._run)
        self.table.activated.connect(self._run)
        self._find("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Let the arrows move through the list while the user types."""
        is_arrow = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
        return is_arrow and QApplication.sendEvent(self.table, event)

    def _find(self, query: str) -> None:
        def has_words(text: str) -> bool:
            return all(word in text.casefold() for word in query.casefold().split())

        found = (
            it for it in self._items if has_words(it[0] + regex.sub("<.*?>", " ", it[2].toolTip()))
        )
        self._found = sorted(found, key=lambda it: (not has_words(it[0]), not it[2].isEnabled()))
        self.table.clear()
        self.table.show_table(Table("Commands", _COLUMNS, [it[:2] for it in self._found]))
        self.table.select_rows([0] * bool(self._found))

    def _run(self) -> None:
        for at in self.table.selected_rows():
            if (action := self._found[at][2]).isEnabled():
                self.accept()
                action.trigger()


class Manual(QDialog):
    """This dialog shows a page of quick help with the shortcuts, and the pages of the manual."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Manual")
        quick = (files("workbench.resources") / "help.md").read_text(encoding="utf-8")
        items = menu_items(window.menuBar().actions())
        rows = (f"| {item.partition(' “')[0]} | `{keys}` |" for item, keys, _ in items if keys)
        table = "\n".join(["| Menu item | Key |", "|---|---|", *rows])
        self._texts = {"": f"# Quick help\n\n{quick}\n## Shortcuts\n\n{table}"}
        folder = files("workbench.manual")
        for name in _PAGES.split():
            self._texts[f"{name}.md"] = (folder / f"{name}.md").read_text(encoding="utf-8")
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages")
        self.contents.addItems([it.partition("\n")[0].lstrip("# ") for it in self._texts.values()])
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 20)
        self.page = QTextBrowser(openLinks=False, searchPaths=[str(folder)])
        self.page.setAccessibleName("Help")
        self.page.document().setDocumentMargin(12)
        self.setLayout(column(row(self.contents, self.page), dialogs.close_button(self), margin=12))
        self.resize(window.size() * 0.9)
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)

    def _show(self, number: int) -> None:
        self.page.setMarkdown([*self._texts.values()][number])
        # Qt shows a picture at its full size, which is that of the window.
        document, cursor = self.page.document(), QTextCursor()
        while not (cursor := document.find("\ufffc", cursor)).isNull():
            picture = cursor.charFormat().toImageFormat()
            picture.setWidth(self.width() * 0.6)
            cursor.setCharFormat(picture)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif link.path() and link.path() in self._texts:
            self.contents.setCurrentRow([*self._texts].index(link.path()))
        block = self.page.document().firstBlock()
        while block.isValid():
            anchor = regex.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == link.fragment():
                top = self.page.document().documentLayout().blockBoundingRect(block).top()
                self.page.verticalScrollBar().setValue(round(top))
            block = block.next()


def show_manual(window: QMainWindow) -> None:
    """Show the manual, which stays open beside the work."""
    dialog = window.findChild(Manual) or Manual(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
