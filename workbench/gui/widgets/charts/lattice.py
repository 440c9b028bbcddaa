"""The lattice view draws the pieces into which a word can be split."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.gui.widgets.charts.pictures import of_painting
from workbench.gui.widgets.controls import FontWatch
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.theme import THEMES, Theme, current_theme
from workbench.reports.splits import Edge, Lattice

_GAP = 3


class LatticeView(QWidget):
    """This widget draws a word's lattice, with each piece as a bar over its characters."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The word's lattice")
        self.lattice = Lattice()
        self.rows: list[list[Edge]] = []
        FontWatch(self, self._fit)
        offer_saving(self)

    def show_lattice(self, lattice: Lattice) -> None:
        """Show another lattice, with its best path on top."""
        self.lattice, self.rows = lattice, lattice.rows()
        self._fit(self.fontMetrics())

    def _fit(self, font: QFontMetrics) -> None:
        width = font.horizontalAdvance("-00.0 ") * self.lattice.length
        self.setMinimumSize(QSize(width, self._row_height() * len(self.rows)))
        self.update()

    def savable(self) -> Savable:
        """Return the lattice's drawing and edges as something to save."""
        size = self.minimumSize().expandedTo(QSize(self.width(), 1))
        draw = partial(of_painting, lambda it: self._paint(it, THEMES["light"], size), size)
        return Savable("Lattice", self.lattice.table, draw)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, current_theme(), self.size())

    def _paint(self, painter: QPainter, theme: Theme, size: QSize) -> None:
        step, height = size.width() / max(self.lattice.length, 1), self._row_height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(0, 0, size.width(), size.height(), QColor(theme.card))
        painter.setPen(QPen(QColor(theme.border), 1, Qt.PenStyle.DotLine))
        for position in range(1, self.lattice.length):
            painter.drawLine(round(position * step), 0, round(position * step), size.height())
        font = self.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        for edge, row in ((it, at) for at, edges in enumerate(self.rows) for it in edges):
            bar = QRectF(edge.start * step, row * height, (edge.end - edge.start) * step, height)
            bar.adjust(_GAP / 2, _GAP / 2, -_GAP / 2, -_GAP / 2)
            painter.setPen(QColor(theme.accent if edge.is_best else theme.border))
            painter.setBrush(QColor(theme.accent if edge.is_best else theme.window))
            painter.drawRoundedRect(bar, 4, 4)
            painter.setPen(QColor(theme.on_accent if edge.is_best else theme.text))
            painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, f"{edge.text}\n{edge.score:.1f}")

    def _row_height(self) -> int:
        return round(1.75 * self.fontMetrics().height()) + _GAP
