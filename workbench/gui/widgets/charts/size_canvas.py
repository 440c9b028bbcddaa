"""The size canvas draws curves against the vocabulary size, with a marker that the user moves."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal

from workbench.gui.widgets.charts.canvas import Canvas
from workbench.gui.widgets.controls import Notice
from workbench.gui.widgets.layouts import column
from workbench.gui.widgets.theme import current_theme
from workbench.reports.chart import Lines


class SizeCanvas(Canvas):
    """This canvas has a logarithmic axis of sizes, which the user can point at, click and drag."""

    padding = 0.025, 0.06
    size_chosen = Signal(int)
    hovered = Signal(object)
    """The pointer is over this size. It is None once the pointer has left."""

    def __init__(self) -> None:
        self.marker, self.marker_text = pg.InfiniteLine(movable=True), pg.TextItem()
        self._hover_line = pg.InfiniteLine()
        self._sizes: tuple[int, int] | None = None
        super().__init__(Lines("", "", ""))
        for item in (self._hover_line, self.marker, self.marker_text):
            self._view.addItem(item)
            item.setZValue(2)
        self._hover_line.hide()
        self.marker.setCursor(Qt.CursorShape.SizeHorCursor)
        self.notice = Notice("muted")
        """The text in the middle of the plot, which says why there is no curve."""
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.viewport().setLayout(column(self.notice))

        self._view.sigResized.connect(self._place_text)
        self.marker.sigDragged.connect(self._drag)
        self.scene().sigMouseClicked.connect(self._click)
        self.scene().sigMouseMoved.connect(lambda position: self._hover(self._size_at(position)))

    def show_curves(self, chart: Lines, sizes: tuple[int, int] | None, axis_end: int) -> None:
        """Draw a chart on which this range of sizes can be chosen. Without any, it has no axes."""
        self._sizes, left = sizes, math.log10(max(sizes[0], 1)) if sizes else 0
        self.x_range = left, max(math.log10(max(axis_end, 1)), left + 0.002)
        for item in (*self.axes, self.marker, self.marker_text):
            item.setVisible(sizes is not None)
        self.show_chart(chart)

    def mark(self, size: int, text: str) -> None:
        """Put the marker at a size, with a text beside it."""
        self.marker.setValue(math.log10(size))
        self.marker_text.setText(text)
        self._place_text()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def _restyle(self) -> None:
        super()._restyle()
        theme, width = current_theme(), 2 * self.devicePixelRatioF()
        self.marker.setPen(theme.marker, width=width)
        self.marker.setHoverPen(theme.marker, width=1.5 * width)
        self.marker_text.setFont(self.font())
        self.marker_text.setColor(theme.marker)
        self.marker_text.fill = pg.mkBrush(theme.card + "d0")
        self._hover_line.setPen(theme.faint, style=Qt.PenStyle.DotLine)

    def _place_text(self) -> None:
        x, ((left, right), (bottom, _)) = self.marker.value(), self._view.viewRange()
        share = (x - left) / (right - left)
        room = self._view.width() / self.marker_text.textItem.boundingRect().width()
        # Where neither side has room for it, it lies across the marker.
        beside = 1.02 if share > 0.5 else -0.02
        self.marker_text.setAnchor((min(max(beside, 1 - (1 - share) * room), share * room), 1.1))
        self.marker_text.setPos(x, bottom)

    def _size_at(self, position: QPointF) -> int | None:
        if not (self._sizes and self._view.sceneBoundingRect().contains(position)):
            return None
        size: int = round(10 ** self._view.mapSceneToView(position).x())
        return min(max(size, self._sizes[0]), self._sizes[1])

    def _hover(self, size: int | None) -> None:
        self._hover_line.setValue(math.log10(size or 1))
        self._hover_line.setVisible(size is not None)
        self.hovered.emit(size)

    def _click(self, event: Any) -> None:
        is_new = event.button() == Qt.MouseButton.LeftButton and not event.isAccepted()
        if is_new and (size := self._size_at(event.scenePos())):
            self.size_chosen.emit(size)

    def _drag(self) -> None:
        self.size_chosen.emit(round(10 ** min(self.marker.value(), 9)))
