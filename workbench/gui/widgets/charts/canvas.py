"""The canvas draws a chart with pyqtgraph."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent

from workbench.gui.widgets.charts.parts import Axis, Caption, Marks
from workbench.gui.widgets.theme import RESTYLING, Theme, current_theme
from workbench.reports.chart import Bars, Chart, Lines, Series

_MOST_POINTS = 600
_SHAPES_ON_A_LINE = 5
_GROUP_HEIGHT = 0.82
_TALLEST_LEGEND = 1000


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    """A canvas draws one chart of lines or bars. It cannot be zoomed or dragged."""

    category_clicked = Signal(int)
    padding = 0.04, 0.04
    """The room around the lines, as shares of their width and of their height."""
    x_range: tuple[float, float] | None = None
    """The positions between which lines are drawn, in place of their ends. They get no shapes."""

    def __init__(self, chart: Chart, theme: Theme | None = None) -> None:
        """Draw a chart in `theme`, or else in the window's theme."""
        self.axes = Axis("bottom"), Axis("left")
        super().__init__(axisItems={it.orientation: it for it in self.axes}, enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._theme, self._view = theme, self.getViewBox()
        self._band = pg.BarGraphItem(x0=0, y0=0, width=0, height=0, pen=pg.mkPen(None))
        self._bars = pg.BarGraphItem(x0=0, y0=0, width=0, height=0, pen=pg.mkPen(None))
        self._guide = pg.PlotCurveItem()
        self.lines: list[Any] = []
        for item in (self._band, self._bars, self._guide):
            self._view.addItem(item, ignoreBounds=True)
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
        self.scene().sigMouseClicked.connect(self._click)
        self._restyle()
        self.show_chart(chart, None)

    def show_chart(self, chart: Chart, marked: int | None) -> None:
        """Draw another chart, with one category of bars marked."""
        self.chart, self._marked = chart, marked
        self._draw()

    def marked_height(self) -> int:
        """Return the distance of the marked bars from the top, in pixels."""
        return int(self._view.mapViewToScene(QPointF(0, -(self._marked or 0))).y())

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
        self._marks.labels, self._marks.shapes, self._marks.theme = [], [], theme
        for item in (self._band, self._bars, self._guide):
            item.setVisible(isinstance(chart, Bars))
        if isinstance(chart, Bars):
            self._draw_bars(chart, theme)
        else:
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

    def _draw_bars(self, chart: Bars, theme: Theme) -> None:
        metrics, count = self.fontMetrics(), len(chart.categories)
        most = max(self.width() // 3, metrics.horizontalAdvance("x" * 16))
        names = [
            metrics.elidedText(it, Qt.TextElideMode.ElideMiddle, most) for it in chart.categories
        ]
        bottom, left = self.axes
        bottom.set_title(chart.value_title)
        left.name_places(theme, names, max(map(metrics.horizontalAdvance, [*names, ""])) + 10)
        thickness = _GROUP_HEIGHT / max(len(chart.series), 1)
        tops, lengths, brushes = [], [], []
        # A bar that misleads must not set the scale.
        honest = (bar.value or 0 for _, bars in chart.series for bar in bars if not bar.misleads)
        longest = max([*honest, chart.guide])
        for number, (_, bars) in enumerate(chart.series):
            for place, bar in enumerate(bars):
                tops.append(-place + _GROUP_HEIGHT / 2 - number * thickness)
                lengths.append(min(bar.value or 0, longest))
                brushes.append(
                    QColor(theme.border if bar.misleads else theme.series_colour(number))
                )
                end = QPointF(lengths[-1], tops[-1] - thickness / 2)
                self._marks.labels.append(
                    (end, bar.text, theme.marker if bar.misleads else theme.text)
                )
        self._bars.setVisible(bool(tops))
        if tops:
            bottoms = np.array(tops) - thickness
            self._bars.setOpts(x0=0, width=lengths, y0=bottoms, height=thickness, brushes=brushes)
        # Each label must fit between its bar and the edge.
        room = max(self.width() - left.width() - 12, 1)
        shares = (1 - (metrics.horizontalAdvance(it[1]) + 8) / room for it in self._marks.labels)
        ends = (length / max(share, 0.2) for length, share in zip(lengths, shares, strict=True))
        right = max([*ends, chart.guide * 1.05])
        self._view.setRange(xRange=(0, right), yRange=(0.5 - max(count, 1), 0.5), padding=0)
        self._guide.setData([chart.guide] * 2, [0.5 - count, 0.5])
        self._guide.setPen(theme.faint, style=Qt.PenStyle.DotLine)
        self._guide.setZValue(-1)
        self._band.setZValue(-2)
        self._band.setVisible(self._marked is not None)
        self._band.setOpts(
            y0=-(self._marked or 0) - 0.5, width=right, height=1, brush=theme.selected
        )
        row = metrics.height() * len(chart.series) / (_GROUP_HEIGHT if chart.series[1:] else 1)
        captions = self.key.maximumHeight() + self._note.maximumHeight()
        self.setMinimumHeight(round(count * row + captions + 3 * metrics.height()))

    def _click(self, event: Any) -> None:
        place = round(-self._view.mapSceneToView(event.scenePos()).y())
        if isinstance(self.chart, Bars) and 0 <= place < len(self.chart.categories):
            self.category_clicked.emit(place)


def _extent(values: Any) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return (low, high) if low < high else (low - 0.5, high + 0.5)
