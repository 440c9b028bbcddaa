"""Which id each token has."""

import numpy as np

from workbench.errors import WorkbenchError
from workbench.kernels import Int32s


class IdLayout:
    """Reserved tokens go by their place in `Reserved`, and ordinary ones by their number."""

    def __init__(self, reserved: int, ordinary: int, *, first: bool, published: Int32s | None):
        """`published` has the reserved tokens' ids and then the ordinary ones', at the full size.

        A smaller size keeps their order, and closes the gaps.
        """
        size = reserved + ordinary
        ids = np.roll(np.arange(size, dtype=np.int32), 0 if first else reserved)
        if published is not None:
            if published.shape[0] < size:
                raise WorkbenchError("Some tokens have no id.")
            ids[np.argsort(published[:size])] = np.arange(size)
        self.reserved: list[int] = ids[:reserved].tolist()
        self.ordinary: Int32s = ids[reserved:]
        self.numbers = np.empty(size, np.int32)
        """By id: an ordinary token's number, or else its place less the count of reserved ones."""
        self.numbers[ids] = np.arange(-reserved, ordinary)
