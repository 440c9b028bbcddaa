"""BPE's history. Encoding merges as training did, so one encoding gives the cost at every size."""

import numpy as np

from workbench.base.kernels import Int32s, Int64s, kernel
from workbench.families.merging.history import MergeHistory
from workbench.families.merging.model import MergeModel


class BpeHistory(MergeHistory):
    """Each merge adds one token."""

    def at_size(self, size: int) -> tuple[MergeModel, int]:
        return self.at_step(size - self.min_size)

    def tokens_saved(self, usage: Int64s) -> Int64s:
        made = usage[self.vocabulary.ordinary_ids]
        _add_to_parts(np.array(self.model.pairs, np.int32), made)
        return made[self.model.first_learned :]


@kernel
def _add_to_parts(pairs: Int32s, made: Int64s) -> None:
    """A token was made each time that it is given, and each time that it went into a later one."""
    first = len(made) - len(pairs)
    for rank in range(len(pairs) - 1, -1, -1):
        made[pairs[rank, 0]] += made[first + rank]
        made[pairs[rank, 1]] += made[first + rank]
