"""The merge history."""

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analysis.search import find_merges
from workbench.gui.tables import Column, Table, token_text
from workbench.gui.theme import Theme
from workbench.gui.widgets import action, column, tooltip
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.kernels import Int64s

_NO_HISTORY = "Press Train (F5) to watch the merges arrive, or Step to take one at a time."


class HistoryPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._searcher = Worker(self)
        self._found: Int64s | None = None
        """The ranks that match the search, if there is one."""
        self._searched: object = None
        self._applied = 0
        """How many merges the size includes."""
        self.search = QLineEdit(placeholderText="Find a token", clearButtonEnabled=True)
        self.search.setMaxLength(200)
        self.search.setToolTip(tooltip("Show only the merges whose token contains this text."))
        self.find_action = action(self, "&Find a Token", self._focus, QKeySequence.StandardKey.Find)
        self.table = Table(
            "Merge history",
            [
                Column("#", lambda row: f"{self._rank(row) + 1:,}", "000,000"),
                Column("Pair", lambda row: f"{self._token(row, 0)} + {self._token(row, 1)}"),
                Column("Token", lambda row: self._token(row, 2)),
                Column("Count", self._count, "00,000,000"),
            ],
            _NO_HISTORY,
        )
        self.table.rows.describe = self._describe
        self.table.colours = self._colours
        self.setLayout(column(self.search, self.table))

        self.table.activated.connect(self._go_to)
        self.search.textChanged.connect(self._restart_search)
        workspace.selection_changed.connect(self._restart_search)
        workspace.history_changed.connect(self._show_rows)
        workspace.size_changed.connect(self._show_size)

    def _focus(self) -> None:
        if dock := self.parentWidget():
            dock.show()
        self.search.setFocus()
        self.search.selectAll()

    def _restart_search(self) -> None:
        self._searcher.cancel()
        self._searched = None
        self._found = np.zeros(0, np.int64) if self.search.text() else None
        self.table.show_rows(0)
        self._show_rows()
        self._show_size()

    def _show_rows(self) -> None:
        tokenizer = self._workspace.tokenizer
        self.table.empty_text = _NO_HISTORY
        if tokenizer is None or self._found is None:
            self.table.show_rows(len(tokenizer.merge_ids) if tokenizer else 0)
            return
        # A run goes on while it is searched, so each search is followed by the next.
        if self._searched is not tokenizer and not self._searcher.is_busy:
            self._searched = tokenizer
            job = self._workspace.kernels.then(find_merges(tokenizer, self.search.text()))
            self._searcher.enqueue(job, self._show_found)
        self.table.empty_text = "" if self._searcher.is_busy else "No token contains this text."
        self.table.show_rows(len(self._found))

    def _show_found(self, found: Int64s) -> None:
        self._found = found
        self._show_rows()

    def _show_size(self) -> None:
        sized = self._workspace.sized
        self._applied = sized.vocab_size - sized.min_size if sized else 0
        if self._found is None:
            self.table.scroll_to_centre(max(self._applied - 1, 0))
        self.table.viewport().update()

    def _go_to(self, index: QModelIndex) -> None:
        if tokenizer := self._workspace.tokenizer:
            self._workspace.set_size(tokenizer.min_size + self._rank(index.row()) + 1)
            self.table.clearSelection()

    def _rank(self, row: int) -> int:
        return row if self._found is None else int(self._found[row])

    def _colours(self, row: int, theme: Theme) -> tuple[str, str]:
        """The last merge that the size includes is marked, and later ones are faint."""
        later = self._rank(row) + 1 - self._applied
        return theme.faint if later > 0 else theme.text, theme.card if later else theme.selected

    def _token(self, row: int, part: int) -> str:
        tokenizer = self._workspace.tokenizer
        if tokenizer is None:
            return ""
        return token_text(tokenizer, int(tokenizer.merge_ids[self._rank(row), part]))

    def _count(self, row: int) -> str:
        record = self._workspace.tokenizer.record if self._workspace.tokenizer else None
        return f"{record.merge_counts[self._rank(row) + 1]:,}" if record else ""

    def _describe(self, row: int) -> str:
        left, right, result = (self._token(row, part) for part in range(3))
        return f"{left} + {right} = {result}\nDouble-click to move the size to this merge."
