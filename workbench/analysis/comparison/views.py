"""These functions turn results into tables and a figure."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from workbench.analysis.comparison.bootstrap import FEWEST_PASSAGES
from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.results import ALL, Results, Subject
from workbench.base.wording import listed
from workbench.families.catalogue import ALGORITHMS
from workbench.reports.flags import LOSSY, explained
from workbench.reports.panels import Line, Panels
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import COUNT, DIFFERENCE, MIXED, SHARE, WHOLE_SHARE, Figure

_COLOURS = (0, 4, 3, 2, 1, 5, 6)
"""For each algorithm. Those that are compared most get the colours that differ most."""
_NAMES = (Column("tokenizer", "Tokenizer"), Column("size", "Size", COUNT))


def title_of(subject: Subject) -> str:
    """Return a column's heading."""
    return subject.name if subject else ALL


def method(results: Results, metric: str) -> str:
    """Return the sentences that say how to read a table of a metric."""
    better = results.metrics[metric].better
    found = [it for entry in results.entries[:1] for it in results.of(entry, None)]
    units = "sentences" if results.reference else "passages"
    has_interval = any(
        results.interval(it, results.texts[0], metric) for it in results.entries[:1] if found
    )
    parts = [f"{it.part} of {it.name}" for it in results.texts if it.part]
    sentences = [
        f"{str(better).capitalize()} is better; the best is marked." * bool(better),
        f"± is a 95% bootstrap interval over {units}." * has_interval,
        f"A text of under {FEWEST_PASSAGES} {units} has no interval."
        * any(it.counts.shape[1] < FEWEST_PASSAGES for it in found),
        f"Measured on {listed(parts, most=3)}." * bool(parts),
        *(f"{it.name}: {it.flattery}" for it in results.texts if it.flattery),
    ]
    return " ".join(filter(None, sentences))


def wide_table(results: Results, metric: str) -> Table:
    """Return one metric with a row for each tokenizer and a column for each text."""
    subjects, entries = results.subjects, results.entries
    cells = [[results.figure(entry, it, metric) for it in subjects] for entry in entries]
    best = [
        (entries.index(entry), len(_NAMES) + at)
        for at, it in enumerate(subjects)
        for entry in results.best(it, metric)
    ]
    flags = explained(*(it.flag for row in cells for it in row if not it.instead))
    return Table(
        results.metrics[metric].label,
        [*_NAMES, *(Column(title, title, MIXED) for title in map(title_of, subjects))],
        [(entry.name, entry.size, *row) for entry, row in zip(entries, cells, strict=True)],
        notes=[method(results, metric), flags],
        best=best,
    )


def difference_table(results: Results) -> Table:
    """Return how many more tokens than the baseline each tokenizer takes on each text."""

    def cell(entry: Entry, subject: Subject) -> Figure:
        if (found := results.difference(entry, subject, results.baseline)) is None:
            return Figure(None, DIFFERENCE)
        margin = found.interval and (found.interval[1] - found.interval[0]) / 2
        return Figure(found.share, DIFFERENCE, "", margin, found.loss.replace("other", "baseline"))

    others = [it for it in results.entries if it != results.baseline]
    return Table(
        f"Tokens against {results.baseline.name if results.baseline else 'the baseline'}",
        [*_NAMES, *(Column(title, title, MIXED) for title in map(title_of, results.subjects))],
        [(it.name, it.size, *(cell(it, subject) for subject in results.subjects)) for it in others],
        notes=["Lower is better. Both tokenizers are measured on the same draws of the text."],
    )


def record_of(results: Results, entry: Entry, subject: Subject) -> dict[str, Any]:
    """Return all that is known of one cell, as JSON has it."""
    record = {"tokenizer": entry.name, "algorithm": entry.algorithm, "size": entry.size}
    record["text"] = (subject.language or subject.name) if subject else ALL
    record |= {key: results.value(entry, subject, key) for key in results.metrics}
    found = results.difference(entry, subject, results.baseline)
    return record | {
        "interval": results.interval(entry, subject, "bytes_per_token"),
        **(
            {"premium_interval": results.interval(entry, subject, "premium")}
            if results.reference
            else {}
        ),
        "lossy": results.flag(entry, subject) == LOSSY,
        "exact": not results.flag(entry, subject),
        "trained_on": results.is_seen(entry, subject),
        **({"difference": found and found.share} if results.baseline else {}),
        **({"difference_interval": found and found.interval} if results.baseline else {}),
    }


def tidy_table(results: Results) -> Table:
    """Return a row for each tokenizer, text and metric, with bare numbers."""
    rows: list[Row] = []
    for entry in results.entries:
        for text in (it for it in results.texts if results.of(entry, it)):
            figures = {
                key: (results.value(entry, text, key), results.interval(entry, text, key))
                for key in results.metrics
            }
            if found := results.difference(entry, text, results.baseline):
                figures["difference"] = found.share, found.interval
            lead = entry.name, entry.algorithm, entry.size, ", ".join(entry.tags), text.name
            for key, (value, ends) in figures.items():
                is_lossy = results.flag(entry, text, key) == LOSSY
                is_lossy |= key == "difference" and found is not None and bool(found.loss)
                if value is not None:
                    rows.append(
                        (*lead, key, value, *(ends or (None, None)), is_lossy, entry.has_seen(text))
                    )
    keys = "tokenizer algorithm size tags text metric value low high lossy trained_on"
    return Table("Results", [Column(key, key, MIXED) for key in keys.split()], rows)


def colour_of(entry: Entry) -> int | None:
    """Return an entry's place in the series' colours, which is the same in every figure."""
    if not entry.settings or entry.algorithm not in ALGORITHMS:
        return None
    return _COLOURS[list(ALGORITHMS).index(entry.algorithm) % len(_COLOURS)]


def panels(results: Results, metric: str) -> Panels:
    """Return a panel for each text, with one line for the entries that differ only in size."""
    shown, recipes = results.metrics[metric], defaultdict[Hashable, list[Entry]](list)
    scale = 100 if shown.unit in (SHARE, WHOLE_SHARE) else 1
    for entry in sorted(results.entries, key=lambda it: it.size):
        recipes[entry.recipe].append(entry)
    ordered = sorted(
        recipes.values(), key=lambda it: (colour_of(it[0]) is None, colour_of(it[0]) or 0)
    )
    families = Counter(it[0].family for it in ordered)
    lines, variants, losses = [], Counter[int | None]({None: 1}), []
    for entries in ordered:
        last, colour = entries[-1], colour_of(entries[0])
        name = last.name.removesuffix(f" at {last.size:,}") if entries[1:] else last.name
        name = last.family if last.settings and families[last.family] == 1 else name
        points: list[list[tuple[float, float]]] = [[] for _ in results.texts]
        lost = []
        for own, text in zip(points, results.texts, strict=True):
            for entry in entries:
                if shown.is_cost and results.flag(entry, text, metric) == LOSSY:
                    lost.append(text.name)
                elif (value := results.value(entry, text, metric)) is not None:
                    own.append((entry.size, scale * float(value)))
        losses += [f"{name} in {listed(dict.fromkeys(lost), most=4)}"] * bool(lost)
        if any(points):
            lines.append(Line(name, colour, variants[colour], points))
        variants[colour] += 1
    seen = [it.name for it in results.entries if results.is_seen(it, None)]
    notes = [
        f"Left out where it loses text: {'; '.join(losses)}." * bool(losses),
        f"Trained on this text: {listed(seen, most=2)}." * bool(seen),
    ]
    title = shown.label + ", %" * (scale > 1)
    return Panels(title, [it.name for it in results.texts], lines, " ".join(filter(None, notes)))
