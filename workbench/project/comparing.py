"""Tokenizers are measured alike here, on a corpus or a parallel set of the project."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from workbench.analysis.languages.tax import by_language
from workbench.analysis.metrics.catalogue import Metrics, measure_all
from workbench.analysis.metrics.curves import TokenCounts, count_at_sizes
from workbench.base.jobs import Job, Progress, T
from workbench.base.wording import as_size, listed
from workbench.corpus.parallel import ParallelText
from workbench.project.excerpts import AFFORDABLE
from workbench.project.items import Corpus, Experiment, ParallelSet
from workbench.project.project import Project
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.passages import held_out_only
from workbench.tokenizer.record import Role, Source
from workbench.tokenizer.tokenizer import Tokenizer


class Candidate:
    """A candidate is a tokenizer in a comparison, loaded only if its figures are not stored."""

    def __init__(
        self,
        project: Project,
        name: str,
        sources: Sequence[Source],
        subject: Experiment | Tokenizer,
        whole: "Candidate | None" = None,
    ) -> None:
        self.project, self.name, self.sources = project, name, sources
        self.whole = whole or self
        """The same tokenizer with all its history, if this is another size of it."""
        self.size = subject.vocab_size
        self._subject = subject
        self._experiment = subject if isinstance(subject, Experiment) else None
        self._known: dict[str, Any] = {}

    def at(self, sized: Tokenizer) -> "Candidate":
        """Return the candidate for another size of this tokenizer."""
        name = f"{self.name} at {sized.vocab_size:,}"
        return Candidate(self.project, name, self.sources, sized, self)

    def lend(self, tokenizer: Tokenizer) -> None:
        """Use the experiment's tokenizer, which has been loaded already."""
        self._subject = tokenizer

    def load(self) -> Tokenizer:
        """Return the tokenizer."""
        if isinstance(self._subject, Experiment):
            self._subject = self.project.load(self._subject)
        return self._subject

    def was_trained_on(self, corpus: Source) -> bool:
        """Return whether it, or what it extends, was made from this text."""
        return any(each.sha256 == corpus.sha256 for each in self.sources)

    def held_out_of(self, corpus: Source) -> float:
        """Return the share that it has never seen of a corpus that it was trained on."""
        record = self.load().record
        return min(
            record.held_out if record and each.role == Role.TRAINING else each.held_out
            for each in self.sources
            if each.sha256 == corpus.sha256
        )

    def remembered(
        self, key: str, measure: Callable[[Tokenizer], Job[Any]], revive: Callable[[Any], T]
    ) -> Job[T]:
        """Return the figures of a key, measured once. `revive` takes the JSON of `measure`."""
        if key not in self._known and self._experiment:
            self._known[key] = yield from self.project.measure(
                self._experiment, key, lambda: measure(self.load()), revive
            )
        elif key not in self._known:
            self._known[key] = revive((yield from measure(self.load())))
        known: T = self._known[key]
        return known


@dataclass(frozen=True)
class CorpusComparison:
    """This comparison measures several tokenizers on the same part of a corpus."""

    project: Project
    corpus: Corpus
    held_out: float
    """The least share that any of them held out, which lies within all the others."""
    trained_on_it: tuple[str, ...]
    """The names of those that have seen this part."""
    real_share: float = 0
    """The share of the bytes that are held out. Of a large corpus it is taken to be `held_out`."""

    @classmethod
    def among(cls, candidates: Sequence[Candidate], corpus: Corpus) -> Job["CorpusComparison"]:
        """Choose the part of a corpus that as few of the tokenizers as possible have seen."""
        shares = {}
        for candidate in candidates:
            yield Progress("Loading")
            if candidate.was_trained_on(corpus):
                shares[candidate.name] = candidate.held_out_of(corpus)
        least = min(filter(None, shares.values()), default=0)
        seen = tuple(name for name, share in shares.items() if not share)
        # A share of a mix of corpora may hold nothing of this one.
        comparison = cls(candidates[0].project, corpus, least, seen)
        size = 0
        for block in comparison._whole() if least else ():
            yield Progress("Reading", block.fraction)
            size += len(block.data) - block.data.count(DOCUMENT_END)
            if size and comparison._is_large:
                return replace(comparison, real_share=least)
        if size:
            return replace(comparison, real_share=size / corpus.bytes)
        return cls(comparison.project, corpus, 0, tuple(shares))

    @property
    def name(self) -> str:
        """A phrase that names the part."""
        part = f"the held-out {self.real_share:.1%} of " if self.held_out else ""
        sample = f"{as_size(AFFORDABLE.size)} of " * self._is_large
        return f"{sample}{part}“{self.corpus.name}”"

    @property
    def warning(self) -> str:
        """A sentence on the tokenizers that have seen the part, if any have."""
        names = listed([f"“{name}”" for name in self.trained_on_it], most=3)
        return f"This text was used to train {names}, which flatters the figures." * bool(names)

    def blocks(self) -> Iterator[Block]:
        """Yield the text of the part, or a sample of it if it is large."""
        return AFFORDABLE.draw(self._whole()) if self._is_large else self._whole()

    def metrics(self, candidate: Candidate) -> Job[Metrics]:
        """Return a tokenizer's metrics on the part."""
        return candidate.remembered(
            self._key("metrics"), lambda it: _metrics(it, self.blocks()), lambda it: Metrics(**it)
        )

    def curve(self, candidate: Candidate) -> Job[TokenCounts]:
        """Return a tokenizer's token counts on the part, at the sizes of its history."""
        return candidate.whole.remembered(
            self._key("curve"),
            lambda tokenizer: count_at_sizes(tokenizer, self.blocks()),
            lambda stored: TokenCounts(*stored),
        )

    @property
    def _is_large(self) -> bool:
        return self.corpus.bytes * (self.held_out or 1) > AFFORDABLE.size

    def _whole(self) -> Iterator[Block]:
        blocks = self.project.read([replace(self.corpus, weight=1)])
        return held_out_only(blocks, self.held_out) if self.held_out else blocks

    def _key(self, what: str) -> str:
        return f"{what} {self.corpus.sha256} {self.held_out} {AFFORDABLE.size}"


class LanguageComparison:
    """This comparison measures tokenizers on a parallel set, which is read when first needed."""

    def __init__(self, project: Project, chosen: ParallelSet) -> None:
        self.members = chosen.members
        self._read = partial(project.read_parallel, chosen)
        self._text: ParallelText | None = None
        contents = " ".join(f"{corpus.language} {corpus.sha256}" for corpus in self.members)
        self._hash = hashlib.sha256(contents.encode()).hexdigest()

    def text(self) -> Job[ParallelText]:
        """Return the set's text."""
        self._text = self._text or (yield from self._read())
        return self._text

    def metrics(self, candidate: Candidate) -> Job[dict[str, Metrics]]:
        """Return a tokenizer's metrics in each language."""
        return candidate.remembered(
            f"languages {self._hash}",
            lambda tokenizer: self._each(tokenizer, _metrics),
            lambda stored: {language: Metrics(**it) for language, it in stored.items()},
        )

    def curves(self, candidate: Candidate) -> Job[dict[str, TokenCounts]]:
        """Return a tokenizer's token counts in each language, at the sizes of its history."""
        return candidate.whole.remembered(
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
