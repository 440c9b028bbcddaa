"""These jobs measure the compared tokenizers, and return the Compare tab's tables and charts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.analysis.metrics.catalogue import Metrics, flags_explained, metrics_table
from workbench.analysis.metrics.curves import CURVES, SIZE_TITLE
from workbench.analysis.vocabulary.differences import (
    FREQUENT_WORDS,
    disagreements,
    overlap_of,
    settings_of,
    settings_table,
)
from workbench.base.jobs import Job, Progress
from workbench.gui.widgets.texts import split_text
from workbench.gui.widgets.workers import in_turn
from workbench.project.comparing import Candidate, CorpusComparison
from workbench.project.excerpts import affordable_text
from workbench.project.items import Corpus, training_text
from workbench.reports.chart import Lines, Series
from workbench.reports.flags import LOSSY
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT
from workbench.tokenizer.display import token_text

_PLOTTED: dict[str, Callable[[Metrics, Any], Any]] = {
    "bytes_per_token": lambda text, tokens: text.bytes / np.maximum(tokens, 1),
    "tokens": lambda _, tokens: tokens,
    "tokens_per_word": lambda text, tokens: tokens / text.words if text.tokens_per_word else None,
}
"""The figures that can be plotted, each as a function of a text's metrics and its token counts."""


def figures(candidates: Sequence[Candidate], corpus: Corpus) -> Job[Table]:
    """Return every metric of every tokenizer."""
    comparison = yield from CorpusComparison.among(candidates, corpus)
    metrics = yield from in_turn(map(comparison.metrics, candidates))
    table = metrics_table(
        [(it.name, it.size, m) for it, m in zip(candidates, metrics, strict=True)]
    )
    hint = "Press Tokenizers to show others beside it." * (len(candidates) == 1)
    return replace(table, notes=[_note(comparison, metrics), hint])


def empty_curves() -> dict[str, Lines]:
    """Return a chart without lines for each figure that can be plotted against the size."""
    return {
        name: Lines(f"{it.label} compared", SIZE_TITLE, it.label, (), "x" + "y" * it.logarithmic)
        for name, it in CURVES.items()
        if name in _PLOTTED
    }


def curves(candidates: Sequence[Candidate], corpus: Corpus) -> Job[dict[str, Lines]]:
    """Return the charts of `empty_curves`, each with a line for every tokenizer."""
    wholes = [it.whole for it in candidates]
    comparison = yield from CorpusComparison.among(wholes, corpus)
    metrics = yield from in_turn(map(comparison.metrics, wholes))
    counts = yield from in_turn(map(comparison.curve, wholes))

    def line(figure: str, at: int) -> Series:
        flag, values = metrics[at].flag, _PLOTTED[figure](metrics[at], np.array(counts[at].tokens))
        name = f"{wholes[at].name} {flag}".strip()
        return Series(name, counts[at].sizes, values, at, "dashed" if flag == LOSSY else "solid")

    charts, note = empty_curves(), _note(comparison, metrics)
    for figure, chart in charts.items():
        lines = (line(figure, at) for at in range(len(wholes)))
        charts[figure] = replace(chart, series=[it for it in lines if it.y is not None], note=note)
    return charts


def _note(comparison: CorpusComparison, metrics: Sequence[Metrics]) -> str:
    parts = f"Measured on {comparison.name}.", comparison.warning, flags_explained(metrics)
    return " ".join(filter(None, parts))


def settings(first: Candidate, second: Candidate) -> Job[Table]:
    """Return the settings on which two tokenizers differ."""

    def known(candidate: Candidate) -> dict[str, str]:
        corpora = training_text(candidate.sources)
        return ({"Corpora": corpora} if corpora else {}) | settings_of(candidate.load())

    yield Progress("Loading")
    return settings_table((first.name, second.name), known(first), known(second))


def tokens(first: Candidate, second: Candidate) -> Job[Table]:
    """Return the tokens that two tokenizers share, and those that only one has."""
    overlap = yield from overlap_of(first.load(), second.load())
    titles = f"Only in {first.name}", "Shared", f"Only in {second.name}"
    spellers = [partial(token_text, it.load().vocabulary) for it in (first, first, second)]

    def row(at: int) -> Row:
        lists = zip(spellers, overlap, strict=True)
        return [spell(ids[at]) if at < len(ids) else "" for spell, ids in lists]

    headings = (f"{title}\n({len(ids):,})" for title, ids in zip(titles, overlap, strict=True))
    note = (
        "Each list is in the order of the ids. Tokens match by their text and place in a word: "
        "WordPiece's “the” is the others' “·the”, and its “##s” is their “s”."
    )
    rows = LazyRows(range(max(map(len, overlap))), row)
    return Table("Tokens", [*map(Column, overlap._fields, headings)], rows, notes=[note])


def words(first: Candidate, second: Candidate, corpus: Corpus) -> Job[Table]:
    """Return the frequent words that two tokenizers split differently."""
    ours, theirs = first.load(), second.load()
    found = yield from disagreements(ours, theirs, affordable_text(first.project, [corpus])[0])
    rows = [
        (it.word, it.times, split_text(ours, it.first), split_text(theirs, it.second))
        for it in found
    ]
    columns = [
        Column("word", "Word", width="x" * 16),
        Column("count", "Count", COUNT, "", "000,000"),
    ]
    columns += [Column("first", first.name), Column("second", second.name)]
    note = (
        f"Of up to {FREQUENT_WORDS:,} most frequent words in “{corpus.name}”, they "
        f"split {len(found):,} differently. Those with the most differing cuts come first."
    )
    return Table("Words", columns, rows, notes=[note])
