"""A chart says what a plot shows, and not how it is drawn. All its text is plain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.reports.table import Column, Table
from workbench.reports.units import MIXED

_SERIES = Column("series", "Series")


class Entry(NamedTuple):
    """An entry is one item of a legend."""

    name: str
    colour: int
    style: str = "solid"
    """The style of a series, or `dot` for a shape without a line."""
    has_shape: bool = False


@dataclass(frozen=True)
class Series:
    """A series is one line or histogram of a chart."""

    name: str
    x: Any
    y: Any
    colour: int | None = 0
    """A place in the theme's series. Without one it is grey, and has no entry in the legend."""
    style: Literal["solid", "dashed", "histogram"] = "solid"
    """The way it is drawn. A histogram's `x` are the edges of its bars."""


@dataclass(frozen=True)
class Lines:
    """This chart has lines or histograms over two numeric axes."""

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series] = ()
    logarithmic: str = ""
    """The logarithmic axes: x, y or xy."""
    y_range: tuple[float, float] | None = None
    note: str = ""

    @property
    def has_shapes(self) -> bool:
        """Whether lines need shapes, because in grey print two of them would look the same."""
        styles = [it.style for it in self.series if it.name and it.colour is not None]
        return len(set(styles)) < len(styles)

    @property
    def legend(self) -> list[Entry]:
        """The entries for the series that have a name and a colour."""
        return [
            Entry(it.name, it.colour, "dot" if len(it.x) == 1 else it.style, self.has_shapes)
            for it in self.series
            if it.name and it.colour is not None
        ]

    def table(self) -> Table:
        """Return the data with a row for each point, or for each bar of a histogram."""
        is_named = any(each.name for each in self.series)
        is_binned = any(each.style == "histogram" for each in self.series)
        edges = {end: f"{self.x_title} {end}" for end in ("from", "below")}
        axes = (edges if is_binned else {"x": self.x_title}) | {"y": self.y_title}
        columns = [Column(key, title, MIXED) for key, title in axes.items()]
        rows = []
        for each in self.series:
            x, y = np.asarray(each.x).tolist(), np.asarray(each.y).tolist()
            for point in zip(*([x[:-1], x[1:]] if is_binned else [x]), y, strict=True):
                rows.append([*[each.name] * is_named, *point])
        return Table(self.title, [_SERIES] * is_named + columns, rows, notes=[self.note])
