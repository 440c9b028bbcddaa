"""Units say how a value is written, so that it reads the same in every front end."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.base.wording import as_size, percentage
from workbench.reports.flags import flagged

Value = bool | int | float | str | None


class Unit(NamedTuple):
    """A unit writes one kind of value as text.

    >>> COUNT.spell(32000), ID.spell(32000), RATIO.spell(11 / 7), BYTES.spell(2_500_000)
    ('32,000', '32000', '1.571', '2.5 MB')
    >>> SHARE.spell(0.0001), FINE_SHARE.spell(0.0001), WHOLE_SHARE.spell(0.5)
    ('<0.1%', '0.01%', '50%')
    >>> PREMIUM.spell(6.5), SCORE.spell(-7.12345), SCORE.spell(-71234.5), YES_NO.spell(False)
    ('6.50×', '-7.12', '-71,234', 'no')
    """

    spell: Callable[[Any], str]
    widest: str = ""
    """A text as wide as any usual value with its flag, for sizing a column. Empty if none is."""
    is_text: bool = False
    """Whether the values are aligned left, as text is."""


TEXT = Unit(str, is_text=True)
MIXED = Unit(str)
"""The unit of a column whose cells are `Figure`s of different units."""
ID = Unit(str, "000000")
COUNT = Unit("{:,}".format, "† 0,000,000")
BYTES = Unit(as_size, "000.0 MB")
RATIO = Unit("{:.3f}".format, "† 00.000")
PREMIUM = Unit("{:.2f}×".format, "† 00.00×")
SCORE = Unit(lambda it: f"{it:,.0f}" if abs(it) >= 1000 else f"{it:.3g}", "0,000,000")
SHARE = Unit(percentage, ">99.9%")
FINE_SHARE = Unit(lambda it: percentage(it, decimals=2), ">99.99%")
WHOLE_SHARE = Unit("{:.0%}".format, "† 0000%")
DIFFERENCE = Unit(lambda it: f"{it:+.1%}".replace("-", "−"), "+000.0%")
YES_NO = Unit(lambda it: "yes" if it else "no", "yes")


class Figure(NamedTuple):
    """A figure is a value with its own unit and, if it misleads, a flag.

    >>> Figure(1200, COUNT, "†").text, Figure(None, COUNT, "†").text
    ('† 1,200', '–')
    """

    value: Value
    """The value, or None if the figure does not apply."""
    unit: Unit
    flag: str = ""
    margin: float | None = None
    """Half the width of its 95% interval."""
    instead: str = ""
    """Words that are shown in place of a value that would mislead."""

    @property
    def parts(self) -> tuple[str, str]:
        """The flagged value and the margin, as they are shown.

        >>> Figure(3.2912, RATIO, "*", 0.02).parts, Figure(0.5, SHARE, margin=0.012).text
        (('* 3.291', '±0.020'), '50.0% ±1.2%')
        """
        if self.instead or self.value is None:
            return self.instead or "–", ""
        margin = "" if self.margin is None else f"±{self.unit.spell(self.margin).strip('+×<')}"
        return flagged(self.unit.spell(self.value), self.flag), margin

    @property
    def text(self) -> str:
        """The figure as it is shown."""
        return " ".join(self.parts).strip()


def as_figure(value: Value | Figure) -> Figure:
    """Give a bare value the usual unit of its type.

    >>> [as_figure(value).text for value in (True, 1200, 0.25, "gpt2")]
    ['yes', '1,200', '0.250', 'gpt2']
    """
    units: dict[type, Unit] = {bool: YES_NO, int: COUNT, float: RATIO}
    return value if isinstance(value, Figure) else Figure(value, units.get(type(value), TEXT))
