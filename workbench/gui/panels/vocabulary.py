"""The Vocabulary tab lists the tokens at the current size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from workbench.analysis.corpus.queries import Query, token_query
from workbench.analysis.vocabulary.listing import (
    COLUMNS,
    SCRIPT_TITLES,
    VocabularyListing,
    describe,
)
from workbench.base.jobs import Job
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State, offer_row_lookup
from workbench.gui.widgets.charts.view import SmallPlot
from workbench.gui.widgets.commands import go_to
from workbench.gui.widgets.controls import OneLine, search_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import status_line
from workbench.project.excerpts import affordable_text
from workbench.reports.table import Table
from workbench.tokenizer.search import find_rows, match_rows

_LONGEST_PLOTTED = 40


class _Listing(NamedTuple):
    vocabulary: VocabularyListing
    ids: NDArray[np.intp]
    """The ids to show, in order."""
    corpus_names: str
    scripts: Table


class VocabularyView(Panel):
    """This panel has a table of tokens to sort and search, and two plots."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._worker = ViewJob(self, self._list, self._show, self._explain)
        self._listing: _Listing | None = None
        self.search = search_box("Find a token")
        self.is_pattern = QCheckBox("Regex")
        self.is_pattern.setToolTip(tooltip("Search the tokens' text with a regular expression."))
        self.scripts = TableView("Tokens by script")
        self.scripts.setToolTip(tooltip("Choose a script to list only its tokens."))
        self.scripts.limit_width("0" * 42)
        self._script: str | None = None
        self.unused = QCheckBox("Only unused")
        self.unused.setToolTip(tooltip("Show only tokens that encoding the corpus never gives."))
        self.summary = OneLine("muted")
        self.table = TableView("Vocabulary")
        self.table.show_table(Table("Vocabulary", COLUMNS))
        self.table.scroll_below("000,000")
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.lengths = SmallPlot("Token length (bytes)", "Tokens")
        self.frequencies = SmallPlot("Rank", "Count", logarithmic="xy")
        for plot in (self.lengths, self.frequencies):
            plot.setFixedHeight(10 * self.fontMetrics().height())
        status = status_line(self.summary, self._worker)
        filters = row(self.search, self.is_pattern, self.unused)
        plots = row(self.lengths, self.frequencies)
        self.lay_out(column(filters, row(self.table, self.scripts, stretch=[3, 1]), status, plots))

        state.commands.add("go to", go_to("&Vocabulary", self.search, "Ctrl+Shift+Y"))
        self.search.textChanged.connect(self._worker.refresh)
        self.is_pattern.toggled.connect(self._worker.refresh)
        self.scripts.rows_chosen.connect(self._choose_script)
        self.unused.toggled.connect(self._worker.refresh)
        header.sortIndicatorChanged.connect(self._worker.refresh)
        offer_row_lookup(self.table, workspace, self._query)
        workspace.selection_changed.connect(self._forget)
        workspace.corpora_selected.connect(self._follow_corpora)
        workspace.size_changed.connect(self._worker.refresh)

    def _query(self, at: int) -> Query | None:
        listing = self._listing
        return token_query(listing.vocabulary.tokenizer, int(listing.ids[at])) if listing else None

    def _choose_script(self, rows: list[int]) -> None:
        self._script = self.scripts.table.texts(rows[0])[0] if rows and rows[0] else None
        self._worker.refresh()

    def _explain(self, reason: str) -> None:
        self.table.empty_text = reason
        self.table.clear()

    def _follow_corpora(self) -> None:
        selection = self._workspace.selection
        if selection and not selection.corpora:
            self._forget()
            self._worker.refresh()

    def _forget(self) -> None:
        self._worker.cancel()
        self._listing = self._script = None
        self.scripts.clear()
        self.table.clear()
        self.summary.clear()
        self.lengths.show_bars([0])
        self.frequencies.show_line([], [])

    def _list(self) -> Job[_Listing] | None:
        workspace, known = self._workspace, self._listing
        project, selection, tokenizer = workspace.project, workspace.selection, workspace.sized
        invitation = workspace.invitation("Press Train (F5) to get a vocabulary.")
        self.table.empty_text = "" if tokenizer else invitation
        if not (project and selection and tokenizer):
            return None
        corpora = selection.corpora or tuple(workspace.selected_corpora)
        header = self.table.horizontalHeader()
        query, only_unused = self.search.text(), self.unused.isChecked()
        script, is_pattern = self._script, self.is_pattern.isChecked()
        by = COLUMNS[header.sortIndicatorSection()].key
        direction = 1 if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else -1
        engine, (blocks, sample) = tokenizer.engine, affordable_text(project, corpora)
        names = ", ".join(it.name for it in corpora) if engine.counts_by_word else sample

        def job() -> Job[_Listing]:
            if known and known.vocabulary.tokenizer is tokenizer:
                vocabulary = known.vocabulary
            else:
                counts = None
                if corpora and engine.counts_by_word:
                    table = yield from project.word_table(tokenizer, corpora)
                    counts = yield from engine.usage_in(table)
                elif corpora:
                    counts = (yield from engine.usage(blocks)).counts
                vocabulary = yield from describe(tokenizer, counts)
            ids = vocabulary.order_by(by)[::direction]
            if query:
                search = match_rows if is_pattern else find_rows
                found = yield from search(len(ids), tokenizer.vocabulary.spell, query)
                ids = ids[np.isin(ids, found)]
            if script:
                ids = ids[vocabulary.scripts[ids] == SCRIPT_TITLES.index(script)]
            if only_unused and vocabulary.counts is not None:
                ids = ids[vocabulary.counts[ids] == 0]
            return _Listing(vocabulary, ids, names, vocabulary.by_script())

        return workspace.kernels.then(job(), tokenizer.algorithm)

    def _show(self, listing: _Listing) -> None:
        self._listing, counts = listing, listing.vocabulary.counts
        self.table.empty_text = "No token matches."
        self.table.show_table(listing.vocabulary.table(listing.ids))
        self.scripts.show_table(listing.scripts)
        names = [it[0] for it in listing.scripts.rows]
        self.scripts.select_rows([names.index(self._script) if self._script in names else 0])
        summary = f"{len(listing.ids):,} of {len(listing.vocabulary.kinds):,} tokens. "
        self.unused.setEnabled(counts is not None)
        if counts is None:
            self.summary.setText(f"{summary}Select a corpus to count them.")
        else:
            ranked = np.sort(counts[counts > 0])[::-1]
            unused = len(counts) - len(ranked)
            self.summary.setText(f"{summary}{unused:,} unused in {listing.corpus_names}.")
            self.frequencies.show_line(np.arange(len(ranked)) + 1, ranked)
        lengths = listing.vocabulary.data.lengths[listing.ids]
        self.lengths.show_bars(np.bincount(np.minimum(lengths, _LONGEST_PLOTTED), minlength=1))
