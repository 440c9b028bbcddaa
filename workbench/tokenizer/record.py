"""What a training run knows beyond the vocabulary."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int64s
from workbench.reports.flags import flag_of_loss
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.text.totals import TextTotals


@dataclass(frozen=True)
class TrainingRecord:
    settings: dict[str, Any]
    totals: tuple[TextTotals, TextTotals]
    """Of the training text and of the held-out text."""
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

    @property
    def judged_side(self) -> int:
        """Figures are for held-out text where there is some."""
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
    def warnings(self) -> list[str]:
        found = [self.shortfall] if self.shortfall else []
        if (share := self.settings["held_out"]) and self.judged_side == TRAINING:
            found.append(f"No passage fell into the held-out share of {100 * share:g}%.")
        if "language" in self.steps and not any(self.steps["language"][-1:]):
            found.append("No merge was parity-aware: there were no more than the global ones.")
        return found

    def bytes_per_token(self, size: int) -> float | None:
        """Absent if the text was not measured at that size."""
        tokens = self.tokens[self.sizes == size, self.judged_side].sum()
        return float(self.totals[self.judged_side].bytes / tokens) if tokens else None

    def flag(self, size: int) -> str:
        """The sign for the figures at this size. Unknown tokens may earn a graver one."""
        row = min(int(self.sizes.searchsorted(size)), len(self.sizes) - 1)
        unknown, tokens = (
            each[row : row + 1, self.judged_side].sum() for each in (self.unknown, self.tokens)
        )
        return max(self.sample_flag, flag_of_loss(unknown / max(tokens, 1)))

    def cut(self, size: int, *, largest: int, steps: int | None) -> "TrainingRecord":
        """For a tokenizer of `size` that still has the sizes up to `largest`."""
        rows = int(np.searchsorted(self.sizes, largest, side="right"))
        return replace(
            self,
            settings=self.settings | {"vocab_size": size},
            trained_to=self.trained_to or self.settings["vocab_size"],
            sizes=self.sizes[:rows],
            tokens=self.tokens[:rows],
            unknown=self.unknown[:rows],
            steps={name: column[:steps] for name, column in self.steps.items()},
            shortfall=None,
        )

    def with_measurement(self, size: int, tokens: Int64s, unknown: Int64s) -> "TrainingRecord":
        if size in self.sizes:
            return self
        row = int(self.sizes.searchsorted(size))
        return replace(
            self,
            sizes=np.insert(self.sizes, row, size),
            tokens=np.insert(self.tokens, row, tokens, axis=0),
            unknown=np.insert(self.unknown, row, unknown, axis=0),
        )
