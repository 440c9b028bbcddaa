"""The Compare tab's panel chooses the tokenizers and the corpus that its pages compare."""

from collections.abc import Callable
from itertools import compress
from typing import cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from workbench.gui.panels.compare.pages import (
    Choice,
    CurvesPage,
    FiguresPage,
    Page,
    SettingsPage,
    TextsPage,
    TokensPage,
    WordsPage,
)
from workbench.gui.state.panel import Panel, Saved, State, saved_choice
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import TickList, button, chooser, label, refill
from workbench.gui.widgets.layouts import column, holding, row, tabs_of
from workbench.gui.widgets.saving import save_button
from workbench.project.corpora import Corpus

_PAGES = (FiguresPage, CurvesPage, TextsPage, SettingsPage, TokensPage, WordsPage)


class CompareView(Panel):
    """This panel holds the pages that compare tokenizers."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace, compared = state.workspace, state.compared
        self._follows_selection = True
        self._measured_on: object = None
        self.corpus = chooser("Corpus", "The text on which all of them are measured.")
        self.first = chooser("First tokenizer", "One of the two to set side by side.")
        self.second = chooser("Second tokenizer", "One of the two to set side by side.")
        self.by_tab: dict[str, Page] = {page.tab: page(workspace, self._choice) for page in _PAGES}
        self.pages = tabs_of(self.by_tab)
        tip = "Tick the experiments to show beside the selected one."
        (choose,) = state.commands.add(
            "compare",
            Command(
                "Choose &Tokenizers to Compare…",
                self._choose,
                "Ctrl+Shift+M",
                tip,
                button_text="Tokenizers…",
            ),
        )
        state.saved["compared_figure"] = saved_choice(
            cast(CurvesPage, self.by_tab["Curves"]).figure
        )
        state.saved["ticked"] = Saved(
            lambda: [experiment.id for experiment in compared.ticked],
            lambda ids: compared.tick([it for it in workspace.experiments if it.id in ids]),
            per_project=True,
        )
        state.saved["compared_on"] = Saved(
            lambda: None if self._follows_selection else self.corpus.currentData(),
            self.choose_corpus,
            per_project=True,
        )
        self._save = save_button(lambda: self._page.subject)
        top = row(label("Corpus"), self.corpus, button(choose), self._save, stretch=[0, 1])
        self._pair = holding(row(self.first, label("and"), self.second, stretch=[1, 0, 1]))
        self.lay_out(column(top, self.pages, self._pair))

        self.pages.currentChanged.connect(self._show_controls)
        self.corpus.currentIndexChanged.connect(self._follow_corpus)
        self.corpus.activated.connect(lambda: self._set_following(False))
        for box in (self.first, self.second):
            box.currentIndexChanged.connect(lambda: self._reset(lambda page: page.takes_pair))
        workspace.project_changed.connect(lambda: self._set_following(True))
        workspace.contents_changed.connect(self._list_corpora)
        workspace.corpora_selected.connect(self._list_corpora)
        compared.changed.connect(self._follow_tokenizers)
        compared.resized.connect(self._resize)
        self._show_controls()

    def choose_corpus(self, corpus_id: int | None) -> None:
        """Measure on the corpus with this id, if the project has it."""
        if (place := self.corpus.findData(corpus_id)) >= 0:
            self._set_following(False)
            self.corpus.setCurrentIndex(place)

    @property
    def _page(self) -> Page:
        return list(self.by_tab.values())[self.pages.currentIndex()]

    def _choose(self) -> None:
        dialogs.open_once(ComparedDialog(self, self._state))

    def _corpus(self) -> Corpus | None:
        return next(
            (it for it in self._workspace.corpora if it.id == self.corpus.currentData()), None
        )

    def _choice(self) -> Choice:
        entrants, pair = self._state.compared.entrants, None
        first, second = self.first.currentIndex(), self.second.currentIndex()
        if len(entrants) > max(first, second, 1):
            pair = entrants[first], entrants[second]
        return Choice(entrants, pair, self._corpus())

    def _show_controls(self) -> None:
        self._pair.setVisible(self._page.takes_pair and len(self._state.compared.entrants) > 2)
        self._save.setEnabled(self._page.subject is not None)

    def _set_following(self, follows: bool) -> None:
        """Set whether the selected corpus is used, as it is until the user chooses one here."""
        self._follows_selection = follows

    def _list_corpora(self) -> None:
        refill(self.corpus, {corpus.id: corpus.name for corpus in self._workspace.corpora})
        if self._follows_selection and (selected := self._workspace.selected_corpora):
            self.corpus.setCurrentIndex(max(self.corpus.findData(selected[0].id), 0))
        self._follow_corpus()

    def _follow_corpus(self) -> None:
        if (subject := (self._corpus(), self.corpus.currentText())) != self._measured_on:
            self._measured_on = subject
            self._reset(lambda page: page.needs_corpus)

    def _reset(self, is_affected: Callable[[Page], bool]) -> None:
        for page in filter(is_affected, self.by_tab.values()):
            page.measurement.job.reset()

    def _follow_tokenizers(self) -> None:
        names = dict(enumerate(entrant.whole.name for entrant in self._state.compared.entrants))
        for place, box in enumerate((self.first, self.second)):
            with QSignalBlocker(box):
                box.clear()
            refill(box, names, usual=place)
        self._show_controls()
        self._reset(lambda _: True)

    def _resize(self) -> None:
        is_training = self._workspace.selection is self._state.runs.current
        for page in self.by_tab.values():
            if page.follows_size or is_training:
                page.measurement.job.refresh()


class ComparedDialog(dialogs.FormDialog):
    """This dialog lets the user tick the experiments to compare."""

    def __init__(self, parent: QWidget, state: State) -> None:
        def submit() -> None:
            state.compared.tick([*compress(experiments, self.list.ticks())])

        super().__init__(parent, "Tokenizers to Compare", "Compare", submit)
        experiments = state.workspace.experiments
        ticked = [*state.compared.ticked, state.workspace.selection]
        self.list = TickList()
        self.list.setAccessibleName("Experiments")
        self.list.fill((f"{it.name}  ({it.vocab_size:,})", it in ticked) for it in experiments)
        self.list.setCurrentRow(0)
        advice = (
            "Whichever experiment is selected is always shown, and follows the size slider."
            if experiments
            else "There are no experiments yet. Press Train (F5), or use File ▸ Import a Tokenizer."
        )
        self.form.addRow(self.list)
        self.form.addRow(label(advice, "muted"))
