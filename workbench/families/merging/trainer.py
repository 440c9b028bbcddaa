"""The part of training that BPE and WordPiece share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.families.lesson import Lesson
from workbench.families.merging.engine import MergeEngine
from workbench.families.merging.lesson import merge_lesson
from workbench.families.merging.model import MergeModel
from workbench.families.settings import Settings
from workbench.families.trainer import Balance, Trainer
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN, Alphabet

MOST_MERGES_IN_A_LESSON = 1000


class Start(Protocol):
    """The symbols that merging starts from, usually an alphabet."""

    @property
    def first_mergeable(self) -> int:
        """The symbols below this one never merge."""

    @property
    def symbol_sizes(self) -> Int64s:
        """How much each symbol adds to a token's length."""

    def symbols(self, words: Ragged) -> Ragged:
        """Return the starting symbols of words that are given in UTF-8."""


class Merging:
    """An engine at work on a word table, and the tokens that the table had at the start."""

    def __init__(
        self,
        table: WordTable,
        start: Start,
        settings: Settings,
        most_merges: int,
        balance: Balance | None = None,
    ) -> None:
        self.starting_tokens = table.special_tokens.copy()
        self.unknown = np.zeros(2, np.int64)
        most_symbols = int(table.words.bounds[-1]) + len(table.words)
        self.engine = MergeEngine(
            self._starting_symbols(table, start),
            table.counts,
            most_symbols=most_symbols,
            symbol_sizes=start.symbol_sizes,
            # One more, so that an engine that has joined everything finds that it has run out.
            most_merges=min(most_merges, most_symbols + 1),
            score=settings.score or "frequency",
            min_frequency=settings.min_frequency,
            largest=settings.max_token_length,
            first_seen_wins=settings.ties == "first-seen",
            balance=balance,
        )

    def _starting_symbols(self, table: WordTable, start: Start) -> Iterator[Ragged]:
        for words, weights, _ in table.in_parts():
            symbols = start.symbols(words)
            values = symbols.values.astype(np.int32)
            self.starting_tokens += symbols.lengths @ weights
            if values.min() < start.first_mergeable:
                self.unknown += symbols.sums(values == UNKNOWN) @ weights
                values[values < start.first_mergeable] = UNKNOWN
            yield Ragged(values, symbols.bounds)


class MergeTrainer(Trainer):
    """Trains with the merge engine. Its steps have each merge's `count` and `contenders`.

    In a parity-aware run those are of the `language` that chose it, which is empty if all did.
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
        return merge_lesson(
            self._model(), self.table, self.settings.score, self.settings.unknown_token
        )

    @abstractmethod
    def _choose_alphabet(self) -> Job[Alphabet]: ...

    @abstractmethod
    def _model(self) -> MergeModel: ...

    def _start_from(self, start: Start, added_tokens: int) -> Job[None]:
        self._min_size = len(start.symbol_sizes) + added_tokens
        balance = self.parity.balance if self.parity else None
        self._merging = Merging(self.table, start, self.settings, self._most_merges(), balance)
        self._engine = self._merging.engine
        yield from self._engine.advance(0)

    def _most_merges(self) -> int:
        return self.settings.vocab_size - self._min_size

    def _size(self) -> int:
        return self._min_size + len(self._engine)

    def _steps(self) -> dict[str, NDArray[Any]]:
        contenders = self._engine.contenders
        steps = {"count": contenders["count"][:, 0], "contenders": contenders}
        if self.parity:
            steps["language"] = np.array([*self.parity.languages, ""])[self._engine.choosers]
        return steps

    def _exhausted(self) -> str:
        settings, limits = self.settings, []
        if settings.min_frequency > 1:
            limits.append(f"occurs at least {settings.min_frequency:,} times")
        if settings.max_token_length:
            limits.append(f"makes a token of length {settings.max_token_length:,} or less")
        return f"no pair is left that {' and '.join(limits)}" if limits else "no pair is left"
