"""A figure of small panels that share their axes, drawn as SVG without Qt."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len

from workbench.reports.renderers import printable

WIDTHS = {"column": 317, "page": 648}
"""The widths of a paper's column and page, 3.3 and 6.75 inches, at 96 pixels to the inch."""
_DASHES = ("none", "6 3", "2 2", "8 3 2 3", "11 3", "1 4")
_SHAPES = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0",
    "m-2.7 -2.7h5.4v5.4h-5.4z",
    "m0 -3.8l3.6 6.4h-7.2z",
    "m0 -3.9l3.9 3.9l-3.9 3.9l-3.9 -3.9z",
    "m0 3.8l3.6 -6.4h-7.2z",
)


class Colours(NamedTuple):
    """The colours of a figure. Those of the series follow Okabe and Ito's, for all eyes."""

    text: str = "#1c2230"
    muted: str = "#586277"
    grid: str = "#d9dde5"
    series: Sequence[str] = (
        *("#2a68d8", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444"),
    )


PAPER = Colours()


class Line(NamedTuple):
    """One line in every panel. It has a marker at each point, and nowhere else."""

    name: str
    colour: int | None
    """A place in the series' colours. Without one it is grey, and one point is a level."""
    variant: int
    """Lines of one colour differ in this, and so in their dashes."""
    points: Sequence[Sequence[tuple[float, float]]]
    """For each panel, the sizes in ascending order, each with its value."""

    @property
    def is_level(self) -> bool:
        """Whether it is drawn across each panel, whatever its size."""
        return self.colour is None and max(map(len, self.points), default=0) <= 1


@dataclass(frozen=True)
class Panels:
    """A panel for each text, with a value against the vocabulary's size."""

    title: str
    panels: Sequence[str] = ()
    lines: Sequence[Line] = ()
    note: str = ""

    def svg(
        self, width: float, colours: Colours = PAPER, height: float = 0, size: float = 10
    ) -> str:
        """Draw the figure with text of this `size`. One row of panels grows to fill `height`."""
        drawing = _Drawing(self, width, colours, size)
        parts = [*drawing.legend(), *drawing.grid(height), *drawing.caption()]
        wide, tall = round(width), round(drawing.y + 2)
        box = f'width="{wide}" height="{tall}" viewBox="0 0 {wide} {tall}"'
        style = f'font-family="sans-serif" font-size="{size}" fill="{colours.text}"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" {box} {style} role="img">'
        return "\n".join(
            [head, f"<title>{escape(printable(self.title))}</title>", *parts, "</svg>"]
        )


class _Drawing:
    """This draws from the top down, and keeps in `y` how far it has come."""

    def __init__(self, figure: Panels, width: float, colours: Colours, size: float) -> None:
        self._figure, self._width, self._colours, self._size = figure, width, colours, size
        self._line_height, self.y = 1.4 * size, 0.0
        points = [(it, point) for it in figure.lines for own in it.points for point in own]
        self._sizes = sorted({x for line, (x, _) in points if not line.is_level})
        values = [y for _, (_, y) in points] or [0, 1]
        spare = (max(values) - min(values)) / 15 or 0.5
        self._low, self._high = min(values) - spare, max(values) + spare
        self._ticks = round_ticks(self._low, self._high)
        self._note = self._wrapped(figure.note, width - 4) if figure.note else []

    def legend(self) -> Iterator[str]:
        """Draw the title, and the names of the lines in as many rows as they need."""
        title = self._wrapped(f"{self._figure.title} by vocabulary size", self._width - 4)
        for number, part in enumerate(title):
            self.y += self._line_height * bool(number)
            yield self._text(2, self.y + self._size + 1, part, 'font-weight="bold"')
        x, swatch = self._extent(title[-1]) + 2 * self._size, 2.2 * self._size
        for line in self._figure.lines:
            names = self._wrapped(line.name, self._width - swatch - 8)
            room = swatch + 4 + max(map(self._extent, names))
            if x > 2 and x + room > self._width:
                x, self.y = 2, self.y + self._line_height
            middle = self.y + self._line_height / 2 + 1
            yield self._stroke(line, [(x, middle), (x + swatch, middle)])
            yield self._markers(line, [(x + swatch / 2, middle)])
            for number, name in enumerate(names):
                self.y += self._line_height * bool(number)
                yield self._text(x + swatch + 4, self.y + self._size + 1, name)
            x += room + self._size
        self.y += self._line_height + 2

    def grid(self, height: float) -> Iterator[str]:
        """Draw the panels in rows, with the scale of values at the left of each row."""
        names, gap = self._figure.panels, 1.1 * self._size
        labels = [short(tick) for tick in self._ticks]
        left = max(map(self._extent, labels)) + 7
        most = max(int((self._width - left) // (8 * self._size + gap)), 1)
        rows = max(math.ceil(len(names) / most), 1)
        across = max(math.ceil(len(names) / rows), 1)
        wide = (self._width - left - 2 + gap) / across - gap
        for first in range(0, len(names), across):
            titles = [self._wrapped(it, wide) for it in names[first : first + across]]
            top = self.y + self._line_height * max(map(len, titles)) + 6
            spare = height - top - (1 + len(self._note)) * self._line_height - 8
            tall = max(spare, 5 * self._size) if height and rows == 1 else min(0.85 * wide, 150)
            for tick, text in zip(self._ticks, labels, strict=True):
                y = top + tall * self._down(tick) + self._size / 3
                yield self._text(left - 5, y, text, self._muted("end"))
            for at, title in enumerate(titles):
                x = left + at * (wide + gap)
                for number, text in enumerate(title):
                    y = self.y + self._size + 1 + number * self._line_height
                    yield self._text(
                        x + wide / 2, y, text, 'text-anchor="middle" font-weight="bold"'
                    )
                yield from self._panel(first + at, x, top, wide, tall)
            self.y = top + tall + self._line_height + 5

    def caption(self) -> Iterator[str]:
        """Draw the note."""
        for part in self._note:
            yield self._text(2, self.y + self._size, part, self._muted("start"))
            self.y += self._line_height

    def _panel(
        self, number: int, left: float, top: float, wide: float, tall: float
    ) -> Iterator[str]:
        def across(size: float) -> float:
            low, high = self._sizes[0], self._sizes[-1]
            share = math.log(size / low) / math.log(high / low) if high > low else 0.5
            return left + self._size + (wide - 2 * self._size) * share

        for tick in self._ticks:
            y = top + tall * self._down(tick)
            yield f'<path d="M{left:.1f} {y:.1f}h{wide:.1f}" stroke="{self._colours.grid}"/>'
        free = -math.inf
        for size in self._sizes:
            half = self._extent(text := short(float(f"{size:.3g}"))) / 2
            if across(size) - half >= free:
                free, y = across(size) + half + 1, top + tall + self._size + 3
                yield self._text(across(size), y, text, self._muted("middle"))
        for line in self._figure.lines:
            heights = [top + tall * self._down(value) for _, value in line.points[number]]
            if line.is_level:
                yield self._stroke(line, [(x, y) for y in heights for x in (left, left + wide)])
            else:
                places = [*zip((across(x) for x, _ in line.points[number]), heights, strict=True)]
                yield self._stroke(line, places) + self._markers(line, places)

    def _down(self, value: float) -> float:
        return (self._high - value) / (self._high - self._low)

    def _colour(self, line: Line) -> str:
        series = self._colours.series
        return self._colours.muted if line.colour is None else series[line.colour % len(series)]

    def _stroke(self, line: Line, places: Sequence[tuple[float, float]]) -> str:
        dashes = _DASHES[line.variant % len(_DASHES)]
        style = f'stroke="{self._colour(line)}" stroke-width="1.5" stroke-dasharray="{dashes}"'
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        return f'<polyline points="{points}" fill="none" {style}/>' * (len(places) > 1)

    def _markers(self, line: Line, places: Sequence[tuple[float, float]]) -> str:
        shape = _SHAPES[((line.colour or 0) + line.variant) % len(_SHAPES)]
        path = "".join(f"M{x:.1f} {y:.1f}{shape}" for x, y in places)
        return (
            "" if line.is_level or not path else f'<path d="{path}" fill="{self._colour(line)}"/>'
        )

    def _muted(self, anchor: str) -> str:
        return f'fill="{self._colours.muted}" text-anchor="{anchor}"'

    def _text(self, x: float, y: float, text: str, style: str = "") -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'

    def _extent(self, text: str) -> float:
        """Estimate a text's width generously, since the reader's font is not known."""
        return 0.58 * self._size * cell_len(text)

    def _wrapped(self, text: str, width: float) -> list[str]:
        text = printable(text)
        return wrap(text, max(int(len(text) * width / max(self._extent(text), 1)), 4)) or [""]


def round_ticks(low: float, high: float) -> list[float]:
    """Return a few round values within a range.

    >>> round_ticks(2.3, 8.8), round_ticks(0.5, 1.5)
    ([4.0, 6.0, 8.0], [0.5, 1.0, 1.5])
    """
    power = 10.0 ** math.floor(math.log10((high - low) / 4.9))
    step = next(power * it for it in (1, 2, 5, 10) if (high - low) / (power * it) <= 4.9)
    return [step * it for it in range(math.ceil(low / step), math.floor(high / step) + 1)]


def short(number: float) -> str:
    """Return a number as an axis shows it, such as 32k."""
    for unit, sign in ((10**6, "M"), (1000, "k")):
        if abs(number) >= unit:
            return f"{number / unit:.4g}{sign}"
    return f"{number:.4g}"
