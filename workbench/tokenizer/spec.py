"""A spec is the plain, frozen value that says all that a tokenizer does.

Training and importing make one. Encoding, exporting and storing read one.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import NormalizerStep
from workbench.text.offsets import Convention
from workbench.text.pipeline import Pipeline
from workbench.text.splitters import SplitterStep
from workbench.tokenizer.decoders import Concatenate, Decoder, JoinWords, StripPrefix
from workbench.tokenizer.model import Model, SymbolModel
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.template import Template
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken, Vocabulary, reserved_names


class Config(Struct, frozen=True, omit_defaults=True):
    """What is known about a tokenizer but changes no id."""

    roles: Roles | None = None
    """The roles of the special tokens, unless they are the usual ones for their names."""
    origin: str = ""
    """Where an import came from, or what an extension or an edit saved and changed."""
    handed_on: dict[str, Any] = {}
    """Settings from an import's files, such as its chat template, that exports repeat."""
    class_settings: dict[str, Any] = {}
    """Its class in transformers, with that class's options. They hold while the steps stay."""
    batching: dict[str, Any] = {}
    """The padding and truncation in an import's tokenizer.json, which exports repeat too."""


class Spec(Struct, frozen=True, dict=True):
    """A tokenizer's steps in the order that they apply, and its added tokens by ascending id."""

    algorithm: str
    normalizers: tuple[NormalizerStep, ...]
    splitters: tuple[SplitterStep, ...]
    model: Model
    added_tokens: tuple[AddedToken, ...]
    decoder: Decoder
    template: Template = Template()
    offsets: Convention = "whole"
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
            offsets=pipeline.convention,
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The tokens by id."""
        return Vocabulary(self.added_tokens, self.model)

    @cached_property
    def pipeline(self) -> Pipeline:
        """The steps from text to words, ready to run."""
        added = tuple(token.to_find for token in self.added_tokens if token.is_found)
        return Pipeline(Normalizer(self.normalizers), self.splitters, added, self.offsets)

    @cached_property
    def found_ids(self) -> Int32s:
        """The ids of the pipeline's added tokens."""
        return np.array([token.id for token in self.added_tokens if token.is_found], np.int32)

    @property
    def roles(self) -> Roles:
        """What a language model uses each special token for."""
        return self.config.roles or Roles.usual(self.vocabulary)

    def configured(self, **changes: Any) -> Self:
        """Return a copy in which these fields of the config are changed."""
        return structs.replace(self, config=structs.replace(self.config, **changes))

    def with_roles(
        self, add_start: bool | None = None, add_end: bool | None = None, **tokens: Any
    ) -> Self:
        """Return a copy with other roles, that adds the start and end tokens to texts or does not.

        What is `None` stays as it is, and an empty text unsets a role.
        """
        old, new = self.roles, self.roles.changed(self.vocabulary, **tokens)
        ends = list(self.template.ends)
        for at, (role, is_wanted) in enumerate({"start": add_start, "end": add_end}.items()):
            token = getattr(new, role)
            if is_wanted is False:
                ends[at] = None
            elif (ends[at] and token != getattr(old, role)) or (is_wanted and not ends[at]):
                if token is None and is_wanted:
                    raise WorkbenchError(
                        f"To add the {role} token, say which special token that is."
                    )
                ends[at] = token
        if (template := self.template.with_ends(*ends)) == self.template:
            return self.configured(roles=new)
        return structs.replace(self, template=template).configured(roles=new, class_settings={})

    def with_max_length(self, length: int | None) -> Self:
        """Return a copy that tells transformers how many tokens its model takes, if given."""
        stated = {"model_max_length": length} if length else {}
        return self.configured(handed_on=self.config.handed_on | stated)

    def with_remark(self, remark: str) -> Self:
        """Return a copy with a sentence added to its origin."""
        return self.configured(origin=f"{self.config.origin} {remark}".strip())

    def keeping(self, is_kept: NDArray[np.bool]) -> Self:
        """Return a copy with only some ids, which close up. Our own engine must run its model."""
        ids = np.where(is_kept, is_kept.cumsum() - 1, -1).astype(np.int32)
        model = cast(SymbolModel, self.model).changed(ids[self.vocabulary.ordinary_ids])
        kept = (it for it in self.added_tokens if is_kept[it.id])
        added = tuple(structs.replace(it, id=int(ids[it.id])) for it in kept)
        return structs.replace(self, model=model, added_tokens=added)

    def with_added(self, tokens: Iterable[AddedToken]) -> Self:
        """Return a copy with more added tokens, which replace any that have their ids."""
        # The lowest score leaves that of unknown text as it is, which libraries derive from it.
        is_scored = any(it.score is not None for it in self.added_tokens)
        least = float(cast(SymbolModel, self.model).precedence.min()) if is_scored else None
        by_id = {it.id: it for it in self.added_tokens}
        by_id |= {
            it.id: structs.replace(it, score=least)
            if it.score is None and it.kind is not Kind.ORDINARY
            else it
            for it in tokens
        }
        return structs.replace(self, added_tokens=tuple(by_id[at] for at in sorted(by_id)))

    def padded_to(self, multiple: int) -> Self:
        """Return a copy with as many reserved tokens at its end as make its size a multiple."""
        size = self.vocabulary.size
        names = reserved_names(-size % multiple, self.vocabulary.added_ids)
        return self.with_added(AddedToken(at, name) for at, name in enumerate(names, start=size))

    def resized(self, model: Model) -> Self:
        """Return a copy with its model at another size. The ids keep their order and close up."""
        old_count, count, tokens = len(self.model), len(model), self.added_tokens
        if model.ids is None:
            # `before` counts the ordinary tokens that precede each added one. An added token that
            # came after all of them still does.
            before = [token.id - place for place, token in enumerate(tokens)]
            ids = [at + (count if n == old_count else min(n, count)) for at, n in enumerate(before)]
        else:
            kept = model.ids[:count]
            tokens = tuple(it for it in tokens if it.kind is not Kind.ORDINARY or it.id in kept)
            ranks = np.append(kept, np.array([token.id for token in tokens], np.int32))
            ranks = ((np.bincount(ranks) > 0).cumsum(dtype=np.int32) - 1)[ranks]
            model, ids = model.with_ids(ranks[:count]), ranks[count:].tolist()
        moved = (structs.replace(it, id=n) for it, n in zip(tokens, ids, strict=True))
        return structs.replace(self, model=model, added_tokens=tuple(moved))
