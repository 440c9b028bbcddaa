"""Which id each token has."""

from functools import cached_property

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int32s
from workbench.tokenizer.reserved import Reserved


class IdLayout:
    """Reserved tokens go by their place in `Reserved`, and ordinary ones by their number."""

    def __init__(self, reserved: Reserved, ordinary: int, published: Int32s | None) -> None:
        """`published` has the reserved tokens' ids and then the ordinary ones', at the full size.

        A smaller size keeps their order, and closes the gaps.
        """
        count = len(reserved.tokens)
        size = count + ordinary
        ids = np.roll(np.arange(size, dtype=np.int32), 0 if reserved.first else count)
        if published is not None:
            if published.shape[0] < size:
                raise WorkbenchError("Some tokens have no id.")
            ids[np.argsort(published[:size])] = np.arange(size)
        self.reserved: list[int] = ids[:count].tolist()
        self.by_name = dict(zip(reserved.tokens, self.reserved, strict=True))
        self.unknown = None
        if reserved.unknown is not None:
            self.unknown = self.reserved[reserved.tokens.index(reserved.unknown)]
        self.with_unknown: Int32s = np.append(ids[count:], np.int32(self.unknown or 0))
        """The ordinary ids, with a last row for `UNKNOWN`."""
        self.ordinary: Int32s = self.with_unknown[:-1]
        self.numbers = np.empty(size, np.int32)
        """By id: an ordinary token's number, or else its place less the count of reserved ones."""
        self.numbers[ids] = np.arange(-count, ordinary)


class SparseLayout(IdLayout):
    """Published ids that may lie far apart. What has a row for every id is made only on request."""

    def __init__(self, reserved: Reserved, published: Int32s) -> None:
        """`published` has the reserved tokens' ids and then the ordinary ones'."""
        count = len(reserved.tokens)
        self._size = int(published.max()) + 1
        self.by_name = dict(zip(reserved.tokens, published[:count].tolist(), strict=True))
        self.unknown = None if reserved.unknown is None else self.by_name[reserved.unknown]
        self.with_unknown = np.append(published[count:], np.int32(self.unknown or 0))
        self.ordinary = self.with_unknown[:-1]

    @cached_property
    def numbers(self) -> Int32s:  # type: ignore[override]
        """By id: an ordinary token's number, or else -1."""
        numbers = np.full(self._size, -1, np.int32)
        numbers[self.ordinary] = np.arange(len(self.ordinary))
        return numbers

    @cached_property
    def reserved(self) -> list[int]:  # type: ignore[override]
        """The ids that no token has are among them."""
        ids: list[int] = np.flatnonzero(self.numbers < 0).tolist()
        return ids
