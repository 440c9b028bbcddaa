"""The Languages tab's panel measures the compared tokenizers on a parallel text."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QSplitter

from workbench.base.jobs import Job
from workbench.gui.panels.languages.detail import LanguageDetail
from workbench.gui.panels.languages.findings import Curves, Findings
from workbench.gui.panels.languages.remedies import Remedies
from workbench.gui.state.jobs import Measurement
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.widgets.charts.view import ChartView, ScrollingBars
from workbench.gui.widgets.controls import Notice, button, chooser, label, refill, tooltip
from workbench.gui.widgets.layouts import STRETCH, Scrolling, column, holding, row, tabs_of
from workbench.gui.widgets.saving import save_button
from workbench.gui.widgets.tables import NO_TABLE, TableView
from workbench.gui.widgets.workers import in_turn
from workbench.project.comparing import LanguageComparison
from workbench.project.items import Corpus, sets_among
from workbench.reports.chart import Bars, Lines

_NO_BARS = Bars("Languages", "Language", "", [], [], 1)
_NO_LINES = Lines("Tokens by size and language", "", "")
_NO_SET = (
    "This view needs parallel text: a folder with a file for each language, in which each line is "
    "the same sentence. FLORES-200 and NTREX come that way."
)
_NO_TOKENIZER = (
    "To see what each language pays, press Train (F5), or use File ▸ Import a Tokenizer."
)
_ADDING = "Add Parallel Folder…", "Add Demo Sentences"
_GINI = "How unequal the languages' token counts are: 0 if all pay the same, and at most 1."


class LanguagesView(Panel):
    """This panel shows each language's cost beside the detail of one language."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace, compared = state.workspace, state.compared
        self._comparison: LanguageComparison | None = None
        self._subject: object = None
        self._known_sets: set[str] = set()
        self.findings: Findings | None = None
        self._curves: Curves = ()
        self.text = chooser("Parallel text", "The same sentences in several languages.")
        self.reference = chooser("Reference language", "Its premium is 1.", 8)
        self.notice = Notice("advice")
        self.note, self.gini = Notice("muted"), label(style="title")
        self.gini.setToolTip(tooltip(_GINI))
        self.premiums, self.contexts = ChartView(_NO_BARS), ChartView(_NO_BARS)
        self.by_size, self.table = ChartView(_NO_LINES), TableView("Cost by language")
        self.detail = LanguageDetail(*Remedies(self, state, self.chosen).actions)
        self._language_boxes = self.reference, self.detail.language
        self.measurement = Measurement(self, workspace.kernels, self._measure, self._show)
        self._sizing = Measurement(
            self.by_size, workspace.kernels, self._measure_curves, self._show_curves
        )
        self._lay_out()
        state.saved["languages"] = Saved(self._saved, self._restore, per_project=True)

        self.text.currentIndexChanged.connect(self._follow_text)
        self.reference.currentIndexChanged.connect(lambda: self._show(self.findings))
        self.detail.language.currentIndexChanged.connect(self._mark)
        self.premiums.category_clicked.connect(self._choose)
        self.contexts.category_clicked.connect(self._choose)
        self.table.rows_chosen.connect(self._choose_row)
        workspace.contents_changed.connect(self._list)
        compared.keep_up(self.measurement.job)
        compared.keep_up(self._sizing.job, follows_size=False)
        self._show(None)

    def chosen(self) -> tuple[Corpus, Corpus] | None:
        """Return the corpora of the chosen and the reference language, if they are on show."""
        if not (self.isVisible() and self.findings):
            return None
        corpora = {corpus.language: corpus for corpus in self.findings.members}
        return corpora[self.detail.language.currentData()], corpora[self.findings.reference]

    def _saved(self) -> dict[str, Any]:
        languages = [(box.currentData(), box.currentText()) for box in self._language_boxes]
        return {"set": self.text.currentData(), "languages": languages}

    def _restore(self, state: dict[str, Any]) -> None:
        if (place := self.text.findData(state["set"])) < 0:
            return
        self.text.setCurrentIndex(place)
        for box, (key, name) in zip(self._language_boxes, state["languages"], strict=True):
            if key:
                # The others are listed once they have been measured, and this stays chosen.
                refill(box, {key: name})

    def _lay_out(self) -> None:
        pages = {"Premium": ScrollingBars(self.premiums), "Context": ScrollingBars(self.contexts)}
        by_size = holding(column(self.by_size, self._sizing))
        self.pages = tabs_of({**pages, "By Size": by_size, "Table": self.table})
        self._body = QSplitter(childrenCollapsible=False)
        self._body.setObjectName("languages-splitter")
        self._body.addWidget(self.pages)
        self._body.addWidget(beside := Scrolling(self.detail))
        self.pages.currentChanged.connect(lambda: beside.setHidden(self.table.isVisible()))
        self._body.setSizes([600, 400])
        self.invitation = label(style="muted", wrap=True)
        adding = (button(self._state.commands[f"add corpus/{each}"]) for each in _ADDING)
        self._adding = holding(row(*adding, STRETCH))
        self._empty = holding(column(self.invitation, self._adding, STRETCH))
        self._save = save_button(self.pages)
        choose = button(self._state.commands["compare/Choose Tokenizers to Compare…"])
        boxes = self.text, label("against"), self.reference
        top = row(*boxes, choose, self._save, stretch=[3, 0, 2])
        foot = row(self.gini, self.measurement, stretch=[0, 1])
        self.lay_out(layout := column(top, self.notice, self._empty, self._body, self.note, foot))
        for part in (self._empty, self._body):
            layout.setStretchFactor(part, 1)

    def _list(self) -> None:
        """List the parallel sets, and choose one that has just been added."""
        sets = sets_among(self._workspace.corpora)
        refill(self.text, {name: name for name in sets})
        if new := [name for name in sets if name not in self._known_sets]:
            self.text.setCurrentIndex(self.text.findData(new[-1]))
        self._known_sets = set(sets)
        self._follow_text()

    def _follow_text(self) -> None:
        project = self._workspace.project
        chosen = sets_among(self._workspace.corpora).get(self.text.currentData())
        if (subject := (project, chosen and [*map(vars, chosen.members)])) != self._subject:
            self._subject = subject
            self._comparison = LanguageComparison(project, chosen) if project and chosen else None
            self.notice.say(chosen.note[:300] if chosen else "")
            self.measurement.job.reset()
            self._sizing.job.reset()

    def _measure(self) -> Job[Findings] | None:
        compared = self._state.compared
        if not (self._comparison and compared.candidates):
            return None
        return Findings.of(self._comparison, compared.candidates, compared.selected or 0)

    def _measure_curves(self) -> Job[Curves] | None:
        comparison, candidates = self._comparison, self._state.compared.candidates
        return in_turn(map(comparison.curves, candidates)) if comparison and candidates else None

    def _show(self, found: Findings | None) -> None:
        if found:
            refill(self.reference, found.names, usual=found.reference)
            found = replace(found, reference=self.reference.currentData())
        self.findings, is_ready = found, bool(self._comparison and self._state.compared.candidates)
        self.invitation.setText(_NO_TOKENIZER if self._comparison else _NO_SET)
        self._adding.setVisible(self._comparison is None)
        self._empty.setVisible(not is_ready)
        self._body.setVisible(is_ready)
        self.detail.setVisible(found is not None)
        self._save.setEnabled(found is not None)
        self.note.say(found.note if found else "")
        self.gini.setText(f"Gini coefficient {found.tax.gini_text}" if found else "")
        self.table.show_table(found.table() if found else NO_TABLE)
        self.detail.show_findings(found)
        self._mark()

    def _show_curves(self, curves: Curves | None) -> None:
        self._curves = curves or ()
        self._mark()

    def _mark(self) -> None:
        found, language = self.findings, self.detail.language.currentData()
        place = found.order.index(language) if found else None
        self.premiums.show_chart(found.premiums() if found else _NO_BARS, place)
        self.contexts.show_chart(found.contexts() if found else _NO_BARS, place)
        self.by_size.show_chart(found.by_size(self._curves, language) if found else _NO_LINES)

    def _choose(self, place: int) -> None:
        if self.findings:
            box = self.detail.language
            box.setCurrentIndex(box.findData(self.findings.order[place]))

    def _choose_row(self, rows: list[int]) -> None:
        if rows and self.findings:
            self._choose(rows[0] // len(self.findings.candidates))
