"""These jobs set two entries side by side: their settings, their tokens and their words."""

from functools import partial

import numpy as np

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Text
from workbench.analysis.vocabulary.differences import (
    FREQUENT_WORDS,
    disagreements,
    overlap_of,
    settings_of,
    settings_table,
)
from workbench.base.jobs import Job, Progress
from workbench.base.wording import percentage
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT
from workbench.tokenizer.display import split_text, token_text
from workbench.tokenizer.record import training_text


def settings(first: Entry, second: Entry, _: Text) -> Job[Table]:
    """Return the settings on which two tokenizers differ."""

    def known(entry: Entry) -> dict[str, str]:
        corpora = training_text(entry.sources)
        return ({"Corpora": corpora} if corpora else {}) | settings_of(entry.load())

    yield Progress("Loading")
    return settings_table((first.name, second.name), known(first), known(second))


def tokens(first: Entry, second: Entry, text: Text) -> Job[Table]:
    """Return the tokens that two tokenizers share, and those of only one, the most used first."""
    ours, theirs = first.load(), second.load()
    overlap = yield from overlap_of(ours, theirs)
    our_use = (yield from ours.engine.usage(text.read())).counts
    their_use = (yield from theirs.engine.usage(text.read())).counts
    uses = our_use, our_use, their_use
    lists = [
        np.array(ids, np.int64)[np.argsort(-use[ids], kind="stable")]
        for ids, use in zip(overlap, uses, strict=True)
    ]
    spellers = [partial(token_text, it.vocabulary) for it in (ours, ours, theirs)]

    def row(at: int) -> Row:
        pairs = zip(spellers, lists, strict=True)
        return [spell(int(ids[at])) if at < len(ids) else "" for spell, ids in pairs]

    titles = f"Only in {first.name}", "Shared", f"Only in {second.name}"
    headings = (f"{title} ({len(ids):,})" for title, ids in zip(titles, overlap, strict=True))
    shares = [percentage(1 - uses[at][lists[at]].sum() / max(uses[at].sum(), 1)) for at in (0, 2)]
    note = (
        f"By use on {text.name}, the shared ones are {shares[0]} of the first one's tokens and "
        f"{shares[1]} of the second's. WordPiece's “the” matches the others' “·the”."
    )
    rows = LazyRows(range(max(map(len, overlap))), row)
    return Table("Tokens", [*map(Column, overlap._fields, headings)], rows, notes=[note])


def words(first: Entry, second: Entry, text: Text) -> Job[Table]:
    """Return the frequent words that two tokenizers split differently."""
    ours, theirs = first.load(), second.load()
    found = yield from disagreements(ours, theirs, text.read())
    rows = [
        (
            it.word,
            it.times,
            split_text(ours.vocabulary, it.first),
            split_text(theirs.vocabulary, it.second),
        )
        for it in found
    ]
    columns = [Column("word", "Word", width="x" * 16), Column("count", "Count", COUNT)]
    columns += [Column("first", first.name), Column("second", second.name)]
    note = (
        f"Of up to {FREQUENT_WORDS:,} most frequent words in {text.name}, they split "
        f"{len(found):,} differently. Those with the most differing cuts come first."
    )
    return Table("Words", columns, rows, notes=[note])
