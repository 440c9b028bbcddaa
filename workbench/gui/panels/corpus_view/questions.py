"""These pages each read the corpus again: for its n-grams, its duplicates, or beside another."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Generic

from PySide6.QtWidgets import QLayout, QWidget

from workbench.analysis.corpus import ngrams
from workbench.analysis.corpus.contrast import USUAL_SIZE, Contrast, Side, contrast
from workbench.analysis.corpus.duplicates import Duplicates, find_duplicates
from workbench.analysis.corpus.queries import Query, Search, word_query
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, T
from workbench.families.catalogue import LARGEST_VOCAB_SIZE
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.panel import State, offer_row_lookup
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import (
    OneLine,
    button,
    chooser,
    combo,
    label,
    place_box,
    refill,
    tooltip,
)
from workbench.gui.widgets.layouts import STRETCH, column, holding, row, tabs_of
from workbench.gui.widgets.tables import TableView
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.project.studying import add_without
from workbench.reports.table import NO_TABLE, Table

_ROWS = 500


class _Question(QWidget, Generic[T]):
    """This page works its answer out when it is shown, and keeps it as `result`."""

    result: T | None

    def __init__(self, state: State) -> None:
        def job() -> Job[T] | None:
            project, corpus = self._workspace.project, self._corpus
            return self._ask(project, corpus) if project and corpus else None

        def show(result: T | None) -> None:
            self.result = result
            self._show(result)
            state.commands.refresh()

        super().__init__()
        self._workspace = state.workspace
        self._corpus: Corpus | None = None
        self.result = None
        self.measurement = Measurement(self, self._workspace.kernels, job, show)
        self.notes = label(style="muted", wrap=True)

    def show_corpus(self, corpus: Corpus | None) -> None:
        """Ask the same of another corpus."""
        self._corpus = corpus
        self._ask_anew()

    def _ask_anew(self) -> None:
        self.measurement.job.reset()

    @abstractmethod
    def _ask(self, project: Project, corpus: Corpus) -> Job[T] | None: ...

    @abstractmethod
    def _show(self, result: T | None) -> None: ...


class NgramsPage(_Question[Table]):
    """This page lists the frequent runs of words or of tokens."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.length = place_box("Length")
        self.length.setRange(1, ngrams.LONGEST)
        self.length.setValue(2)
        self.length.setToolTip(tooltip("How many words or tokens an n-gram has."))
        self.unit = combo({"words": "words", "tokens": "tokens"}, "Unit")
        self.unit.setToolTip(tooltip("Tokens are the selected tokenizer's, at the slider's size."))
        self.table = TableView("N-grams")
        controls = row(
            label("Runs of"), self.length, self.unit, self.measurement, stretch=[0, 0, 0, 1]
        )
        self.setLayout(column(controls, self.table, self.notes))
        self.length.valueChanged.connect(self._ask_anew)
        self.unit.currentIndexChanged.connect(self._ask_anew)
        self._workspace.size_changed.connect(self._follow_tokenizer)

    def _follow_tokenizer(self) -> None:
        if self._is_of_tokens:
            self._ask_anew()

    @property
    def _is_of_tokens(self) -> bool:
        return bool(self.unit.currentData() == "tokens")

    def _ask(self, project: Project, corpus: Corpus) -> Job[Table] | None:
        tokenizer = self._workspace.sized if self._is_of_tokens else None
        if self._is_of_tokens and not tokenizer:
            self.notes.setText("To count tokens, train or select a tokenizer first.")
            return None
        return ngrams.ngrams(
            project.read([corpus]), corpus.bytes, self.length.value(), _ROWS, tokenizer
        )

    def _show(self, result: Table | None) -> None:
        self.table.empty_text = "The corpus has no run of this length." if result else ""
        _fill([self.table], [result] if result else [])
        self.notes.setText(" ".join(result.notes) if result else "")


class DuplicatesPage(_Question[Duplicates]):
    """This page lists the lines that are repeated, and makes a corpus without them."""

    def __init__(self, state: State) -> None:
        def has_any() -> bool:
            return bool(self.result and self.result.figures["removed_bytes"])

        super().__init__(state)
        tip = "Add a copy of the corpus without its duplicates. The corpus itself stays."
        (remove,) = state.commands.add(
            "analysis",
            Command(
                "Remove Duplica&tes",
                self._remove,
                tip=tip,
                enabled=lambda: self._corpus and (has_any() or not self.result),
            ),
        )
        self.summary, self.table = OneLine(), TableView("Duplicates")
        self.notes.setText(
            "A near-duplicate is a line that shares most of its text with an earlier "
            "one. Copies on "
            "both sides of the held-out split make a tokenizer look better than it is."
        )
        top = row(self.summary, self.measurement, button(remove), stretch=[1])
        self.setLayout(column(top, self.table, self.notes))
        offer_row_lookup(self.table, self._workspace, self._query)

    def _query(self, at: int) -> Query:
        return Search(str(self.table.table.rows[at][1])).in_text()

    def _ask(self, project: Project, corpus: Corpus) -> Job[Duplicates]:
        return find_duplicates(partial(project.read, [corpus]), _ROWS)

    def _show(self, result: Duplicates | None) -> None:
        self.summary.setText(result.summary if result else "")
        _fill([self.table], [result.groups] if result else [])

    def _remove(self) -> None:
        def job(project: Project, corpus: Corpus) -> Job[Corpus]:
            found = known or (yield from find_duplicates(partial(project.read, [corpus]), 0))
            if not found.figures["removed_bytes"]:
                raise WorkbenchError(f"“{corpus.name}” has no duplicates.")
            return (yield from add_without(project, found, project.read([corpus]), corpus.name))

        def show(added: Corpus) -> None:
            workspace.remarked.emit(f"The project has the rest as “{added.name}”.")
            workspace.list_now(added)
            workspace.select_corpora([added])

        workspace, known = self._workspace, self.result
        if corpus := self._corpus:
            workspace.change(partial(job, corpus=corpus), show)


class ContrastPage(_Question[Contrast]):
    """This page sets the corpus beside another."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.other = chooser("The other corpus", "The corpus to compare this one with.", 20)
        self.vocab_size = place_box("Size of the two tokenizers")
        self.vocab_size.setRange(256, LARGEST_VOCAB_SIZE)
        self.vocab_size.setValue(USUAL_SIZE)
        self.vocab_size.setToolTip(
            tooltip("The size of the tokenizer that is trained on each corpus.")
        )
        self.figures = TableView("Metrics of both corpora", is_selectable=False)
        self.costs = TableView("Costs", is_selectable=False)
        self.costs.fix_height(3)
        self.keywords = [TableView(f"Keywords of {it} corpus") for it in ("this", "the other")]
        self.costly = [TableView(f"Costliest words of {it} corpus") for it in ("this", "the other")]
        self._titles = {view: OneLine("title") for view in (*self.keywords, *self.costly)}
        self._cost_notes = label(style="muted", wrap=True)

        def pair(views: Sequence[TableView]) -> QLayout:
            return row(*(column(self._titles[it], it) for it in views), stretch=[1, 1])

        size = row(label("Vocabulary size"), self.vocab_size, STRETCH)
        self.pages = tabs_of(
            {
                "Keywords": holding(column(pair(self.keywords), self.notes, stretch=[1])),
                "Cost": holding(
                    column(
                        size, self.costs, self._cost_notes, pair(self.costly), stretch=[0, 0, 0, 1]
                    )
                ),
                "Metrics": self.figures,
            }
        )
        top = row(label("Against"), self.other, self.measurement, stretch=[0, 0, 1])
        self.setLayout(column(top, self.pages))
        for view in self.keywords:
            view.hide_columns_below("0" * 12)
        offer_row_lookup(self.keywords[0], self._workspace, self._query)
        self.keywords[0].activated.connect(
            lambda at: self._workspace.sought.emit(self._query(at.row()))
        )
        self.other.activated.connect(self._ask_anew)
        self.vocab_size.valueChanged.connect(self._ask_anew)
        self._workspace.contents_changed.connect(self._follow_project)

    def _follow_project(self) -> None:
        if self._list_others():
            self._ask_anew()

    def show_corpus(self, corpus: Corpus | None) -> None:
        self._corpus = corpus
        self._list_others()
        self._ask_anew()

    def _list_others(self) -> bool:
        """List the other corpora, and return whether the chosen one or its name has changed."""
        before = self.other.currentData(), self.other.currentText()
        refill(self.other, {it.id: it.name for it in self._workspace.corpora if it != self._corpus})
        return before != (self.other.currentData(), self.other.currentText())

    def _query(self, at: int) -> Query:
        return word_query(str(self.keywords[0].table.rows[at][0]))

    def _ask(self, project: Project, corpus: Corpus) -> Job[Contrast] | None:
        def job(corpora: Sequence[Corpus], size: int) -> Job[Contrast]:
            sides = []
            for it in corpora:
                sides.append(
                    Side(it.name, (yield from project.profile(it)), partial(project.read, [it]))
                )
            return (yield from contrast(sides[0], sides[1], _ROWS, size))

        others = [it for it in self._workspace.corpora if it.id == self.other.currentData()]
        if not others:
            self.notes.setText("Add a second corpus to compare this one with.")
        return job([corpus, *others], self.vocab_size.value()) if others else None

    def _show(self, result: Contrast | None) -> None:
        views = [self.figures, self.costs, *self.keywords, *self.costly]
        _fill(
            views,
            [result.figures, result.costs, *result.keywords, *result.costly_words]
            if result
            else [],
        )
        for view, title in self._titles.items():
            title.setText(view.table.title)
        self.notes.setText(" ".join(result.keywords[0].notes) if result else "")
        self._cost_notes.setText(" ".join(result.costs.notes) if result else "")


def _fill(views: Sequence[TableView], tables: Sequence[Table]) -> None:
    for view, table in zip(views, tables or [NO_TABLE] * len(views), strict=True):
        view.clear()
        view.show_table(table)
