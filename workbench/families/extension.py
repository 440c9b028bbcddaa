"""Extending a tokenizer keeps every old id, and gives new tokens the ids after them.

The characters that it lacks come first. Each family then learns longer tokens in its own way.
"""

import re
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, cast

import numpy as np
from msgspec import structs

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int32s, Int64s
from workbench.base.wording import counted, percentage
from workbench.families.catalogue import ALGORITHMS
from workbench.families.measuring import count_tokens
from workbench.families.options import OptionError
from workbench.families.settings import Settings
from workbench.families.trainer import Trainer
from workbench.text.batches import TRAINING
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged, concatenate, empty_rows, one_to_a_row, ragged_bytes
from workbench.text.splits import SUPERWORD_PATTERN, is_superword, pattern_for
from workbench.text.splitters import Metaspace, PrefixSpace, Split, WhitespaceSplit, WordStarts
from workbench.text.traced import Text
from workbench.tokenizer.alphabets import UNKNOWN, bytes_of_piece
from workbench.tokenizer.id_map import IdMap, Parent
from workbench.tokenizer.model import NewTokens, SymbolModel
from workbench.tokenizer.reach import texts_of
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

OWN_OPTIONS = (
    *("min_frequency", "max_token_length", "ties", "score", "ban", "global_merges"),
    *("held_out", "word_counts", "multiple_of"),
)
"""The settings that an extension does not take from its base."""

_ONLY_AT_SPACES = (Metaspace, PrefixSpace, WhitespaceSplit, WordStarts)
_USUAL_CUTS, _DIGIT = Split(pattern_for("sentencepiece")), re.compile(rb"\d")


@dataclass(frozen=True)
class Base:
    """A tokenizer that is to be extended, and its name. One that cannot be is refused."""

    tokenizer: Tokenizer
    name: str

    def __post_init__(self) -> None:
        self.tokenizer.own_model("extend", self.name)

    @property
    def model(self) -> SymbolModel:
        """The model that is extended."""
        return cast(SymbolModel, self.tokenizer.spec.model)

    def settings(self, add: int | None, **options: Any) -> Settings:
        """Return the settings of a run that adds so many tokens, with the base's pipeline."""
        for option, value in options.items():
            if value is not None and option not in OWN_OPTIONS:
                raise OptionError(
                    option,
                    f"An extension takes its {option.replace('_', '-')} from the tokenizer that it "
                    "extends, so leave that option out.",
                )
        if not (isinstance(add, Integral) and add >= 1):
            raise OptionError("add", "Say how many tokens to add: a whole number from 1 on.")
        algorithm, pipeline = self.tokenizer.algorithm, self.tokenizer.spec.pipeline
        if "byte_fallback" in ALGORITHMS[algorithm].options:
            options["byte_fallback"] = bool(self.model.alphabet.first_mergeable)
        normalizing = pipeline.normalizer.options
        # The record shows the nearest options, and the base's own pipeline splits the text.
        return Settings.from_options(
            algorithm=algorithm,
            vocab_size=self.tokenizer.vocab_size + add,
            pattern=pipeline.pattern,
            normalize=normalizing.form,
            lowercase=normalizing.lowercase,
            strip_accents=normalizing.strip_accents,
            special_tokens=pipeline.special_tokens,
            extends=self.name,
            **options,
        )

    def trainer(self, table: WordTable, settings: Settings) -> Trainer:
        """Return the trainer that goes on from the base's tokens."""
        trainer: Trainer = ALGORITHMS[self.tokenizer.algorithm].class_of("extender")(
            table, settings, self
        )
        return trainer


def at_named_size(tokenizer: Tokenizer, size: int | None) -> Tokenizer:
    """Return a tokenizer at a size. An extension at its old size is what it started from.

    Its history cannot give that, since every size of a history has all the characters.
    """
    parent = tokenizer.parent if tokenizer.record else None
    if not (parent and size == parent.id_map.old_size != tokenizer.history.min_size):
        return tokenizer if size is None else tokenizer.at_size(size)
    is_old = np.arange(tokenizer.vocab_size) < parent.id_map.old_size
    inherited = Parent(parent.name, parent.id_map.keeping(is_old), tokenizer.inherited_sources)
    return Tokenizer(tokenizer.spec.keeping(is_old), parent=inherited)


def with_savings(extended: Tokenizer) -> Tokenizer:
    """Return a measured extension with what it saves as its origin. Any other stays as it is."""
    record, parent = extended.record, extended.parent
    if not (record and parent and record.base_tokens and extended.vocab_size in record.sizes):
        return extended
    after = int(record.tokens[record.sizes == extended.vocab_size, record.judged_side].sum())
    added = counted(extended.vocab_size - parent.id_map.old_size, "token")
    origin = (
        f"Extending “{parent.name}” by {added} saves {percentage(1 - after / record.base_tokens)} "
        f"of the tokens on the {'training' if record.judged_side == TRAINING else 'held-out'} text."
    )
    return replace(extended, spec=extended.spec.configured(origin=origin))


class Extender(Trainer):
    """What the trainers of all extensions share."""

    def __init__(self, table: WordTable, settings: Settings, base: Base) -> None:
        super().__init__(table, settings)
        self._base, self._start = base, base.tokenizer
        """`_start` is the base with the characters that it lacked, once those are added."""
        self._allows = self._fits
        alphabet, spec = base.model.alphabet, base.tokenizer.spec
        texts = (it.text.replace(alphabet.space, " ") for it in spec.added_tokens)
        self._added_texts = {*map(bytes_of_piece if alphabet.of_bytes else str.encode, texts)}
        is_whole = all(isinstance(step, _ONLY_AT_SPACES) for step in spec.splitters)
        self._is_sentencepiece = is_whole and alphabet.marking == "none" and not alphabet.of_bytes
        longer = (it for it in texts_of(spec.vocabulary).values() if len(it) > 1)
        self._joins_digits = any(_DIGIT.search(it.encode()) for it in longer)

    def conclude(self) -> Job[Tokenizer]:
        tokenizer = yield from super().conclude()
        base, old_size = self._base, self._base.tokenizer.vocab_size
        new_ids = np.arange(old_size, tokenizer.vocab_size, dtype=np.int32)
        numbers = tokenizer.vocabulary.numbers_of(new_ids)
        numbers = numbers[numbers >= 0]
        spelled = self._spelled_before(cast(SymbolModel, tokenizer.spec.model), numbers)
        kept = one_to_a_row(np.arange(old_size, dtype=np.int32))
        rows = concatenate([kept, spelled, empty_rows(len(new_ids) - len(numbers))])
        record = cast(TrainingRecord, tokenizer.record)
        before, _ = yield from count_tokens(base.tokenizer, self.table)
        record = replace(record, base_tokens=int(before[record.judged_side]))
        return replace(tokenizer, record=record, parent=Parent(base.name, IdMap(old_size, rows)))

    @property
    def _model_at_start(self) -> Any:
        return self._start.spec.model

    @property
    def _room(self) -> int:
        """How many tokens there are to learn after the characters."""
        return max(self.settings.vocab_size - self._start.vocab_size, 0)

    def _fits(self, token: bytes) -> bool:
        """Return whether a token may be learned.

        A SentencePiece model does not split text. Yet its trainer let no token span two scripts or
        join a letter to punctuation, and may have kept digits apart. New tokens keep to that too.
        """
        if self._is_sentencepiece and (
            len(_USUAL_CUTS.split(Text(token))[1] or ()) > 1
            or (_DIGIT.search(token) and not self._joins_digits)
        ):
            return False
        if self.settings.pattern == SUPERWORD_PATTERN and not is_superword(token):
            return False
        return token not in self._added_texts and self.settings.allows(token)

    def _add_characters(self) -> Job[None]:
        """Add the characters that the base lacks, the commonest first."""
        model, counts = self._base.model, Counter[int]()
        known, total = model.character_keys, 1
        for words, weights, done in self.table.in_parts():
            keys = model.alphabet.keys_in(words)
            times, is_new = weights[:, TRAINING].repeat(keys.lengths), ~np.isin(keys.values, known)
            distinct, places = np.unique(keys.values[is_new], return_inverse=True)
            counts.update(
                dict(zip(distinct.tolist(), np.bincount(places, times[is_new]), strict=True))
            )
            total += int(times.sum())
            yield Progress("Counting characters", done)
        least = max(self.settings.min_frequency, 1)
        # A character of one byte is no cheaper than its fallback, and not every file can hold NUL.
        lowest = 0x80 if model.alphabet.first_mergeable else 1
        lacking = [key for key, count in counts.most_common() if count >= least and key >= lowest]
        chosen = np.array(lacking[: self._room], np.int64)
        scores = np.log([counts[key] / total for key in chosen.tolist()])
        self._start = self._with(one_to_a_row(chosen), np.maximum(scores, model.precedence.min()))

    def _with(self, keys: Ragged, scores: Floats) -> Tokenizer:
        """Return the tokenizer so far with more tokens, which are given as rows of keys."""
        start = self._start
        new = NewTokens(keys, start.vocab_size + np.arange(len(keys), dtype=np.int32), scores)
        model = self._model_at_start.changed(start.vocabulary.ordinary_ids, new)
        return self._tokenizer(model, None)

    def _tokenizer(self, model: SymbolModel, record: TrainingRecord | None) -> Tokenizer:
        base = self._base.tokenizer
        spec = structs.replace(base.spec, model=model).configured(origin="")
        return Tokenizer(spec, record, base.source_files)

    def _spelled_before(self, model: SymbolModel, numbers: Int32s) -> Ragged:
        """Return the ids into which the base splits each of these tokens, markers and all."""
        old, vocabulary = self._base.model, self._base.tokenizer.vocabulary
        rows = model.symbols_of(numbers)
        distinct, places = np.unique(rows.values, return_inverse=True)
        keys = model.alphabet.keys[distinct]
        symbols = np.where(
            np.isin(keys, old.alphabet.keys), old.alphabet.keys.searchsorted(keys), UNKNOWN
        )
        by_symbol = one_to_a_row(symbols.astype(np.int32))
        if old.alphabet.first_mergeable:
            characters = model.alphabet.file_pieces(one_to_a_row(distinct))
            by_symbol = old.alphabet.symbols(ragged_bytes(characters))
        found = old.split_symbols(Ragged(places, rows.bounds).expanded(by_symbol))
        found = found.keeping((found.values != UNKNOWN) | (vocabulary.unknown_id is not None))
        return Ragged(vocabulary.ids_of(found.values), found.bounds)


class ListExtender(Extender):
    """Extends a model that lists its tokens. The history then has its sizes, but no steps."""

    def snapshot(self) -> Tokenizer:
        nothing = np.zeros((0, 2), np.int64)
        return replace(self._start, record=self._record(nothing[:, 0], nothing, nothing, {}))

    @abstractmethod
    def _learned(self) -> Job[tuple[Ragged, Floats]]:
        """Return the new tokens, the best first, as rows of symbols, and any scores they have."""

    def _conclude(self) -> Job[Tokenizer]:
        rows, scores = yield from self._learned()
        keys: Int64s = self._model_at_start.alphabet.keys[rows.values]
        extended = self._with(Ragged(keys, rows.bounds), scores)
        record = cast(TrainingRecord, self.snapshot().record)
        for each in (self._start, extended):
            counts = yield from count_tokens(each, self.table)
            record = record.with_measurement(each.vocab_size, *counts)
        return replace(extended, record=record)
