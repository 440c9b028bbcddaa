"""WordPiece's history, which also shows each merge's score and the pieces that it used up."""

from typing import Any

from workbench.families.merging.history import MergeHistory
from workbench.tokenizer.display import Explanation, score_text
from workbench.tokenizer.history import Cell


class ScoredHistory(MergeHistory):
    """Where used-up pieces are dropped, several steps have one size, and sizes may fall."""

    @property
    def max_size(self) -> int:
        return int(self.sizes.max(initial=self.min_size))

    def columns(self) -> list[Cell]:
        rank, pair, *_ = super().columns()
        if "contenders" not in self.steps:
            return [rank, pair]
        return [
            ("#", rank[1], "00,000"),
            ("Pair († used up)", self._marked_pair, None),
            ("Count (parts)", self._counts, "0000 (0000, 000k)"),
            ("Score", self._score, "0.000000"),
        ]

    def details(self, step: int) -> Explanation:
        details = super().details(step)
        if "part_counts" not in self.steps:
            return details
        left, right = self.steps["part_counts"][step].tolist()
        counts = f"The pair's count is {self._count(step)}; its parts' are {left:,} and {right:,}."
        return Explanation(details.title, f"{counts} {details.note}", details.sections)

    def _marked_pair(self, step: int) -> str:
        parts = zip(self.model.rules.pairs[step], self.steps["used_up"][step], strict=True)
        return " + ".join(
            self.model.symbol_text(symbol) + "†" * bool(is_used_up) for symbol, is_used_up in parts
        )

    def _counts(self, step: int) -> str:
        left, right = self.steps["part_counts"][step].tolist()
        return f"{_short(self.steps['count'][step])} ({_short(left)}, {_short(right)})"

    def _score(self, step: int) -> str:
        return score_text(self.steps["contenders"][step, 0]["score"])

    def _figure_columns(self) -> list[tuple[str, str | None]]:
        return [("Count", "0,000,000"), ("Score", "0,000,000")]

    def _figures(self, contender: Any) -> tuple[str, ...]:
        return (*super()._figures(contender), score_text(contender["score"]))


def _short(count: int) -> str:
    if count >= 10**6:
        return f"{count / 10**6:.1f}M"
    return f"{count // 1000}k" if count >= 10**4 else str(count)
