"""Unigram's history: the rounds of pruning, and the sizes between them."""

from abc import abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import COUNT, ID
from workbench.text.ragged import ragged_bytes
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.display import Explanation, shown
from workbench.tokenizer.history import History
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.tokens import Kind, Token


class Prunable(SymbolModel):
    """A model that keeps its last rounds, and can be trimmed to any size below one of them."""

    round_counts: Int64s
    """How many pieces each of those rounds has, the largest first."""

    @property
    @abstractmethod
    def scores(self) -> Floats:
        """Each token's log-probability. The fallback bytes have NaN."""

    @abstractmethod
    def trimmed(self, count: int) -> Self:
        """Return a copy with so many tokens."""


class RoundHistory(History[Prunable]):
    """Each step is one round. The table has every round, also those below the present size."""

    def __len__(self) -> int:
        return len(self._rounds)

    @property
    def min_size(self) -> int:
        return self.model.alphabet.size + len(self.vocabulary.added)

    @property
    def max_size(self) -> int:
        return int(self.model.round_counts[0]) + len(self.vocabulary.added)

    @cached_property
    def sizes(self) -> Int64s:
        return np.compress(self._rounds >= self.vocabulary.size, self._rounds)

    @property
    def notice(self) -> str:
        is_trimmed = len(self.model) not in self.model.round_counts
        return "Trimmed from a larger round, so this approximates a fresh run." * is_trimmed

    @property
    def scores(self) -> Floats:
        return self.model.scores

    def at_size(self, size: int) -> tuple[Prunable, None]:
        count = size - len(self.vocabulary.added)
        return self.model if count == len(self.model) else self.model.trimmed(count), None

    def at_step(self, steps: int) -> tuple[Prunable, None]:
        """A round that was too large to keep gives the largest one that was kept."""
        size = int(self._rounds[max(steps - 1, 0)]) if len(self) else self.max_size
        return self.at_size(min(size, self.max_size))

    @property
    def _rounds(self) -> Int64s:
        return self.steps.get("size", np.zeros(0, np.int64))

    def details(self, step: int) -> Explanation:
        removed, count = self._removed(step), self._removed_count(step)
        note = f"The log-likelihood after it is {self.steps['log_likelihood'][step]:,.1f}."
        if not step:
            return Explanation("Round 0: the seed pieces", note)
        title = (
            "Removed" if len(removed) == count else f"The {len(removed)} most probable it removed"
        )
        table = Table("Removed pieces", [Column("piece", title)], [(piece,) for piece in removed])
        return Explanation(f"Round {step}: {count:,} pieces removed", note, [table])

    def _columns(self) -> list[Column]:
        return [
            Column("round", "Round", ID, width="Round"),
            Column("size", "Size", COUNT, width="0,000,000"),
            Column("removed", "Removed", COUNT, width="Removed"),
            Column("examples", "Such as"),
        ]

    def _row(self, step: int) -> Row:
        if not step:
            return 0, int(self._rounds[0]), None, "the seeds"
        examples = " ".join(self._removed(step)[:6])
        return step, int(self._rounds[step]), self._removed_count(step), examples

    def _removed_count(self, step: int) -> int:
        return int(self._rounds[max(step - 1, 0)] - self._rounds[step])

    def _removed(self, step: int) -> list[str]:
        pieces = filter(None, self.steps["removed"][step].tolist())
        return [shown(Token(Kind.ORDINARY, piece.encode())) for piece in pieces]

    def _spell(self, steps: Int32s) -> Spelled:
        lists = ragged_bytes("\0".join(self.steps["removed"][step].tolist()) for step in steps)
        return Spelled(lists, *np.zeros((2, len(steps)), np.bool))
