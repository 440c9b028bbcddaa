"""Every family's trainer takes steps on a word table, and can show its result at any time."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job, Progress, T
from workbench.base.kernels import Int32s, Int64s
from workbench.families.lesson import Lesson
from workbench.families.settings import Settings
from workbench.text import unicode
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer import chat
from workbench.tokenizer.alphabets import BYTE_PIECE_CHARACTERS, Alphabet, CharacterAlphabet
from workbench.tokenizer.fidelity import flag_on_sample
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.vocabulary import added_tokens

_PIECES_PER_STEP = 20_000


class Balance(NamedTuple):
    """Groups of words that take turns: the one whose tokens cost most chooses the next merge."""

    groups: Int32s
    costs: Int64s
    """Each word's group, and what each of its tokens costs that group."""
    after: int
    """How many merges all words choose together, before the groups take turns."""


class Parity(NamedTuple):
    """The languages of a parity-aware run, and what each word costs its language."""

    languages: tuple[str, ...]
    balance: Balance


class Trainer(ABC):
    """Learns a vocabulary. A step is one merge, one round of pruning, or one more word."""

    _marking = "none"
    """What its alphabet marks, unless the settings ask for ends of words."""

    def __init__(self, table: WordTable, settings: Settings) -> None:
        self.table = table
        self.settings = settings
        self.parity: Parity | None = None
        self.counting_seconds = 0.0
        self._seconds = 0.0
        self._allows: Callable[[bytes], bool] | None = settings.allows if settings.ban else None
        """The test that a token's bytes must pass for it to be learned, if there is one."""

    @abstractmethod
    def set_up(self) -> Job[None]:
        """Do everything that comes before the first step."""

    @property
    @abstractmethod
    def is_finished(self) -> bool:
        """Whether the size is reached, or the corpus has run out."""

    @property
    @abstractmethod
    def progress(self) -> Progress:
        """How far training has come."""

    def advance(self, steps: int | None = None) -> Job[None]:
        """Take so many steps, or all that are left.

        If the job is closed before it ends, the trainer can only `conclude`.
        """
        return self.timed(self._advance(steps))

    @abstractmethod
    def snapshot(self) -> Tokenizer:
        """Return what has been learned so far. Further training does not change it."""

    def conclude(self) -> Job[Tokenizer]:
        """Return the tokenizer with its record, even if the run was stopped early."""
        was_finished = self.is_finished
        tokenizer = yield from self.timed(self._conclude())
        size, wanted = tokenizer.vocab_size, self.settings.vocab_size
        reached = f"at {size:,} of {wanted:,} tokens"
        shortfall = None
        if not was_finished:
            shortfall = self._stop_notice(reached)
        elif size < wanted:
            shortfall = f"The corpus ran out {reached}: {self._exhausted()}."
            if self.settings.min_frequency > 1:
                shortfall += " To go on, lower the minimum frequency (--min-frequency 1)."
        assert tokenizer.record is not None
        has_unknown = bool(tokenizer.record.unknown[-1:].any())
        record = replace(
            tokenizer.record,
            seconds=self.counting_seconds + self._seconds,
            counting_seconds=self.counting_seconds,
            was_stopped=not was_finished,
            shortfall=shortfall,
            overlap=self.table.overlap,
            sample_flag=flag_on_sample(tokenizer.engine, self.table.sample, has_unknown),
        )
        tokenizer = replace(tokenizer, record=record)
        return _padded(tokenizer, record, self.settings.multiple_of or 1)

    def lesson(self) -> Job[Lesson]:
        """Train on a small corpus, and show each step. A family that has a lesson overrides it."""
        raise NotImplementedError

    def timed(self, job: Job[T]) -> Job[T]:
        """Run a job and count its time as training, without the pauses between its steps."""
        with closing(job):
            while True:
                started = time.perf_counter()
                try:
                    progress = next(job)
                except StopIteration as end:
                    result: T = end.value
                    return result
                finally:
                    self._seconds += time.perf_counter() - started
                yield progress

    @abstractmethod
    def _advance(self, steps: int | None) -> Job[None]: ...

    @abstractmethod
    def _exhausted(self) -> str:
        """Return a clause that says what the corpus ran out of."""

    def _choose_alphabet(self) -> Job[Alphabet]:
        """Choose the commonest characters, until they cover the share of text that is asked for."""
        settings, counts = self.settings, (yield from _count_characters(self.table))
        is_prefixed = settings.pipeline.spaces == "prefixed"
        if is_prefixed:
            # SentencePiece's files cannot hold NUL.
            counts[0] = 0
        present = np.flatnonzero(counts > 0)
        commonest = present[np.argsort(-counts[present], kind="stable")]
        covered_before = np.cumsum(counts[commonest]) - counts[commonest]
        chosen = commonest[covered_before < (settings.character_coverage or 1) * counts.sum()]
        spells_bytes = bool(settings.byte_fallback and settings.pruning)
        required = " " * is_prefixed + BYTE_PIECE_CHARACTERS * spells_bytes
        alphabet = CharacterAlphabet(
            np.union1d(chosen, unicode.code_points(required)).astype(np.int32),
            settings.end_of_word or self._marking,
            byte_fallback=bool(settings.byte_fallback),
            fuses_unknown=is_prefixed,
        )
        what = "the bytes and " * alphabet.byte_fallback + "this corpus's characters"
        settings.require_room_for(alphabet.size, f"{what} (a lower character coverage needs fewer)")
        return alphabet

    def _read_symbols(self, alphabet: Alphabet) -> Job[list[tuple[Ragged, Int64s]]]:
        """Return the table's words as symbols, in parts, each with its words' counts."""
        parts = []
        for words, weights, done in self.table.in_parts():
            parts.append((alphabet.symbols(words), weights))
            yield Progress("Reading characters", done)
        return parts

    def _allowed(self, alphabet: Alphabet, pieces: Ragged) -> Job[Ragged]:
        """Return the pieces, which are rows of symbols, that may be learned."""
        if self._allows is None:
            return pieces
        is_allowed: list[bool] = []
        for start in range(0, len(pieces), _PIECES_PER_STEP):
            some = pieces.rows(start, start + _PIECES_PER_STEP).compact()
            is_allowed += map(self._allows, alphabet.spell(some).data.as_bytes())
            yield Progress("Leaving out banned tokens", start / len(pieces))
        return pieces.take(np.flatnonzero(is_allowed))

    def _conclude(self) -> Job[Tokenizer]:
        yield from ()
        return self.snapshot()

    def _stop_notice(self, reached: str) -> str:
        return f"Training was stopped {reached}."

    def _tokenizer(self, model: SymbolModel, record: TrainingRecord | None) -> Tokenizer:
        """Join a model with the steps and the special tokens that the settings ask for."""
        settings = self.settings
        first = 0 if settings.special_position == "first" else len(model)
        ids = {text: first + place for place, text in enumerate(settings.added_tokens)}
        spec = Spec.of(
            settings.pipeline, model, added_tokens(ids, settings.unknown), settings.algorithm
        )
        if settings.add_start or settings.add_end or {*settings.roles.values()} != {None}:
            spec = spec.with_roles(settings.add_start, settings.add_end, **settings.roles)
        spec = chat.with_template(spec, settings.chat_template).with_max_length(settings.max_length)
        return Tokenizer(spec, record)

    def _record(
        self, sizes: Int64s, tokens: Int64s, unknown: Int64s, steps: dict[str, NDArray[Any]]
    ) -> TrainingRecord:
        settings = self.settings.as_json()
        return TrainingRecord(settings, self.table.totals, sizes, tokens, unknown, steps)


def _padded(tokenizer: Tokenizer, record: TrainingRecord, multiple: int) -> Tokenizer:
    """Fill a tokenizer that fell short up to a multiple. Each size of its history grows alike."""
    if not (count := -tokenizer.vocab_size % multiple):
        return tokenizer
    steps = {name: it + count if name == "size" else it for name, it in record.steps.items()}
    filled = f"{record.shortfall} Reserved tokens fill it up to {tokenizer.vocab_size + count:,}."
    record = replace(record, sizes=record.sizes + count, steps=steps, shortfall=filled)
    return replace(tokenizer, spec=tokenizer.spec.padded_to(multiple), record=record)


def _count_characters(table: WordTable) -> Job[Int64s]:
    """Count each code point in the training text, up to the highest that occurs."""
    counts = np.zeros(1, np.int64)
    for words, weights, done in table.in_parts():
        codes = unicode.code_points(words.values.tobytes().decode())
        lengths = words.sums(words.values & 0xC0 != 0x80)
        counts = np.pad(counts, (0, max(int(codes.max(initial=0)) + 1 - len(counts), 0)))
        np.add.at(counts, codes, np.repeat(weights[:, TRAINING], lengths))
        yield Progress("Counting characters", done)
    return counts
