"""The Compare tab's panel chooses the tokenizers and the corpus that its pages compare."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from workbench.gui.panels.compare import tables
from workbench.gui.panels.compare.pages import Choice, CurvesPage, Page, TablePage, TextsPage
from workbench.gui.state.panel import Panel, Saved, State, saved_choice
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import TickList, button, chooser, label, refill
from workbench.gui.widgets.layouts import column, holding, row, tabs_of
from workbench.gui.widgets.saving import save_button


class CompareView(Panel):
    """This panel holds the pages that compare tokenizers."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace, compared = state.workspace, state.compared
        self._chosen: int | None = None
        self._measured_on: object = None
        self.corpus = chooser("Corpus", "The text on which all of them are measured.")
        self.first = chooser("First tokenizer", "One of the two to set side by side.")
        self.second = chooser("Second tokenizer", "One of the two to set side by side.")
        given, of_pair = (workspace, self._choice), partial(TablePage, takes_pair=True)
        of_vocabularies, curves = partial(of_pair, needs_corpus=False), CurvesPage(*given)
        self.by_tab: dict[str, Page] = {
            "Figures": TablePage("Metrics", *given, tables.figures),
            "Curves": curves,
            "Texts": TextsPage(*given),
            "Settings": of_vocabularies("Settings that differ", *given, tables.settings),
            "Tokens": of_vocabularies("Shared and unique tokens", *given, tables.tokens),
            "Words": of_pair("Words split differently", *given, tables.words),
        }
        self.pages = tabs_of(self.by_tab)
        tip = "Tick the experiments to show beside the selected one."
        text, keys = "Choose &Tokenizers to Compare…", "Ctrl+Shift+M"
        (choose,) = state.commands.add(
            "compare", Command(text, self._choose, keys, tip, button_text="Tokenizers…")
        )
        state.saved["compared_figure"] = saved_choice(curves.figure)
        state.saved["ticked"] = Saved(
            lambda: [experiment.id for experiment in compared.ticked],
            lambda ids: compared.tick([it for it in workspace.experiments if it.id in ids]),
            per_project=True,
        )
        state.saved["compared_on"] = Saved(
            lambda: self._chosen, self.choose_corpus, per_project=True
        )
        self._save = save_button(self.pages)
        top = row(label("Corpus"), self.corpus, button(choose), self._save, stretch=[0, 1])
        self._pair = holding(row(self.first, label("and"), self.second, stretch=[1, 0, 1]))
        self.lay_out(column(top, self.pages, self._pair))

        self.pages.currentChanged.connect(self._show_controls)
        self.corpus.currentIndexChanged.connect(self._follow_corpus)
        self.corpus.activated.connect(lambda: self.choose_corpus(self.corpus.currentData()))
        for box in (self.first, self.second):
            box.currentIndexChanged.connect(lambda: self._reset(lambda page: page.takes_pair))
        workspace.project_changed.connect(lambda: self.choose_corpus(None))
        workspace.contents_changed.connect(self._list_corpora)
        workspace.corpora_selected.connect(self._list_corpora)
        compared.changed.connect(self._follow_tokenizers)
        for page in self.by_tab.values():
            compared.keep_up(page.measurement.job, follows_size=page is not curves)
        self._show_controls()

    def choose_corpus(self, corpus_id: int | None) -> None:
        """Measure on the corpus with this id. Without such a corpus, the selected one is used."""
        self._chosen = corpus_id
        self._list_corpora()

    def _choose(self) -> None:
        dialogs.open_once(ComparedDialog(self, self._state))

    def _choice(self) -> Choice:
        candidates, chosen = self._state.compared.candidates, self.corpus.currentData()
        places = self.first.currentIndex(), self.second.currentIndex()
        pair = [candidates[at] for at in places] if len(candidates) > max(*places, 1) else []
        corpus = next((it for it in self._workspace.corpora if it.id == chosen), None)
        return Choice(candidates, pair, corpus)

    def _show_controls(self) -> None:
        page = cast(Page, self.pages.currentWidget())
        self._pair.setVisible(page.takes_pair and len(self._state.compared.candidates) > 2)
        self._save.setEnabled(not isinstance(page, TextsPage))

    def _list_corpora(self) -> None:
        names = {corpus.id: corpus.name for corpus in self._workspace.corpora}
        refill(self.corpus, names)
        wanted = [self._chosen, *(corpus.id for corpus in self._workspace.selected_corpora)]
        if present := [it for it in wanted if it in names]:
            self.corpus.setCurrentIndex(self.corpus.findData(present[0]))
        self._follow_corpus()

    def _follow_corpus(self) -> None:
        if (subject := (self._choice().corpus, self.corpus.currentText())) != self._measured_on:
            self._measured_on = subject
            self._reset(lambda page: page.needs_corpus)

    def _reset(self, is_affected: Callable[[Page], bool]) -> None:
        for page in filter(is_affected, self.by_tab.values()):
            page.measurement.job.reset()

    def _follow_tokenizers(self) -> None:
        names = dict(enumerate(it.whole.name for it in self._state.compared.candidates))
        for place, box in enumerate((self.first, self.second)):
            with QSignalBlocker(box):
                box.clear()
            refill(box, names, usual=place)
        self._show_controls()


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
