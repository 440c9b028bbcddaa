"""The size plot draws a metric against vocabulary size, for training and held-out text."""

import html
import math
from collections.abc import Sequence
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.analysis.metrics.curves import CURVES, SIZE_TITLE, Curve, Points
from workbench.analysis.metrics.evaluation import evaluate
from workbench.analysis.metrics.measured_curves import with_curve
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.gui.state.jobs import MEASURING_STOPPED, ViewJob
from workbench.gui.state.panel import Panel, State, saved_choice
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.charts.canvas import Plot
from workbench.gui.widgets.charts.parts import set_font
from workbench.gui.widgets.charts.view import savable_chart
from workbench.gui.widgets.commands import on_off, one_of
from workbench.gui.widgets.controls import OneLine, combo, heading, tooltip
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.saving import Savable, offer_saving, save_button
from workbench.gui.widgets.texts import compression_text
from workbench.gui.widgets.theme import RESTYLING, current_theme
from workbench.gui.widgets.workers import JobStatus
from workbench.project.excerpts import affordable_text
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.reports.chart import Entry, Lines, Series
from workbench.reports.flags import explained, flagged
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

_Measuring = Job[tuple[Tokenizer | None, str]]
_NO_TOKENS = " it gives no tokens."
_MOST_POINTS = 500
_SIDE_NAMES = {TRAINING: "training", HELD_OUT: "held out"}
_LEGEND = {TRAINING: "Training text", HELD_OUT: "Held-out text"}


class CurveSource(QObject):
    """This object supplies the plot's curves. An import has none, so it is measured on a corpus."""

    changed = Signal()

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.worker = ViewJob(
            parent,
            self._measure,
            lambda it: self._show(*it),
            partial(self._show, None),
            stopped=MEASURING_STOPPED,
            when_hidden=True,
        )
        self._measured: Tokenizer | None = None
        self._subject: object = None
        self.notice = ""
        """The text to show in place of an import's curve."""
        self.text_name = ""
        """The name of the text that an import was measured on."""
        workspace.selection_changed.connect(self._follow)
        workspace.corpora_selected.connect(self._follow)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """The selected tokenizer, with its measured curve if it is an import."""
        return self._measured or self._workspace.tokenizer

    def _follow(self) -> None:
        tokenizer, corpora = self._workspace.tokenizer, self._workspace.selected_corpora
        is_import = tokenizer is not None and tokenizer.record is None
        subject = (tokenizer, [(it, it.weight) for it in corpora]) if is_import else None
        if subject != self._subject:
            self._subject = subject
            self.text_name = listed([corpus.name for corpus in corpora], most=2) * is_import
            self.worker.restart()

    def _measure(self) -> _Measuring | None:
        workspace, corpora = self._workspace, self._workspace.selected_corpora
        project, tokenizer = workspace.project, workspace.tokenizer
        if not (project and tokenizer and self._subject and corpora):
            advice = "Select a corpus, and this tokenizer will be measured on it."
            self._show(None, advice * bool(self._subject))
            return None
        if tokenizer.history.is_resizable:
            self._show(None, f"Measuring on {self.text_name}…")
            return workspace.kernels.then(_curve(project, tokenizer, corpora), tokenizer.algorithm)
        self._show(None, tokenizer.history.notice)
        return workspace.kernels.first(_only_figure(project, tokenizer, corpora))

    def _show(self, measured: Tokenizer | None, notice: str) -> None:
        self._measured, self.notice = measured, notice
        self.changed.emit()


def _curve(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> _Measuring:
    table = yield from project.word_table(tokenizer, corpora)
    return (yield from with_curve(tokenizer, table)), ""


def _only_figure(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> _Measuring:
    blocks, name = affordable_text(project, corpora)
    result = yield from evaluate(tokenizer, blocks)
    figure = f": {compression_text(result)} bytes per token.\n{explained(result.flag)}".strip()
    return None, f"{tokenizer.history.notice}\nOn {name}{figure if result.tokens else _NO_TOKENS}"


class SizePlot(Panel):
    """This panel draws the curves, with a marker that shows and moves the size."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self.source = CurveSource(self, workspace)
        self._points: dict[int, Points] = {}
        self.measure = combo({name: curve.label for name, curve in CURVES.items()}, "Figure")
        tip = "Show the plot. Without it, the text has more room."
        figures, box = dict(enumerate(curve.label for curve in CURVES.values())), self.measure
        state.commands.add(
            "display",
            on_off("&Plot", self.setVisible, "Ctrl+Shift+P", tip, True),
            one_of("Plotted &Figure", figures, box.currentIndex, box.setCurrentIndex),
        )
        state.saved["plotted_figure"] = saved_choice(self.measure)
        self.readout = OneLine("muted")
        self.plot = Plot()
        self.plot.setAccessibleName("Plot against vocabulary size")
        self.plot.setMinimumHeight(150)
        self._x_axis, self._y_axis = self.plot.axes
        self._x_axis.is_logarithmic = True
        self._y_axis.setGrid(50)
        self._view, self.key = self.plot.getViewBox(), self.plot.key
        self.lines = {side: pg.PlotCurveItem(antialias=True, connect="finite") for side in _LEGEND}
        self.marker = pg.InfiniteLine(movable=True)
        self.marker.setCursor(Qt.CursorShape.SizeHorCursor)
        self.marker_text = pg.TextItem()
        self._hover_line = pg.InfiniteLine()
        self._notice = pg.TextItem(anchor=(0.5, 0.5))
        for item in (*self.lines.values(), self._hover_line, self.marker, self.marker_text):
            self._view.addItem(item)
        self._view.addItem(self._notice)
        self._hover_line.hide()
        status = JobStatus(self.source.worker)
        self._save = save_button(self)
        title = row(
            heading("Vocabulary size"), STRETCH, status, self.readout, self.measure, self._save
        )
        self.lay_out(column(title, self.plot))

        self.measure.currentIndexChanged.connect(self._restyle)
        self._view.sigResized.connect(self._place_marker)
        self.marker.sigDragged.connect(self._drag)
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self.plot.scene().sigMouseClicked.connect(self._click)
        workspace.selection_changed.connect(self._restyle)
        self.source.changed.connect(self._restyle)
        workspace.history_changed.connect(self._draw)
        workspace.size_changed.connect(self._place_marker)
        offer_saving(self)
        self.plot.installEventFilter(self)
        self._restyle()

    def savable(self) -> Savable:
        """Return the curves with all their points as something to save."""
        curve, series = self._curve, []
        for side, points in self._points.items():
            name, colour, style, _ = self._entry(side)
            series.append(Series(name, *points, colour, "dashed" if style == "dashed" else "solid"))
        title, axes = f"{curve.label} by size", "xy" if curve.logarithmic else "x"
        sized = self._workspace.sized
        flag = self._record.flag(sized.vocab_size) if self._record and sized else ""
        note = f"{self._workspace.selection_name} {explained(flag)}".strip()
        return savable_chart(Lines(title, SIZE_TITLE, curve.label, series, axes, note=note))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in RESTYLING:
            self._restyle()
        elif event.type() == QEvent.Type.Resize:
            self._arrange_key()
        return False

    def leaveEvent(self, event: QEvent) -> None:
        self._end_hover()

    @property
    def _curve(self) -> Curve:
        return CURVES[self.measure.currentData()]

    @property
    def _record(self) -> TrainingRecord | None:
        return self.source.tokenizer.record if self.source.tokenizer else None

    def _entry(self, side: int) -> Entry:
        name = self.source.text_name or _LEGEND[side]
        if side == HELD_OUT and self._record:
            name += f" ({self._record.held_out_share:.1%})"
        is_judged = self._record and side == self._record.judged_side
        return Entry(name, 0) if is_judged else Entry(name, 1, "dashed")

    def _arrange_key(self) -> None:
        self.key.arrange([*map(self._entry, self._points)], "", self.plot.width(), current_theme())

    def _restyle(self) -> None:
        theme, record = current_theme(), self._record
        self.plot.setBackground(theme.card)
        set_font(self.plot, (self._x_axis, self._y_axis, self.key, self.marker_text, self._notice))
        self.measure.setToolTip(tooltip(self._curve.description))
        self._y_axis.is_logarithmic = self._curve.logarithmic
        titles = {self._x_axis: SIZE_TITLE, self._y_axis: self._curve.label}
        for axis, title in titles.items():
            axis.style_as(theme, html.escape(title))
            axis.setVisible(record is not None)
        width = 2 * self.devicePixelRatioF()
        self.marker.setPen(theme.marker, width=width)
        self.marker.setHoverPen(theme.marker, width=1.5 * width)
        self.marker_text.setColor(theme.marker)
        self.marker_text.fill = pg.mkBrush(theme.card + "d0")
        self._hover_line.setPen(theme.faint, style=Qt.PenStyle.DotLine)
        self._notice.setColor(theme.muted)
        for side, line in self.lines.items():
            _, colour, style, _ = self._entry(side)
            dashes = Qt.PenStyle.DashLine if style == "dashed" else Qt.PenStyle.SolidLine
            line.setPen(theme.series_colour(colour), width=width, style=dashes)
        self._end_hover()
        self._draw()

    def _draw(self) -> None:
        tokenizer, drawn = self.source.tokenizer, []
        measured = {side: tokenizer and self._curve.points(tokenizer, side) for side in self.lines}
        self._points = {side: points for side, points in measured.items() if points}
        for side, line in self.lines.items():
            points = self._thinned(self._points[side]) if side in self._points else None
            line.setData(*(points or ([], [])))
            if points:
                drawn += points[1][np.isfinite(points[1])].tolist()
        self._notice.setVisible(not drawn)
        self._save.setEnabled(bool(drawn))
        self._arrange_key()
        low, high = min(drawn, default=0), max(drawn, default=1)
        margin = 0.06 * (high - low) or 0.05
        largest = max([self._workspace.largest_size, *(x[-1] for x, _ in self._points.values())])
        left = math.log10(max(tokenizer.history.min_size, 1)) if tokenizer else 2
        right = max(math.log10(largest) if tokenizer else 4, left + 0.002)
        self._view.setRange(xRange=(left, right), padding=0.025)
        self._view.setRange(yRange=(low - margin, high + margin), padding=0)
        if not drawn:
            lines = self._why_empty().split("\n")
            width = max(self.plot.width() // self.plot.fontMetrics().horizontalAdvance("x") - 4, 30)
            self._notice.setText("\n".join(fill(line, width) for line in lines))
            self._notice.setPos((left + right) / 2, 0.5)
        self._place_marker()

    def _thinned(self, points: Points) -> tuple[Any, Any]:
        sizes, values = points
        wanted = np.geomspace(sizes[0], sizes[-1], _MOST_POINTS).round()
        rows = np.unique(sizes.searchsorted(wanted))
        heights = values[rows].astype(np.float64)
        if self._curve.logarithmic:
            heights = np.log10(np.where(heights > 0, heights, np.nan))
        return np.log10(sizes[rows]), heights

    def _why_empty(self) -> str:
        if self.source.tokenizer is None:
            if self._state.runs.current and self._workspace.kernels.is_busy:
                return "The run starts when the engine is ready: within a minute at a first launch."
            return self._workspace.invitation("Press Train (F5) to see what each size gains.")
        if self._record is None:
            return self.source.notice
        return "There is no such figure for this tokenizer and text. Choose another above."

    def _place_marker(self) -> None:
        record, sized = self._record, self._workspace.sized
        self.marker.setVisible(record is not None)
        self.marker_text.setVisible(record is not None)
        if record and sized:
            x = math.log10(sized.vocab_size)
            (left, right), (bottom, _) = self._view.viewRange()
            self.marker.setValue(x)
            self.marker_text.setText(self._values_at(sized.vocab_size, [record.judged_side]))
            share, room = (x - left) / (right - left), self._view.width()
            width = self.marker_text.textItem.boundingRect().width()
            # Where neither side has room for it, it lies across the marker.
            beside = 1.02 if share > 0.5 else -0.02
            anchor = min(max(beside, 1 - (1 - share) * room / width), share * room / width)
            self.marker_text.setAnchor((anchor, 1.1))
            self.marker_text.setPos(x, bottom)

    def _values_at(self, size: int, sides: list[int]) -> str:
        figures = [
            text if self.source.text_name else f"{text} {_SIDE_NAMES[side]}"
            for side in sides
            if side in self._points and (text := self._curve.text_at(self._points[side], size))
        ]
        flag = self._record.flag(size) if self._record and figures and self._curve.is_cost else ""
        return f"Size {size:,}: {flagged(', '.join(figures), flag)}".removesuffix(": ")

    def _size_at(self, position: QPointF) -> int | None:
        tokenizer = self.source.tokenizer
        is_inside = self._view.sceneBoundingRect().contains(position)
        if not (tokenizer and tokenizer.record and is_inside):
            return None
        size = round(10 ** self._view.mapSceneToView(position).x())
        return int(np.clip(size, tokenizer.history.min_size, tokenizer.history.max_size))

    def _hover(self, position: QPointF) -> None:
        size = self._size_at(position)
        if size is None:
            self._end_hover()
            return
        self.readout.setText(self._values_at(size, list(_SIDE_NAMES)))
        self._hover_line.setValue(math.log10(size))
        self._hover_line.show()

    def _end_hover(self) -> None:
        self.readout.clear()
        self._hover_line.hide()

    def _click(self, event: Any) -> None:
        is_new = event.button() == Qt.MouseButton.LeftButton and not event.isAccepted()
        if is_new and (size := self._size_at(event.scenePos())):
            self._workspace.set_size(size)

    def _drag(self) -> None:
        self._workspace.set_size(round(10 ** min(self.marker.value(), 9)))
        self._place_marker()
