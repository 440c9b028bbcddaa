"""SuperBPE (Liu et al., arXiv 2503.13423) goes on merging across words beyond a certain size.

The second stage is an extension of the first under another split, so the result is plain BPE.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs

from workbench.base.jobs import Job
from workbench.families.bpe.model import Bpe
from workbench.families.bpe.trainer import ByteBpeTrainer, tokens_by_size
from workbench.families.merging.engine import MergeEngine
from workbench.families.merging.extension import TokensAsSymbols
from workbench.families.settings import Settings
from workbench.text.counting.word_table import WordTable
from workbench.text.splits import SUPERWORD_PATTERN, is_superword
from workbench.text.splitters import Split
from workbench.tokenizer.tokenizer import Tokenizer


class SuperwordTrainer(ByteBpeTrainer):
    """Trains in two stages. Its steps also say whether each `spans_words`.

    For comparison, `plain_tokens` has the token counts of plain BPE after each step.
    """

    def __init__(self, table: WordTable, settings: Settings, phrases: WordTable) -> None:
        """`phrases` has the same text as `table`, under the second stage's split."""
        super().__init__(table, settings)
        self._phrases = phrases
        self._second: MergeEngine | None = None

    @property
    def is_finished(self) -> bool:
        has_run_out = self._second is not None and self._second.ran_out
        return has_run_out or self._size() == self.settings.vocab_size

    def snapshot(self) -> Tokenizer:
        plain = super().snapshot()
        record, first, second = plain.record, self._first_steps, self._second
        assert record is not None
        count = self._size() - self._min_size
        # If plain BPE runs out, its figures stay as they are.
        reached = np.minimum(np.arange(count + 1), len(self._engine))
        steps = {name: column[:first] for name, column in record.steps.items()}
        tokens = record.tokens[: first + 1]
        if second:
            later = self._steps_of(second)
            steps = {name: np.concatenate([column, later[name]]) for name, column in steps.items()}
            tokens = np.concatenate([tokens, tokens_by_size(second)[1:]])
        steps |= {
            "spans_words": np.arange(count) >= first,
            "plain_tokens": record.tokens[reached[1:]],
        }
        sizes = self._min_size + np.arange(count + 1)
        record = replace(record, sizes=sizes, tokens=tokens, unknown=0 * tokens, steps=steps)
        splitters = (Split(SUPERWORD_PATTERN),) if second else plain.spec.splitters
        return Tokenizer(structs.replace(plain.spec, splitters=splitters), record)

    @property
    def _first_steps(self) -> int:
        return min(len(self._engine), max(self.settings.superword_from - self._min_size, 0))

    def _size(self) -> int:
        return self._min_size + self._first_steps + len(self._second or ())

    def _model(self) -> Bpe:
        later = [self._second.pairs] if self._second else []
        return Bpe(self.alphabet, np.concatenate([self._engine.pairs[: self._first_steps], *later]))

    def _advance(self, steps: int | None) -> Job[None]:
        goal = self.settings.vocab_size
        goal = goal if steps is None else min(self._size() + steps, goal)
        if self._second is None:
            yield from self._engine.advance(
                max(min(goal, self.settings.superword_from) - self._size(), 0)
            )
            if self._size() == goal:
                return
            # The rest of plain BPE takes a moment, and gives the curve to compare with.
            yield from self._engine.advance()
            model, most = self._model(), self.settings.vocab_size - self._size()
            start = TokensAsSymbols(model, len(model))
            self._second = MergeEngine(self._phrases, start, self.settings, most, None, self._fits)
        yield from self._second.advance(goal - self._size())

    def _fits(self, token: bytes) -> bool:
        return is_superword(token) and self.settings.allows(token)
