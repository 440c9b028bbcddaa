"""The concordance shows each occurrence of a word or a token in its context."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.analysis.corpus.concordance import ORDERS, Concordance, Found, find_occurrences
from workbench.analysis.corpus.queries import Query, Search
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.controls import OneLine, check_box, combo, search_box, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of, status_line
from workbench.project.items import Corpus
from workbench.text.blocks import Block

_START = "Type some text above, or right-click any word or token and choose Show in Corpus."
_HINT = "Double-click to open the document here."


class ConcordancePage(QWidget):
    """This page searches the corpus, and lists what it finds while it goes on counting."""

    occurrence_chosen = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._corpus: Corpus | None = None
        self._query: Callable[[], Job[Query]] | None = None
        self._found: Concordance | None = None
        """What has been found so far, in the order of the corpus."""
        self._listed = Concordance("", 0, ())
        self._is_complete = False
        self._soon = QTimer(self, singleShot=True, interval=250)
        self.search = search_box("Find text")
        self.regex = check_box("Regex", "A regular expression, matched line by line.")
        self.ignore_case = check_box("Ignore case", "Match in any letter case.")
        self.whole_word = check_box("Whole word", "Only where no letter or digit adjoins it.")
        self.tokens = check_box(
            "Tokens", "Find the selected tokenizer's tokens that match. A space before one counts."
        )
        self.order = combo(ORDERS, "Order")
        self.order.setToolTip(tooltip("Sort by the nearest words on one side of the match."))
        self.table, self.summary = TableView("Concordance", _START), OneLine("muted")
        self._searcher = ViewJob(
            self,
            self._search,
            self._finish,
            self.summary.setText,
            stopped="The search was stopped.",
        )
        self._sorter = ViewJob(self, self._sort, self._list, when_hidden=True)
        boxes = self.regex, self.ignore_case, self.whole_word, self.tokens
        status = status_line(self.summary, self._searcher)
        self.setLayout(
            column(row(self.search, *boxes, self.order, stretch=[1]), self.table, status)
        )

        self._soon.timeout.connect(self._seek_typed)
        self.search.textEdited.connect(lambda: self._soon.start())
        self.search.returnPressed.connect(self._seek_typed)
        for box in boxes:
            box.clicked.connect(self._seek_typed)
        self.tokens.toggled.connect(self.whole_word.setDisabled)
        self.order.currentIndexChanged.connect(self._sorter.restart)
        self.table.activated.connect(
            lambda at: self.occurrence_chosen.emit(self._listed.occurrences[at.row()])
        )
        self._searcher.progressed.connect(self._show_progress)
        workspace.size_changed.connect(self._follow_tokenizer)

    @property
    def result(self) -> Concordance | None:
        """The concordance as it is listed, once the whole corpus has been searched."""
        return (
            replace(self._listed, count=self._found.count)
            if self._found and self._is_complete
            else None
        )

    def show_corpus(self, corpus: Corpus | None) -> None:
        """Repeat the search in another corpus."""
        self._corpus = corpus
        self._seek(self._query)

    def show_query(self, query: Query) -> None:
        """Search for something that was chosen in another view."""
        self._soon.stop()
        self.search.clear()
        self._seek(partial(job_of, lambda: query))

    def _follow_tokenizer(self) -> None:
        if self.tokens.isChecked() and self.search.text():
            self._soon.start()

    def _seek_typed(self) -> None:
        def query() -> Job[Query]:
            if of_tokens and not tokenizer:
                raise WorkbenchError("To find tokens, train or select a tokenizer first.")
            return (yield from search.query(tokenizer if of_tokens else None))

        self._soon.stop()
        of_tokens, tokenizer = self.tokens.isChecked(), self._workspace.sized
        is_word = self.whole_word.isChecked() and not of_tokens
        search = Search(
            self.search.text(), self.regex.isChecked(), self.ignore_case.isChecked(), is_word
        )
        self._seek(query if search.text else None)

    def _seek(self, query: Callable[[], Job[Query]] | None) -> None:
        self._query, self._found, self._is_complete = query, None, False
        self.table.empty_text = "" if query else _START
        self._sorter.cancel()
        self._list(Concordance("", 0, ()))
        self._searcher.reset()

    def _search(self) -> Job[Concordance] | None:
        def job(query: Job[Query], blocks: Iterable[Block]) -> Job[Concordance]:
            return (yield from find_occurrences(blocks, (yield from query)))

        project, corpus, query = self._workspace.project, self._corpus, self._query
        if not (project and corpus and query):
            return None
        return self._workspace.kernels.first(job(query(), project.read([corpus])))

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(progress, Found):
            self._take(progress.so_far)
            self.summary.setText(f"So far: {progress.so_far.summary}")

    def _finish(self, found: Concordance) -> None:
        # The table stays empty until what was found has been sorted.
        self.table.empty_text = "" if found.count else "It does not occur in this corpus."
        self._is_complete = True
        self._take(found)
        self.summary.setText(found.summary)

    def _take(self, found: Concordance) -> None:
        has_more = not self._found or len(found.occurrences) > len(self._found.occurrences)
        self._found = found
        if has_more:
            self._sorter.refresh()

    def _sort(self) -> Job[Concordance] | None:
        found = self._found
        return job_of(partial(found.sorted_by, self.order.currentData())) if found else None

    def _list(self, listed: Concordance) -> None:
        self._listed = listed
        self.table.show_table(replace(listed.table(), describe=lambda _: _HINT))
