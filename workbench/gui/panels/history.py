"""The History panel lists a tokenizer's merges, rounds of pruning or ranks."""

from collections.abc import Sized
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent, QShowEvent

from workbench.analysis.corpus.queries import Query, token_query
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State, offer_row_lookup
from workbench.gui.widgets.charts.view import SmallPlot
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import FontWatch, search_box, tooltip
from workbench.gui.widgets.layouts import bring_to_focus, column
from workbench.gui.widgets.tables import TableView, spelled_out
from workbench.gui.widgets.theme import Theme
from workbench.reports.table import NO_TABLE

_NO_HISTORY = "Press Train (F5) to watch the merges arrive, or Step to take one at a time."
_FROM_FILE = "This tokenizer's files hold no merges, and no other history."
_HINT = "Click for the reason; double-click to move the size here."
_FEWEST_LINES = 5


class HistoryPanel(Panel):
    """This panel lists and searches the steps, and marks the one that the size has reached."""

    heading = "History"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._searcher = ViewJob(self, self._search, self._show_found, when_hidden=True)
        self._found: Int64s | None = None
        """The steps that match the search, if there is one."""
        self._likelihoods: Sized = ()
        self._applied = 0
        """The number of steps that the size includes."""
        self.search = search_box("Find a token")
        self.search.setToolTip(tooltip("Show only the steps whose token contains this text."))
        state.commands.add(
            "find", Command("&Find a Token", self._focus, QKeySequence.StandardKey.Find)
        )
        self.table = TableView("History", _NO_HISTORY)
        self.table.colours = self._colours
        self.table.hide_columns_below("0" * 10)
        self.likelihood = SmallPlot("Round", "Log-likelihood")
        self.likelihood.setFixedHeight(8 * self.fontMetrics().height())
        self.likelihood.hide()
        self.setLayout(column(self.search, self.table, self.likelihood))

        self.table.activated.connect(self._go_to)
        self.table.rows_chosen.connect(self._explain)
        self.search.textChanged.connect(self._start_over)
        offer_row_lookup(self.table, workspace, self._query)
        workspace.selection_changed.connect(self._start_over)
        workspace.history_changed.connect(self._follow_history)
        workspace.size_changed.connect(self._show_size)
        # The rows have their new height only once the table has been laid out again.
        FontWatch(self.table, lambda _: QTimer.singleShot(0, self, self._show_size))
        FontWatch(self.table, lambda _: self._fit_plot())

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._show_size)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_plot()

    def _fit_plot(self) -> None:
        """Show the likelihood plot only if there is one, and the rows do not need its room."""
        room = self.height() - self.search.height() - self.likelihood.height()
        has_room = room >= _FEWEST_LINES * self.table.fontMetrics().height()
        self.likelihood.setVisible(len(self._likelihoods) > 0 and has_room)

    def _focus(self) -> None:
        bring_to_focus(self.search)
        self.search.selectAll()

    def _start_over(self) -> None:
        self._searcher.cancel()
        self._found = np.zeros(0, np.int64) if self.search.text() else None
        self.table.show_table(NO_TABLE)
        self._follow_history()
        self._show_size()

    def _follow_history(self) -> None:
        tokenizer = self._workspace.tokenizer
        steps = tokenizer.history.steps if tokenizer else {}
        self._likelihoods = steps.get("log_likelihood", ())
        self.likelihood.show_line(np.arange(len(self._likelihoods)), self._likelihoods)
        self._fit_plot()
        self._searcher.refresh()
        self._show_rows()

    def _search(self) -> Job[Int64s] | None:
        tokenizer, text = self._workspace.tokenizer, self.search.text()
        if not (tokenizer and text):
            return None
        return self._workspace.kernels.then(tokenizer.history.find(text), tokenizer.algorithm)

    def _show_rows(self) -> None:
        if (tokenizer := self._workspace.tokenizer) is None:
            self.table.empty_text = self._workspace.invitation(_NO_HISTORY)
            return
        if self._found is None:
            self.table.empty_text = "There are no steps yet." if tokenizer.record else _FROM_FILE
        else:
            self.table.empty_text = "" if self._searcher.is_busy else "No token contains this text."
        table = tokenizer.history.table(self._found)
        self.table.show_table(
            replace(table, describe=lambda at: f"{spelled_out(table, at)}\n{_HINT}")
        )

    def _show_found(self, found: Int64s) -> None:
        self._found = found
        self._show_rows()

    def _show_size(self) -> None:
        sized = self._workspace.sized
        self._applied = len(sized.history.sizes) if sized else 0
        if self._found is None:
            self.table.scroll_to_centre(max(self._applied - 1, 0))
        self.table.viewport().update()

    def _go_to(self, index: QModelIndex) -> None:
        self._workspace.set_step(self._step(index.row()) + 1)
        self.table.clearSelection()

    def _explain(self, rows: list[int]) -> None:
        if rows and (tokenizer := self._workspace.tokenizer):
            self._workspace.step_chosen.emit(tokenizer.history, self._step(rows[0]))

    def _query(self, row: int) -> Query | None:
        """Return a search for a step's token, by the tokenizer as it was after that step."""
        step, whole = self._step(row), self._workspace.tokenizer
        then = whole and whole.at_step(step + 1)
        made = then.history.token_of(step) if then else None
        return token_query(then, made) if then and made is not None else None

    def _step(self, row: int) -> int:
        return row if self._found is None else int(self._found[row])

    def _colours(self, row: int, theme: Theme) -> tuple[str, str]:
        """Return a row's colours: the last included step is marked, and later ones are faint."""
        later = self._step(row) + 1 - self._applied
        return theme.faint if later > 0 else theme.text, theme.card if later else theme.selected
