"""The Compare tab."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget

from workbench.gui.compare.differences import SettingsPage, TokensPage, WordsPage
from workbench.gui.compare.figures import CurvesPage, FiguresPage
from workbench.gui.compare.page import Choice, Page
from workbench.gui.compare.texts import TextsPage
from workbench.gui.lineup import Lineup
from workbench.gui.saving import save_button
from workbench.gui.widgets import Card, button, chooser, column, holding, label, refill, row
from workbench.gui.workspace import Workspace
from workbench.project.corpora import Corpus


class CompareView(Card):
    def __init__(self, workspace: Workspace, lineup: Lineup) -> None:
        super().__init__()
        self._workspace, self._lineup = workspace, lineup
        self._follows_selection = True
        self._measured_on: object = None
        self.corpus = chooser("Corpus", "The text on which all of them are measured.")
        self.first = chooser("First tokenizer", "One of the two to set side by side.")
        self.second = chooser("Second tokenizer", "One of the two to set side by side.")
        self.figures = FiguresPage(workspace, self._choice)
        self.curves = CurvesPage(workspace, self._choice)
        self.texts = TextsPage(workspace, self._choice)
        self.settings = SettingsPage(workspace, self._choice)
        self.tokens = TokensPage(workspace, self._choice)
        self.words = WordsPage(workspace, self._choice)
        self._pages: dict[str, Page] = {
            "Figures": self.figures,
            "Curves": self.curves,
            "Texts": self.texts,
            "Settings": self.settings,
            "Tokens": self.tokens,
            "Words": self.words,
        }
        self.pages = QTabWidget()
        for title, page in self._pages.items():
            self.pages.addTab(page, title)
        self._save = save_button(lambda: self._page.subject)
        top = row(label("Corpus"), self.corpus, button(lineup.choose_action), self._save)
        top.setStretch(1, 1)
        self._pair = holding(pair := row(self.first, label("and"), self.second))
        for end in (0, 2):
            pair.setStretch(end, 1)
        self.lay_out(column(top, self.pages, self._pair))

        self.pages.currentChanged.connect(self._show_controls)
        self.corpus.currentIndexChanged.connect(self._follow_corpus)
        self.corpus.activated.connect(lambda: self._set_following(False))
        for box in (self.first, self.second):
            box.currentIndexChanged.connect(self._follow_pair)
        workspace.project_changed.connect(lambda: self._set_following(True))
        workspace.contents_changed.connect(self._list_corpora)
        workspace.corpora_selected.connect(self._list_corpora)
        lineup.changed.connect(self._recast)
        lineup.resized.connect(self._resize)
        self._show_controls()

    @property
    def chosen_corpus(self) -> int | None:
        """Its id, if the user has chosen one here."""
        return None if self._follows_selection else self.corpus.currentData()

    def choose_corpus(self, corpus_id: int | None) -> None:
        if (place := self.corpus.findData(corpus_id)) >= 0:
            self._set_following(False)
            self.corpus.setCurrentIndex(place)

    @property
    def _page(self) -> Page:
        return list(self._pages.values())[self.pages.currentIndex()]

    def _corpus(self) -> Corpus | None:
        return next(
            (it for it in self._workspace.corpora if it.id == self.corpus.currentData()), None
        )

    def _choice(self) -> Choice:
        entrants, pair = self._lineup.entrants, None
        first, second = self.first.currentIndex(), self.second.currentIndex()
        if len(entrants) > max(first, second, 1):
            pair = entrants[first], entrants[second]
        return Choice(entrants, pair, self._corpus())

    def _show_controls(self) -> None:
        self._pair.setVisible(self._page.takes_pair and len(self._lineup.entrants) > 2)
        self._save.setEnabled(self._page.subject is not None)

    def _set_following(self, follows: bool) -> None:
        """The selected corpus is taken until the user chooses one here."""
        self._follows_selection = follows

    def _list_corpora(self) -> None:
        refill(self.corpus, {corpus.id: corpus.name for corpus in self._workspace.corpora})
        if self._follows_selection and (selected := self._workspace.selected_corpora):
            self.corpus.setCurrentIndex(max(self.corpus.findData(selected[0].id), 0))
        self._follow_corpus()

    def _follow_corpus(self) -> None:
        if (subject := (self._corpus(), self.corpus.currentText())) != self._measured_on:
            self._measured_on = subject
            for page in self._pages.values():
                if page.needs_corpus:
                    page.computation.restart()

    def _follow_pair(self) -> None:
        for page in self._pages.values():
            if page.takes_pair:
                page.computation.restart()

    def _recast(self) -> None:
        names = dict(enumerate(entrant.whole.name for entrant in self._lineup.entrants))
        for place, box in enumerate((self.first, self.second)):
            with QSignalBlocker(box):
                box.clear()
            refill(box, names, usual=place)
        self._show_controls()
        for page in self._pages.values():
            page.computation.restart()

    def _resize(self) -> None:
        is_training = self._workspace.selection is self._workspace.run
        for page in self._pages.values():
            if page.follows_size or is_training:
                page.computation.refresh()
