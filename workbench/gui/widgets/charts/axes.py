"""A plot axis that labels a logarithmic scale with round numbers."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QFontMetricsF

from workbench.gui.widgets.theme import Theme

_LINES_PER_TICK = {"bottom": 4.1, "left": 1.55}


class Axis(pg.AxisItem):  # type: ignore[misc]
    """If `is_logarithmic`, positions are the base-10 logarithms of the values."""

    def __init__(self, side: str, *, is_logarithmic: bool = False) -> None:
        super().__init__(side)
        self.is_logarithmic = is_logarithmic
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=4)

    def style_as(self, theme: Theme, title_html: str) -> None:
        self.setPen(theme.faint)
        self.setTextPen(theme.muted)
        self.setTickFont(self.font())
        self.label.setFont(self.font())
        self.setLabel(title_html, color=theme.muted)

    def name_places(self, theme: Theme, names: Sequence[str], width: int) -> None:
        """In place of a scale: the first name is at 0, and the others go downward."""
        self.setPen(theme.faint)
        self.setTextPen(theme.text)
        self.setTickFont(self.font())
        self.setStyle(tickLength=0, hideOverlappingLabels=False, textFillLimits=[(0, 2.0)])
        self.setTicks([[(-place, name) for place, name in enumerate(names)]])
        self.setWidth(width)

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
