"""The lesson on merging, which lists every pair with its count and score."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from workbench.families.lesson import Frame, Lesson, words_table
from workbench.families.merging.model import MergeModel
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import MIXED, SCORE
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.display import TIMES

_SCORING = [
    Column("parts", "Parts", MIXED, width="000 · 000"),
    Column("score", "Score", SCORE, width="0.00000"),
]
_OUTCOME = Column("outcome", "", width="next ")
_FORMULAS: dict[str, Callable[[int, int, int, int], float]] = {
    "ratio": lambda pair, left, right, _: pair / (left * right),
    "likelihood": lambda pair, left, right, total: pair * math.log(total * pair / (left * right)),
}


def merge_lesson(
    model: MergeModel, table: WordTable, score: str | None, unknown: str | None
) -> Lesson:
    """Replay the merges that `model` learned from `table`."""
    rules, formula = model.rules, _FORMULAS.get(score or "")
    start, text_of = (
        model.alphabet.symbols(table.words),
        partial(model.symbol_text, unknown=unknown),
    )

    def frame(step: int) -> Frame:
        tokens = rules.apply(start, rules.alphabet_size + step)
        symbols: Counter[int] = Counter()
        pairs: Counter[tuple[int, int]] = Counter()
        for row, times in enumerate(table.counts[:, TRAINING].tolist()):
            word = tokens.rows(row, row + 1).compact().values.tolist()
            for symbol in word:
                symbols[symbol] += times
            for pair in pairwise(word):
                pairs[pair] += times
        total = symbols.total()
        scores = {
            (a, b): formula(count, symbols[a], symbols[b], total) if formula else count
            for (a, b), count in pairs.items()
        }
        words = words_table(table, tokens, text_of)
        winner = tuple(rules.pairs[step].tolist()) if step < len(rules.pairs) else None
        ranked = sorted(scores, key=lambda pair: (pair != winner, -scores[pair]))
        tied = [pair for pair in ranked if winner and scores[pair] == scores[ranked[0]]]
        rows: list[Row] = []
        for a, b in ranked:
            scored = [f"{symbols[a]:,} · {symbols[b]:,}", scores[a, b]] * bool(formula)
            outcome = "next" if (a, b) == winner else "tied" if (a, b) in tied else ""
            rows.append((f"{text_of(a)} + {text_of(b)}", pairs[a, b], *scored, outcome))
        scoring = _SCORING * bool(formula)
        columns = [Column("pair", "Pair"), TIMES._replace(width="Count"), *scoring, _OUTCOME]
        caption = f"After {step} merge{'s' * (step != 1)}. "
        if winner:
            caption += f"Next: {rows[0][0]} → {text_of(rules.alphabet_size + step)}"
            caption += f", which wins a tie of {len(tied)}." if len(tied) > 1 else "."
        else:
            caption += "This view goes no further." if pairs else "No pair is left."
        learned = [text_of(rules.alphabet_size + merge) for merge in reversed(range(step))]
        return Frame(caption, words, Table("Pairs", columns, rows, range(len(tied))), learned)

    return Lesson(len(rules.pairs), frame)
