"""The public `Tokenizer`: a spec, with the engine that runs it and the history behind it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast, final

import numpy as np
from msgspec import structs

from workbench.base.errors import WorkbenchError
from workbench.text.blocks import to_utf8
from workbench.text.splitters import Split
from workbench.tokenizer.encoding import Encoding, Variation
from workbench.tokenizer.engine import Engine
from workbench.tokenizer.history import History
from workbench.tokenizer.id_map import IdMap, Parent
from workbench.tokenizer.library import LibraryEngine, LibraryModel
from workbench.tokenizer.model import Model, SymbolModel
from workbench.tokenizer.native_engine import NativeEngine
from workbench.tokenizer.record import Role, Source, TrainingRecord
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.stages import Stages
from workbench.tokenizer.vocabulary import Vocabulary


@final
@dataclass(frozen=True, eq=False, repr=False)
class Tokenizer:
    """A trained or imported tokenizer. It never changes, and is safe to share between threads.

    >>> import workbench
    >>> tokenizer = workbench.train(texts=["low lower lowest"] * 2, vocab_size=259)
    >>> tokenizer.merges
    [('l', 'o'), ('lo', 'w'), ('Ġ', 'low')]
    >>> encoding = tokenizer.encode("low lower")
    >>> encoding.pieces, encoding.offsets
    (['low', 'Ġlow', 'e', 'r'], [(0, 3), (3, 7), (7, 8), (8, 9)])
    >>> tokenizer.decode(encoding.ids)
    'low lower'
    >>> tokenizer.at_size(257).encode("low").pieces
    ['lo', 'w']
    """

    spec: Spec
    record: TrainingRecord | None = None
    """What its training run recorded. An import has none."""
    source_files: tuple[Path, ...] = ()
    """The files that it was loaded from, which no export may replace. A project keeps none."""
    parent: Parent | None = None
    """What it was extended, trimmed or edited from."""

    def __repr__(self) -> str:
        model = self.spec.model
        kind = f"run by {model.library}" if isinstance(model, LibraryModel) else self.algorithm
        return f"<Tokenizer {kind}, {self.vocab_size:,} tokens>"

    @cached_property
    def engine(self) -> Engine:
        """The code that encodes and decodes: ours, or else the library that the model names."""
        if isinstance(model := self.spec.model, SymbolModel):
            return NativeEngine(self.spec, model)
        return LibraryEngine(self.spec, cast(LibraryModel, model))

    @cached_property
    def history(self) -> History[Any]:
        """The steps that made the vocabulary, and the other sizes that they give."""
        return self.spec.model.history(self.vocabulary, self.record)

    @property
    def vocabulary(self) -> Vocabulary:
        """The tokens by id."""
        return self.spec.vocabulary

    @property
    def algorithm(self) -> str:
        """The algorithm that trained it or, for an import, the nearest of ours."""
        return self.spec.algorithm

    @property
    def vocab_size(self) -> int:
        """The number of ids, special tokens included."""
        return self.vocabulary.size

    @property
    def merges(self) -> list[tuple[str, str]]:
        """The merged pairs in order, in the family's usual spelling. Not every family has any."""
        return self.spec.model.merges

    @property
    def origin(self) -> str:
        """Where an import came from, or what an extension or an edit saved and changed."""
        return self.spec.config.origin

    @property
    def id_map(self) -> IdMap | None:
        """How its ids follow from its parent's, if it has a parent."""
        return self.parent.id_map if self.parent else None

    @property
    def sources(self) -> tuple[Source, ...]:
        """The text that is known to have shaped it."""
        return known.sources if (known := self.record or self.parent) else ()

    @property
    def inherited_sources(self) -> tuple[Source, ...]:
        """Its `sources` as a child has them, so that no comparison takes them for new text."""
        own = self.record.held_out if self.record else 0
        return tuple(
            replace(
                it,
                files=(),
                role=Role.INHERITED,
                held_out=own if it.role == Role.TRAINING else it.held_out,
            )
            for it in self.sources
        )

    @property
    def bytes_per_token(self) -> float | None:
        """Compression measured during training, or None if this size was not measured."""
        return self.record.bytes_per_token(self.vocab_size) if self.record else None

    @property
    def flag(self) -> str:
        """The sign that goes with `bytes_per_token`: † if text is lost, * if it is changed."""
        return self.record.flag(self.vocab_size) if self.record else ""

    @property
    def held_out_share(self) -> float | None:
        """The share of the corpus's bytes that training held out, or None for an import."""
        return self.record.held_out_share if self.record else None

    def encode(
        self,
        text: str,
        *,
        specials_as_text: bool = False,
        dropout: float | None = None,
        longest_match: bool = False,
        alpha: float | None = None,
        seed: int | np.random.Generator | None = None,
        pair: str | None = None,
        add_special_tokens: bool = False,
    ) -> Encoding:
        """Split a text, and perhaps a second one, into tokens.

        With `add_special_tokens`, the template's tokens go around them, as a model expects.
        Special tokens that the text spells out get their own ids, unless `specials_as_text`.

        BPE can skip each merge with the probability `dropout`, or take the `longest_match` in
        place of merging. Unigram draws a split in proportion to its probability to the power
        `alpha`. The same `seed` gives the same draws.
        """
        variation = Variation.from_options(dropout, longest_match, alpha, seed)
        if variation and variation.name not in self.spec.model.variations:
            raise self.engine.lacks(variation.name)
        texts, encodings = [text], [self.engine.encode(to_utf8(text), specials_as_text, variation)]
        if pair is not None:
            texts.append(pair)
            encodings.append(self.engine.encode(to_utf8(pair), specials_as_text, variation))
        return self.spec.template.apply(
            encodings, texts, self.vocabulary, add_special_tokens=add_special_tokens
        )

    def stages(self, text: str) -> Stages:
        """Return a text as it is after each stage, from normalizing to decoding."""
        encoding, whole = self.encode(text), self.encode(text, add_special_tokens=True)
        return Stages(
            text,
            *self.engine.pre_tokens(text),
            encoding.pieces,
            whole.pieces,
            self.decode(encoding.ids),
        )

    def nbest(
        self, text: str, n: int, *, specials_as_text: bool = False
    ) -> list[tuple[Encoding, float]]:
        """Return Unigram's `n` most probable splits, each with its probability among all splits."""
        return self.engine.nbest(to_utf8(text), n, specials_as_text)

    def decode(self, ids: Iterable[int]) -> str:
        """Turn ids into text. Ids that stop inside a character give U+FFFD for it."""
        return self.engine.decode(ids).decode("utf-8", "replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        """Turn ids into UTF-8, which may stop inside a character."""
        return self.engine.decode(ids)

    def pieces(self, ids: Iterable[int]) -> list[str]:
        """Return the tokens with these ids, in their family's usual spelling."""
        return self.vocabulary.pieces(self.vocabulary.checked(ids))

    def at_size(self, size: int) -> "Tokenizer":
        """Return the tokenizer at another size of its history."""
        least, most = self.history.min_size, self.history.max_size
        is_whole = isinstance(size, int | np.integer)
        if not (is_whole and least <= size <= most):
            if least == most:
                raise self.engine.lacks("other sizes")
            raise WorkbenchError(
                f"This tokenizer has the sizes {least:,} to {most:,}, "
                f"not {f'{size:,}' if is_whole else repr(size)}."
            )
        return self if size == self.vocab_size else self._resized(*self.history.at_size(int(size)))

    def at_step(self, steps: int) -> "Tokenizer":
        """Return the tokenizer as it was after so many steps of its history."""
        return self._resized(*self.history.at_step(steps))

    def _resized(self, model: Model, steps: int | None) -> "Tokenizer":
        if model is self.spec.model:
            return self
        spec, record, parent = self.spec.resized(model), self.record, self.parent
        if parent and model.ids is not None:
            is_kept = np.zeros(self.vocab_size, np.bool)
            is_kept[model.ids[: len(model)]] = True
            is_kept[[it.id for it in self.vocabulary.added]] = True
            parent = replace(parent, id_map=parent.id_map.keeping(is_kept))
        if record:
            largest = model.history(spec.vocabulary, None).max_size
            record = record.cut(spec.vocabulary.size, largest=largest, steps=steps)
            if "spans_words" in record.steps and record.transition is None:
                spec = structs.replace(spec, splitters=(Split(record.settings["pattern"]),))
        # The report of an extension or an edit holds only for its own size.
        spec = spec.configured(origin="") if record or parent else spec
        return replace(self, spec=spec, record=record, parent=parent)

    def own_model(self, verb: str, name: str) -> SymbolModel:
        """Return the model, or refuse to `verb` a tokenizer that only its library can run."""
        if isinstance(self.spec.model, SymbolModel):
            return self.spec.model
        raise WorkbenchError(
            f"Cannot {verb} {name}. Its pipeline cannot be reproduced exactly. {self.origin}"
        )
