"""Extending a byte-level BPE: merging goes on from its tokens, and every old id stays."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.families.bpe.model import Bpe
from workbench.families.bpe.trainer import ByteBpeTrainer
from workbench.families.settings import Settings
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import ByteAlphabet
from workbench.tokenizer.record import TrainingRecord
from workbench.tokenizer.tokenizer import Tokenizer

_FREE_OPTIONS = (
    "min_frequency",
    "max_token_length",
    "ties",
    "held_out",
    "word_counts",
    "global_merges",
)


def objection(tokenizer: Tokenizer) -> str | None:
    """Why it cannot be extended."""
    if tokenizer.limitation:
        return f"Its pipeline cannot be reproduced exactly. {tokenizer.basis.origin}"
    if not (isinstance(tokenizer, Bpe) and isinstance(tokenizer.alphabet, ByteAlphabet)):
        return f"It is a {tokenizer.algorithm} tokenizer, and only byte-level BPE can be extended."
    return None


@dataclass(frozen=True)
class Extension:
    """The tokenizer's tokens are the symbols that merging starts from."""

    base: Bpe
    name: str
    first_mergeable = 0

    @classmethod
    def of(cls, tokenizer: Tokenizer, name: str) -> Self:
        if reason := objection(tokenizer):
            raise WorkbenchError(f"Cannot extend {name}. {reason}")
        assert isinstance(tokenizer, Bpe)
        return cls(tokenizer, name)

    def settings(self, add: int | None, **options: Any) -> Settings:
        for option, value in options.items():
            if value is not None and option not in _FREE_OPTIONS:
                raise WorkbenchError(
                    f"An extension takes its {option.replace('_', '-')} from the tokenizer that it "
                    "extends, so leave that option out."
                )
        if not (isinstance(add, Integral) and add >= 1):
            raise WorkbenchError("Say how many tokens to add: a whole number from 1 on.")
        pipeline = self.base.pipeline
        return Settings.from_options(
            algorithm=self.base.algorithm,
            vocab_size=self.base.vocab_size + add,
            pattern=pipeline.pattern,
            normalize=pipeline.normalizer.form,
            lowercase=pipeline.normalizer.lowercase,
            strip_accents=pipeline.normalizer.strip_accents,
            special_tokens=pipeline.special_tokens,
            extends=self.name,
            **{option: options.get(option) for option in _FREE_OPTIONS},
        )

    def trainer(self, table: WordTable, settings: Settings) -> "ExtendingTrainer":
        return ExtendingTrainer(table, settings, self)

    @property
    def symbol_sizes(self) -> Int64s:
        return self.base.rules.lengths[: len(self.base.layout.ordinary)]

    def symbols(self, words: Ragged) -> Ragged:
        return self.base.split_words(words, None)[0]


class ExtendingTrainer(ByteBpeTrainer):
    def __init__(self, table: WordTable, settings: Settings, extension: Extension) -> None:
        super().__init__(table, settings)
        self._extension = extension

    def set_up(self) -> Job[None]:
        base = self._extension.base
        added = np.arange(base.vocab_size, self.settings.vocab_size)
        ids = np.concatenate([base.layout.reserved, base.layout.ordinary, added]).astype(np.int32)
        self.basis = base.basis._replace(published_ids=ids, origin="")
        yield from self._start_from(self._extension)

    def _model(self, record: TrainingRecord) -> Bpe:
        inherited = self._extension.base.pairs
        pairs = np.concatenate([inherited, self._engine.pairs])
        return Bpe(self.basis, record, pairs=pairs, inherited=len(inherited))
