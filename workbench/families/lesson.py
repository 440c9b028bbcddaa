"""A lesson shows training on a small corpus step by step: the words now, and what wins next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import BETWEEN, Section


@dataclass(frozen=True)
class Frame:
    """What a lesson shows after one step."""

    caption: str
    words: Section
    candidates: Section
    learned: Sequence[str] = ()
    """The tokens that merges have made, the newest first."""


@dataclass(frozen=True)
class Lesson:
    """The real trainer has taken the steps, and the frames are worked out from its results."""

    steps: int
    frame: Callable[[int], Frame]
    """Gives the frame after so many steps."""


def words_section(table: WordTable, tokens: Ragged, text_of: Callable[[int], str]) -> Section:
    """Return the table's words, as they are split into `tokens`, with their counts."""
    spans = pairwise(tokens.bounds.tolist())
    split = (BETWEEN.join(map(text_of, tokens.values[start:end].tolist())) for start, end in spans)
    counts = (f"{count:,}" for count in table.counts[:, TRAINING].tolist())
    return Section(
        [("The corpus now", None), ("Times", "000,000")],
        list(zip(split, counts, strict=True)),
        split_column=0,
    )
