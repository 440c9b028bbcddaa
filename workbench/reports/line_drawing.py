"""A chart of lines or bars is drawn as SVG here, for a report that is made without Qt."""

import math
from html import escape

import numpy as np

from workbench.reports.chart import Lines
from workbench.reports.panels import PAPER, round_ticks, short

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 505, 28, 250


class _Axis:
    """An axis maps values to places between two pixels."""

    def __init__(self, values: list[float], is_logarithmic: bool, start: int, end: int) -> None:
        self._scale = math.log10 if is_logarithmic else float
        self._start, self._end = start, end
        self._low, high = self._scale(min(values)), self._scale(max(values))
        self._span = high - self._low or 1
        powers = range(math.ceil(self._low), math.floor(high) + 1)
        self.ticks = (
            [10.0**it for it in powers] or values[:1]
            if is_logarithmic
            else round_ticks(self._low, self._low + self._span)
        )

    def place(self, value: float) -> float:
        """Return the pixel of a value."""
        share = (self._scale(value) - self._low) / self._span
        return round(self._start + share * (self._end - self._start), 1)


def as_svg(chart: Lines) -> str:
    """Return a chart's drawing. Every series must have a point."""
    curves = []
    for it in chart.series:
        x, y = np.asarray(it.x, float), np.asarray(it.y, float)
        if it.style == "histogram":
            x, y = x.repeat(2), np.pad(y.repeat(2), 1)
        curves.append((it, x.tolist(), y.tolist()))
    xs, ys = [x for it in curves for x in it[1]], [y for it in curves for y in it[2]]
    across = _Axis(xs, "x" in chart.logarithmic, _LEFT, _RIGHT)
    up = _Axis([*chart.y_range] if chart.y_range else ys, "y" in chart.logarithmic, _BOTTOM, _TOP)
    middle, grid = (_LEFT + _RIGHT) / 2, f'stroke="{PAPER.grid}"'
    parts = [
        _text(middle, 14, chart.title, 'font-weight="bold"'),
        _text(middle, _BOTTOM + 36, chart.x_title),
        _text(-(_TOP + _BOTTOM) / 2, 14, chart.y_title, 'transform="rotate(-90)"'),
    ]
    for tick in across.ticks:
        parts.append(f'<path d="M{across.place(tick)} {_TOP}V{_BOTTOM}" {grid}/>')
        parts.append(_text(across.place(tick), _BOTTOM + 17, short(tick)))
    for tick in up.ticks:
        parts.append(f'<path d="M{_LEFT} {up.place(tick)}H{_RIGHT}" {grid}/>')
        parts.append(_text(_LEFT - 6, up.place(tick) + 4, short(tick), 'text-anchor="end"'))
    for it, *axes in curves:
        points = " ".join(f"{across.place(x)},{up.place(y)}" for x, y in zip(*axes, strict=True))
        colour = PAPER.muted if it.colour is None else PAPER.series[it.colour]
        fill = colour if it.style == "histogram" else "none"
        parts.append(f'<polyline points="{points}" fill="{fill}" stroke="{colour}"/>')
    box = f'width="490" viewBox="0 0 520 {_BOTTOM + 46}" role="img"'
    style = f'font-size="13" text-anchor="middle" fill="{PAPER.text}"'
    return f"<svg {box} {style}><title>{escape(chart.title)}</title>{''.join(parts)}</svg>"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
