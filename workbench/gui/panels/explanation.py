"""The Why panel explains what was last clicked: a word's split, or a step of the history."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from workbench.base.jobs import Job
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, State
from workbench.gui.widgets.charts.pictures import of_painting
from workbench.gui.widgets.controls import FontWatch, Notice, OneLine
from workbench.gui.widgets.layouts import STRETCH, column
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.tables import SectionTable
from workbench.gui.widgets.theme import THEMES, Theme, current_theme
from workbench.gui.widgets.workers import job_of

_INVITATION = Explanation(
    "", "Click a word to see why it is split so, or a step of the history to see why it won.", []
)
_GAP = 3


class ExplanationPanel(Panel):
    """This panel shows an explanation as a note, a lattice and tables."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._worker = ViewJob(self, self._explain_word, self._show, self._fail, when_hidden=True)
        self._word: tuple[str, int] | None = None
        self.title, self.note = OneLine("title"), Notice("muted")
        self.lattice = LatticeView()
        self._lattice_area = QScrollArea(widgetResizable=True)
        self._lattice_area.setFrameShape(QFrame.Shape.NoFrame)
        self._lattice_area.setWidget(self.lattice)
        self.tables = [SectionTable("Explanation"), SectionTable("More of the explanation")]
        parts = (self._lattice_area, *self.tables)
        self.setLayout(layout := column(self.title, self.note, *parts, STRETCH))
        for part, share in zip(parts, (150, 100, 100), strict=True):
            part.setMinimumHeight(3 * self.fontMetrics().height())
            layout.setStretchFactor(part, share)

        workspace.word_chosen.connect(self._choose_word)
        workspace.step_chosen.connect(self._explain_step)
        workspace.selection_changed.connect(self._forget_step)
        workspace.size_changed.connect(self._worker.restart)
        self._show(None)

    def _choose_word(self, text: str, position: int) -> None:
        self._word = text, position
        self._worker.restart()

    def _explain_word(self) -> Job[Explanation | None] | None:
        tokenizer, word = self._workspace.sized, self._word
        if not (tokenizer and word):
            return None
        job = job_of(lambda: tokenizer.engine.explain(*word))
        return self._workspace.kernels.then(job, tokenizer.algorithm)

    def _fail(self, reason: str) -> None:
        self._show(Explanation("", reason, []))

    def _explain_step(self, history: History, step: int) -> None:
        self._word = None
        self._worker.cancel()
        self._show(history.details(step))

    def _forget_step(self) -> None:
        self._worker.cancel()
        self._show(None)

    def _show(self, explanation: Explanation | None) -> None:
        shown = explanation or _INVITATION
        self.title.setText(shown.title)
        self.title.setVisible(bool(shown.title))
        self.note.say(shown.note)
        self.lattice.show_edges(shown.lattice)
        self._lattice_area.setVisible(bool(shown.lattice))
        for number, table in enumerate(self.tables):
            table.setVisible(number < len(shown.sections))
            if number < len(shown.sections):
                table.show_section(shown.sections[number])


class LatticeView(QWidget):
    """This widget draws a word's lattice, with each piece as a bar over its characters."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The word's lattice")
        self.placed: list[tuple[Edge, int]] = []
        """Each edge with its row. The best path is the first row."""
        self._positions = 0
        FontWatch(self, self._fit)
        offer_saving(self)

    def show_edges(self, edges: Sequence[Edge]) -> None:
        """Place the edges in rows so that none overlap, with the best path on top."""
        taken: list[set[int]] = [set()]
        self.placed = []
        for edge in sorted(edges, key=lambda edge: (edge.start - edge.end, edge.start)):
            span = set(range(edge.start, edge.end))
            free = (n for n in range(1, len(taken)) if not taken[n] & span)
            row = 0 if edge.is_best else next(free, len(taken))
            taken += [set()] * (row == len(taken))
            taken[row] |= span
            self.placed.append((edge, row))
        self._positions = max((edge.end for edge in edges), default=0)
        self._fit(self.fontMetrics())

    def _fit(self, font: QFontMetrics) -> None:
        rows = 1 + max((row for _, row in self.placed), default=0)
        width = font.horizontalAdvance("-00.0 ") * self._positions
        self.setMinimumSize(QSize(width, self._row_height() * rows))
        self.update()

    def savable(self) -> Savable:
        """Return the lattice's drawing and edges as something to save."""
        size = self.minimumSize().expandedTo(QSize(self.width(), 1))
        rows = [
            (it.text, it.start, it.end, float(it.score), int(it.is_best)) for it, _ in self.placed
        ]
        return Savable(
            "Lattice",
            lambda: [("Piece", "Start", "End", "Log-probability", "On the best path"), *rows],
            partial(of_painting, lambda it: self._paint(it, THEMES["light"], size), size),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, current_theme(), self.size())

    def _paint(self, painter: QPainter, theme: Theme, size: QSize) -> None:
        step, height = size.width() / max(self._positions, 1), self._row_height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(0, 0, size.width(), size.height(), QColor(theme.card))
        painter.setPen(QPen(QColor(theme.border), 1, Qt.PenStyle.DotLine))
        for position in range(1, self._positions):
            painter.drawLine(round(position * step), 0, round(position * step), size.height())
        font = self.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        for edge, row in self.placed:
            bar = QRectF(edge.start * step, row * height, (edge.end - edge.start) * step, height)
            bar.adjust(_GAP / 2, _GAP / 2, -_GAP / 2, -_GAP / 2)
            painter.setPen(QColor(theme.accent if edge.is_best else theme.border))
            painter.setBrush(QColor(theme.accent if edge.is_best else theme.window))
            painter.drawRoundedRect(bar, 4, 4)
            painter.setPen(QColor(theme.on_accent if edge.is_best else theme.text))
            painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, f"{edge.text}\n{edge.score:.1f}")

    def _row_height(self) -> int:
        return round(1.75 * self.fontMetrics().height()) + _GAP
