"""WordPiece's history, which also shows each merge's score and the pieces that it used up."""

from workbench.families.merging.history import MergeHistory
from workbench.reports.table import Column, Row
from workbench.reports.units import MIXED, SCORE
from workbench.tokenizer.display import RANK, TIMES, Explanation


class ScoredHistory(MergeHistory):
    """Where used-up pieces are dropped, several steps have one size, and sizes may fall."""

    _figures = (TIMES._replace(width="0,000,000"), Column("score", "Score", SCORE))

    @property
    def max_size(self) -> int:
        return int(self.sizes.max(initial=self.min_size))

    def details(self, step: int) -> Explanation:
        details = super().details(step)
        if "part_counts" not in self.steps:
            return details
        left, right = self.steps["part_counts"][step].tolist()
        counts = (
            f"The pair's count is {self._count(step):,}; its parts' are {left:,} and {right:,}."
        )
        return Explanation(details.title, f"{counts} {details.note}", details.tables)

    def _columns(self) -> list[Column]:
        if "contenders" not in self.steps:
            return super()._columns()[:2]
        return [
            RANK._replace(width="00,000"),
            Column("pair", "Pair († used up)"),
            Column("counts", "Count (parts)", MIXED, width="0000 (0000, 000k)"),
            Column("score", "Score", SCORE, width="0.000000"),
        ]

    def _row(self, step: int) -> Row:
        if "contenders" not in self.steps:
            return super()._row(step)[:2]
        parts = zip(self.model.rules.pairs[step], self.steps["used_up"][step].tolist(), strict=True)
        pair = " + ".join(self.model.symbol_text(it) + "†" * is_used_up for it, is_used_up in parts)
        count, left, right = map(
            _short, [self.steps["count"][step], *self.steps["part_counts"][step]]
        )
        score = float(self.steps["contenders"][step, 0]["score"])
        return self._rank(step), pair, f"{count} ({left}, {right})", score


def _short(count: int) -> str:
    if count >= 10**6:
        return f"{count / 10**6:.1f}M"
    return f"{count // 1000}k" if count >= 10**4 else str(count)
