"""The merge engine's arrays, and the kernels that work on them.

All distinct words lie in one array of cells, with a gap before and after each. A token's symbol
stands at both ends of its span, so either neighbour is one step away. Each pair owns a run of the
places where it arose. Places go stale as other merges take their tokens, and are checked on use.
"""

from typing import NamedTuple

import numpy as np

from workbench.kernels import Bytes, Int32s, Int64s, Records, kernel

GAP = -1
"""The symbol between words, and inside a token where another once began."""

CELL = np.dtype([("symbol", np.int32), ("word", np.int32)], align=True)
PAIR = np.dtype([(name, np.int64) for name in ("key", "count", "start", "stop")], align=True)
"""A slot of the hash table, free while its key is 0. Its run is `places[start:stop]`."""
NEIGHBOUR = np.dtype([(name, np.int64) for name in ("weight", "places", "next")], align=True)
"""What one merge found on one side of itself; row `2 * symbol + side`."""
SIGHTING = np.dtype([("neighbour", np.int32), ("place", np.int32)], align=True)
MERGE = np.dtype(
    [(name, np.int64) for name in ("left", "right", "count", "in_training", "in_held_out")],
    align=True,
)
"""`count` includes overlaps; the last two say how many tokens the merge saved."""
USED = np.dtype([(name, np.int64) for name in ("pairs", "places", "heap", "merges")], align=True)

NEGATED_COUNT, FIRST_PLACE, KEY = range(3)
"""The columns of the heap, whose least row is the best pair."""

GOING_ON, NEEDS_ROOM, NO_PAIR_LEFT = range(3)

_LEFT, _RIGHT = range(2)
_KEY_TAG = 1 << 62
_SYMBOL_MASK = (1 << 30) - 1


class State(NamedTuple):
    cells: Records
    weights: Int64s
    """Each word's count in the training text and in the held-out text."""
    lengths: Int64s
    """Each symbol's span, in cells."""
    pairs: Records
    places: Int32s
    heap: Int64s
    """One row per pair. Counts only fall, so a row is brought up to date when it comes on top."""
    merges: Records
    used: Records
    """One record: how much of each array above is filled."""
    neighbours: Records
    sightings: Records
    touched: Int32s
    """The last three are scratch space for one merge."""
    floor: int
    """Rarer pairs are not tracked."""
    longest: int
    ties_by_place: bool


@kernel
def lay_out(symbols: Bytes, bounds: Int64s, first_word: int, cells: Records) -> None:
    for index in range(len(bounds) - 1):
        word = first_word + index
        for at in range(bounds[index], bounds[index + 1]):
            cell = cells[at + word + 1]
            cell["symbol"], cell["word"] = symbols[at], word
        cells[bounds[index + 1] + word + 1]["symbol"] = GAP


@kernel
def _key(left: int, right: int) -> int:
    """Keys sort by left symbol, then by right."""
    return _KEY_TAG | left << 32 | right


@kernel
def _slot(pairs: Records, key: int) -> int:
    """Where the pair is, or the free slot where it belongs."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & (len(pairs) - 1)
    while pairs[slot]["key"] != key and pairs[slot]["key"] != 0:
        slot = (slot + 1) & (len(pairs) - 1)
    return slot


@kernel
def insert_pairs(rows: Records, pairs: Records) -> None:
    for index in range(len(rows)):
        pairs[_slot(pairs, rows[index]["key"])] = rows[index]


@kernel
def index_pairs(state: State, at: int, stop: int, placing: bool) -> int:
    """Visit the pairs that start from `at` to `stop`; return where to go on.

    A first pass counts them, with the number of places in `stop`. Once the runs are laid out, a
    second pass fills them.
    """
    cells, pairs = state.cells, state.pairs
    while at < stop:
        left = cells[at]["symbol"]
        after = at + (1 if left == GAP else state.lengths[left])
        if left != GAP and cells[after]["symbol"] != GAP:
            key = _key(left, cells[after]["symbol"])
            pair = pairs[_slot(pairs, key)]
            if not placing:
                state.used[0]["pairs"] += pair["key"] == 0
                pair["key"] = key
                pair["count"] += state.weights[cells[at]["word"], 0]
                pair["stop"] += 1
            elif pair["key"] != 0:
                state.places[pair["stop"]] = at
                pair["stop"] += 1
        at = after
    return at


def symbols_of(keys: Int64s) -> tuple[Int64s, Int64s]:
    return keys >> 32 & _SYMBOL_MASK, keys & _SYMBOL_MASK


@kernel
def _row(heap: Int64s, at: int) -> tuple[int, int, int]:
    return heap[at, NEGATED_COUNT], heap[at, FIRST_PLACE], heap[at, KEY]


@kernel
def _put(heap: Int64s, at: int, row: tuple[int, int, int]) -> None:
    heap[at, NEGATED_COUNT], heap[at, FIRST_PLACE], heap[at, KEY] = row


@kernel
def _rise(heap: Int64s, at: int, row: tuple[int, int, int]) -> None:
    while at > 0 and row < _row(heap, (at - 1) // 2):
        _put(heap, at, _row(heap, (at - 1) // 2))
        at = (at - 1) // 2
    _put(heap, at, row)


@kernel
def _replace_top(heap: Int64s, size: int, row: tuple[int, int, int]) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and _row(heap, child + 1) < _row(heap, child)
        if row < _row(heap, child):
            break
        _put(heap, at, _row(heap, child))
        at = child
    _put(heap, at, row)


@kernel
def _holds(cells: Records, lengths: Int64s, at: int, left: int, right: int) -> bool:
    return bool(cells[at]["symbol"] == left and cells[at + lengths[left]]["symbol"] == right)


@kernel
def _best_slot(state: State) -> int:
    """The slot of the pair to merge next, or -1."""
    heap, used = state.heap, state.used[0]
    while used["heap"]:
        key = heap[0, KEY]
        slot = _slot(state.pairs, key)
        pair = state.pairs[slot]
        if pair["count"] == -heap[0, NEGATED_COUNT]:
            return slot
        if pair["count"] < state.floor:
            used["heap"] -= 1
            _replace_top(heap, used["heap"], _row(heap, used["heap"]))
            continue
        first_place = 0
        if state.ties_by_place:
            left, right = key >> 32 & _SYMBOL_MASK, key & _SYMBOL_MASK
            while not _holds(state.cells, state.lengths, state.places[pair["start"]], left, right):
                pair["start"] += 1
            first_place = state.places[pair["start"]]
        _replace_top(heap, used["heap"], (-pair["count"], first_place, key))
    return -1


@kernel
def _rewrite(state: State, slot: int, symbol: int) -> tuple[int, int]:
    """Replace the pair by `symbol`, left to right, and note what stands beside it.

    Returns the number of sightings and of distinct neighbours.
    """
    cells, lengths, pair = state.cells, state.lengths, state.pairs[slot]
    merge = state.merges[state.used[0]["merges"]]
    left, right = merge["left"], merge["right"]
    sighted = touched = 0
    for start in state.places[pair["start"] : pair["stop"]]:
        if not _holds(cells, lengths, start, left, right):
            continue
        end = start + lengths[symbol]
        cells[start + lengths[left]]["symbol"] = GAP
        cells[start]["symbol"] = cells[end - 1]["symbol"] = symbol
        weight = state.weights[cells[start]["word"], 0]
        merge["in_training"] += weight
        merge["in_held_out"] += state.weights[cells[start]["word"], 1]
        for side in range(2):
            beside = cells[start - 1 if side == _LEFT else end]["symbol"]
            # An occurrence that follows directly will see this one on its left.
            if beside == GAP or (side == _RIGHT and _holds(cells, lengths, end, left, right)):
                continue
            row = 2 * beside + side
            neighbour, sighting = state.neighbours[row], state.sightings[sighted]
            if neighbour["places"] == 0:
                state.touched[touched] = row
                touched += 1
            neighbour["weight"] += weight
            neighbour["places"] += 1
            sighting["neighbour"] = row
            sighting["place"] = start - lengths[beside] if side == _LEFT else start
            sighted += 1
    return sighted, touched


@kernel
def _merge(state: State, slot: int) -> None:
    pairs, lengths, used = state.pairs, state.lengths, state.used[0]
    left, right = pairs[slot]["key"] >> 32 & _SYMBOL_MASK, pairs[slot]["key"] & _SYMBOL_MASK
    merge = state.merges[used["merges"]]
    merge["left"], merge["right"], merge["count"] = left, right, pairs[slot]["count"]
    symbol = len(lengths) - len(state.merges) + used["merges"]
    lengths[symbol] = lengths[left] + lengths[right]
    sighted, touched = _rewrite(state, slot, symbol)
    used["merges"] += 1

    # Counts change once per distinct neighbour, however often it was seen.
    for row in state.touched[:touched]:
        neighbour, beside = state.neighbours[row], row // 2
        if row % 2 == _LEFT:
            lost, made = _key(right if beside == symbol else beside, left), _key(beside, symbol)
        else:
            lost, made = _key(right, beside), _key(symbol, beside)
        pair = pairs[_slot(pairs, lost)]
        if pair["key"] != 0:
            pair["count"] -= neighbour["weight"]
        neighbour["next"] = -1
        length = lengths[beside] + lengths[symbol]
        if neighbour["weight"] >= state.floor and length <= state.longest:
            pair = pairs[_slot(pairs, made)]
            pair["key"], pair["count"] = made, neighbour["weight"]
            neighbour["next"] = pair["start"] = used["places"]
            used["places"] = pair["stop"] = pair["start"] + neighbour["places"]
            used["pairs"] += 1
    pairs[slot]["count"] = 0

    for sighting in state.sightings[:sighted]:
        neighbour = state.neighbours[sighting["neighbour"]]
        if neighbour["next"] >= 0:
            state.places[neighbour["next"]] = sighting["place"]
            neighbour["next"] += 1

    for row in state.touched[:touched]:
        neighbour, beside = state.neighbours[row], row // 2
        if neighbour["next"] >= 0:
            made = _key(beside, symbol) if row % 2 == _LEFT else _key(symbol, beside)
            place = state.places[neighbour["next"] - neighbour["places"]] * state.ties_by_place
            _rise(state.heap, used["heap"], (-neighbour["weight"], place, made))
            used["heap"] += 1
        neighbour["weight"] = neighbour["places"] = 0


@kernel
def merge_until(state: State, merges: int, effort: int) -> int:
    """Merge until there are so many merges in all, or about `effort` places have been visited."""
    used = state.used[0]
    while used["merges"] < merges and effort > 0:
        slot = _best_slot(state)
        if slot < 0:
            return NO_PAIR_LEFT
        places = state.pairs[slot]["stop"] - state.pairs[slot]["start"]
        symbols = len(state.lengths) - len(state.merges) + used["merges"] + 1
        if 2 * (used["pairs"] + 2 * min(places, symbols)) > len(state.pairs):
            return NEEDS_ROOM
        _merge(state, slot)
        effort -= places + 16
    return GOING_ON
