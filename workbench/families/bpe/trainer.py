"""Training BPE. Training and encoding merge alike, so the engine knows every size's token count."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.families.bpe.model import Bpe
from workbench.families.extension import Extender
from workbench.families.merging.engine import MergeEngine
from workbench.families.merging.extension import TokensAsSymbols
from workbench.families.merging.trainer import MergeTrainer
from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet
from workbench.tokenizer.tokenizer import Tokenizer


def tokens_by_size(engine: MergeEngine) -> Int64s:
    """Return the tokens of the training and the held-out text, before and after each merge."""
    saved = np.column_stack([engine.merges["in_training"], engine.merges["in_held_out"]])
    return np.cumsum(np.vstack([engine.starting_tokens, -saved]), axis=0)


class BpeTrainer(MergeTrainer):
    """Trains BPE on characters. Its steps also have each merge's count `in_held_out`."""

    def snapshot(self) -> Tokenizer:
        tokens = tokens_by_size(self._engine)
        record = self._record(
            sizes=self._min_size + np.arange(len(tokens)),
            tokens=tokens,
            unknown=np.broadcast_to(self._engine.unknown, tokens.shape),
            steps=self._steps_of(self._engine),
        )
        return self._tokenizer(self._model(), record)

    def _steps_of(self, engine: MergeEngine) -> dict[str, NDArray[Any]]:
        return super()._steps_of(engine) | {"in_held_out": engine.merges["in_held_out"]}

    def _model(self) -> Bpe:
        return Bpe(self.alphabet, self._engine.pairs)

    def _advance(self, steps: int | None) -> Job[None]:
        return self._engine.advance(steps)


class ByteBpeTrainer(BpeTrainer):
    """Trains BPE on bytes."""

    def _choose_alphabet(self) -> Job[Alphabet]:
        yield from ()
        return ByteAlphabet()


class BpeExtender(Extender, BpeTrainer):
    """Goes on merging from a base's tokens. The new merges apply after all the old ones."""

    def set_up(self) -> Job[None]:
        yield from self._add_characters()
        model: Bpe = self._model_at_start
        others = self._start.vocab_size - model.symbol_count
        yield from self._start_from(TokensAsSymbols(model, model.symbol_count), others)

    def _model(self) -> Bpe:
        new_ids = self._start.vocab_size + np.arange(len(self._engine), dtype=np.int32)
        model: Bpe = self._model_at_start
        return model.extended(
            self._engine.pairs, np.append(self._start.vocabulary.ordinary_ids, new_ids)
        )
