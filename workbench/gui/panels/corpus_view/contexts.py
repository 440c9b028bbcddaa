"""The concordance shows each occurrence of a word or a token in its context."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import regex
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.analysis.corpus.characters import shown_text
from workbench.analysis.corpus.occurrences import (
    MOST_OCCURRENCES,
    Found,
    Occurrence,
    Query,
    find_occurrences,
    text_query,
)
from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.controls import OneLine, search_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import status_line
from workbench.project.items import Corpus
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, Unit

_START = "Type some text above, or right-click any word or token and choose Show in Corpus."
_HINT = "Double-click to open the document here."
_ONE_LINE = Unit(partial(regex.compile(r"[\s\p{Cc}]").sub, " "), is_text=True)


class ContextsPage(QWidget):
    """This page searches the corpus, and lists what it finds."""

    occurrence_chosen = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._corpus: Corpus | None = None
        self._query: Query | None = None
        self._found: Sequence[Occurrence] = []
        self._soon = QTimer(self, singleShot=True, interval=250)
        self.search = search_box("Find text")
        self.whole_word = QCheckBox("Whole word")
        self.whole_word.setToolTip(tooltip("Only with whitespace on both sides."))
        self.table = TableView("Occurrences", _START)
        self.summary = OneLine("muted")
        self._searcher = ViewJob(
            self, self._search, self._show, self.summary.setText, stopped="The search was stopped."
        )
        status = status_line(self.summary, self._searcher)
        self.setLayout(column(row(self.search, self.whole_word), self.table, status))

        self._soon.timeout.connect(self._seek_typed)
        self.search.textEdited.connect(lambda: self._soon.start())
        self.search.returnPressed.connect(self._seek_typed)
        self.whole_word.clicked.connect(self._seek_typed)
        self.table.activated.connect(lambda at: self.occurrence_chosen.emit(self._found[at.row()]))
        self._searcher.progressed.connect(self._show_progress)

    def show_corpus(self, corpus: Corpus | None) -> None:
        """Repeat the search in another corpus."""
        self._corpus = corpus
        self._seek(self._query)

    def show_query(self, query: Query) -> None:
        """Search for something that was chosen in another view."""
        self._soon.stop()
        self.search.clear()
        self._seek(query)

    def _seek_typed(self) -> None:
        self._soon.stop()
        text = self.search.text()
        self._seek(text_query(text, is_word=self.whole_word.isChecked()) if text else None)

    def _seek(self, query: Query | None) -> None:
        self._query, self.table.empty_text = query, "" if query else _START
        self._list([])
        self._searcher.reset()

    def _search(self) -> Job[list[Occurrence]] | None:
        project, corpus, query = self._workspace.project, self._corpus, self._query
        if not (project and corpus and query):
            return None
        self.summary.setText(f"Looking for {query.title}…")
        job = find_occurrences(project.read([corpus]), query)
        return self._workspace.kernels.first(job)

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(progress, Found) and len(progress.so_far) > len(self._found):
            self._list(progress.so_far)

    def _show(self, found: list[Occurrence]) -> None:
        query = cast(Query, self._query)
        self.table.empty_text = "It does not occur in this corpus."
        self._list(found[:MOST_OCCURRENCES])
        first = "The first " * (len(found) > MOST_OCCURRENCES)
        self.summary.setText(f"{first}{counted(len(self._found), 'occurrence')} of {query.title}.")

    def _list(self, shown: Sequence[Occurrence]) -> None:
        self._found = shown
        matches = [shown_text(each.match[:24].encode()) for each in shown]
        columns = [
            Column("document", "Document", COUNT, width="00,000,000"),
            Column("before", "Before", _ONE_LINE, style="before"),
            Column("match", "Match", width=max(["Match", *matches], key=len), style="match"),
            Column("after", "After", _ONE_LINE),
        ]
        pairs = zip(shown, matches, strict=True)
        rows = [(it.document + 1, it.before, match, it.after) for it, match in pairs]
        self.table.show_table(Table("Occurrences", columns, rows, describe=lambda _: _HINT))
