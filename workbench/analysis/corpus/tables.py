"""These functions give a corpus's profile as tables and charts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analysis.corpus.characters import character_name, shown_text
from workbench.analysis.corpus.profile import HELD_OUT_SHARE, LENGTH_EDGES, Profile
from workbench.base.wording import as_size
from workbench.corpus.sampling import Sampling
from workbench.reports.chart import Lines, Series
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT, FINE_SHARE, Figure, Unit
from workbench.tokenizer.display import split_text
from workbench.tokenizer.tokenizer import Tokenizer

SAMPLE = Sampling(20_000_000)
"""What n-grams are counted on, and what the tokenizers of two corpora are trained on."""

_LONGEST_SHOWN = 40
CORPUS_TEXT = Unit(
    lambda text: shown_text(text[:_LONGEST_SHOWN].encode()) + "…" * (len(text) > _LONGEST_SHOWN),
    is_text=True,
)
_COUNT = Column("count", "Count", COUNT, width="000,000,000")
CHARTS = {
    Lines("Frequency by rank (Zipf)", "Rank", "Count", logarithmic="xy"): (
        "A few words are very common, and most are rare."
    ),
    Lines("Distinct words (Heaps)", "Words read", "Distinct words", logarithmic="xy"): (
        "New words keep coming, however much is read."
    ),
    Lines("Document lengths", "Characters", "Documents", logarithmic="x"): (
        "Each bar is about 1.4 times as wide as the last."
    ),
    Lines(
        "Unknown words in held-out text",
        "Words in the vocabulary",
        "Unknown (%)",
        logarithmic="x",
        y_range=(0, 100),
    ): (
        f"{HELD_OUT_SHARE:.0%} of the passages are held out. This is the share of their words that "
        "is not among the commonest words of the rest."
    ),
}
"""The charts of a profile, still without their data, each with what it means."""


def charts(profile: Profile) -> list[Lines]:
    """Return the `CHARTS` with a profile's data."""
    used, (sizes, rates) = np.flatnonzero(profile.lengths), profile.unknown_rate
    first, after = (used[0], used[-1] + 1) if len(used) else (0, 1)
    series = [
        Series("", *profile.zipf),
        Series("", *profile.heaps),
        Series(
            "", LENGTH_EDGES[first : after + 1], profile.lengths[first:after], style="histogram"
        ),
        Series("", sizes, 100 * rates),
    ]
    return [replace(chart, series=[it]) for chart, it in zip(CHARTS, series, strict=True)]


def split_figure(tokenizer: Tokenizer, ids: Sequence[int]) -> Figure:
    """Return tokens as a cell. Its value is their pieces, with a space between them."""
    shown = split_text(tokenizer.vocabulary, ids)
    return Figure(" ".join(tokenizer.pieces(ids)), Unit(lambda _: shown, is_text=True))


def unspaced_note(profile: Profile) -> str:
    """Return a caveat about the figures of words, if the text has few spaces."""
    return (
        "This text has few spaces. “Words” counts what they separate, and the other figures of "
        "words count mostly single characters."
    ) * (not profile.totals.has_spaces and profile.totals.words > 0)


def sample_note(size: int) -> str:
    """Return the sentence that says that `SAMPLE` was taken of a corpus of this size, if it was."""
    return f"A random sample of {as_size(SAMPLE.size)} was used." * (size > SAMPLE.size)


def scripts_table(profile: Profile) -> Table:
    """Return each script's share of the characters, the largest first."""
    columns = [Column("script", "Script"), Column("share", "Share", FINE_SHARE)]
    return Table("Scripts", columns, list(profile.scripts.items()))


def words_table(profile: Profile, ranks: Any) -> Table:
    """Return the words at `ranks`, a range or an array in which 0 is the commonest word."""

    def row(rank: int) -> Row:
        (word,) = profile.words.rows(rank, rank + 1).compact().texts()
        return rank + 1, word, int(profile.word_counts[rank]), float(profile.word_coverage[rank])

    columns = [Column("rank", "Rank", COUNT), Column("word", "Word", CORPUS_TEXT), _COUNT]
    coverage = _coverage("the text's words that are this one")
    return Table("Words", [*columns, coverage], LazyRows(ranks, row))


def characters_table(profile: Profile, most: int | None = None) -> Table:
    """Return all the characters, or the `most` commonest, from the top."""
    counts = profile.character_counts
    shares = counts.cumsum() / max(counts.sum(), 1)

    def row(rank: int) -> Row:
        code = int(profile.characters[rank])
        name = Figure(character_name(code), Unit(lambda it: it.capitalize() or f"U+{code:04X}"))
        return chr(code), name, int(counts[rank]), float(shares[rank])

    character = Column("character", "Character", CORPUS_TEXT, width="⟨U+10000⟩")
    coverage = _coverage("the text that is this character")
    columns = [character, Column("name", "Name"), _COUNT, coverage]
    return Table("Characters", columns, LazyRows(range(len(counts))[:most], row))


def _coverage(part: str) -> Column:
    meaning = f"Coverage is the share of {part} or a commoner one."
    return Column("coverage", "Coverage", FINE_SHARE, meaning)
