"""Every metric in one table, and the size curves on one plot."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.analysis.metrics.catalogue import BREAKDOWN, METRICS, Metrics, flags_explained
from workbench.analysis.metrics.curves import CURVES, SIZE_TITLE
from workbench.analysis.metrics.measured_curves import TokenCounts
from workbench.base.jobs import Job
from workbench.gui.panels.compare.page import Choice, Page, heading_for
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.view import ChartView
from workbench.gui.widgets.controls import combo
from workbench.gui.widgets.layouts import STRETCH, row
from workbench.gui.widgets.table_model import Column
from workbench.gui.widgets.tables import Table
from workbench.project.comparing import Trial
from workbench.project.entrants import Entrant
from workbench.reports.chart import Lines, Series
from workbench.reports.flags import LOSSY

_ROWS = METRICS | BREAKDOWN
_PLOTTED: dict[str, Callable[[Metrics, np.ndarray], np.ndarray | None]] = {
    "bytes_per_token": lambda text, tokens: text.bytes / np.maximum(tokens, 1),
    "tokens": lambda _, tokens: tokens,
    "tokens_per_word": lambda text, tokens: tokens / text.words if text.tokens_per_word else None,
}


class Findings(NamedTuple):
    trial: Trial
    entrants: Sequence[Entrant]
    metrics: list[Metrics]
    curves: list[TokenCounts]

    @property
    def note(self) -> str:
        parts = (
            f"Measured on {self.trial.name}.",
            self.trial.warning,
            flags_explained(self.metrics),
        )
        return " ".join(filter(None, parts))


def _findings(entrants: Sequence[Entrant], choice: Choice, *, curves: bool) -> Job[Findings]:
    assert choice.corpus is not None
    findings = Findings((yield from Trial.among(entrants, choice.corpus)), entrants, [], [])
    for entrant in entrants:
        findings.metrics.append((yield from findings.trial.metrics(entrant)))
        if curves:
            findings.curves.append((yield from findings.trial.curve(entrant)))
    return findings


class FiguresPage(Page):
    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self.subject = self.table = Table("Metrics", [])
        self.table.scroll_below("† 00,000,000")
        self.table.rows.describe = self._describe
        self.lay_out(self.table)

    def measure(self, choice: Choice) -> Job[Findings]:
        return _findings(choice.entrants, choice, curves=False)

    def show_result(self, result: Findings | None) -> None:
        if result is None:
            self.table.set_columns([])
            return
        labels = ["Size", *(metric.label for metric in _ROWS.values()), "Lossy"]
        widest = max(labels, key=self.fontMetrics().horizontalAdvance)
        names = Column("Metric", labels.__getitem__, widest, alignment="left")
        self.table.set_columns([names, *map(_column, result.entrants, result.metrics)])
        self.table.show_rows(len(labels))
        hint = " Press Tokenizers to show others beside it." * (len(result.entrants) == 1)
        self.note.setText(result.note + hint)

    def _describe(self, at: int) -> str:
        lossy = "Whether 0.5% or more of its tokens are unknown, or of the text is lost."
        return ["How many tokens it has.", *(it.description for it in _ROWS.values()), lossy][at]


def _column(entrant: Entrant, measured: Metrics) -> Column:
    values = [entrant.size, *(getattr(measured, name) for name in _ROWS), measured.lossy]
    figures = (
        metric.text(getattr(measured, name), measured.flag) for name, metric in _ROWS.items()
    )
    texts = [f"{entrant.size:,}", *figures, "yes" if measured.lossy else "no"]
    saved = [text if isinstance(it, bool) else it for it, text in zip(values, texts, strict=True)]
    return Column(
        heading_for(entrant.name), texts.__getitem__, alignment="right", value=saved.__getitem__
    )


class CurvesPage(Page):
    follows_size = False

    def __init__(self, workspace: Workspace, choice: Callable[[], Choice]) -> None:
        super().__init__(workspace, choice)
        self._findings: Findings | None = None
        self.figure = combo({name: CURVES[name].label for name in _PLOTTED}, "Figure")
        self.subject = self.plot = ChartView(self._chart())
        self.lay_out(row(STRETCH, self.figure), self.plot)
        self.figure.currentIndexChanged.connect(lambda: self.plot.show_chart(self._chart()))

    def measure(self, choice: Choice) -> Job[Findings]:
        return _findings([entrant.whole for entrant in choice.entrants], choice, curves=True)

    def show_result(self, result: Findings | None) -> None:
        self._findings = result
        self.plot.show_chart(self._chart())
        if result:
            self.note.setText(result.note)

    def _chart(self) -> Lines:
        name, found, series = self.figure.currentData(), self._findings, []
        each = zip(found.entrants, found.metrics, found.curves, strict=True) if found else ()
        for colour, (entrant, measured, (sizes, tokens)) in enumerate(each):
            if (values := _PLOTTED[name](measured, np.array(tokens))) is not None:
                title, is_lossy = f"{entrant.name} {measured.flag}".strip(), measured.flag == LOSSY
                series.append(
                    Series(title, sizes, values, colour, "dashed" if is_lossy else "solid")
                )
        curve, note = CURVES[name], found.note if found else ""
        axes = "xy" if curve.logarithmic else "x"
        return Lines(f"{curve.label} compared", SIZE_TITLE, curve.label, series, axes, note=note)
