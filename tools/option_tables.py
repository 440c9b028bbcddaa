"""Rewrite the tables of options in docs/reference.md: python tools/option_tables.py"""

import re
from pathlib import Path

from workbench.families.catalogue import ALGORITHMS, OPTIONS
from workbench.training.options import PLAN_OPTIONS, READING_OPTIONS, RUN_OPTIONS

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
COMMON = [it for it in OPTIONS.values() if not it.of or it.of == ("all",)]
TABLES = {
    "common": COMMON,
    "algorithm": [it for it in OPTIONS.values() if it not in COMMON],
    "plan": [it for name, it in (PLAN_OPTIONS | RUN_OPTIONS).items() if name not in OPTIONS],
    "reading": list(READING_OPTIONS.values()),
}


def spelled(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return f"`{value}`" if isinstance(value, str) else "" if value in (None, ()) else str(value)


def default_of(row):
    own = {name: it.defaults for name, it in ALGORITHMS.items() if row.name in it.defaults}
    others = [f"`{name}` {spelled(defaults[row.name])}" for name, defaults in own.items()]
    return "; ".join([row.shown_default or spelled(row.default), *others])


def values_of(row):
    choices = ", ".join(f"`{it}`" for it in row.choices)
    limits = " and ".join(f"{words} {limit}" for words, limit in row.limits.items())
    kind = {float: "a share", int: "a number"}.get(row.kind, row.metavar and f"`{row.metavar}`")
    return ", ".join(filter(None, [choices or kind, limits, "repeatable" * (row.kind is tuple)]))


def cells(row, has_algorithms):
    flag = f"--[no-]{row.flag[2:]}" if row.kind is bool else row.flag
    names = ", ".join(f"`{name}`" for name, it in ALGORITHMS.items() if row.name in it.options)
    meaning = re.sub(r"<\S+>|\*\.txt", lambda it: f"`{it[0]}`".replace("|", r"\|"), row.help)
    return [f"`{flag}`", *[names] * has_algorithms, default_of(row), values_of(row), meaning]


def table(name):
    has_algorithms = name == "algorithm"
    heading = ["Option", *["For"] * has_algorithms, "Default", "Values", "Meaning"]
    rows = [cells(row, has_algorithms) for row in TABLES[name] if row.is_public]
    return "".join(f"| {' | '.join(it)} |\n" for it in [heading, ["---"] * len(heading), *rows])


def with_tables(page):
    """Return the page with a fresh table after each comment such as <!-- options: common -->."""
    marked = r"(<!-- options: (\w+) -->\n\n)(?:\|.*\n)*"
    return re.sub(marked, lambda it: it[1] + table(it[2]), page)


if __name__ == "__main__":
    PAGE.write_bytes(with_tables(PAGE.read_text(encoding="utf-8")).encode())
