"""BPE and WordPiece share this part of their models, and the history of their merges."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.corpus.languages import language_names
from workbench.families.merging.rules import MergeRules
from workbench.reports.table import Column, Row, Table
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet, Spelled
from workbench.tokenizer.display import RANK, SHOWN_SYMBOLS, TIMES, TOKEN, Explanation, symbols_text
from workbench.tokenizer.history import History
from workbench.tokenizer.model import SymbolModel

_DEEPEST_TREE = 8
"""A long token's whole tree would be vast."""


class MergeModel(SymbolModel):
    """A model after the first `steps` of its merges. Merge `k` makes symbol `alphabet.size + k`."""

    def __init__(
        self, alphabet: Alphabet, pairs: Int32s, inherited: int = 0, ranks: Int32s | None = None
    ) -> None:
        """The first merges may be `inherited` from a tokenizer that this one extends."""
        super().__init__(alphabet)
        self.rules, self.inherited = MergeRules(pairs, alphabet.size, ranks), int(inherited)
        self.steps = len(pairs) - self.inherited
        if not 0 <= self.inherited <= len(pairs):
            raise WorkbenchError("It inherits more merges than it has.")

    @property
    def first_learned(self) -> int:
        """The symbol that the first step made."""
        return self.alphabet.size + self.inherited

    @property
    def first_count(self) -> int:
        """How many tokens there are before the first step."""
        return self.first_learned

    @property
    def merge_order(self) -> Int64s:
        """The indexes of `pairs`, in the order in which the merges apply.

        Of tied merges the leftmost applies, so a token goes on growing. The longer ones come first
        here, which has the same effect.
        """
        ranks, order = self.rules.ranks, np.arange(len(self.pairs))
        return order if ranks is None else np.lexsort(np.array([-order, ranks[order]]))

    @property
    def pairs(self) -> Int32s:
        """The two symbols of each merge in use, the inherited ones too."""
        return self.rules.pairs[: self.inherited + self.steps]

    @property
    def merges(self) -> list[tuple[str, str]]:
        pieces = self.alphabet.pieces(self.rules.expand(self.pairs[self.merge_order].ravel()))
        return list(zip(pieces[::2], pieces[1::2], strict=True))

    @property
    def symbols(self) -> Int32s:
        """The symbol of each token, in ascending order. By default every symbol is a token."""
        return np.arange(len(self), dtype=np.int32)

    @property
    def learned_counts(self) -> Int64s:
        """How many learned tokens there are after each step."""
        return np.arange(1, self.steps + 1)

    def after(self, steps: int) -> Self:
        """Return a copy as it was after so many steps."""
        other = copy(self)
        other.steps = steps
        return other

    def symbol_text(self, symbol: int, unknown: str | None = None) -> str:
        """Return any symbol of the history as it is shown. It need not be a token any more."""
        if symbol == UNKNOWN:
            return unknown or ""
        return symbols_text(self.alphabet, self.rules.first_parts(int(symbol), SHOWN_SYMBOLS + 1))


class MergeHistory(History[MergeModel]):
    """Each step is one merge."""

    _figures: tuple[Column, ...] = (TIMES,)
    """The columns for the pairs that contend, whose keys are the fields of a contender."""

    def __len__(self) -> int:
        return min(self.model.steps, len(self.model.rules.pairs))

    @property
    def min_size(self) -> int:
        return self.model.first_count + len(self.vocabulary.added)

    @cached_property
    def sizes(self) -> Int64s:
        return self.min_size + self.model.learned_counts

    @property
    def notice(self) -> str:
        size = self.record and self.record.transition
        return f"Above {size:,}, tokens may span words." if size else ""

    @property
    def scores(self) -> Floats:
        steps = self.model.symbols - self.model.first_learned
        scores = np.full(len(steps), np.nan)
        if "contenders" in self.steps:
            is_learned = (steps >= 0) & (steps < self.model.steps)
            scores[is_learned] = self.steps["contenders"]["score"][steps[is_learned], 0]
        return scores

    def at_size(self, size: int) -> tuple[MergeModel, int]:
        """Return the model after the first step that gave this size, where a fresh run ends."""
        return self.at_step(int(np.argmax(self.sizes == size)) + 1 if size > self.min_size else 0)

    def at_step(self, steps: int) -> tuple[MergeModel, int]:
        if not 0 <= steps <= self.model.steps:
            raise WorkbenchError(f"This tokenizer has {self.model.steps:,} steps, not {steps:,}.")
        return self.model if steps == self.model.steps else self.model.after(steps), steps

    def token_of(self, step: int) -> int | None:
        numbers = np.flatnonzero(self.model.symbols == self.model.first_learned + step)
        return next(iter(self.vocabulary.ordinary_ids[numbers].tolist()), None)

    def details(self, step: int) -> Explanation:
        tree = list(self._tree(self.model.first_learned + step, "", ""))
        tables = [Table("Parts", [Column("part", "Made of"), RANK._replace(title="Merge")], tree)]
        note = ""
        if "contenders" in self.steps:
            contenders = [each for each in self.steps["contenders"][step] if each["count"]]
            tables.insert(0, self._contest(contenders))
            note = self._verdict(contenders)
        if "spans_words" in self.steps and self.steps["spans_words"][step]:
            note = f"In this second stage, a token may span words. {note}".strip()
        if "language" in self.steps and self.steps["language"][step]:
            note = f"{self._chooser(step)} cost most, so its best pair won. {note}"
        return Explanation(f"Merge {self._rank(step):,}: {self._result(step)}", note, tables)

    def _columns(self) -> list[Column]:
        if "language" not in self.steps:
            return [RANK, Column("pair", "Pair"), TOKEN, TIMES]
        rank, count = RANK._replace(width="00,000"), TIMES._replace(width="000,000")
        return [rank, Column("pair", "Pair"), Column("language", "Chosen by"), count]

    def _row(self, step: int) -> Row:
        third = self._chooser(step) if "language" in self.steps else self._result(step)
        return self._rank(step), self._pair(step), third, self._count(step)

    def _rank(self, step: int) -> int:
        return self.model.inherited + step + 1

    def _chooser(self, step: int) -> str:
        return self._languages.get(str(self.steps["language"][step]), "All")

    @cached_property
    def _languages(self) -> dict[str, str]:
        return language_names(set(self.steps["language"].tolist()) - {""})

    def _contest(self, contenders: list[Any]) -> Table:
        is_tied = [each["score"] == contenders[0]["score"] for each in contenders]
        outcomes = ["won", *("tied" if tied else "" for tied in is_tied[1:])]
        rows = [
            (
                " + ".join(self.model.symbol_text(each[side]) for side in ("left", "right")),
                *(each[column.key].item() for column in self._figures),
                outcome,
            )
            for each, outcome in zip(contenders, outcomes, strict=True)
        ]
        pair, outcome = Column("pair", "Best pairs"), Column("outcome", "", width="won ")
        columns = [pair, *self._figures, outcome]
        return Table("Best pairs", columns, rows, np.flatnonzero(is_tied).tolist())

    def _verdict(self, contenders: list[Any]) -> str:
        if len(contenders) < 2 or contenders[1]["score"] != contenders[0]["score"]:
            return ""
        is_by_place = self.record and self.record.settings["ties"] == "first-seen"
        reason = "it comes first in the corpus" if is_by_place else "its ids are the lowest"
        return f"It won a tie, because {reason}."

    def _tree(self, symbol: int, lead: str, indent: str) -> Iterator[Row]:
        step = symbol - self.model.rules.alphabet_size
        yield lead + self.model.symbol_text(symbol), step + 1 if step >= 0 else None
        if step >= 0 and len(indent) < 3 * _DEEPEST_TREE:
            left, right = self.model.rules.pairs[step].tolist()
            yield from self._tree(left, f"{indent}├ ", f"{indent}│  ")
            yield from self._tree(right, f"{indent}└ ", f"{indent}   ")

    def _pair(self, step: int) -> str:
        return " + ".join(map(self.model.symbol_text, self.model.pairs[self._rank(step) - 1]))

    def _result(self, step: int) -> str:
        return self.model.symbol_text(self.model.first_learned + step)

    def _spell(self, steps: Int32s) -> Spelled:
        symbols = self.model.rules.expand(steps + self.model.first_learned)
        return self.model.alphabet.spell(symbols)
