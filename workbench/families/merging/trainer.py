"""BPE and WordPiece share this part of training, and the lesson that shows each merge."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job, Progress
from workbench.families.merging.engine import MergeEngine, Start
from workbench.families.merging.model import MergeModel
from workbench.families.settings import Settings
from workbench.families.trainer import Frame, Lesson, Trainer, words_table
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import MIXED, SCORE
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.display import TIMES

MOST_MERGES_IN_A_LESSON = 1000
_SCORING = [
    Column("parts", "Parts", MIXED, width="000 · 000"),
    Column("score", "Score", SCORE, width="0.00000"),
]
_OUTCOME = Column("outcome", "", width="next ")
_FORMULAS: dict[str, Callable[[int, int, int, int], float]] = {
    "ratio": lambda pair, left, right, _: pair / (left * right),
    "likelihood": lambda pair, left, right, total: pair * math.log(total * pair / (left * right)),
}


class MergeTrainer(Trainer):
    """Trains with the merge engine. Its steps have each merge's `count` and `contenders`.

    A parity-aware run also has the `language` that chose each merge, or "" if all chose together.
    The count and the contenders are then that language's.
    """

    def set_up(self) -> Job[None]:
        self.alphabet = yield from self._choose_alphabet()
        yield from self._start_from(self.alphabet, len(self.settings.added_tokens))

    @property
    def is_finished(self) -> bool:
        return self._engine.is_finished or self._size() == self.settings.vocab_size

    @property
    def progress(self) -> Progress:
        return Progress("Merging", self._size() / self.settings.vocab_size)

    def lesson(self) -> Job[Lesson]:
        yield from self.advance(MOST_MERGES_IN_A_LESSON)
        return _merge_lesson(self._model(), self.table, self.settings)

    @abstractmethod
    def _model(self) -> MergeModel: ...

    def _start_from(self, start: Start, added_tokens: int) -> Job[None]:
        self._min_size = len(start.symbol_sizes) + added_tokens
        balance = self.parity.balance if self.parity else None
        most = self._most_merges()
        self._engine = MergeEngine(self.table, start, self.settings, most, balance, self._allows)
        yield from self._engine.advance(0)

    def _most_merges(self) -> int:
        return self.settings.vocab_size - self._min_size

    def _size(self) -> int:
        return self._min_size + len(self._engine)

    def _steps_of(self, engine: MergeEngine) -> dict[str, NDArray[Any]]:
        contenders = engine.contenders
        steps = {"count": contenders["count"][:, 0], "contenders": contenders}
        if self.parity:
            steps["language"] = np.array([*self.parity.languages, ""])[engine.choosers]
        return steps

    def _exhausted(self) -> str:
        settings, limits = self.settings, []
        if settings.min_frequency > 1:
            limits.append(f"occurs at least {settings.min_frequency:,} times")
        if settings.max_token_length:
            limits.append(f"makes a token of length {settings.max_token_length:,} or less")
        return f"no pair is left that {' and '.join(limits)}" if limits else "no pair is left"


def _merge_lesson(model: MergeModel, table: WordTable, settings: Settings) -> Lesson:
    """Replay the merges that `model` learned from `table`, listing every pair with its score."""
    rules, formula = model.rules, _FORMULAS.get(settings.score or "")
    start = model.alphabet.symbols(table.words)
    text_of = partial(model.symbol_text, unknown=settings.unknown)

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
