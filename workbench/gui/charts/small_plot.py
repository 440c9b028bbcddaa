"""A plot of one line or one histogram, whose titles never change."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.gui.charts.view import ChartView
from workbench.reports.chart import Lines, Series


class SmallPlot(ChartView):
    def __init__(self, x_title: str, y_title: str, **options: Any) -> None:
        self._empty = Lines(f"{y_title} by {x_title.lower()}", x_title, y_title, **options)
        super().__init__(self._empty)

    def show_line(self, x: Any, y: Any) -> None:
        self.show_chart(replace(self._empty, series=[Series("", x, y)]))

    def show_bars(self, heights: Any, edges: Any = None) -> None:
        """Without `edges`, one for each whole number from 0 on."""
        edges = np.arange(len(heights) + 1) - 0.5 if edges is None else edges
        self.show_chart(
            replace(self._empty, series=[Series("", edges, heights, style="histogram")])
        )
