"""Words as they are split into tokens, and the lattice of all the splits of one word."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.reports.table import Column, Table


class SplitWord(NamedTuple):
    """One word as its tokens."""

    tokens: Sequence[str]
    label: str = ""
    """A short text beside it, such as how often it occurs."""
    lit: Sequence[tuple[int, int]] = ()
    """The runs of tokens that the step is about, each as its start and its end."""
    starts_line: bool = False

    @property
    def text(self) -> str:
        """The word for a terminal, with brackets around what is lit."""
        tokens = [*self.tokens]
        for start, end in self.lit:
            tokens[start] = f"[{tokens[start]}"
            tokens[end - 1] += "]"
        return f"{' '.join(tokens)}   {self.label}".strip()


class SplitWords(NamedTuple):
    """The words that a step of a lesson shows."""

    words: Sequence[SplitWord] = ()

    def table(self) -> Table:
        """Return a row for each word."""
        rows = [(" ".join(word.tokens), word.label) for word in self.words]
        return Table("Words", [Column("tokens", "Tokens"), Column("label", "Label")], rows)


class Edge(NamedTuple):
    """A piece of a lattice, between two positions of a word."""

    start: int
    end: int
    text: str
    score: float
    is_best: bool


class Lattice(NamedTuple):
    """The pieces that fit into a word of `length` characters."""

    edges: Sequence[Edge] = ()
    length: int = 0

    def rows(self) -> list[list[Edge]]:
        """Place the edges in rows so that none overlap. The first row is the best path."""
        rows: list[list[Edge]] = [[it for it in self.edges if it.is_best]]
        others = (it for it in self.edges if not it.is_best)
        for edge in sorted(others, key=lambda it: (it.start - it.end, it.start)):
            free = (
                row
                for row in rows[1:]
                if all(it.end <= edge.start or edge.end <= it.start for it in row)
            )
            if row := next(free, None):
                row.append(edge)
            else:
                rows.append([edge])
        return [sorted(row) for row in rows]

    def table(self) -> Table:
        """Return a row for each edge."""
        headings = "Piece", "Start", "End", "Log-probability", "On the best path"
        rows = [(it.text, it.start, it.end, it.score, int(it.is_best)) for it in self.edges]
        return Table("Lattice", [*map(Column, headings, headings)], rows)


NO_LATTICE = Lattice()
