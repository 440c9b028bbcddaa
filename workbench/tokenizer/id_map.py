"""An id map says where each token of an adapted tokenizer came from, so that a model can follow."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.text.ragged import Ragged, bounds_of, one_to_a_row
from workbench.tokenizer.record import Source


@dataclass(frozen=True, eq=False, repr=False)
class IdMap:
    """For each new id, the old ids that spell its token.

    A kept or renamed token has its old id, and a new special token has none.

    >>> id_map = IdMap(3, Ragged(np.array([2, 0, 2]), np.array([0, 1, 3, 3])))
    >>> id_map.sources, id_map.new_ids.tolist()
    ([[2], [0, 2], []], [-1, -1, 0])
    >>> id_map.apply(np.array([1.0, 6.0, 2.0])).tolist()
    [2.0, 1.5, 3.0]
    """

    old_size: int
    rows: Ragged

    def __post_init__(self) -> None:
        ids, bounds = self.rows.values, self.rows.bounds
        is_whole = bounds[0] == 0 and bounds[-1] == len(ids) and (self.rows.lengths >= 0).all()
        if not (is_whole and ((ids >= 0) & (ids < self.old_size)).all()):
            raise WorkbenchError("The id map has ids that the old tokenizer lacked.")

    @classmethod
    def of_kept(cls, is_kept: NDArray[np.bool]) -> "IdMap":
        """Return the map of a tokenizer that has some of the old ids, in their order."""
        return cls(len(is_kept), one_to_a_row(np.flatnonzero(is_kept).astype(np.int32)))

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<IdMap from {self.old_size:,} to {len(self):,} ids>"

    @cached_property
    def sources(self) -> list[list[int]]:
        """The old ids of each new id."""
        ids = self.rows.values.tolist()
        return [ids[start:end] for start, end in pairwise(self.rows.bounds.tolist())]

    @cached_property
    def new_ids(self) -> Int64s:
        """The id that each old token has now, or -1 if it was removed."""
        (singles,) = (self.rows.lengths == 1).nonzero()
        # Kept tokens come before the new ones, of which some are spelled by one old token too.
        old_ids, firsts = np.unique(self.rows.values[self.rows.bounds[singles]], return_index=True)
        new_ids = np.full(self.old_size, -1)
        new_ids[old_ids] = singles[firsts]
        return new_ids

    def apply(self, old: ArrayLike) -> NDArray[Any]:
        """Return a row for each new id, given a model's embeddings, output weights or bias.

        Each is the mean of its sources' rows, or of all tokens' rows if it has no source. Rows
        beyond the old size, with which many models are padded, are left out.
        """
        old, lengths = np.asarray(old), self.rows.lengths
        if (count := len(old) if old.ndim else 0) < self.old_size:
            raise WorkbenchError(
                f"The array has {count:,} rows, and the old tokenizer had {self.old_size:,} ids. "
                "Give one with a row for each id, transposed if need be."
            )
        new: NDArray[Any] = old[np.append(self.rows.values, 0)[self.rows.bounds[:-1]]]
        for row in np.flatnonzero(lengths > 1).tolist():
            new[row] = old[self.rows.rows(row, row + 1).compact().values].mean(0, np.float64)
        if not lengths.all():
            new[lengths == 0] = old[: self.old_size].mean(0, np.float64)
        return new

    def keeping(self, is_kept: NDArray[np.bool]) -> "IdMap":
        """Return the map for only some of the new ids. It calls no kernel, so it never waits."""
        lengths = self.rows.lengths
        rows = Ragged(self.rows.values[is_kept.repeat(lengths)], bounds_of(lengths[is_kept]))
        return IdMap(self.old_size, rows)


@dataclass(frozen=True)
class Parent:
    """The tokenizer that another was extended, trimmed or edited from."""

    name: str
    id_map: IdMap
    sources: tuple[Source, ...] = ()
    """The text that shaped either of them, if no training record lists it."""
