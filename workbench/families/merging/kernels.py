"""These kernels count, choose and merge pairs in the arrays that `state.py` describes."""

import math
from typing import TypeVar

import numpy as np

from workbench.base.kernels import (
    AHEAD,
    Int32s,
    Int64s,
    Records,
    home_slot,
    inner_kernel,
    kernel,
    prefetch,
)
from workbench.families.merging.state import BLOCK_BITS, State

GAP = -1
"""The symbol that stands between words, and inside a token where a merged part once began."""

SLACK_BITS = 7
"""A symbol's `least` is its count less the count shifted right by this many bits."""
FREQUENCY, RATIO, LIKELIHOOD = range(3)
GOING_ON, NEEDS_ROOM, NO_PAIR_LEFT, NEEDS_APPROVAL = range(4)

_LEFT, _RIGHT = range(2)
_UNTRACKED = -1
"""The `place` of a heap entry whose pair is not yet in its symbols' lists of links."""
_BLOCK_MASK = (1 << BLOCK_BITS) - 1
_KEY_TAG = 1 << 62
_SYMBOL_MASK = (1 << 24) - 1
_GROUP_MASK = (1 << 12) - 1

Entry = tuple[float, int, int]


@inner_kernel
def _symbol(cells: Int32s, at: int) -> int:
    return int(cells[np.uint64(at)] >> BLOCK_BITS)


@inner_kernel
def _set_symbol(cells: Int32s, at: int, symbol: int) -> None:
    cells[np.uint64(at)] = symbol << BLOCK_BITS | cells[np.uint64(at)] & _BLOCK_MASK


@inner_kernel
def _word(cells: Int32s, first_words: Int32s, at: int) -> int:
    return int(first_words[np.uint64(at >> BLOCK_BITS)] + (cells[np.uint64(at)] & _BLOCK_MASK))


@kernel
def lay_out(state: State, symbols: Int32s, bounds: Int64s, first_word: int, at: int) -> None:
    """Copy words into the cells from `at` on. A gap follows each, and replaces unknown symbols."""
    for index in range(len(bounds) - 1):
        word = first_word + index
        for place in range(bounds[index], bounds[index + 1] + 1):
            symbol = max(symbols[place], GAP) if place < bounds[index + 1] else GAP
            if at & _BLOCK_MASK == 0:
                state.first_words[at >> BLOCK_BITS] = word
            state.cells[at] = symbol << BLOCK_BITS | word - state.first_words[at >> BLOCK_BITS]
            if symbol != GAP:
                state.symbols[symbol]["count"] += state.weights[word, 0]
            at += 1


@inner_kernel
def _key(left: int, right: int, group: int) -> int:
    """Pack a pair and its group into a key. Keys sort by left symbol, then by right."""
    return _KEY_TAG | left << 36 | right << 12 | group


@inner_kernel
def _slot(pairs: Records, key: int) -> int:
    """Return the slot that has the pair, or the free slot where it belongs."""
    slot = home_slot(key, len(pairs))
    while pairs[slot]["key"] != key and pairs[slot]["key"] != 0:
        slot = (slot + 1) & (len(pairs) - 1)
    return slot


@kernel
def insert_pairs(rows: Records, pairs: Records) -> None:
    """Copy the records `rows` into the hash table `pairs`."""
    for index in range(len(rows)):
        pairs[_slot(pairs, rows[index]["key"])] = rows[index]


@kernel
def forget_pair(pairs: Records, key: int) -> None:
    """Make a pair one that never occurs, so that it is not chosen."""
    pairs[_slot(pairs, key)]["count"] = 0


@kernel
def index_pairs(state: State, at: int, stop: int, placing: bool) -> int:
    """Visit the pairs that start in the cells from `at` to `stop`, and return the next cell.

    The first pass counts each pair, and keeps its number of places in its field `stop`. Once the
    runs are laid out, a second pass with `placing` fills them.
    """
    cells, pairs = state.cells, state.pairs
    while at < stop:
        # This key is a guess once tokens span several cells, but by then the pairs are few.
        soon = min(at + AHEAD, len(cells) - 2)
        guess = _key(_symbol(cells, soon), _symbol(cells, soon + 1), 0)
        prefetch(pairs, home_slot(guess, len(pairs)))
        left = _symbol(cells, at)
        after = at + (1 if left == GAP else state.lengths[left])
        if left != GAP and _symbol(cells, after) != GAP:
            group = (
                state.word_groups[_word(cells, state.first_words, at)]
                if len(state.groups) > 1
                else 0
            )
            key = _key(left, _symbol(cells, after), group)
            pair = pairs[_slot(pairs, key)]
            if not placing:
                state.used[0]["pairs"] += pair["key"] == 0
                pair["key"] = key
                pair["count"] += state.weights[_word(cells, state.first_words, at), 0]
                pair["stop"] += 1
            elif pair["key"] != 0:
                state.places[pair["stop"]] = at
                pair["stop"] += 1
        at = after
    return at


_Keys = TypeVar("_Keys", int, Int64s)


def symbols_of(keys: _Keys) -> tuple[_Keys, _Keys]:
    """Return the left and the right symbols of the pairs with these keys."""
    return keys >> 36 & _SYMBOL_MASK, keys >> 12 & _SYMBOL_MASK


def groups_of(keys: Int64s) -> Int64s:
    """Return the groups of the pairs with these keys."""
    return keys & _GROUP_MASK


_symbols_of = inner_kernel(symbols_of)


@inner_kernel
def _entry(entries: Records, at: int) -> Entry:
    return entries[at]["negated"], entries[at]["place"], entries[at]["key"]


@inner_kernel
def _put(entries: Records, at: int, entry: Entry) -> None:
    entries[at]["negated"], entries[at]["place"], entries[at]["key"] = entry


@inner_kernel
def _push(state: State, entry: Entry) -> None:
    group = state.groups[entry[2] & _GROUP_MASK]
    heap, at = state.heap[group["start"] : group["stop"]], group["entries"]
    group["entries"] += 1
    while at > 0 and entry < _entry(heap, (at - 1) // 2):
        _put(heap, at, _entry(heap, (at - 1) // 2))
        at = (at - 1) // 2
    _put(heap, at, entry)


@inner_kernel
def _replace_top(heap: Records, size: int, entry: Entry) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and _entry(heap, child + 1) < _entry(heap, child)
        if entry < _entry(heap, child):
            break
        _put(heap, at, _entry(heap, child))
        at = child
    _put(heap, at, entry)


@inner_kernel
def _holds(cells: Int32s, lengths: Int64s, at: int, left: int, right: int) -> bool:
    """Return whether the pair (`left`, `right`) still starts in the cell `at`."""
    return bool(_symbol(cells, at) == left and _symbol(cells, at + lengths[left]) == right)


@inner_kernel
def _score(state: State, count: int, left_count: int, right_count: int) -> float:
    if state.score == FREQUENCY:
        return float(count)
    if state.score == RATIO:
        return count / (float(left_count) * right_count)
    tokens: float = state.used[0]["tokens"]
    return count * math.log(float(tokens) * count / (float(left_count) * right_count))


@inner_kernel
def _bound_entry(state: State, pair: np.void) -> Entry:
    """Update the upper bound on a pair's score, and return its heap entry.

    The score cannot pass this bound until the `least` of one of its symbols is lowered.
    """
    left, right = _symbols_of(pair["key"])
    least_left, least_right = state.symbols[left]["least"], state.symbols[right]["least"]
    # A negative likelihood gain rises towards 0 as its pair gets rarer.
    pair["bound"] = max(_score(state, pair["count"], least_left, least_right), 0.0)
    if not state.first_seen_wins:
        return -pair["bound"], 0, pair["key"]
    while not _holds(state.cells, state.lengths, state.places[pair["start"]], left, right):
        pair["start"] += 1
    return -pair["bound"], state.places[pair["start"]], pair["key"]


@inner_kernel
def _add_to_heap(state: State, pair: np.void) -> None:
    """Put a new pair on the heap.

    Most pairs stay far from the best likelihood, so under that score each starts with a loose bound
    that never has to be raised, and is tracked only when it reaches the top.
    """
    if state.score != LIKELIHOOD:
        _track(state, pair)
        return
    bound = _score(state, pair["count"], pair["count"], pair["count"]) + pair["count"]
    _push(state, (-bound, _UNTRACKED, pair["key"]))


@inner_kernel
def _track(state: State, pair: np.void) -> None:
    """Put a pair on the heap, and link it to its symbols if its score depends on their counts."""
    used = state.used[0]
    _push(state, _bound_entry(state, pair))
    if state.score != FREQUENCY:
        for symbol in _symbols_of(pair["key"]):
            link = state.links[used["links"]]
            link["key"], link["next"] = pair["key"], state.symbols[symbol]["link"]
            state.symbols[symbol]["link"] = used["links"]
            used["links"] += 1


@kernel
def track_pairs(state: State, start: int, stop: int) -> None:
    """Put the pairs in these slots on the heap."""
    for pair in state.pairs[start:stop]:
        if pair["count"] >= state.floor:
            _add_to_heap(state, pair)


@inner_kernel
def _raise_bounds(state: State, symbol: int) -> None:
    """Raise the bounds of a symbol's pairs, whose scores grow as the symbol gets rarer.

    This is needed only once the symbol's count has fallen below its `least`.
    """
    row = state.symbols[symbol]
    if row["count"] >= row["least"]:
        return
    row["least"] = row["count"] - (row["count"] >> SLACK_BITS)
    following, row["link"] = row["link"], -1
    while following >= 0:
        this, following = following, state.links[following]["next"]
        pair = state.pairs[_slot(state.pairs, state.links[this]["key"])]
        if pair["count"] >= state.floor:
            state.links[this]["next"], row["link"] = row["link"], this
            _push(state, _bound_entry(state, pair))


@inner_kernel
def _find_leaders(state: State, group: np.void) -> int:
    """Put the group's best pairs into `leaders`, in order, and return how many there are.

    Heap entries are upper bounds, so they are examined until none can beat the leaders. Those that
    were examined wait at the far end of the heap's array, and then go back.
    """
    heap, leaders = state.heap[group["start"] : group["stop"]], state.leaders
    found = waiting = 0
    while group["entries"] and (
        found < len(leaders) or _entry(heap, 0) < _entry(leaders, found - 1)
    ):
        top = _entry(heap, 0)
        pair = state.pairs[_slot(state.pairs, top[2])]
        is_current = pair["count"] >= state.floor and pair["bound"] == -top[0]
        is_current &= top[1] != _UNTRACKED
        if is_current:
            updated = _bound_entry(state, pair)
            if updated != top:
                _replace_top(heap, group["entries"], updated)
                continue
        group["entries"] -= 1
        _replace_top(heap, group["entries"], _entry(heap, group["entries"]))
        if top[1] == _UNTRACKED and pair["count"] >= state.floor:
            _track(state, pair)
        if not is_current or (waiting and top == _entry(heap, len(heap) - waiting)):
            continue
        waiting += 1
        _put(heap, len(heap) - waiting, top)
        left, right = _symbols_of(top[2])
        counts = state.symbols[left]["count"], state.symbols[right]["count"]
        exact = -_score(state, pair["count"], counts[0], counts[1]), top[1], top[2]
        at, found = found, min(found + 1, len(leaders))
        while at > 0 and exact < _entry(leaders, at - 1):
            if at < found:
                _put(leaders, at, _entry(leaders, at - 1))
            at -= 1
        if at < found:
            _put(leaders, at, exact)
    for at in range(len(heap) - waiting, len(heap)):
        _push(state, _entry(heap, at))
    return found


@inner_kernel
def _rewrite(state: State, slot: int, symbol: int) -> tuple[int, int]:
    """Replace each occurrence of a pair with `symbol`, left to right, and record its neighbours.

    Return the number of sightings (occurrences of a neighbour) and of distinct neighbours.
    """
    cells, lengths, pair = state.cells, state.lengths, state.pairs[slot]
    merge = state.merges[state.used[0]["merges"]]
    left, right = _symbols_of(pair["key"])
    sighted = touched = 0
    places = state.places[pair["start"] : pair["stop"]]
    for index, start in enumerate(places):
        prefetch(cells, places[min(index + 2 * AHEAD, len(places) - 1)])
        prefetch(
            state.weights,
            2 * _word(cells, state.first_words, places[min(index + AHEAD, len(places) - 1)]),
        )
        if not _holds(cells, lengths, start, left, right):
            continue
        end = start + lengths[symbol]
        _set_symbol(cells, start + lengths[left], GAP)
        _set_symbol(cells, start, symbol)
        _set_symbol(cells, end - 1, symbol)
        word = _word(cells, state.first_words, start)
        weight = state.weights[word, 0]
        merge["in_training"] += weight
        merge["in_held_out"] += state.weights[word, 1]
        if len(state.word_costs):
            state.costs[state.word_groups[word]] -= state.word_costs[word]
        for side in range(2):
            beside = _symbol(cells, start - 1 if side == _LEFT else end)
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


@inner_kernel
def _pair_keys(neighbour: int, merged: np.void, symbol: int) -> tuple[int, int]:
    """Return the keys of the pair that a merge destroys beside this neighbour, and the new one."""
    (left, right), group = _symbols_of(merged["key"]), merged["key"] & _GROUP_MASK
    beside = neighbour // 2
    if neighbour % 2 == _LEFT:
        return _key(right if beside == symbol else beside, left, group), _key(beside, symbol, group)
    return _key(right, beside, group), _key(symbol, beside, group)


@inner_kernel
def _merge(state: State, slot: int, symbol: int) -> None:
    """Merge the pair in `slot` within its group, and update the counts, places and heap."""
    pairs, symbols, used = state.pairs, state.symbols, state.used[0]
    left, right = _symbols_of(pairs[slot]["key"])
    sighted, touched = _rewrite(state, slot, symbol)

    row = symbols[symbol]
    made_count = state.merges[used["merges"]]["in_training"] - row["count"]
    used["tokens"] -= made_count
    symbols[left]["count"] -= made_count
    symbols[right]["count"] -= made_count
    row["count"] += made_count
    row["least"], row["link"] = row["count"] - (row["count"] >> SLACK_BITS), -1

    free, free_end = np.int64(pairs[slot]["start"]), np.int64(pairs[slot]["stop"])
    # Counts change once per distinct neighbour, however often it was seen.
    for turn, index in enumerate(state.touched[:touched]):
        for key in _pair_keys(state.touched[min(turn + AHEAD, touched - 1)], pairs[slot], symbol):
            prefetch(pairs, home_slot(key, len(pairs)))
        neighbour, beside = state.neighbours[index], index // 2
        lost, made = _pair_keys(index, pairs[slot], symbol)
        pair = pairs[_slot(pairs, lost)]
        if pair["key"] != 0:
            pair["count"] -= neighbour["weight"]
        neighbour["next"] = -1
        is_kept = neighbour["weight"] >= state.floor or len(state.groups) > 1
        if is_kept and symbols[beside]["size"] + row["size"] <= state.largest:
            neighbour["slot"] = _slot(pairs, made)
            pair = pairs[neighbour["slot"]]
            pair["key"], pair["count"] = made, neighbour["weight"]
            # The merged pair's own run is free now, and is used first.
            if free + neighbour["places"] <= free_end:
                neighbour["next"], free = free, free + neighbour["places"]
            else:
                neighbour["next"] = used["places"]
                used["places"] += neighbour["places"]
            pair["start"], pair["stop"] = neighbour["next"], neighbour["next"] + neighbour["places"]
            used["pairs"] += 1
    pairs[slot]["count"], pairs[slot]["stop"] = 0, pairs[slot]["start"]

    for sighting in state.sightings[:sighted]:
        neighbour = state.neighbours[sighting["neighbour"]]
        if neighbour["next"] >= 0:
            state.places[neighbour["next"]] = sighting["place"]
            neighbour["next"] += 1

    if state.score != FREQUENCY:
        _raise_bounds(state, left)
        _raise_bounds(state, right)
    for index in state.touched[:touched]:
        neighbour = state.neighbours[index]
        if neighbour["next"] >= 0 and neighbour["weight"] >= state.floor:
            _add_to_heap(state, pairs[neighbour["slot"]])
        neighbour["weight"] = neighbour["places"] = 0


@inner_kernel
def _choose(state: State) -> int:
    """Find the best pairs of the costliest group that has any, and return how many there are."""
    while True:
        best = -1
        for number, group in enumerate(state.groups):
            if not group["is_spent"] and (best < 0 or state.costs[number] > state.costs[best]):
                best = number
        if best < 0:
            return 0
        found = _find_leaders(state, state.groups[best])
        if found:
            return found
        state.groups[best]["is_spent"] = True


@inner_kernel
def _has_room(state: State, left: int, right: int, symbol: int) -> bool:
    """Return whether the hash table and the heaps have room for this merge's new pairs.

    Also record each group's slot for the pair, and how many new pairs the group may make.
    """
    pairs, used = state.pairs, state.used[0]
    raised = 0 if state.score == FREQUENCY else 2 * used["pairs"]
    fits, most_pairs = True, used["pairs"]
    for number, group in enumerate(state.groups):
        group["slot"] = _slot(pairs, _key(left, right, number))
        group["wanted"] = 2 * min(_places_of(pairs[group["slot"]]), symbol + 1)
        fits &= group["start"] + group["entries"] + group["wanted"] + raised <= group["stop"]
        most_pairs += group["wanted"]
    return bool(fits and 2 * most_pairs <= len(pairs))


@inner_kernel
def _places_of(pair: np.void) -> int:
    return int(np.int64(pair["stop"]) - np.int64(pair["start"]))


@kernel
def merge_until(state: State, merges: int, effort: int) -> int:
    """Merge until there are `merges` merges in all, or about `effort` places have been visited.

    Return `GOING_ON`, or else the reason why the engine must step in.
    """
    used, pairs, symbols = state.used[0], state.pairs, state.symbols
    while used["merges"] < merges and effort > 0:
        found = _choose(state)
        if found < state.fewest_leaders:
            return NO_PAIR_LEFT
        if used["approved"] not in (-1, state.leaders[0]["key"]):
            return NEEDS_APPROVAL
        left, right = _symbols_of(state.leaders[0]["key"])
        symbol = len(symbols) - len(state.merges) + used["merges"]
        if not _has_room(state, left, right, symbol):
            return NEEDS_ROOM

        for rank in range(found):
            contender, leader = state.contenders[used["merges"], rank], state.leaders[rank]
            contender["left"], contender["right"] = _symbols_of(leader["key"])
            contender["count"] = pairs[_slot(pairs, leader["key"])]["count"]
            contender["score"] = -leader["negated"]
        merge = state.merges[used["merges"]]
        merge["left_count"], merge["right_count"] = symbols[left]["count"], symbols[right]["count"]
        merge["group"] = state.leaders[0]["key"] & _GROUP_MASK
        state.lengths[symbol] = state.lengths[left] + state.lengths[right]
        symbols[symbol]["size"] = symbols[left]["size"] + symbols[right]["size"]
        for group in state.groups:
            if group["wanted"]:
                effort -= _places_of(pairs[group["slot"]]) - group["entries"]
                _merge(state, group["slot"], symbol)
                effort -= group["entries"] + 64
        used["merges"] += 1
    return GOING_ON
