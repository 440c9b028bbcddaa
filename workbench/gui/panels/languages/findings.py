"""Findings give each language's cost as plots and a table, and the detail explains one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.analysis.languages.diagnosis import FAIR_PREMIUM, Diagnosis, diagnose
from workbench.analysis.languages.tax import CONTEXT, PREMIUM, Tax
from workbench.analysis.metrics.catalogue import (
    BREAKDOWN,
    METRICS,
    Metric,
    Metrics,
    flags_explained,
)
from workbench.analysis.metrics.curves import SIZE_TITLE
from workbench.analysis.metrics.measured_curves import TokenCounts
from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.jobs import Job
from workbench.base.wording import listed, percentage
from workbench.corpus.parallel import ParallelText
from workbench.families.bpe.extension import objection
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
from workbench.gui.widgets.tables import Column, Table
from workbench.gui.widgets.token_editor import Passage
from workbench.gui.widgets.workers import job_of
from workbench.project.corpora import Corpus
from workbench.project.entrants import Entrant
from workbench.reports.chart import Bar, Bars, Lines, Series
from workbench.reports.flags import LOSSY

_COLUMNS = {
    "tokens": (METRICS["tokens"], "† 0,000,000"),
    "premium": (PREMIUM, "† 00.00×"),
    "context_share": (CONTEXT, "† 0000%"),
    "lost": (METRICS["lost"], "Text lost"),
}
_SEEN = "It was trained on this very text. Other text will cost more."

Curves = Sequence[Mapping[str, TokenCounts]]
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class Findings:
    """Findings hold what each tokenizer takes for each language of a parallel text."""

    members: Sequence[Corpus]
    text: ParallelText
    names: Mapping[str, str]
    """The name of each language."""
    entrants: Sequence[Entrant]
    measured: Sequence[Mapping[str, Metrics]]
    focus: int
    """The place of the tokenizer by which the languages are sorted and explained."""
    reference: str

    @cached_property
    def taxes(self) -> list[Tax]:
        """Each tokenizer's costs, relative to the reference language."""
        return [Tax.of(each, self.reference) for each in self.measured]

    @property
    def order(self) -> list[str]:
        """The languages in the order of their cost under the tokenizer in focus."""
        return list(self.taxes[self.focus].languages)

    @property
    def note(self) -> str:
        """The note that warns of training text and explains the flags."""
        seen = [it for it in self.entrants if any(map(it.was_trained_on, self.members))]
        names = listed([f"“{each.whole.name}”" for each in seen], most=2)
        warning = f"This text was used to train {names}, which flatters the figures." * bool(seen)
        flags = flags_explained(each for measured in self.measured for each in measured.values())
        return " ".join(filter(None, (warning, flags)))

    def caveat(self, language: str) -> str:
        """Return why a language's premium looks better than it is, or an empty text."""
        (corpus,) = (each for each in self.members if each.language == language)
        is_seen = self.entrants[self.focus].was_trained_on(corpus)
        return " ".join(filter(None, (_SEEN * is_seen, self._dearer_reference)))

    @property
    def _dearer_reference(self) -> str:
        """The warning that premiums are low only because the reference language got dearer."""
        costs = [each[self.reference] for each in self.measured]
        sound = (at for at, cost in enumerate(costs) if not cost.flag)
        best = min(sound, key=lambda at: costs[at].tokens, default=self.focus)
        ratio = costs[self.focus].tokens / max(costs[best].tokens, 1)
        return (
            f"{self.names[self.reference]} takes {ratio - 1:.0%} more tokens than under "
            f"“{self.entrants[best].name}”, which by itself lowers the premiums."
        ) * (ratio > FAIR_PREMIUM)

    def premiums(self) -> Bars:
        """Return the bar chart of each language's premium."""
        title = f"Tokens for each token of {self.names[self.reference]}"
        return self._bars("Premium by language", title, "premium", PREMIUM, 1)

    def contexts(self) -> Bars:
        """Return the bar chart of how much of each language fits a context window."""
        title = f"Text in a context window, % of {self.names[self.reference]}"
        return self._bars("Context by language", title, "context_share", CONTEXT, 100)

    def by_size(self, curves: Curves, language: str) -> Lines:
        """Return the size curves: all languages for the focus, and this one for the others."""
        coloured = [*dict.fromkeys([(self.focus, language), (self.focus, self.reference)])]
        coloured += [(n, language) for n in range(len(self.entrants)) if n != self.focus]
        grey = [(self.focus, key) for key in self.order if (self.focus, key) not in coloured]
        series = []
        for number, key in [*coloured, *grey] if curves else ():
            # A tokenizer has the colour of its bars.
            colour = number if key == language else len(self.entrants)
            flag, name = self.measured[number][key].flag, self.names[key]
            name += f": {self.entrants[number].whole.name}" * (len(self.entrants) > 1)
            series.append(
                Series(
                    f"{name} {flag}".strip(),
                    *curves[number][key],
                    colour=colour if (number, key) in coloured else None,
                    style="dashed" if flag == LOSSY else "solid",
                )
            )
        grey_lines = f"Grey: the other languages under “{self.entrants[self.focus].whole.name}”."
        note = f"{grey_lines} {self._caption}"
        return Lines("Tokens by size and language", SIZE_TITLE, "Tokens", series, "xy", note=note)

    def columns(self) -> list[Column]:
        """Return the columns of a table that has a row for each language and tokenizer."""
        count = len(self.entrants)
        rows = [(key, number) for key in self.order for number in range(count)]
        is_lossy = [self.taxes[number].flag(key) == LOSSY for key, number in rows]

        def column(field: str, metric: Metric, widest: str) -> Column:
            def value(at: int) -> float | None:
                key, number = rows[at]
                figure: float | None = getattr(self.taxes[number].languages[key], field)
                return figure

            def text(at: int) -> str:
                key, number = rows[at]
                return metric.text(value(at), self.taxes[number].flag(key))

            return Column(metric.label, text, widest, value=value)

        return [
            Column("Language", lambda at: self.names[rows[at][0]]),
            *[Column("Tokenizer", lambda at: self.entrants[rows[at][1]].name)] * (count > 1),
            *(column(field, metric, widest) for field, (metric, widest) in _COLUMNS.items()),
            Column("Lossy", lambda at: "yes" if is_lossy[at] else "no", "Lossy"),
        ]

    @property
    def _caption(self) -> str:
        parts = (f"Measured on “{self.text.name}”.", self.text.notice, self.note)
        return " ".join(filter(None, parts))

    def _bars(self, title: str, axis: str, field: str, metric: Metric, unit: float) -> Bars:
        def bar(tax: Tax, key: str) -> Bar:
            cost = tax.languages[key]
            value, flag = getattr(cost, field), tax.flag(key)
            text = (
                f"lossy: {percentage(cost.lost)} lost" if cost.lossy else metric.text(value, flag)
            )
            return Bar(value and value * unit, text, misleads=flag == LOSSY)

        series = [
            (f"{entrant.name} (Gini {tax.gini_text})", [bar(tax, key) for key in self.order])
            for entrant, tax in zip(self.entrants, self.taxes, strict=True)
        ]
        names = [self.names[key] for key in self.order]
        return Bars(title, "Language", axis, names, series, unit, self._caption)


class _Case(NamedTuple):
    findings: Findings
    language: str
    sentences: tuple[Segmentation, Segmentation]
    diagnosis: Diagnosis
    is_extendable: bool


class LanguageDetail(QWidget):
    """This widget explains one language's cost, shows a sentence, and offers remedies."""

    def __init__(self, extend: QAction, parity: QAction) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self._worker = ViewJob(self, self._explain, self._show_case, when_hidden=True)
        self.language = chooser("Language", "Or click its bar.", 8)
        self.premium = label(style="figure")
        self.subject = label(style="muted", wrap=True)
        self.caveat = Notice("advice")
        self.breakdown = Table("Cost breakdown", [])
        self.breakdown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.breakdown.horizontalHeader().hide()
        self.breakdown.setSelectionMode(Table.SelectionMode.NoSelection)
        self.breakdown.fix_height(len(BREAKDOWN))
        self.cause, self.advice = label(wrap=True), Notice("title")
        self.remedies = {"extend": button(extend), "parity": button(parity)}
        self.line = NumberBox(minimum=1, prefix="Line ")
        self.line.setToolTip(tooltip("Which line of the parallel text is shown."))
        self.line.setAccessibleName("Sample line")
        self.passages = Passage(), Passage()
        title = row(self.language, self.premium, stretch=[1])
        remedies = row(*self.remedies.values(), STRETCH)
        figures = (title, self.subject, self.caveat, self.breakdown)
        parts = (*figures, self.cause, self.advice, remedies)
        self.setLayout(column(*parts, *self.passages, row(self.line, STRETCH), STRETCH))

        self.language.currentIndexChanged.connect(self._show)
        self.line.valueChanged.connect(self._worker.restart)

    def show_findings(self, findings: Findings | None) -> None:
        """Explain the chosen language from these findings, or stop if there are none."""
        self._findings = findings
        if findings is None:
            self._worker.cancel()
            return
        by_name = dict(sorted(findings.names.items(), key=lambda item: item[1]))
        refill(self.language, by_name, usual=findings.order[0])
        self.line.setMaximum(findings.members[0].documents)
        self._show()

    def _show(self) -> None:
        if (found := self._findings) is None:
            return
        key, tax = self.language.currentData(), found.taxes[found.focus]
        cost, name = tax.languages[key], found.entrants[found.focus].name
        self.premium.setText("lossy" if cost.lossy else PREMIUM.text(cost.premium, tax.flag(key)))
        self.premium.setToolTip(tooltip(PREMIUM.description))
        unit = f"; {found.names[found.reference]} takes {tax.languages[found.reference].tokens:,}"
        self.subject.setText(
            f"{cost.tokens:,} tokens under “{name}”{unit * (key != tax.reference)}"
        )
        self.caveat.say(found.caveat(key))
        parts, counts = list(BREAKDOWN.values()), [getattr(cost, field) for field in BREAKDOWN]
        self.breakdown.set_columns(
            [
                Column("Tokens come from", lambda at: parts[at].label),
                Column("Share", lambda at: percentage(counts[at] / max(cost.tokens, 1)), "100.0%"),
            ]
        )
        self.breakdown.rows.describe = lambda at: f"{counts[at]:,} tokens. {parts[at].description}"
        self.breakdown.show_rows(len(parts))
        self._worker.restart()

    def _explain(self) -> Job[_Case] | None:
        if (found := self._findings) is None:
            return None
        key, line, tax = self.language.currentData(), self.line.value(), found.taxes[found.focus]

        def work() -> _Case:
            tokenizer = found.entrants[found.focus].load()
            own, reference = (
                segment(tokenizer, found.text.sentence(each, line - 1)[:_LONGEST_SENTENCE])
                for each in (key, found.reference)
            )
            is_extendable = not objection(tokenizer)
            diagnosis = diagnose(tax, key, is_extendable=is_extendable)
            return _Case(found, key, (own, reference), diagnosis, is_extendable)

        return job_of(work)

    def _show_case(self, case: _Case) -> None:
        found, key = case.findings, case.language
        self.cause.setText(case.diagnosis.cause)
        self.advice.say(case.diagnosis.advice)
        shown = zip(self.passages, (key, found.reference), case.sentences, strict=True)
        for passage, language, sentence in shown:
            passage.show_tokens(found.names[language], sentence)
        self.passages[1].setVisible(key != found.reference)
        self.remedies["extend"].setVisible(case.is_extendable)
        for remedy, each in self.remedies.items():
            each.setObjectName("primary" if remedy == case.diagnosis.remedy else "")
            each.style().polish(each)
