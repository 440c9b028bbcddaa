"""A lesson shows a real training run on a few words, and then how a new word is encoded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from workbench.reports.splits import NO_LATTICE, Lattice, SplitWords
from workbench.reports.table import NO_TABLE, Table
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.tokenizer import Tokenizer

MOST_WORDS_SHOWN = 300


@dataclass(frozen=True)
class Frame:
    """What a lesson shows at one step."""

    title: str
    caption: str
    """The commentary, which says what is on screen."""
    words: SplitWords
    candidates: Table = NO_TABLE
    """The table that decides the step."""
    lattice: Lattice = NO_LATTICE
    learned: Sequence[str] = ()
    """The tokens that merges have made, the newest first."""


@dataclass(frozen=True)
class Lesson:
    """The real trainer has taken the steps, and each frame is worked out when it is wanted."""

    training: Sequence[Callable[[], Frame]]
    tokenizer: Tokenizer
    encoding: Callable[[Ragged], list[Frame]]
    """The function that gives the frames in which the tokenizer encodes one pre-token."""


def rows_of(rows: Ragged) -> list[list[int]]:
    """Return ragged rows as lists."""
    return [rows.values[start:end].tolist() for start, end in pairwise(rows.bounds.tolist())]


def counts_of(table: WordTable) -> list[int]:
    """Return how often each word occurs."""
    return list(table.counts[:, TRAINING].tolist())


def times(count: int) -> str:
    """Return the label of a word that occurs so often, which is empty for once."""
    return f"×{count:,}" * (count > 1)


def spelled_out(tokens: Sequence[str]) -> str:
    """Return tokens as a sentence names them."""
    return " + ".join(tokens)


def how_often(count: int) -> str:
    """Return a count in words.

    >>> how_often(1), how_often(2), how_often(1200)
    ('once', 'twice', '1,200 times')
    """
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
