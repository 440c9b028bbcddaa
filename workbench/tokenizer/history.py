"""A history is the steps that made a vocabulary. Every other size is a view of it.

Each family subclasses `History`, to give its model at other sizes and to show its steps as a table.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import numpy as np

from workbench.base.jobs import Job
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.reports.table import Column, LazyRows, Row, Table
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.search import find_rows
from workbench.tokenizer.vocabulary import OrdinaryTokens, Vocabulary

M = TypeVar("M", bound=OrdinaryTokens)


class History(ABC, Generic[M]):
    """The sizes and steps of one tokenizer. Rows call no kernel, so none waits for compiling."""

    is_resizable: ClassVar[bool] = True
    """Whether a tokenizer of this kind can have other sizes at all."""

    def __init__(self, model: M, vocabulary: Vocabulary, record: TrainingRecord | None) -> None:
        self.model, self.vocabulary, self.record = model, vocabulary, record
        self.steps = record.steps if record else {}
        """What training recorded of each step, by column."""

    def __len__(self) -> int:
        """Return the number of rows in the table of steps."""
        return len(self.sizes)

    def __bool__(self) -> bool:
        return True

    @property
    @abstractmethod
    def min_size(self) -> int:
        """The smallest vocabulary size that the history has."""

    @property
    def max_size(self) -> int:
        """The largest vocabulary size that the history has."""
        return self.vocabulary.size

    @cached_property
    def sizes(self) -> Int64s:
        """The vocabulary size after each step that led to the present one."""
        return np.arange(self.min_size + 1, self.vocabulary.size + 1)

    @property
    def notice(self) -> str:
        """What a user should know about this size, or nothing."""
        return ""

    @property
    def scores(self) -> Floats:
        """The score that selected each ordinary token, or NaN if it is unknown."""
        return np.full(len(self.model), np.nan)

    @abstractmethod
    def at_size(self, size: int) -> tuple[M, int | None]:
        """Return the model at a valid size, and how many steps it keeps unless that is all."""

    def at_step(self, steps: int) -> tuple[M, int | None]:
        """Return the same as `at_size`, for the model after so many steps."""
        return self.at_size(int(self.sizes[steps - 1]) if steps else self.min_size)

    def tokens_saved(self, usage: Int64s) -> Int64s | None:
        """Return how many tokens each step saves on a text, given how often it uses each id.

        The result is None if only encoding the text at each size can tell.
        """
        return None

    def table(self, steps: Int64s | None = None) -> Table:
        """Return a table of all steps, or of the given ones. Rows are worked out when read."""
        rows = LazyRows(range(len(self)) if steps is None else steps, self._row)
        return Table("History", self._columns(), rows)

    @abstractmethod
    def details(self, step: int) -> Explanation:
        """Explain one step."""

    def token_of(self, step: int) -> int | None:
        """Return the id of the token that a step made, if the vocabulary still has one."""
        return None

    def find(self, query: str) -> Job[Int64s]:
        """Find the steps whose tokens contain `query`."""
        return find_rows(len(self), self._spell, query)

    @abstractmethod
    def _spell(self, steps: Int32s) -> Spelled:
        """Return the text in which `find` searches, for each of these steps."""

    @abstractmethod
    def _columns(self) -> list[Column]: ...

    @abstractmethod
    def _row(self, step: int) -> Row: ...

    def _count(self, step: int) -> int | None:
        return int(self.steps["count"][step]) if "count" in self.steps else None
