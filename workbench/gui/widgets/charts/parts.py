"""These are the axes, legends and labels of a plot. pyqtgraph's own would read text as HTML."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QTransform

from workbench.gui.widgets.theme import Theme, current_theme
from workbench.reports.chart import Entry

_LINES_PER_TICK = {"bottom": 4.1, "left": 1.55}
_SWATCH, _GAP = 18, 14
_SHAPES = (("o", 8), ("s", 7.5), ("t1", 9), ("d", 11), ("t", 9), ("star", 12))
"""pyqtgraph's symbols, in sizes that look alike. There are fewer than colours, so pairs differ."""
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


class Axis(pg.AxisItem):  # type: ignore[misc]
    """This axis has round ticks. If `is_logarithmic`, positions are base-10 logarithms."""

    def __init__(self, side: str, *, is_logarithmic: bool = False) -> None:
        super().__init__(side)
        self.is_logarithmic = is_logarithmic
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=4)

    def style_as(self, theme: Theme) -> None:
        """Give the axis a theme's colours, and its own font to its labels."""
        self.setPen(theme.faint)
        self.setTextPen(theme.muted)
        self.setTickFont(self.font())
        self.label.setFont(self.font())

    def set_title(self, title: str) -> None:
        """Show a plain text as the title."""
        if html.escape(title) != self.labelText:
            self.setLabel(html.escape(title))

    def positions(self, values: Any) -> Any:
        """Return where values lie on the axis, with NaN for those that it cannot show."""
        return np.log10(np.where(values > 0, values, np.nan)) if self.is_logarithmic else values

    def resizeEvent(self, ev: Any = None) -> None:
        super().resizeEvent(ev)
        if self.label is not None and self.orientation == "left":
            # Enlarged, a title may be longer than its axis, and would run into the legend.
            room = self.height() + self.label.boundingRect().height()
            self.label.setOpacity(self.label.boundingRect().width() <= room)

    def tickValues(self, low: float, high: float, pixels: float) -> Any:
        room = max(
            pixels / QFontMetricsF(self.font()).height() / _LINES_PER_TICK[self.orientation], 3
        )
        if not self.is_logarithmic:
            return [(1, _even_ticks(low, high, room))]
        if high - low < 0.7:
            values = [value for value in _even_ticks(10**low, 10**high, room) if value % 1 == 0]
            return [(1, [math.log10(value) for value in values])]
        powers = range(max(math.floor(low), 0), math.ceil(high) + 1)
        ticks: list[float] = []
        for multiples in ((1, 2, 5), (1, 3), (1,)):
            rounder = (power + math.log10(each) for power in powers for each in multiples)
            within = [tick for tick in rounder if low <= tick <= high]
            # One tick gives no scale.
            ticks = within if len(within) > 1 or not ticks else ticks
            if len(ticks) <= room:
                break
        return [(1, ticks[:: math.ceil(max(len(ticks), 1) / (room + 1))])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.is_logarithmic:
            numbers = (round(10**value) for value in values)
            return [f"{it / 1e6:,g} M" if it >= 10**6 else f"{it:,}" for it in numbers]
        if max(map(abs, values), default=0) >= 1e6:
            return [f"{value / 1e6:,g} M" if value else "0" for value in values]
        return [f"{value:,g}" for value in values]


def _even_ticks(low: float, high: float, most: float) -> list[float]:
    if high <= low:
        return []
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= most)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Caption(pg.GraphicsWidget):  # type: ignore[misc]
    """A caption is a note, or a legend that flows into as many lines as it needs."""

    def __init__(self) -> None:
        super().__init__()
        self._theme = current_theme()
        self.placed: list[tuple[QPointF, Entry]] = []
        self._note, self._note_area = "", QRectF()

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect().adjusted(-2, -2, 8, 0))

    def arrange(self, entries: Sequence[Entry], note: str, width: float, theme: Theme) -> None:
        """Lay out the legend's entries and the note within this width."""
        metrics = QFontMetricsF(self.font())
        line, x, y = metrics.height() + 2, 0.0, 0.0
        self._theme, self.placed = theme, []
        for entry in entries:
            longest = width - _SWATCH - _GAP
            text = metrics.elidedText(entry.name, Qt.TextElideMode.ElideMiddle, longest)
            room = _SWATCH + metrics.horizontalAdvance(text) + _GAP + 5
            if x and x + room > width + _GAP:
                x, y = 0, y + line
            self.placed.append((QPointF(x, y + line / 2), entry._replace(name=text)))
            x += room
        y += (line + 4) * bool(entries)
        self._note = note
        self._note_area = metrics.boundingRect(QRectF(0, y, width, 0), _WRAPPED, note)
        self._note_area.setWidth(width)
        self.setFixedHeight(y + self._note_area.height() * bool(note))
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for start, (text, number, style, has_shape) in self.placed:
            colour = QColor(self._theme.series_colour(number))
            if style != "dot":
                dashes = Qt.PenStyle.DotLine if style == "dashed" else Qt.PenStyle.SolidLine
                painter.setPen(QPen(colour, 2 if has_shape else 3, dashes, Qt.PenCapStyle.FlatCap))
                painter.drawLine(start, start + QPointF(_SWATCH, 0))
            if style == "dot" or has_shape:
                _draw_shape(painter, start + QPointF(_SWATCH / 2, 0), number, self._theme)
            _write(painter, start + QPointF(_SWATCH + 5, 0), text, self._theme.text)
        painter.setPen(QColor(self._theme.muted))
        painter.drawText(self._note_area, _WRAPPED, self._note)


class Marks(pg.GraphicsWidget):  # type: ignore[misc]
    """Marks are shapes at places in the data, which keep their size on screen."""

    def __init__(self, view: Any) -> None:
        super().__init__(view)
        self._view = view
        self.shapes: list[tuple[QPointF, int]] = []
        """Each shape's position, and its series' place in the theme's colours."""
        self.theme = current_theme()
        view.sigResized.connect(self._fit)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for place, number in self.shapes:
            _draw_shape(painter, self._view.mapFromView(place), number, self.theme)

    def _fit(self) -> None:
        self.setGeometry(self._view.rect())


def _draw_shape(painter: QPainter, centre: QPointF, number: int, theme: Theme) -> None:
    symbol, size = _SHAPES[number % len(_SHAPES)]
    placing = QTransform.fromTranslate(centre.x(), centre.y()).scale(size, size)
    painter.fillPath(placing.map(Symbols[symbol]), QColor(theme.series_colour(number)))


def _write(painter: QPainter, left_middle: QPointF, text: str, colour: str) -> None:
    metrics = QFontMetricsF(painter.font())
    painter.setPen(QColor(colour))
    painter.drawText(left_middle + QPointF(0, (metrics.ascent() - metrics.descent()) / 2), text)
