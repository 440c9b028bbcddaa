"""An entry is one row of a comparison: a tokenizer at one size, which is loaded only if need be."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from workbench.analysis.comparison.measurement import Text
from workbench.base.jobs import Job
from workbench.families.catalogue import ALGORITHMS
from workbench.tokenizer.record import Role, Source
from workbench.tokenizer.tokenizer import Tokenizer

PUBLISHED = "Published"
T = TypeVar("T")


def _afresh(key: str, measure: Callable[[], Job[Any]], revive: Callable[[Any], T]) -> Job[T]:
    return revive((yield from measure()))


@dataclass(frozen=True)
class Entry:
    """Two entries are equal if they have the same figures, whatever their names and tags."""

    identity: Hashable
    size: int
    name: str = field(compare=False)
    algorithm: str = field(compare=False)
    load: Callable[[], Tokenizer] = field(compare=False)
    settings: dict[str, Any] | None = field(default=None, compare=False)
    """The settings of its training, or None if it was imported."""
    sources: Sequence[Source] = field(default=(), compare=False)
    tags: Sequence[str] = field(default=(), compare=False)
    rerun: Callable[[Tokenizer], str] = field(default=lambda it: it.origin, compare=False)
    """The function that says how to get the tokenizer again."""
    remember: Callable[..., Job[Any]] = field(default=_afresh, compare=False)
    """The function that stores figures. It takes the last three arguments of `Project.measure`."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A table looks each entry up thousands of times."""
        return hash((self.identity, self.size))

    @classmethod
    def of(cls, name: str, tokenizer: Tokenizer) -> "Entry":
        """Return the entry for a tokenizer in memory."""
        settings, sources = (
            tokenizer.record.settings if tokenizer.record else None,
            tokenizer.sources,
        )
        size = tokenizer.vocab_size
        return cls(name, size, name, tokenizer.algorithm, lambda: tokenizer, settings, sources)

    @property
    def algorithm_label(self) -> str:
        """The algorithm's name on screen."""
        known = ALGORITHMS.get(self.algorithm)
        return known.label if known else self.algorithm

    @property
    def family(self) -> str:
        """The algorithm of a tokenizer that was trained here. All others are one family."""
        return self.algorithm_label if self.settings else PUBLISHED

    @property
    def recipe(self) -> Hashable:
        """A value that is equal for entries which differ only in size."""
        if not self.settings:
            return self.identity
        texts = [(it.sha256, it.weight, it.role) for it in self.sources]
        return repr([self.settings | {"vocab_size": 0}, texts])

    def has_seen(self, text: Text) -> bool:
        """Return whether it, or what it extends, was trained on the measured part of a text."""
        return bool(self._sources_of(text)) and self.identity not in text.unseen_by

    def held_out_of(self, text: Text) -> Job[tuple[float, str]]:
        """Return the share of a text that its training left out, and any warning about it."""

        def own_part() -> Job[tuple[float, str]]:
            yield from ()
            return (record.held_out, record.flattery) if (record := self.load().record) else (0, "")

        if not (sources := self._sources_of(text)):
            return 0, ""
        own, flattery = yield from self.remember(
            "held-out part", own_part, lambda it: (float(it[0]), str(it[1]))
        )
        return min(own if it.role == Role.TRAINING else it.held_out for it in sources), flattery

    def _sources_of(self, text: Text) -> list[Source]:
        def has_file(source: Source) -> bool:
            return any(Path(a).is_relative_to(b) for a in text.files for b in source.files)

        used = (it for it in self.sources if it.role != Role.CHECK)
        return [it for it in used if it.sha256 == text.sha256 or has_file(it)]
