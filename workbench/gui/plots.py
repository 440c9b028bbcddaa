"""Small plots without controls, in the theme's colours."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt

from workbench.gui.axes import Axis
from workbench.gui.theme import current_theme


class SmallPlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, x_title: str, y_title: str, *, is_logarithmic: bool = False) -> None:
        self._titles = {
            Axis(side, is_logarithmic=is_logarithmic): title
            for side, title in (("bottom", x_title), ("left", y_title))
        }
        super().__init__(
            axisItems={axis.orientation: axis for axis in self._titles}, enableMenu=False
        )
        self._is_logarithmic = is_logarithmic
        self.setAccessibleName(f"{y_title} by {x_title.lower()}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.line = pg.PlotCurveItem(antialias=True)
        self.addItem(self.line)
        self._recolour()

    def show_line(self, x: Any, y: Any) -> None:
        if self._is_logarithmic:
            x, y = np.log10(x), np.log10(y)
        self.line.setData(np.asarray(x, float), np.asarray(y, float))

    def show_bars(self, heights: Any) -> None:
        """One for each whole number from 0 on."""
        edges = np.arange(len(heights) + 1) - 0.5
        self.line.setData(edges, np.asarray(heights, float), stepMode="center", fillLevel=0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "line" in vars(self):
            self._recolour()

    def _recolour(self) -> None:
        theme = current_theme()
        self.setBackground(theme.card)
        self.line.setPen(theme.accent, width=1.5)
        self.line.setBrush(theme.selected)
        for axis, title in self._titles.items():
            axis.style_as(theme, html.escape(title))
