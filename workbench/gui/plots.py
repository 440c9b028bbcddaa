"""Small plots without controls, in the theme's colours."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt

from workbench.gui.axes import Axis
from workbench.gui.theme import current_theme


class SmallPlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, x_title: str, y_title: str, *, logarithmic: str = "") -> None:
        """`logarithmic` names the axes that are: x, y or both."""
        self._titles = {
            Axis("bottom", is_logarithmic="x" in logarithmic): x_title,
            Axis("left", is_logarithmic="y" in logarithmic): y_title,
        }
        super().__init__(
            axisItems={axis.orientation: axis for axis in self._titles}, enableMenu=False
        )
        self.setAccessibleName(f"{y_title} by {x_title.lower()}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.line = pg.PlotCurveItem(antialias=True)
        self.addItem(self.line)
        self._recolour()

    def show_line(self, x: Any, y: Any) -> None:
        self.line.setData(*self._positions(x, y), stepMode=None, fillLevel=None)

    def show_bars(self, heights: Any, edges: Any = None) -> None:
        """Without `edges`, one for each whole number from 0 on."""
        edges = np.arange(len(heights) + 1) - 0.5 if edges is None else edges
        self.line.setData(*self._positions(edges, heights), stepMode="center", fillLevel=0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "line" in vars(self):
            self._recolour()

    def _positions(self, *values: Any) -> list[Any]:
        pairs = zip(self._titles, values, strict=True)
        return [
            np.log10(it) if axis.is_logarithmic else np.asarray(it, float) for axis, it in pairs
        ]

    def _recolour(self) -> None:
        theme = current_theme()
        self.setBackground(theme.card)
        self.line.setPen(theme.accent, width=1.5)
        self.line.setBrush(theme.selected)
        for axis, title in self._titles.items():
            axis.style_as(theme, html.escape(title))
