"""The detail describes one row, explains the cost of one cell, and offers remedies."""

from collections.abc import Sequence
from contextlib import suppress

import regex
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.results import Difference, Results, Subject
from workbench.analysis.comparison.views import title_of
from workbench.analysis.languages.tax import diagnose
from workbench.analysis.metrics.catalogue import BREAKDOWN, breakdown_table
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import counted
from workbench.families.extension import Base
from workbench.gui.state.jobs import ViewJob
from workbench.gui.widgets.controls import Notice, button
from workbench.gui.widgets.layouts import STRETCH, column, holding, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.theme import current_theme
from workbench.gui.widgets.workers import job_of
from workbench.reports.flags import explained
from workbench.reports.units import DIFFERENCE
from workbench.tokenizer.record import Role
from workbench.training.plan import mix_name

_INVITATION = (
    "Click a cell to see where its tokens come from. Select two rows to see how they differ."
)


class Differences(QWidget):
    """This plot has a dot and a 95% interval for each text, around a line at zero."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[tuple[str, Difference]] = ()

    def show_rows(self, rows: Sequence[tuple[str, Difference]]) -> None:
        """Plot these named differences."""
        self.rows = rows
        self.setFixedHeight(len(rows) * (self.fontMetrics().height() + 3))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, font = current_theme(), self.fontMetrics()
        ends = [end for _, it in self.rows if not it.loss for end in it.interval or [it.share]]
        low, high = min([0, *ends]), max([0, *ends])
        left = max((font.horizontalAdvance(name) for name, _ in self.rows), default=0) + 10
        room = max(self.width() - left - font.horizontalAdvance("+000.0%") - 10, 1)

        def across(share: float) -> float:
            return left + room * (share - low) / (high - low or 1)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.faint))
            painter.drawLine(QPointF(across(0), 0), QPointF(across(0), self.height()))
            for at, (name, it) in enumerate(self.rows):
                line = QRectF(0, at * (font.height() + 3), self.width(), font.height() + 3)
                painter.setPen(QColor(theme.text))
                painter.drawText(line, Qt.AlignmentFlag.AlignLeft, name)
                painter.setPen(QColor(theme.marker if it.loss else theme.text))
                text = it.loss or DIFFERENCE.spell(it.share)
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, text)
                if not it.loss:
                    y, (start, end) = line.center().y() - 1, it.interval or (it.share, it.share)
                    painter.setPen(QPen(QColor(theme.accent), 2))
                    painter.setBrush(QColor(theme.accent if it.is_real else theme.card))
                    painter.drawLine(QPointF(across(start), y), QPointF(across(end), y))
                    painter.drawEllipse(QPointF(across(it.share), y), 2.5, 2.5)


class Detail(QWidget):
    """This widget follows the selection of the grid."""

    def __init__(self, extend: QAction, parity: QAction) -> None:
        super().__init__()
        self._cell: tuple[Results, Entry, Subject] | None = None
        self._extendable: dict[Entry, bool] = {}
        self._worker = ViewJob(self, self._try_extending, self._note_extendable, lambda _: None)
        self.title, self.facts = Notice("title"), Notice("muted")
        self.cost_title, self.caveat = Notice("title"), Notice("advice")
        self.breakdown = TableView("Cost breakdown", is_selectable=False)
        self.breakdown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.breakdown.horizontalHeader().hide()
        self.breakdown.fix_height(len(BREAKDOWN))
        self.cause = Notice("")
        self.remedies = {"extend": button(extend), "parity": button(parity)}
        self.against, self.differences, self.sentence = Notice("title"), Differences(), Notice("")
        remedies = row(*self.remedies.values(), STRETCH)
        self._cost = holding(
            column(self.cost_title, self.caveat, self.breakdown, self.cause, remedies)
        )
        paired = column(self.against, self.sentence, self.differences)
        self.setLayout(
            column(column(self.title, self.facts), self._cost, paired, STRETCH, spacing=12)
        )

    def show_cell(self, results: Results, entries: Sequence[Entry], subject: Subject) -> None:
        """Describe one selected row, or compare the second of two with the first."""
        entry = entries[-1] if 0 < len(entries) <= 2 else None
        other = entries[0] if len(entries) == 2 else results.baseline
        self._cell = (results, entry, subject) if entry and subject and len(entries) == 1 else None
        many = counted(len(entries), "row") * bool(entries)
        self.title.say(_breakable(entry.name) if entry else many)
        self.facts.say(_facts(results, entry) if entry else _INVITATION)
        self._show_cost()
        self._worker.restart()
        pairs = [
            (title_of(it), found)
            for it in results.subjects
            if entry and entry != other and (found := results.difference(entry, it, other))
        ]
        self.differences.show_rows(pairs)
        self.against.say(_breakable(f"Tokens against {other.name}") if other and pairs else "")
        here = dict(pairs).get(title_of(subject))
        sentence = f"On {title_of(subject)} it takes {here.against('that')}." if here else ""
        self.sentence.say("" if here and here.loss else sentence)

    def _show_cost(self) -> None:
        found = self._cell[0].of(*self._cell[1:]) if self._cell else []
        self._cost.setVisible(bool(found))
        if not (self._cell and found):
            return
        (results, entry, text), metrics = self._cell, found[0].metrics
        self.cost_title.say(f"{title_of(text)}: {counted(metrics.tokens, 'token')}")
        self.breakdown.show_table(breakdown_table(metrics))
        flags = explained(results.figure(entry, text, "tokens").flag)
        self.caveat.say(f"{flags} {results.dearer_reference(entry)}".strip())
        tax, is_extendable = results.tax(entry), self._extendable.get(entry, False)
        language = text and text.language
        diagnosis = (
            diagnose(tax, language, is_extendable=is_extendable) if tax and language else None
        )
        self.cause.say(f"{diagnosis.cause} {diagnosis.advice}".strip() if diagnosis else "")
        self.remedies["extend"].setVisible(is_extendable)
        self.remedies["parity"].setVisible(diagnosis is not None)

    def _try_extending(self) -> Job[tuple[Entry, bool]] | None:
        def is_extendable() -> tuple[Entry, bool]:
            with suppress(WorkbenchError):
                return entry, bool(Base(entry.load(), ""))
            return entry, False

        if not self._cell or (entry := self._cell[1]) in self._extendable:
            return None
        return job_of(is_extendable)

    def _note_extendable(self, found: tuple[Entry, bool]) -> None:
        self._extendable[found[0]] = found[1]
        self._show_cost()


def _facts(results: Results, entry: Entry) -> str:
    trained, tax = [it for it in entry.sources if it.role == Role.TRAINING], results.tax(entry)
    parent = getattr(entry.identity, "parent", None)
    lines = [
        f"{entry.algorithm_label}, {counted(entry.size, 'token')}",
        f"Made from {parent}" if parent else "" if trained else "Imported",
        f"Trained on {mix_name(trained)}" if trained else "",
        f"Gini coefficient {tax.gini_text}" if tax else "",
        f"Tags: {', '.join(entry.tags)}" * bool(entry.tags),
        getattr(entry.identity, "note", "")[:300],
    ]
    return _breakable("\n".join(filter(None, lines)))


def _breakable(text: str) -> str:
    """Let a label wrap inside long words, which it would otherwise cut off."""
    return regex.sub(r"\S{20}(?=\S)", "\\g<0>\u200b", text)
