"""A chart view shows a chart in the window, and lets the user save it."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.widgets.charts import pictures
from workbench.gui.widgets.charts.canvas import Canvas
from workbench.gui.widgets.layouts import column
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.theme import THEMES
from workbench.reports.chart import Lines, Series

_SAVED_SIZE = (680, 420)


class ChartView(QWidget):
    """This widget draws a chart only once it is visible, because a canvas is slow to make."""

    def __init__(self, chart: Lines) -> None:
        super().__init__()
        self.canvas: Canvas | None = None
        self.delay = 0
        """The milliseconds before it is drawn, so that several do not hold up one repaint."""
        self._layout = column()
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        offer_saving(self)
        self.show_chart(chart)

    def show_chart(self, chart: Lines) -> None:
        """Show another chart."""
        self.chart = chart
        self.setAccessibleName(chart.title)
        if self.canvas and self.isVisible():
            self.canvas.show_chart(chart)

    def savable(self) -> Savable:
        """Return the chart as something to save."""
        return savable_chart(self.chart)

    def showEvent(self, event: QShowEvent) -> None:
        if self.canvas is None and self.delay:
            QTimer.singleShot(self.delay, self, self._draw)
        else:
            self._draw()

    def _draw(self) -> None:
        if self.canvas is None:
            self.canvas = Canvas(self.chart)
            self._layout.addWidget(self.canvas)
        self.canvas.show_chart(self.chart)


def savable_chart(chart: Lines) -> Savable:
    """Return a chart as something to save. Its picture is for paper: light, and of a fixed size."""

    def draw(suffix: str) -> bytes:
        canvas = Canvas(chart, THEMES["light"])
        canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        canvas.show()
        canvas.resize(*_SAVED_SIZE)
        try:
            return pictures.of_plot(canvas, suffix)
        finally:
            canvas.hide()
            canvas.deleteLater()

    return Savable(chart.title, chart.table, draw)


class SmallPlot(ChartView):
    """This plot shows one line or one histogram, and its titles never change."""

    def __init__(self, x_title: str, y_title: str, **options: Any) -> None:
        self._empty = Lines(f"{y_title} by {x_title.lower()}", x_title, y_title, **options)
        super().__init__(self._empty)

    def show_line(self, x: Any, y: Any) -> None:
        """Draw a line through these points."""
        self.show_chart(replace(self._empty, series=[Series("", x, y)]))

    def show_bars(self, heights: Any) -> None:
        """Draw a histogram with one bar for each whole number from 0 on."""
        edges = np.arange(len(heights) + 1) - 0.5
        self.show_chart(
            replace(self._empty, series=[Series("", edges, heights, style="histogram")])
        )
