"""What the trainers that use the merge engine share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.jobs import Job, Progress
from workbench.models.alphabets import UNKNOWN, Alphabet
from workbench.text.counting import WordTable
from workbench.text.ragged import Ragged
from workbench.training.merge_engine import MergeEngine
from workbench.training.settings import Settings
from workbench.training.trainer import Trainer


class Merging:
    """An engine at work on a word table, and the tokens that the table had at the start."""

    def __init__(
        self, table: WordTable, alphabet: Alphabet, settings: Settings, most_merges: int
    ) -> None:
        self.starting_tokens = table.special_tokens.copy()
        self.unknown = np.zeros(2, np.int64)
        most_symbols = int(table.words.bounds[-1]) + len(table.words)
        self.engine = MergeEngine(
            self._starting_symbols(table, alphabet),
            table.counts,
            most_symbols=most_symbols,
            symbol_sizes=alphabet.symbol_sizes,
            # One more, so that an engine that has joined everything finds that it has run out.
            most_merges=min(most_merges, most_symbols + 1),
            score=settings.score or "frequency",
            min_frequency=settings.min_frequency,
            largest=settings.max_token_length,
            ties_by_place=settings.ties == "first-seen",
        )

    def _starting_symbols(self, table: WordTable, alphabet: Alphabet) -> Iterator[Ragged]:
        for words, weights, _ in table.in_parts():
            symbols = alphabet.symbols(words)
            values = symbols.values.astype(np.int32)
            self.starting_tokens += symbols.lengths @ weights
            if values.min() < alphabet.first_mergeable:
                self.unknown += symbols.sums(values == UNKNOWN) @ weights
                values[values < alphabet.first_mergeable] = UNKNOWN
            yield Ragged(values, symbols.bounds)


class MergeTrainer(Trainer):
    """Its record's `steps` have the `count` of each merge and its `contenders`."""

    def set_up(self) -> Job[None]:
        alphabet = yield from self._choose_alphabet()
        self.basis = self._basis(alphabet)
        self._min_size = alphabet.size + len(self.basis.reserved.tokens)
        self._merging = Merging(self.table, alphabet, self.settings, self._most_merges())
        self._engine = self._merging.engine
        yield from self._engine.advance(0)

    @property
    def is_finished(self) -> bool:
        return self._engine.is_finished or self._size() == self.settings.vocab_size

    @property
    def progress(self) -> Progress:
        return Progress("Merging", self._size() / self.settings.vocab_size)

    @abstractmethod
    def _choose_alphabet(self) -> Job[Alphabet]: ...

    def _most_merges(self) -> int:
        return self.settings.vocab_size - self._min_size

    def _size(self) -> int:
        return self._min_size + len(self._engine)

    def _steps(self) -> dict[str, NDArray[Any]]:
        contenders = self._engine.contenders
        return {"count": contenders["count"][:, 0], "contenders": contenders}

    def _exhausted(self) -> str:
        settings, limits = self.settings, []
        if settings.min_frequency > 1:
            limits.append(f"occurs at least {settings.min_frequency:,} times")
        if settings.max_token_length:
            limits.append(f"makes a token of length {settings.max_token_length:,} or less")
        return f"no pair is left that {' and '.join(limits)}" if limits else "no pair is left"
