"""The detail explains one language's cost, shows a sentence, and offers remedies."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.analysis.languages.tax import PREMIUM, Diagnosis, diagnose
from workbench.analysis.metrics.catalogue import BREAKDOWN
from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.gui.panels.languages.findings import Findings
from workbench.gui.state.jobs import ViewJob
from workbench.gui.widgets.controls import (
    Notice,
    NumberBox,
    button,
    chooser,
    label,
    refill,
    tooltip,
)
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.passages import Passages
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of
from workbench.training.plan import base_of

_LONGEST_SENTENCE = 1000
_Case = tuple[Diagnosis, bool, list[tuple[str, Segmentation]]]
"""A diagnosis, whether the tokenizer can be extended, and a sentence under each language's name."""


class LanguageDetail(QWidget):
    """This widget explains one language's cost, shows a sentence, and offers remedies."""

    def __init__(self, extend: QAction, parity: QAction) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self._worker = ViewJob(self, self._explain, self._show_case, when_hidden=True)
        self.language = chooser("Language", "Or click its bar.", 8)
        self.premium = label(style="figure")
        self.premium.setToolTip(tooltip(PREMIUM.description))
        self.subject = label(style="muted", wrap=True)
        self.caveat = Notice("advice")
        self.breakdown = TableView("Cost breakdown", is_selectable=False)
        self.breakdown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.breakdown.horizontalHeader().hide()
        self.breakdown.fix_height(len(BREAKDOWN))
        self.cause, self.advice = label(wrap=True), Notice("title")
        self.remedies = {"extend": button(extend), "parity": button(parity)}
        self.line = NumberBox(minimum=1, prefix="Line ")
        self.line.setToolTip(tooltip("Which line of the parallel text is shown."))
        self.line.setAccessibleName("Sample line")
        self.passages = Passages()
        title = row(self.language, self.premium, stretch=[1])
        remedies = row(*self.remedies.values(), STRETCH)
        figures = (title, self.subject, self.caveat, self.breakdown)
        parts = (*figures, self.cause, self.advice, remedies)
        self.setLayout(column(*parts, self.passages.box, row(self.line, STRETCH), STRETCH))

        self.language.currentIndexChanged.connect(self._show)
        self.line.valueChanged.connect(self._worker.restart)

    def show_findings(self, findings: Findings | None) -> None:
        """Explain the chosen language from these findings, or stop if there are none."""
        self._findings = findings
        if findings is None:
            self._worker.cancel()
            return
        refill(self.language, findings.names, usual=findings.order[0])
        self.line.setMaximum(findings.members[0].documents)
        self._show()

    def _show(self) -> None:
        if (found := self._findings) is None:
            return
        key, tax = self.language.currentData(), found.tax
        cost, name = tax.languages[key], found.candidates[found.focus].name
        self.premium.setText("lossy" if cost.lossy else PREMIUM.text(cost.premium, tax.flag(key)))
        unit = f"; {found.names[tax.reference]} takes {tax.languages[tax.reference].tokens:,}"
        self.subject.setText(
            f"{cost.tokens:,} tokens under “{name}”" + unit * (key != tax.reference)
        )
        self.caveat.say(found.caveat(key))
        self.breakdown.show_table(cost.breakdown())
        self._worker.restart()

    def _explain(self) -> Job[_Case] | None:
        found, language = self._findings, self.language.currentData()
        return job_of(partial(_case_of, found, language, self.line.value() - 1)) if found else None

    def _show_case(self, case: _Case) -> None:
        diagnosis, is_extendable, sentences = case
        self.cause.setText(diagnosis.cause)
        self.advice.say(diagnosis.advice)
        self.passages.show_all(sentences)
        self.remedies["extend"].setVisible(is_extendable)
        for remedy, each in self.remedies.items():
            each.setObjectName("primary" if remedy == diagnosis.remedy else "")
            each.style().polish(each)


def _case_of(found: Findings, language: str, line: int) -> _Case:
    tokenizer, is_extendable = found.candidates[found.focus].load(), False
    with suppress(WorkbenchError):
        is_extendable = bool(base_of(tokenizer, ""))
    sentences = [
        (found.names[key], segment(tokenizer, found.text.sentence(key, line)[:_LONGEST_SENTENCE]))
        for key in dict.fromkeys((language, found.reference))
    ]
    return diagnose(found.tax, language, is_extendable=is_extendable), is_extendable, sentences
