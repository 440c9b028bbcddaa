"""Results go to standard output, and remarks to standard error."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from workbench.reports.flags import explained, flagged

if TYPE_CHECKING:
    from workbench.corpus.sources import Files


def remark(text: str) -> None:
    """Print a remark on standard error."""
    print(text, file=sys.stderr)


def remark_on_reading(files: "Files") -> None:
    """Say how files were read, unless there is nothing unusual to say."""
    if not files.report.is_plain:
        remark(str(files.report))


def flagged_figure(value: float | None, flag: str) -> str | None:
    """Return a figure as text with its flag, if there is a figure."""
    return None if value is None else flagged(_as_text(value), flag)


def explain_flags(*flags: str) -> None:
    """Print what the flags mean, if there are any."""
    if meanings := explained(*flags):
        print(meanings)


def print_json(value: object) -> None:
    """Print a value as indented JSON."""
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_figures(figures: Mapping[str, object], *, as_json: bool) -> None:
    """Print named figures as JSON or as a table."""
    if as_json:
        print_json(figures)
    else:
        shown = {name: value for name, value in figures.items() if value is not None}
        print_table([(name.replace("_", " ").capitalize(), value) for name, value in shown.items()])


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Print rows with the first column aligned left, and the others right."""
    cells = [[_as_text(value) for value in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *values in cells:
        print(name.ljust(first), *map(str.rjust, values, others), sep="  ")


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value or "-")
