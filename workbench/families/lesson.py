"""A lesson shows training on a small corpus step by step: the words now, and what wins next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import BETWEEN


@dataclass(frozen=True)
class Frame:
    """What a lesson shows after one step."""

    caption: str
    words: Table
    candidates: Table
    learned: Sequence[str] = ()
    """The tokens that merges have made, the newest first."""


@dataclass(frozen=True)
class Lesson:
    """The real trainer has taken the steps, and the frames are worked out from its results."""

    steps: int
    frame: Callable[[int], Frame]
    """Gives the frame after so many steps."""


def words_table(table: WordTable, tokens: Ragged, text_of: Callable[[int], str]) -> Table:
    """Return the table's words, as they are split into `tokens`, with their counts."""
    spans = pairwise(tokens.bounds.tolist())
    split = (BETWEEN.join(map(text_of, tokens.values[start:end].tolist())) for start, end in spans)
    rows = list(zip(split, table.counts[:, TRAINING].tolist(), strict=True))
    times = Column("count", "Times", COUNT, width="000,000")
    return Table("Words", [Column("word", "The corpus now", style="tokens"), times], rows)
