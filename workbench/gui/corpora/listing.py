"""The rows of the corpus list, in which a parallel set is one row until it is unfolded."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.project.corpora import Corpus
from workbench.project.parallel_sets import sets_among


class Row(NamedTuple):
    corpora: list[Corpus]
    parallel_set: str | None
    """That the row is, or is under."""

    @property
    def is_set(self) -> bool:
        return len(self.corpora) > 1


class Listing:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.unfolded: set[str | None] = set()

    def arrange(self, corpora: Sequence[Corpus], selected: Sequence[Corpus]) -> list[int]:
        """Return the rows that show the selection. A set unfolds if only part of it is selected."""
        sets, chosen, self.rows = sets_among(corpora), set(selected), []
        whole = {name for name, members in sets.items() if chosen.issuperset(members)}
        self.unfolded |= {corpus.parallel_set for corpus in selected} - whole
        for corpus in corpora:
            name = corpus.parallel_set if corpus.parallel_set in sets else None
            if name and corpus == sets[name][0]:
                self.rows.append(Row(sets[name], name))
            if name is None or name in self.unfolded:
                self.rows.append(Row([corpus], name))
        return [
            at
            for at, row in enumerate(self.rows)
            if chosen.issuperset(row.corpora) and (row.is_set or row.parallel_set not in whole)
        ]

    def corpora_in(self, rows: Sequence[int]) -> list[Corpus]:
        return list(dict.fromkeys(corpus for at in rows for corpus in self.rows[at].corpora))

    def set_that_is(self, selected: Sequence[Corpus]) -> str | None:
        found = (row for row in self.rows if row.is_set and set(row.corpora) == set(selected))
        return next((row.parallel_set for row in found), None)
