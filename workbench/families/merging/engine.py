"""The merge engine learns BPE and WordPiece merges by merging the best pair again and again."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Protocol

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s, Records, table_size
from workbench.families.merging import kernels as kernels
from workbench.families.merging import state as merge_state
from workbench.families.settings import Settings
from workbench.families.trainer import Balance
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.text.threads import map_in_order, thread_count
from workbench.tokenizer.alphabets import UNKNOWN

CONTENDERS = 5
"""The number of pairs that are recorded for each merge: the winner and the runners-up."""

_SCORES = {"frequency": kernels.FREQUENCY, "ratio": kernels.RATIO, "likelihood": kernels.LIKELIHOOD}
_CELLS_PER_STEP = 1 << 16
_SLOTS_PER_STEP = 1 << 19
_PLACES_PER_STEP = 1 << 18
_EARLY_MERGES = 8
_PREPARING = "Counting pairs"


_NO_BALANCE = Balance(np.zeros(0, np.int32), np.zeros(0, np.int64), 0)


class Start(Protocol):
    """The symbols that merging starts from, usually an alphabet."""

    @property
    def first_mergeable(self) -> int:
        """The symbols below this one never merge."""

    @property
    def symbol_sizes(self) -> Int64s:
        """How much each symbol adds to a token's length."""

    @property
    def symbol_bytes(self) -> list[bytes]:
        """The bytes of each symbol."""

    def symbols(self, words: Ragged) -> Ragged:
        """Return the starting symbols of words that are given in UTF-8."""


class MergeEngine:
    """The engine learns merges from a word table, a few at a time or all at once.

    Most pairs are too rare ever to win by frequency, so only those above a floor are tracked. A
    pair's count never rises, which makes that exact: when the tracked pairs run out, the floor is
    lowered and the pairs are counted again. Held-out words are merged along with the others but do
    not affect the choice, which gives their token count at every vocabulary size.
    """

    def __init__(
        self,
        table: WordTable,
        start: Start,
        settings: Settings,
        most_merges: int,
        balance: Balance | None = None,
        allows: Callable[[bytes], bool] | None = None,
    ) -> None:
        """Set up the arrays. The words are not read until `advance` runs.

        `allows` is asked about each token before it is made, which slows merging down.
        """
        self._allows, self._bytes = allows, start.symbol_bytes if allows else []
        self._unread: tuple[WordTable, Start] | None = table, start
        self.starting_tokens, self.unknown = table.special_tokens.copy(), np.zeros(2, np.int64)
        """All tokens before any merge, and the unknown ones, in the training and held-out text."""
        most_symbols = int(table.words.bounds[-1]) + len(table.words)
        # One more, so that an engine that has joined everything finds that it has run out.
        most_merges = min(most_merges, most_symbols + 1)
        self._lowest_floor = max(settings.min_frequency, 1)
        self.ran_out = False
        self._groups_from = balance.after if balance else most_merges
        """The index of the first merge that one group chooses, rather than all together."""
        balance = balance or _NO_BALANCE
        cell_count = most_symbols + len(table.counts) + 1
        symbols = np.zeros(len(start.symbol_sizes) + most_merges, merge_state.SYMBOL)
        symbols["size"][: len(start.symbol_sizes)] = start.symbol_sizes
        # The arrays that are left empty cost no memory until they are written to.
        self._state = merge_state.State(
            cells=np.empty(cell_count, np.int32),
            first_words=np.zeros((cell_count >> merge_state.BLOCK_BITS) + 1, np.int32),
            weights=table.counts,
            word_groups=balance.groups,
            word_costs=balance.costs,
            costs=np.zeros(balance.groups.max(initial=0) + 1, np.int64),
            groups=np.zeros(1, merge_state.GROUP),
            lengths=np.ones(len(symbols), np.int64),
            symbols=symbols,
            pairs=np.zeros(0, merge_state.PAIR),
            # Each replacement uses up a cell and makes at most two new pairs.
            places=np.empty(3 * cell_count, np.int32),
            heap=np.empty(0, merge_state.ENTRY),
            links=np.empty(0, merge_state.LINK),
            merges=np.zeros(most_merges, merge_state.MERGE),
            contenders=np.zeros((most_merges, CONTENDERS), merge_state.CONTENDER),
            used=np.zeros(1, merge_state.USED),
            neighbours=np.zeros(2 * len(symbols), merge_state.NEIGHBOUR),
            sightings=np.empty(cell_count, merge_state.SIGHTING),
            touched=np.empty(2 * len(symbols), np.int32),
            leaders=np.empty(CONTENDERS, merge_state.ENTRY),
            floor=self._lowest_floor,
            fewest_leaders=1,
            largest=settings.max_token_length or cell_count,
            score=_SCORES[settings.score or "frequency"],
            first_seen_wins=settings.ties == "first-seen",
        )
        self._state.used["approved"] = 0 if allows else -1

    def __len__(self) -> int:
        return self._used("merges")

    @property
    def merges(self) -> Records:
        """The `MERGE` records so far. Their rows, here and in `contenders`, never change later."""
        return self._state.merges[: len(self)]

    @property
    def contenders(self) -> Records:
        """Each merge's best pairs, the winner first. A count of 0 marks an unused entry."""
        return self._state.contenders[: len(self)]

    @property
    def pairs(self) -> np.ndarray[tuple[int, int], np.dtype[np.int32]]:
        """The left and the right symbol of each merge so far."""
        winners = self.contenders[:, 0]
        return np.column_stack([winners["left"], winners["right"]])

    @property
    def choosers(self) -> Int64s:
        """The group that chose each merge, or -1 where all chose together."""
        return np.where(np.arange(len(self)) < self._groups_from, -1, self.merges["group"])

    @property
    def is_finished(self) -> bool:
        """Whether all the requested merges are learned, or no pair is left to merge."""
        return self.ran_out or len(self) == len(self._state.merges)

    def advance(self, merges: int | None = None) -> Job[None]:
        """Learn `merges` more merges, or by default all that remain."""
        most = len(self._state.merges)
        goal = most if merges is None else min(len(self) + merges, most)
        if self._unread:
            yield from self._lay_out(*self._unread)
            if self._groups_from or len(self._state.costs) == 1:
                yield from self._index_pairs()
            self._unread = None
        while len(self) < goal and not self.ran_out:
            if len(self) == self._groups_from and len(self._state.groups) < len(self._state.costs):
                yield from self._separate_groups()
            stop = min(goal, self._groups_from) if len(self) < self._groups_from else goal
            outcome = kernels.merge_until(self._state, stop, _PLACES_PER_STEP)
            if outcome == kernels.NEEDS_APPROVAL:
                self._judge_leader()
            elif outcome == kernels.NEEDS_ROOM:
                rows, wanted = self._live_pairs(), int(self._state.groups["wanted"].sum())
                self._rehash(rows, table_size(3 * (len(rows) + wanted) // 2))
                yield from self._fill_heap(rows, Progress("Merging", len(self) / most))
            elif outcome == kernels.NO_PAIR_LEFT and self._state.floor > self._lowest_floor:
                self._set_floor(self._state.floor // 16)
                yield from self._index_pairs()
            elif outcome == kernels.NO_PAIR_LEFT:
                self.ran_out = True
            elif len(self) < _EARLY_MERGES:
                # Only these fill much of the scratch space, which a new array gives back.
                self._state = self._state._replace(sightings=np.empty_like(self._state.sightings))
            yield Progress("Merging", len(self) / most)

    def _judge_leader(self) -> None:
        """Approve of the best pair, or else take it out of the running."""
        state, spelled = self._state, self._bytes
        first = len(state.symbols) - len(state.merges)
        for winner in self.contenders[len(spelled) - first :, 0]:
            spelled.append(spelled[winner["left"]] + spelled[winner["right"]])
        key = state.leaders[0]["key"]
        left, right = kernels.symbols_of(key)
        if self._allows and self._allows(spelled[left] + spelled[right]):
            state.used["approved"] = key
        else:
            kernels.forget_pair(state.pairs, key)

    def _lay_out(self, table: WordTable, start: Start) -> Job[None]:
        """Copy the words into the cells, and choose the first floor."""
        state = self._state
        state.cells[0] = kernels.GAP << merge_state.BLOCK_BITS
        word, cell = 0, 1
        for part, weights in _as_symbols(table, start):
            yield Progress(_PREPARING, 0)
            if part is None:
                continue
            values = part.values.astype(np.int32)
            self.starting_tokens += part.lengths @ weights
            if values.min() < start.first_mergeable:
                self.unknown += part.sums(values == UNKNOWN) @ weights
                # A negative symbol never merges.
                values[values < start.first_mergeable] = UNKNOWN
            kernels.lay_out(state, values, part.bounds, word, cell)
            if len(costs := state.word_costs[word : word + len(part)]):
                np.add.at(state.costs, state.word_groups[word:][: len(part)], costs * part.lengths)
            word, cell = word + len(part), cell + len(part.values) + len(part)
        state.used["tokens"] = state.symbols["count"].sum()
        self._state = state._replace(cells=state.cells[:cell])
        if state.score == kernels.FREQUENCY:
            # In natural text even the last merge is usually more frequent than this floor.
            self._set_floor(self._used("tokens") // (112 * max(len(state.merges), 1)))

    def _separate_groups(self) -> Job[None]:
        """Give each group its own pairs and heap, so that it can choose merges by itself."""
        self._state = self._state._replace(
            groups=np.zeros(len(self._state.costs), merge_state.GROUP)
        )
        self._set_floor(0)
        yield from self._index_pairs()

    def _set_floor(self, floor: int) -> None:
        floor = max(floor, self._lowest_floor)
        fewest = CONTENDERS if floor > self._lowest_floor else 1
        self._state = self._state._replace(floor=floor, fewest_leaders=fewest)

    def _index_pairs(self) -> Job[None]:
        """Count all pairs anew, record where the frequent ones occur, and put those on the heap."""
        self._rehash(np.zeros(0, merge_state.PAIR), 0)
        yield from self._visit_pairs(placing=False)

        rows, sizes = self._live_pairs(), self._state.symbols["size"]
        left, right = kernels.symbols_of(rows["key"])
        rows = rows[sizes[left] + sizes[right] <= self._state.largest]
        self._state.used["places"] = rows["stop"].sum()
        rows["start"] = rows["stop"] = np.cumsum(rows["stop"]) - rows["stop"]
        self._rehash(rows, table_size(2 * len(rows)))
        yield from self._visit_pairs(placing=True)
        yield from self._fill_heap(rows, Progress(_PREPARING, 1))

    def _visit_pairs(self, *, placing: bool) -> Job[None]:
        # The first cell is a gap, and without words it is the only one.
        at, end = 1, len(self._state.cells)
        while at < end:
            stop = min(at + _CELLS_PER_STEP, end)
            most_pairs = self._used("pairs") + stop - at
            if not placing and 4 * most_pairs >= 3 * len(self._state.pairs):
                pairs = self._state.pairs
                self._rehash(np.compress(pairs["key"] != 0, pairs), table_size(most_pairs))
            at = kernels.index_pairs(self._state, at, stop, placing)
            yield Progress(_PREPARING, (placing + at / end) / 2)

    def _rehash(self, rows: Records, slots: int) -> None:
        self._state = self._state._replace(pairs=np.zeros(slots, merge_state.PAIR))
        kernels.insert_pairs(rows, self._state.pairs)
        self._state.used["pairs"] = len(rows)

    def _fill_heap(self, rows: Records, progress: Progress) -> Job[None]:
        slots, groups = len(self._state.pairs), self._state.groups
        pairs = np.bincount(kernels.groups_of(rows["key"]), minlength=len(groups))
        room = 2 * (pairs + groups["wanted"] + slots // len(groups) + 1)
        groups["stop"], groups["entries"], groups["is_spent"] = np.cumsum(room), 0, False
        groups["start"] = groups["stop"] - room
        heap, links = np.empty(room.sum(), merge_state.ENTRY), np.empty(slots, merge_state.LINK)
        state = self._state = self._state._replace(heap=heap, links=links)
        state.used["links"] = 0
        symbols = state.symbols[: len(state.symbols) - len(state.merges) + len(self)]
        symbols["least"] = symbols["count"] - (symbols["count"] >> kernels.SLACK_BITS)
        symbols["link"] = -1
        for start in range(0, slots, _SLOTS_PER_STEP):
            kernels.track_pairs(state, start, start + _SLOTS_PER_STEP)
            yield progress

    def _live_pairs(self) -> Records:
        """Return the pairs that may still be merged."""
        pairs = self._state.pairs
        if len(self._state.groups) > 1:
            return np.compress(pairs["stop"] > pairs["start"], pairs)
        return np.compress(pairs["count"] >= self._state.floor, pairs)

    def _used(self, what: str) -> int:
        return int(self._state.used[0][what])


def _as_symbols(table: WordTable, start: Start) -> Iterator[tuple[Ragged | None, Int64s]]:
    """Yield the table's parts as symbols with their counts, or None while one is slow to come."""
    work = map_in_order(lambda _, it: start.symbols(it[0]), table.in_parts(), range(thread_count()))
    with closing(work):
        yield from ((symbols, weights) for (_, weights, _), symbols in work)
