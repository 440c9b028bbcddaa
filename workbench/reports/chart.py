"""What a plot shows, apart from how it is drawn. All its text is plain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np


class Entry(NamedTuple):
    """Of a legend."""

    name: str
    colour: int
    style: str = "solid"
    """As a series has, or `dot` for a shape without a line."""
    has_shape: bool = False


@dataclass(frozen=True)
class Series:
    name: str
    x: Any
    y: Any
    colour: int | None = 0
    """A place in the theme's series. Without one it is grey, and has no entry in the legend."""
    style: Literal["solid", "dashed", "histogram"] = "solid"
    """A histogram's `x` are the edges of its bars."""


@dataclass(frozen=True)
class Lines:
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series] = ()
    logarithmic: str = ""
    """The axes that are: x, y or both."""
    y_range: tuple[float, float] | None = None
    note: str = ""

    @property
    def has_shapes(self) -> bool:
        """Lines that differ only in colour could not be told apart in grey print."""
        styles = [it.style for it in self.series if it.name and it.colour is not None]
        return len(set(styles)) < len(styles)

    @property
    def legend(self) -> list[Entry]:
        return [
            Entry(it.name, it.colour, "dot" if len(it.x) == 1 else it.style, self.has_shapes)
            for it in self.series
            if it.name and it.colour is not None
        ]

    def rows(self) -> Iterator[Sequence[object]]:
        is_named = any(each.name for each in self.series)
        is_binned = any(each.style == "histogram" for each in self.series)
        x_titles = [f"{self.x_title} {end}" for end in ("from", "below")] * is_binned
        yield [*["Series"] * is_named, *(x_titles or [self.x_title]), self.y_title]
        for each in self.series:
            x, y = np.asarray(each.x).tolist(), np.asarray(each.y).tolist()
            for point in zip(*([x[:-1], x[1:]] if is_binned else [x]), y, strict=True):
                yield [*[each.name] * is_named, *point]


@dataclass(frozen=True)
class Bar:
    value: float | None
    text: str
    misleads: bool = False


@dataclass(frozen=True)
class Bars:
    """Horizontal, with a group for each category and a bar in it for each series."""

    title: str
    category_title: str
    value_title: str
    categories: Sequence[str]
    series: Sequence[tuple[str, Sequence[Bar]]]
    guide: float
    """The value at which a line crosses all bars."""
    note: str = ""

    @property
    def legend(self) -> list[Entry]:
        return [Entry(name, colour) for colour, (name, _) in enumerate(self.series)]

    def rows(self) -> Iterator[Sequence[object]]:
        yield [self.category_title, "Series", self.value_title, "Warning"]
        for name, bars in self.series:
            for category, bar in zip(self.categories, bars, strict=True):
                yield [category, name, bar.value, bar.text * bar.misleads]


Chart = Lines | Bars
