"""This panel analyses one of the selected corpora."""

from functools import partial

from PySide6.QtGui import QShowEvent

from workbench.analysis.corpus.concordance import Occurrence
from workbench.analysis.corpus.profile import Profile
from workbench.analysis.corpus.queries import Query
from workbench.analysis.corpus.study import Study
from workbench.base.jobs import Job
from workbench.gui.panels.corpus_view.concordance import ConcordancePage
from workbench.gui.panels.corpus_view.documents import DocumentsPage
from workbench.gui.panels.corpus_view.profile import CharactersPage, Overview, WordsPage
from workbench.gui.panels.corpus_view.questions import ContrastPage, DuplicatesPage, NgramsPage
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State, look_up_focused
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import Notice, OneLine, button, chooser, refill
from workbench.gui.widgets.layouts import bring_to_front, column, row, tabs_of
from workbench.gui.widgets.saving import save_report
from workbench.gui.widgets.workers import JobStatus
from workbench.project.items import Corpus

_REPORTED_ROWS = 25


class CorpusView(Panel):
    """This panel holds the pages about one corpus."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._analyser = ViewJob(self, self._analyse, self._show_profile, self._clear)
        self._corpus: Corpus | None = None
        self._profile: Profile | None = None
        self.title = OneLine("title")
        self.chooser = chooser("Corpus", "Which of the selected corpora is shown.", 24)
        self.status = JobStatus(self._analyser)
        (analyse,) = state.commands.add("analysis", Command("&Analyse", self._show_overview))
        look_up = partial(look_up_focused, workspace)
        state.commands.add("find", Command("Show in C&orpus", look_up, "Ctrl+Shift+F"))
        self._resume = button(analyse, "link")
        self.problem = Notice("advice")
        self.overview, self.words = Overview(), WordsPage(workspace)
        self.characters, self.documents = CharactersPage(workspace), DocumentsPage(state)
        self.concordance = ConcordancePage(workspace)
        self.ngrams, self.duplicates = NgramsPage(state), DuplicatesPage(state)
        self.contrast = ContrastPage(state)
        tip = "Save the overview, and what the other pages show, as one file."
        (report,) = state.commands.add(
            "analysis",
            Command(
                "Save a Corpus R&eport…",
                self._report,
                tip=tip,
                button_text="Report…",
                enabled=lambda: self._profile,
            ),
        )
        self.pages = tabs_of(
            {
                "Overview": self.overview,
                "Words": self.words,
                "Characters": self.characters,
                "Documents": self.documents,
                "Concordance": self.concordance,
                "N-grams": self.ngrams,
                "Duplicates": self.duplicates,
                "Compare": self.contrast,
            }
        )
        top = row(
            self.chooser, self.title, self._resume, self.status, button(report), stretch=[0, 1]
        )
        self.lay_out(column(top, self.problem, self.pages, stretch=[0, 0, 1]))

        self.chooser.currentIndexChanged.connect(self._follow_chooser)
        self.concordance.occurrence_chosen.connect(self._open)
        self._analyser.busy_changed.connect(self._offer_to_resume)
        workspace.project_changed.connect(lambda: self._show_corpus(None))
        workspace.corpora_selected.connect(self._list)
        workspace.sought.connect(self._seek)
        self._show_corpus(None)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._analyse_if_stopped()

    def _list(self) -> None:
        chosen = self._workspace.selected_corpora
        refill(self.chooser, {corpus.id: corpus.name for corpus in chosen})
        self.chooser.setVisible(len(chosen) > 1)
        alone = chosen[0].name if chosen else "Select a corpus, or drop text on the window."
        self.title.setText("" if chosen[1:] else alone)
        self._follow_chooser()

    def _follow_chooser(self) -> None:
        chosen = self._workspace.selected_corpora
        corpus = chosen[self.chooser.currentIndex()] if chosen else None
        if corpus != self._corpus:
            self._show_corpus(corpus)

    def _show_corpus(self, corpus: Corpus | None) -> None:
        self._corpus = corpus
        self.pages.setEnabled(corpus is not None)
        self._analyser.reset()
        for page in (self.documents, self.concordance, self.ngrams, self.duplicates, self.contrast):
            page.show_corpus(corpus)

    def _analyse(self) -> Job[Profile] | None:
        project, corpus = self._workspace.project, self._corpus
        schedule = self._workspace.kernels.first
        return project.profile(corpus, schedule) if project and corpus else None

    def _analyse_if_stopped(self) -> None:
        if not (self._profile or self._analyser.is_busy):
            self._analyser.reset()

    def _clear(self, reason: str) -> None:
        self._show_profile(None)
        self.problem.say(reason)

    def _show_profile(self, profile: Profile | None) -> None:
        self._profile = profile
        for page in (self.overview, self.words, self.characters, self.documents):
            page.show_profile(profile)
        self._state.commands.refresh()
        self._offer_to_resume()

    def _offer_to_resume(self) -> None:
        is_idle = not (self._profile or self._analyser.is_busy)
        self._resume.setVisible(is_idle and self._corpus is not None)

    def _show_overview(self) -> None:
        bring_to_front(self.overview)
        self._analyse_if_stopped()

    def _report(self) -> None:
        if self._corpus and self._profile:
            found = self.contrast.result, self.ngrams.result, self.duplicates.result
            study = Study(
                self._corpus.name, self._profile, _REPORTED_ROWS, *found, self.concordance.result
            )
            save_report(self, "Save a Report", study)

    def _seek(self, query: Query | None) -> None:
        if query:
            self.concordance.show_query(query)
        bring_to_front(self.concordance)
        (self.concordance.table if query else self.concordance.search).setFocus()

    def _open(self, occurrence: Occurrence) -> None:
        self.documents.show_occurrence(occurrence)
        bring_to_front(self.documents)
