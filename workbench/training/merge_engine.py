"""Learning merges: the most frequent adjacent pair, again and again."""

import numpy as np

from workbench.jobs import Job, Progress
from workbench.kernels import Int64s, Records, table_size
from workbench.text.ragged import Ragged
from workbench.training import merge_kernels as kernels

_CELLS_PER_STEP = 1 << 16
_WORDS_PER_STEP = 1 << 17
_PLACES_PER_STEP = 1 << 18
_PREPARING = "Counting pairs"


class MergeEngine:
    """Most pairs are too rare ever to be merged, so only those above a floor are tracked.

    A pair's count never rises, which makes that exact: when the tracked pairs run out, the floor
    is lowered and the pairs are counted again. Held-out words are merged along with the others but
    have no say, which gives their token count at every size.
    """

    def __init__(
        self,
        words: Ragged,
        weights: Int64s,
        *,
        alphabet_size: int,
        most_merges: int,
        min_frequency: int = 1,
        longest: int | None = None,
        ties_by_place: bool = False,
    ) -> None:
        """`words` are symbols, in order of first occurrence; `weights` as in a `WordTable`."""
        self._words: Ragged | None = words
        self._lowest_floor = max(min_frequency, 1)
        self.ran_out = False
        cell_count = int(words.bounds[-1]) + len(words) + 1
        symbol_count = alphabet_size + most_merges
        # In natural text the last merge is several times as frequent as this.
        likely_floor = int(words.lengths @ weights[:, 0]) // (256 * max(most_merges, 1))
        # The arrays that are left empty cost no memory until they are written to.
        self._state = kernels.State(
            cells=np.empty(cell_count, kernels.CELL),
            weights=weights,
            lengths=np.ones(symbol_count, np.int64),
            pairs=np.zeros(0, kernels.PAIR),
            # Each replacement uses up a cell and makes at most two new pairs.
            places=np.empty(3 * cell_count, np.int32),
            heap=np.empty((0, 3), np.int64),
            merges=np.zeros(most_merges, kernels.MERGE),
            used=np.zeros(1, kernels.USED),
            neighbours=np.zeros(2 * symbol_count, kernels.NEIGHBOUR),
            sightings=np.empty(cell_count, kernels.SIGHTING),
            touched=np.empty(2 * symbol_count, np.int32),
            floor=max(likely_floor, self._lowest_floor),
            longest=longest or cell_count,
            ties_by_place=ties_by_place,
        )

    @property
    def merges(self) -> Records:
        """Those learned so far. The rows never change afterwards."""
        return self._state.merges[: self._used("merges")]

    @property
    def is_finished(self) -> bool:
        return self.ran_out or len(self.merges) == len(self._state.merges)

    def advance(self, merges: int | None = None) -> Job[None]:
        """Learn so many more merges, or all that are left."""
        most = len(self._state.merges)
        goal = most if merges is None else min(len(self.merges) + merges, most)
        if self._words is not None:
            yield from self._lay_out(self._words)
            yield from self._index_pairs()
            self._words = None
        while len(self.merges) < goal and not self.ran_out:
            outcome = kernels.merge_until(self._state, goal, _PLACES_PER_STEP)
            if outcome == kernels.NEEDS_ROOM:
                self._rehash(self._pairs(), 2 * len(self._state.pairs))
            elif outcome == kernels.NO_PAIR_LEFT and self._state.floor > self._lowest_floor:
                floor = max(self._state.floor // 16, self._lowest_floor)
                self._state = self._state._replace(floor=floor)
                yield from self._index_pairs()
            elif outcome == kernels.NO_PAIR_LEFT:
                self.ran_out = True
            yield Progress("Merging", len(self.merges) / most)

    def _lay_out(self, words: Ragged) -> Job[None]:
        self._state.cells["symbol"][0] = kernels.GAP
        for first in range(0, len(words), _WORDS_PER_STEP):
            some = words.rows(first, first + _WORDS_PER_STEP)
            kernels.lay_out(some.values, some.bounds, first, self._state.cells)
            yield Progress(_PREPARING, 0)

    def _index_pairs(self) -> Job[None]:
        """Only called while the heap is empty."""
        self._rehash(np.zeros(0, kernels.PAIR), 0)
        yield from self._visit_pairs(placing=False)

        rows, lengths = self._pairs(), self._state.lengths
        left, right = kernels.symbols_of(rows["key"])
        fits = lengths[left] + lengths[right] <= self._state.longest
        rows = rows[fits & (rows["count"] >= self._state.floor)]
        self._state.used["places"] = rows["stop"].sum()
        rows["start"] = rows["stop"] = np.cumsum(rows["stop"]) - rows["stop"]
        self._rehash(rows, table_size(2 * len(rows)))
        yield from self._visit_pairs(placing=True)

        first_places = self._state.places[rows["start"]] * self._state.ties_by_place
        heap = np.column_stack([-rows["count"], first_places, rows["key"]])
        # Sorted rows are a heap.
        self._state.heap[: len(rows)] = heap[np.lexsort(heap.T[::-1])]
        self._state.used["heap"] = len(rows)

    def _visit_pairs(self, *, placing: bool) -> Job[None]:
        at, end = 0, len(self._state.cells)
        while at < end:
            stop = min(at + _CELLS_PER_STEP, end)
            most_pairs = self._used("pairs") + stop - at
            if not placing and 4 * most_pairs >= 3 * len(self._state.pairs):
                self._rehash(self._pairs(), table_size(most_pairs))
            at = kernels.index_pairs(self._state, at, stop, placing)
            yield Progress(_PREPARING, (placing + at / end) / 2)

    def _rehash(self, rows: Records, slots: int) -> None:
        pairs, heap = np.zeros(slots, kernels.PAIR), np.empty((slots // 2, 3), np.int64)
        kernels.insert_pairs(rows, pairs)
        heap[: self._used("heap")] = self._state.heap[: self._used("heap")]
        self._state = self._state._replace(pairs=pairs, heap=heap)
        self._state.used["pairs"] = len(rows)

    def _pairs(self) -> Records:
        return np.compress(self._state.pairs["key"] != 0, self._state.pairs)

    def _used(self, array: str) -> int:
        return int(self._state.used[0][array])
