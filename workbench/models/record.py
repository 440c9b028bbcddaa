"""What a training run knows beyond the vocabulary."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.kernels import Int64s
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.text.totals import TextTotals


@dataclass(frozen=True)
class TrainingRecord:
    """The arrays have one row for each of the ascending vocabulary `sizes`."""

    settings: dict[str, Any]
    totals: tuple[TextTotals, TextTotals]
    """Of the training text and of the held-out text."""
    sizes: Int64s
    tokens: Int64s
    """The number of tokens in the training text and in the held-out text."""
    merge_counts: Int64s
    """How often the pair occurred whose merge gave the size; 0 for the first size."""
    seconds: float
    shortfall: str | None = None
    """Why the vocabulary is smaller than was asked for."""

    @property
    def judged_side(self) -> int:
        """Figures are for held-out text where there is some."""
        return HELD_OUT if self.totals[HELD_OUT].bytes else TRAINING

    @property
    def warnings(self) -> list[str]:
        found = [self.shortfall] if self.shortfall else []
        if (share := self.settings["held_out"]) and self.judged_side == TRAINING:
            found.append(f"No document fell into the held-out share of {100 * share:g}%.")
        return found

    @property
    def bytes_per_token(self) -> float:
        side = self.judged_side
        return self.totals[side].bytes / max(int(self.tokens[-1, side]), 1)

    def up_to(self, size: int) -> "TrainingRecord":
        rows = int(np.searchsorted(self.sizes, size, side="right"))
        return replace(
            self,
            settings=self.settings | {"vocab_size": size},
            sizes=self.sizes[:rows],
            tokens=self.tokens[:rows],
            merge_counts=self.merge_counts[:rows],
            shortfall=None,
        )
