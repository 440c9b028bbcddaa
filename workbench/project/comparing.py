"""Measuring tokenizers alike, on a corpus or a parallel set of the project."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from workbench.analysis.languages.tax import by_language
from workbench.analysis.metrics.catalogue import Metrics, measure_all
from workbench.analysis.metrics.measured_curves import TokenCounts, count_at_sizes
from workbench.base.jobs import Job, Progress
from workbench.base.wording import as_size, listed
from workbench.corpus.parallel import ParallelText
from workbench.project.corpora import Corpus, read_blocks
from workbench.project.database import Database
from workbench.project.entrants import Entrant
from workbench.project.operations import AFFORDABLE
from workbench.project.parallel_sets import read_set
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.passages import held_out_only
from workbench.tokenizer.tokenizer import Tokenizer


@dataclass(frozen=True)
class Trial:
    """The part of a corpus on which several tokenizers are measured."""

    database: Database
    corpus: Corpus
    held_out: float
    """If any held text out, the least such share, which lies within all the others."""
    trained_on_it: tuple[str, ...]
    """The names of those that have seen this part."""
    real_share: float = 0
    """The share of the bytes that are held out. Of a large corpus it is taken to be `held_out`."""

    @classmethod
    def among(cls, entrants: Sequence[Entrant], corpus: Corpus) -> Job["Trial"]:
        shares = {}
        for entrant in entrants:
            yield Progress("Loading")
            if entrant.was_trained_on(corpus):
                shares[entrant.name] = entrant.held_out_of(corpus)
        least = min(filter(None, shares.values()), default=0)
        seen = tuple(name for name, share in shares.items() if not share)
        # A share of a mix of corpora may hold nothing of this one.
        trial = cls(entrants[0].database, corpus, least, seen)
        size = 0
        for block in trial._whole() if least else ():
            yield Progress("Reading", block.fraction)
            size += len(block.data) - block.data.count(DOCUMENT_END)
            if size and trial._is_large:
                return replace(trial, real_share=least)
        if size:
            return replace(trial, real_share=size / corpus.bytes)
        return cls(trial.database, corpus, 0, tuple(shares))

    @property
    def name(self) -> str:
        part = f"the held-out {self.real_share:.1%} of " if self.held_out else ""
        sample = f"{as_size(AFFORDABLE.size)} of " * self._is_large
        return f"{sample}{part}“{self.corpus.name}”"

    @property
    def warning(self) -> str:
        names = listed([f"“{name}”" for name in self.trained_on_it], most=3)
        return f"This text was used to train {names}, which flatters the figures." * bool(names)

    def blocks(self) -> Iterator[Block]:
        return AFFORDABLE.draw(self._whole()) if self._is_large else self._whole()

    def metrics(self, entrant: Entrant) -> Job[Metrics]:
        return entrant.remembered(
            self._key("metrics"), lambda it: _metrics(it, self.blocks()), lambda it: Metrics(**it)
        )

    def curve(self, entrant: Entrant) -> Job[TokenCounts]:
        return entrant.whole.remembered(
            self._key("curve"),
            lambda tokenizer: count_at_sizes(tokenizer, self.blocks()),
            lambda stored: TokenCounts(*stored),
        )

    @property
    def _is_large(self) -> bool:
        return self.corpus.bytes * (self.held_out or 1) > AFFORDABLE.size

    def _whole(self) -> Iterator[Block]:
        blocks = read_blocks(self.database, [replace(self.corpus, weight=1)])
        return held_out_only(blocks, self.held_out) if self.held_out else blocks

    def _key(self, what: str) -> str:
        return f"{what} {self.corpus.sha256} {self.held_out} {AFFORDABLE.size}"


class LanguageTrial:
    """A parallel set, which is read when it is first needed."""

    def __init__(self, database: Database, members: Sequence[Corpus]) -> None:
        self.members = members
        self._database = database
        self._text: ParallelText | None = None
        contents = " ".join(f"{corpus.language} {corpus.sha256}" for corpus in members)
        self._hash = hashlib.sha256(contents.encode()).hexdigest()

    def text(self) -> Job[ParallelText]:
        self._text = self._text or (yield from read_set(self._database, self.members))
        return self._text

    def metrics(self, entrant: Entrant) -> Job[dict[str, Metrics]]:
        return entrant.remembered(
            f"languages {self._hash}",
            lambda tokenizer: self._each(tokenizer, _metrics),
            lambda stored: {language: Metrics(**it) for language, it in stored.items()},
        )

    def curves(self, entrant: Entrant) -> Job[dict[str, TokenCounts]]:
        return entrant.whole.remembered(
            f"language-curves {self._hash}",
            lambda tokenizer: self._each(tokenizer, count_at_sizes),
            lambda stored: {language: TokenCounts(*it) for language, it in stored.items()},
        )

    def _each(
        self, tokenizer: Tokenizer, measure: Callable[[Tokenizer, Iterator[Block]], Job[Any]]
    ) -> Job[dict[str, Any]]:
        text = yield from self.text()
        return (yield from by_language(text, lambda it: measure(tokenizer, text.sentences(it))))


def _metrics(tokenizer: Tokenizer, blocks: Iterator[Block]) -> Job[dict[str, Any]]:
    return asdict((yield from measure_all(tokenizer, blocks)))
