"""The Corpus tab, which shows one of the selected corpora."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.analysis.corpus.occurrences import Occurrence, Query
from workbench.analysis.corpus.profile import Profile
from workbench.gui.corpus_view.contexts import ContextsPage
from workbench.gui.corpus_view.documents import DocumentsPage
from workbench.gui.corpus_view.inventories import CharactersPage, WordsPage
from workbench.gui.corpus_view.overview import Overview
from workbench.gui.status import JobStatus
from workbench.gui.widgets import Card, OneLine, action, button, chooser, column, label, row
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.corpora import Corpus
from workbench.project.profiles import profile_of


class CorpusView(Card):
    opened = Signal()
    """It asks to be shown."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._analyser = Worker(self)
        self._corpus: Corpus | None = None
        self._has_profile = False
        self.title = OneLine("title")
        self.chooser = chooser("Corpus", "Which of the selected corpora is shown.", 24)
        self.status = JobStatus(self._analyser, stoppable=True)
        analyse = action(self, "&Analyse", self._show_overview)
        self._resume = button(analyse, "link")
        self.problem = label(style="advice", wrap=True)
        self.overview, self.words = Overview(), WordsPage(workspace)
        self.characters, self.documents = CharactersPage(workspace), DocumentsPage(workspace)
        self.contexts = ContextsPage(workspace)
        self.menu_actions = (analyse, *self.documents.turn_actions)
        self.pages = QTabWidget()
        for title, page in {
            "Overview": self.overview,
            "Words": self.words,
            "Characters": self.characters,
            "Documents": self.documents,
            "In Context": self.contexts,
        }.items():
            self.pages.addTab(page, title)
        top = row(self.chooser, self.title, self._resume, self.status)
        top.setStretch(1, 1)
        self.lay_out(layout := column(top, self.problem, self.pages))
        layout.setStretch(2, 1)

        for each in self.documents.turn_actions:
            each.triggered.connect(lambda: self._turn_to(self.documents))
        self.chooser.currentIndexChanged.connect(self._follow_chooser)
        self.contexts.occurrence_chosen.connect(self._open)
        self._analyser.busy_changed.connect(self._offer_to_resume)
        workspace.project_changed.connect(lambda: self._show_corpus(None))
        workspace.corpora_selected.connect(self._list)
        workspace.sought.connect(self._seek)
        self._show_corpus(None)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._analyse()

    def _list(self) -> None:
        chosen = self._workspace.selected_corpora
        with QSignalBlocker(self.chooser):
            self.chooser.clear()
            self.chooser.addItems([corpus.name for corpus in chosen])
            self.chooser.setCurrentIndex(
                chosen.index(self._corpus) if self._corpus in chosen else 0
            )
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
        self._analyser.cancel()
        self._corpus = corpus
        self.pages.setEnabled(corpus is not None)
        self._show_profile(None)
        self.documents.show_corpus(corpus)
        self.contexts.show_corpus(corpus)
        self._analyse()

    def _analyse(self) -> None:
        project, corpus = self._workspace.project, self._corpus
        is_needed = self.isVisible() and not (self._has_profile or self._analyser.is_busy)
        if project and corpus and is_needed:
            self.problem.hide()
            job = profile_of(project.database, corpus, self._workspace.kernels.first)
            self._analyser.enqueue(job, self._show_profile, self._fail)

    def _show_profile(self, profile: Profile | None) -> None:
        self._has_profile = profile is not None
        self.problem.hide()
        for page in (self.overview, self.words, self.characters, self.documents):
            page.show_profile(profile)
        self._offer_to_resume()

    def _fail(self, error: BaseException) -> None:
        self.problem.setText(str(error))
        self.problem.show()

    def _offer_to_resume(self) -> None:
        is_idle = not (self._has_profile or self._analyser.is_busy)
        self._resume.setVisible(is_idle and self._corpus is not None)

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self.opened.emit()

    def _show_overview(self) -> None:
        self._turn_to(self.overview)
        self._analyse()

    def _seek(self, query: Query | None) -> None:
        if query:
            self.contexts.show_query(query)
        self._turn_to(self.contexts)
        (self.contexts.table if query else self.contexts.search).setFocus()

    def _open(self, occurrence: Occurrence) -> None:
        self.documents.show_occurrence(occurrence)
        self._turn_to(self.documents)
