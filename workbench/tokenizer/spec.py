"""A spec is the plain, frozen value that says all that a tokenizer does.

Training and importing make one. Encoding, exporting and storing read one.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec import Struct, structs

from workbench.text.normalizer import NormalizerStep
from workbench.text.pipeline import Pipeline, SplitterStep
from workbench.tokenizer.decoders import Concatenate, Decoder, JoinWords, StripPrefix
from workbench.tokenizer.model import Model, SymbolModel
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.vocabulary import AddedToken, Vocabulary


class Config(Struct, frozen=True, omit_defaults=True):
    """What is known about a tokenizer but changes no id."""

    roles: Roles | None = None
    """The roles of the special tokens, unless they are the usual ones for their names."""
    origin: str = ""
    """Where an import came from, or what an extension saved and changed."""
    handed_on: dict[str, Any] = {}
    """Settings from an import's files, such as its chat template, that exports repeat."""


class Spec(Struct, frozen=True, dict=True):
    """A tokenizer's steps in the order that they apply, and its added tokens by ascending id."""

    algorithm: str
    normalizers: tuple[NormalizerStep, ...]
    splitters: tuple[SplitterStep, ...]
    model: Model
    added_tokens: tuple[AddedToken, ...]
    decoder: Decoder
    config: Config = Config()

    @classmethod
    def of(
        cls, pipeline: Pipeline, model: Model, added: Iterable[AddedToken], algorithm: str = ""
    ) -> Self:
        """Return the spec with a pipeline's steps, and the decoder that undoes them."""
        at_ends = isinstance(model, SymbolModel) and model.marks_word_ends
        decoders: dict[str, Decoder] = {"prefixed": StripPrefix(), "dropped": JoinWords(at_ends)}
        return cls(
            algorithm or model.algorithm,
            pipeline.normalizer.steps,
            pipeline.splitters,
            model,
            tuple(added),
            decoders.get(pipeline.spaces, Concatenate()),
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The tokens by id."""
        return Vocabulary(self.added_tokens, self.model)

    @cached_property
    def pipeline(self) -> Pipeline:
        """The steps from text to words, ready to run."""
        return Pipeline.of(self.normalizers, self.splitters, tuple(self.vocabulary.special_ids))

    @property
    def roles(self) -> Roles:
        """What a language model uses each special token for."""
        return self.config.roles or Roles.usual(self.vocabulary)

    def configured(self, **changes: Any) -> Self:
        """Return a copy in which these fields of the config are changed."""
        return structs.replace(self, config=structs.replace(self.config, **changes))

    def with_remark(self, remark: str) -> Self:
        """Return a copy with a sentence added to its origin."""
        return self.configured(origin=f"{self.config.origin} {remark}".strip())

    def resized(self, model: Model) -> Self:
        """Return a copy with its model at another size. The ids keep their order and close up."""
        old_count, count = len(self.model), len(model)
        if self.model.ids is None:
            # `before` counts the ordinary tokens that precede each added one. An added token that
            # came after all of them still does.
            before = [token.id - place for place, token in enumerate(self.added_tokens)]
            ids = [at + (count if n == old_count else min(n, count)) for at, n in enumerate(before)]
        else:
            added = np.array([token.id for token in self.added_tokens], np.int32)
            ranks = np.append(self.model.ids[:count], added)
            # An extension loses only its highest ids, which leaves no gap to close.
            if ranks.max() >= len(ranks):
                ranks = (np.bincount(ranks).cumsum(dtype=np.int32) - 1)[ranks]
            model, ids = model.with_ids(ranks[:count]), ranks[count:].tolist()
        moved = (structs.replace(it, id=n) for it, n in zip(self.added_tokens, ids, strict=True))
        return structs.replace(self, model=model, added_tokens=tuple(moved))
