"""These functions give a corpus's scripts, words and characters as tables."""

from typing import Any

from workbench.analysis.corpus.characters import character_name, shown_text
from workbench.analysis.corpus.profile import Profile
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.reports.units import COUNT, FINE_SHARE, Figure, Unit

_LONGEST_SHOWN = 40
_CORPUS_TEXT = Unit(
    lambda text: shown_text(text[:_LONGEST_SHOWN].encode()) + "…" * (len(text) > _LONGEST_SHOWN),
    is_text=True,
)
_COUNT = Column("count", "Count", COUNT, width="000,000,000")


def scripts_table(profile: Profile) -> Table:
    """Return each script's share of the characters, the largest first."""
    columns = [Column("script", "Script"), Column("share", "Share", FINE_SHARE)]
    return Table("Scripts", columns, list(profile.scripts.items()))


def words_table(profile: Profile, ranks: Any) -> Table:
    """Return the words at `ranks`, a range or an array in which 0 is the commonest word."""

    def row(rank: int) -> Row:
        (word,) = profile.words.rows(rank, rank + 1).compact().texts()
        return rank + 1, word, int(profile.word_counts[rank]), float(profile.word_coverage[rank])

    columns = [Column("rank", "Rank", COUNT), Column("word", "Word", _CORPUS_TEXT), _COUNT]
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

    character = Column("character", "Character", _CORPUS_TEXT, width="⟨U+10000⟩")
    coverage = _coverage("the text that is this character")
    columns = [character, Column("name", "Name"), _COUNT, coverage]
    return Table("Characters", columns, LazyRows(range(len(counts))[:most], row))


def _coverage(part: str) -> Column:
    meaning = f"Coverage is the share of {part} or a commoner one."
    return Column("coverage", "Coverage", FINE_SHARE, meaning)
