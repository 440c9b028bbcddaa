"""The canvas draws a chart with pyqtgraph."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QResizeEvent

from workbench.gui.widgets.charts.parts import Axis, Caption, Marks
from workbench.gui.widgets.theme import RESTYLING, Theme, current_theme
from workbench.reports.chart import Lines, Series

_MOST_POINTS = 600
_SHAPES_ON_A_LINE = 5
_TALLEST_LEGEND = 1000


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    """A canvas draws one chart. It cannot be zoomed or dragged."""

    padding = 0.04, 0.04
    """The room around the lines, as shares of their width and of their height."""
    x_range: tuple[float, float] | None = None
    """The positions between which lines are drawn, in place of their ends. They get no shapes."""

    def __init__(self, chart: Lines, theme: Theme | None = None) -> None:
        """Draw a chart in `theme`, or else in the window's theme."""
        self.axes = Axis("bottom"), Axis("left")
        super().__init__(axisItems={it.orientation: it for it in self.axes}, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._theme, self._view = theme, self.getViewBox()
        self.lines: list[Any] = []
        self._marks, self.key, self._note = Marks(self._view), Caption(), Caption()
        layout = self.plotItem.layout
        # The legend takes the place of the title, where no curve can cross it.
        layout.removeItem(self.plotItem.titleLabel)
        layout.setRowMaximumHeight(0, _TALLEST_LEGEND)
        layout.addItem(self.key, 0, 0, 1, 3)
        layout.addItem(self._note, 4, 0, 1, 3)
        layout.setRowSpacing(3, 8 if theme else 0)
        # A PDF would show even an empty pen's border, in black.
        self._view.border = None
        layout.setContentsMargins(*(10,) * 4 if theme else (1, 2, 8, 1))
        self._restyle()
        self.show_chart(chart)

    def show_chart(self, chart: Lines) -> None:
        """Draw another chart."""
        self.chart = chart
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in RESTYLING and "chart" in vars(self):
            self._restyle()
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event is not None and "chart" in vars(self):
            self._draw()

    def _restyle(self) -> None:
        theme = self._theme or current_theme()
        self.setBackground(theme.card)
        # The items of a plot do not inherit its font.
        for item in (*self.axes, self._marks, self.key, self._note):
            item.setFont(self.font())
        for axis in self.axes:
            axis.style_as(theme)

    def _draw(self) -> None:
        chart, theme = self.chart, self._theme or current_theme()
        width = self.width() - 22
        self.key.arrange(chart.legend, "", width, theme)
        # On screen the views say what the note says.
        self._note.arrange([], chart.note if self._theme else "", width, theme)
        self._marks.shapes, self._marks.theme = [], theme
        self._draw_lines(chart, theme)
        self._marks.update()

    def _draw_lines(self, chart: Lines, theme: Theme) -> None:
        for axis, name, title in zip(self.axes, "xy", (chart.x_title, chart.y_title), strict=True):
            axis.is_logarithmic = name in chart.logarithmic
            axis.set_title(title)
        self.axes[1].setGrid(50 * bool(chart.legend))
        while len(self.lines) < max(len(chart.series), 1):
            self.lines.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self._view.addItem(self.lines[-1])
        for line in self.lines[len(chart.series) :]:
            line.setData([], [], stepMode=None)
        drawn = [self._draw_line(*it, theme) for it in zip(self.lines, chart.series, strict=False)]
        has_shapes = chart.has_shapes
        for series, points in zip(chart.series, drawn, strict=True):
            self._mark_line(series, *points, has_shapes=has_shapes)
        x, y = (np.concatenate([[], *(each[axis] for each in drawn)]) for axis in (0, 1))
        has_floor = any(each.style == "histogram" for each in chart.series)
        y_range = chart.y_range or _extent(np.append(y, [0] * has_floor))
        self._view.setXRange(*(self.x_range or _extent(x)), padding=self.padding[0])
        self._view.setYRange(*y_range, padding=self.padding[1])

    def _draw_line(self, line: Any, series: Series, theme: Theme) -> tuple[Any, Any]:
        x, y = np.asarray(series.x, np.float64), np.asarray(series.y, np.float64)
        is_binned = series.style == "histogram"
        if len(x) > _MOST_POINTS and not is_binned:
            spaced = np.geomspace if self.axes[0].is_logarithmic else np.linspace
            rows = np.unique(x.searchsorted(spaced(x[0] or x[1], x[-1], _MOST_POINTS)))
            x, y = x[rows], y[rows]
        x, y = self.axes[0].positions(x), self.axes[1].positions(y)
        colour = theme.border if series.colour is None else theme.series_colour(series.colour)
        style = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
        line.setData(
            x, y, stepMode="center" if is_binned else None, fillLevel=0 if is_binned else None
        )
        # On screen, pyqtgraph's pens are measured in the device's pixels.
        scale = 1 if self._theme else self.devicePixelRatioF()
        line.setPen(colour, width=scale * (1 if series.colour is None else 1.8), style=style)
        line.setBrush(theme.selected)
        line.setZValue(series.colour is not None)
        return x, y

    def _mark_line(self, series: Series, x: Any, y: Any, *, has_shapes: bool) -> None:
        if series.colour is None or series.style == "histogram" or self.x_range or not len(x):
            return
        # Among others, a line over so few sizes could not be seen.
        is_short = len(x) == 1 or (series.name and series.x[-1] < 1.1 * series.x[0])
        places = [x[-1]] if is_short or has_shapes else []
        if has_shapes and not is_short:
            # Staggered, so that the shapes of lines that run together do not hide each other.
            steps = np.arange(_SHAPES_ON_A_LINE) + 0.2 * (1 + series.colour % 4)
            places += list(x[0] + steps / _SHAPES_ON_A_LINE * (x[-1] - x[0]))
        for point in zip(places, np.interp(places, x, y), strict=True):
            if np.isfinite(point).all():
                self._marks.shapes.append((QPointF(*point), series.colour))


def _extent(values: Any) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return (low, high) if low < high else (low - 0.5, high + 0.5)
