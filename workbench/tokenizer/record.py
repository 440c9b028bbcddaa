"""A training record holds what a run knows beyond the vocabulary."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int64s
from workbench.base.wording import listed
from workbench.corpus.reading import DEFAULT_READING, Reading
from workbench.reports.flags import flag_of_loss
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.text.totals import TextTotals

TOLERATED_OVERLAP = 0.2


class Role(StrEnum):
    """A role says what a run uses a source for. An extension inherits the sources of its base."""

    TRAINING = "training"
    DEVELOPMENT = "development"
    CHECK = "check"
    INHERITED = "inherited"


@dataclass(frozen=True)
class Source:
    """A source is text that a run reads: files, a project's corpus, or documents in memory."""

    name: str = ""
    sha256: str = field(default="", repr=False)
    """The hash of its text, once that is known."""
    _: KW_ONLY
    files: tuple[str, ...] = field(default=(), repr=False)
    reading: Reading = field(default=DEFAULT_READING, repr=False)
    bytes: int = 0
    weight: int = 1
    """How many times it counts in training. A project lists each corpus with 1."""
    share: float | None = field(default=None, repr=False)
    """The share of the bytes that it is to have. A run reaches that by taking samples."""
    language: str | None = field(default=None, repr=False)
    parallel_set: str | None = field(default=None, repr=False)
    role: Role = field(default=Role.TRAINING, repr=False)
    held_out: float = field(default=0, repr=False)
    """The share of an inherited source that its own run held out."""
    with_line_ends: bool = field(default=False, repr=False)
    """Whether the run keeps the line ends even if the text belongs to a parallel set."""

    @property
    def is_stored(self) -> bool:
        """Whether it is a corpus that a project holds as it is."""
        return bool(self.sha256) and not self.files and self.reading.sample is None

    def plain(self) -> "Source":
        """Return a copy without what a subclass adds."""
        return Source(**{each.name: getattr(self, each.name) for each in fields(Source)})


@dataclass(frozen=True)
class TrainingRecord:
    """A record holds the settings, sources and measurements of the run that made a tokenizer."""

    settings: dict[str, Any]
    totals: tuple[TextTotals, TextTotals]
    """The totals of the training text and of the held-out text."""
    sizes: Int64s
    """The ascending vocabulary sizes at which the text was measured."""
    tokens: Int64s
    unknown: Int64s
    """At each size, all tokens and the unknown ones: in the training, then the held-out text."""
    steps: dict[str, NDArray[Any]]
    """Columns with a row for each step of the history. The trainers say which they write."""
    seconds: float = 0
    counting_seconds: float | None = None
    """The part of `seconds` that went on reading and counting words."""
    trained_to: int | None = None
    """The size that the run aimed for, if this is another size of its history."""
    was_stopped: bool = False
    shortfall: str | None = None
    """Why the vocabulary has another size than was asked for."""
    sample_flag: str = ""
    """The flag that decoding a sample of the text earned at the end of the run."""
    base_tokens: int | None = None
    """How many tokens the judged text took before an extension."""
    overlap: float = 0
    """The share of the held-out text that also occurs in the training text."""
    sources: tuple[Source, ...] = ()
    """What the run read, with hashes. With `settings`, it is the plan that repeats the run."""

    @property
    def judged_side(self) -> int:
        """The side that figures are for: the held-out text if there is any."""
        return HELD_OUT if self.totals[HELD_OUT].bytes else TRAINING

    @property
    def held_out(self) -> float:
        """The share whose passages the run has surely not seen, or else 0."""
        is_known = self.judged_side == HELD_OUT and "longest_passage" not in self.settings
        return float(self.settings["held_out"]) if is_known else 0

    @property
    def held_out_share(self) -> float:
        """The share of the bytes that really was held out."""
        return self.totals[HELD_OUT].bytes / sum(side.bytes for side in self.totals)

    @property
    def transition(self) -> int | None:
        """The last size before tokens span words, or None if none does."""
        (later,) = np.nonzero(self.steps.get("spans_words", ()))
        return int(self.sizes[later[0]]) if len(later) else None

    @property
    def flattery(self) -> str:
        """A warning if near-duplicates make the held-out figures too good, or else nothing."""
        return (
            f"About {self.overlap:.0%} of the held-out text also occurs in the training text, "
            "which flatters its figures. Remove the corpus's duplicates first."
        ) * (self.overlap >= TOLERATED_OVERLAP)

    @property
    def warnings(self) -> list[str]:
        """What the user should know about how the run went."""
        found = [self.shortfall] if self.shortfall else []
        if (share := self.settings["held_out"]) and self.judged_side == TRAINING:
            found.append(f"No passage fell into the held-out share of {100 * share:g}%.")
        if "language" in self.steps and not any(self.steps["language"][-1:]):
            found.append("No merge was parity-aware: there were no more than the global ones.")
        if "spans_words" in self.steps and not (self.transition or self.trained_to or found):
            found.append("No token spans words: the size is not above the one where that begins.")
        return [*found, self.flattery] if self.flattery else found

    def bytes_per_token(self, size: int) -> float | None:
        """Return the compression at a size, or `None` if that size was not measured."""
        tokens = self.tokens[self.sizes == size, self.judged_side].sum()
        return float(self.totals[self.judged_side].bytes / tokens) if tokens else None

    def flag(self, size: int) -> str:
        """Return the sign for the figures at a size. Unknown tokens may earn a graver one."""
        row = min(int(self.sizes.searchsorted(size)), len(self.sizes) - 1)
        unknown, tokens = (
            each[row : row + 1, self.judged_side].sum() for each in (self.unknown, self.tokens)
        )
        return max(self.sample_flag, flag_of_loss(unknown / max(tokens, 1)))

    def cut(self, size: int, *, largest: int, steps: int | None) -> "TrainingRecord":
        """Return the record for a tokenizer of `size` that still has the sizes up to `largest`."""
        rows = int(np.searchsorted(self.sizes, largest, side="right"))
        settings = self.settings | {"vocab_size": size}
        if size % settings.get("multiple_of", 1):
            del settings["multiple_of"]
        return replace(
            self,
            settings=settings,
            trained_to=self.trained_to or self.settings["vocab_size"],
            sizes=self.sizes[:rows],
            tokens=self.tokens[:rows],
            unknown=self.unknown[:rows],
            steps={name: column[:steps] for name, column in self.steps.items()},
            shortfall=None,
        )

    def with_measurement(self, size: int, tokens: Int64s, unknown: Int64s) -> "TrainingRecord":
        """Return the record with the token counts at one more size."""
        if size in self.sizes:
            return self
        row = int(self.sizes.searchsorted(size))
        return replace(
            self,
            sizes=np.insert(self.sizes, row, size),
            tokens=np.insert(self.tokens, row, tokens, axis=0),
            unknown=np.insert(self.unknown, row, unknown, axis=0),
        )


def training_text(sources: Iterable[Source]) -> str:
    """Return the names and weights of the training sources as a phrase."""
    trained = (source for source in sources if source.role == Role.TRAINING)
    return listed([it.name + f" × {it.weight:,}" * (it.weight > 1) for it in trained], most=8)
