"""Extending a byte-level BPE goes on merging from its tokens, and keeps every old id."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, cast

import msgspec
import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.families.bpe.model import Bpe
from workbench.families.bpe.trainer import ByteBpeTrainer
from workbench.families.options import OptionError
from workbench.families.settings import Settings
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

_ALLOWED_OPTIONS = (
    "min_frequency",
    "max_token_length",
    "ties",
    "held_out",
    "word_counts",
    "global_merges",
)


@dataclass(frozen=True)
class Extension:
    """A tokenizer that is to be extended. Its tokens are the symbols that merging starts from."""

    base: Tokenizer
    name: str
    first_mergeable = 0

    @classmethod
    def of(cls, tokenizer: Tokenizer, name: str) -> Self:
        """Refuse a tokenizer that cannot be extended."""
        if not isinstance(tokenizer.spec.model, SymbolModel):
            reason = f"Its pipeline cannot be reproduced exactly. {tokenizer.origin}"
        elif tokenizer.algorithm != "byte-bpe":
            reason = (
                f"It is a {tokenizer.algorithm} tokenizer, and only byte-level BPE can be extended."
            )
        else:
            return cls(tokenizer, name)
        raise WorkbenchError(f"Cannot extend {name}. {reason}")

    @property
    def model(self) -> Bpe:
        """The model that is extended."""
        return cast(Bpe, self.base.spec.model)

    def settings(self, add: int | None, **options: Any) -> Settings:
        """Return the settings of a run that adds so many tokens, with the base's pipeline."""
        for option, value in options.items():
            if value is not None and option not in _ALLOWED_OPTIONS:
                raise OptionError(
                    option,
                    f"An extension takes its {option.replace('_', '-')} from the tokenizer that it "
                    "extends, so leave that option out.",
                )
        if not (isinstance(add, Integral) and add >= 1):
            raise OptionError("add", "Say how many tokens to add: a whole number from 1 on.")
        pipeline = self.base.spec.pipeline
        normalizing = pipeline.normalizer.options
        # The record shows the nearest options, and the base's own pipeline splits the text.
        return Settings.from_options(
            algorithm=self.base.algorithm,
            vocab_size=self.base.vocab_size + add,
            pattern=pipeline.pattern,
            normalize=normalizing.form,
            lowercase=normalizing.lowercase,
            strip_accents=normalizing.strip_accents,
            special_tokens=pipeline.special_tokens,
            extends=self.name,
            **{option: options.get(option) for option in _ALLOWED_OPTIONS},
        )

    def trainer(self, table: WordTable, settings: Settings) -> "ExtendingTrainer":
        """Return the trainer that goes on from the base."""
        return ExtendingTrainer(table, settings, self)

    @property
    def symbol_sizes(self) -> Int64s:
        """The length of each of the base's tokens, in bytes."""
        return self.model.rules.lengths[: self.model.symbol_count]

    def symbols(self, words: Ragged) -> Ragged:
        """Return words as the base splits them. A whole-word token is in no pair: it is unknown."""
        tokens = self.model.split_words(words).tokens
        tokens.values[tokens.values >= self.model.symbol_count] = UNKNOWN
        return tokens


class ExtendingTrainer(ByteBpeTrainer):
    """Trains byte-level BPE, with another tokenizer's tokens as its starting symbols."""

    def __init__(self, table: WordTable, settings: Settings, extension: Extension) -> None:
        super().__init__(table, settings)
        self._extension = extension

    def set_up(self) -> Job[None]:
        self.alphabet = self._extension.model.alphabet
        base = self._extension.base
        yield from self._start_from(
            self._extension, base.vocab_size - self._extension.model.symbol_count
        )

    def _model(self) -> Bpe:
        """Return the extended model. Old ids stay, and new tokens take the ids after them."""
        base = self._extension.base
        new_ids = base.vocab_size + np.arange(len(self._engine), dtype=np.int32)
        ids = np.append(base.vocabulary.ordinary_ids, new_ids)
        return self._extension.model.extended(self._engine.pairs, ids)

    def _tokenizer(self, model: SymbolModel, record: TrainingRecord | None) -> Tokenizer:
        base = self._extension.base
        spec = msgspec.structs.replace(base.spec, model=model).configured(origin="")
        return Tokenizer(spec, record, base.source_files)
