"""Backtracking finds BPE's split without merging, several times as fast on long words.

A sequence of tokens is BPE's split if and only if each adjacent pair is BPE's split of its own
text. So we take the longest token that may follow the last one, and step back where none may. Only
one valid sequence can reach each position, so a dead end is never tried twice.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import (
    Bytes,
    Int32s,
    Int64s,
    Records,
    home_slot,
    inner_kernel,
    kernel,
    table_size,
)
from workbench.text.ragged import Ragged

_NONE = -1
_TOKEN = np.dtype([(name, "i4") for name in ("left", "right", "length", "shorter")], align=True)
"""A token's two parts, length and longest proper prefix token. The last row is for `UNKNOWN`."""
_EDGE = np.dtype([("node", "i4"), ("symbol", "i4"), ("token", "i4")], align=True)
"""A hash table's slot: an edge of the trie, whose nodes are slots, or two parts and their token."""


class _Merges(NamedTuple):
    """This is the hash table of merges, with a small filter in front of it."""

    edges: Records
    hints: Bytes
    """A bit for each merge's hash.

    Most pairs are not merges, and this says so from the CPU's cache.
    """


class Backtracker:
    """This splits words exactly as a list of merges would, with tables that it builds once."""

    def __init__(self, pairs: Int32s, spellings: Ragged) -> None:
        """Build the tables. `spellings` has each symbol as a row of alphabet symbols."""
        self._alphabet_size = first = len(spellings) - len(pairs)
        self._tokens = np.full(len(spellings) + 1, _NONE, _TOKEN)
        self._tokens["length"] = np.append(spellings.lengths, 1)
        self._tokens["left"][first:-1], self._tokens["right"][first:-1] = pairs.T
        slots = table_size(len(pairs))
        self._merges = _Merges(np.full(slots, _NONE, _EDGE), np.zeros(4 * slots, np.uint8))
        is_made = np.arange(len(spellings)) < first
        _list_merges(self._tokens, first, self._merges, is_made)
        slots = table_size(2 * len(pairs) + first)
        while True:
            self._trie = np.full(slots, _NONE, _EDGE)
            if _fill_trie(self._tokens, (spellings.values, spellings.bounds), is_made, self._trie):
                break
            slots *= 2

    def apply(self, words: Ragged, limit: int) -> Ragged:
        """Return BPE's split of each word, using only the symbols below `limit`."""
        result = Ragged(np.empty(len(words.values), np.int32), np.zeros(len(words) + 1, np.int64))
        _split(
            (words.values.astype(np.int32), words.bounds),
            (result.values, result.bounds),
            (self._tokens, self._merges, self._trie),
            (self._alphabet_size, limit),
            np.zeros(len(words.values) + 1, np.bool),
        )
        return result.compact()


@inner_kernel
def _slot(edges: Records, node: int, symbol: int) -> int:
    """Return the slot that has the edge, or the free slot where it belongs."""
    slot = home_slot(node << 24 ^ symbol, len(edges))
    while True:
        edge = edges[np.uint64(slot)]
        if ((edge["node"] == node) & (edge["symbol"] == symbol)) | (edge["symbol"] == _NONE):
            return slot
        slot = (slot + 1) & (len(edges) - 1)


@inner_kernel
def _hint(merges: _Merges, left: int, right: int) -> tuple[int, int]:
    """Return the byte and the bit mask of a pair's hint."""
    place = home_slot(left << 24 ^ right, 8 * len(merges.hints))
    return place >> 3, 1 << (place & 7)


@inner_kernel
def _are_joined(merges: _Merges, left: int, right: int, limit: int) -> bool:
    byte, bit = _hint(merges, left, right)
    if not merges.hints[byte] & bit:
        return False
    return bool(0 <= merges.edges[_slot(merges.edges, left, right)]["token"] < limit)


@inner_kernel
def _stay_split(
    tokens: Records, merges: _Merges, left: int, right: int, first: int, limit: int
) -> bool:
    """Return whether BPE splits the text of `left` and `right` into just these two tokens.

    Their merges are undone, latest first. No merge across their boundary may come sooner.
    """
    while not _are_joined(merges, left, right, limit):
        if left < first and right < first:
            return True
        # Of equal merges the left one applies first.
        if left > right:
            limit, left = left, tokens[left]["right"]
        else:
            limit, right = right + 1, tokens[right]["left"]
    return False


@kernel
def _list_merges(tokens: Records, first: int, merges: _Merges, is_made: NDArray[np.bool]) -> None:
    """Fill the table of merges, and mark in `is_made` the tokens that merging can give.

    A published list may have tokens that it never gives.
    """
    for token in range(first, len(is_made)):
        left, right = tokens[token]["left"], tokens[token]["right"]
        edge = merges.edges[_slot(merges.edges, left, right)]
        edge["node"], edge["symbol"], edge["token"] = left, right, token
        byte, bit = _hint(merges, left, right)
        merges.hints[byte] |= bit
    for token in range(first, len(is_made)):
        left, right = tokens[token]["left"], tokens[token]["right"]
        is_made[token] = (
            is_made[left]
            and is_made[right]
            and merges.edges[_slot(merges.edges, left, right)]["token"] == token
            and _stay_split(tokens, merges, left, right, first, token)
        )


@inner_kernel
def _longest(trie: Records, symbols: Int32s, start: int, end: int, limit: int) -> int:
    found, node = symbols[start], -2 - symbols[start]
    for at in range(start + 1, end):
        node = _slot(trie, node, symbols[at])
        if trie[node]["symbol"] == _NONE:
            break
        token = trie[node]["token"]
        found = token if 0 <= token < limit else found
    return int(found)


@kernel
def _fill_trie(
    tokens: Records, spellings: tuple[Int32s, Int64s], is_made: NDArray[np.bool], trie: Records
) -> bool:
    """Insert the tokens, and return whether there was room.

    Each symbol has a root below `_NONE`.
    """
    symbols, bounds = spellings
    edges = 0
    for token in range(len(is_made)):
        node = -2 - symbols[bounds[token]]
        for at in range(bounds[token] + 1, bounds[token + 1] if is_made[token] else 0):
            slot = _slot(trie, node, symbols[at])
            edges += trie[slot]["symbol"] == _NONE
            trie[slot]["node"], trie[slot]["symbol"], node = node, symbols[at], slot
            if 2 * edges > len(trie):
                return False
        if node >= 0:
            trie[node]["token"] = token
    for token in range(len(is_made)):
        if tokens[token]["length"] > 1:
            start, end = bounds[token], bounds[token + 1] - 1
            tokens[token]["shorter"] = _longest(trie, symbols, start, end, len(is_made))
    return True


@kernel
def _split(
    words: tuple[Int32s, Int64s],
    result: tuple[Int32s, Int64s],
    tables: tuple[Records, _Merges, Records],
    sizes: tuple[int, int],
    is_dead_end: NDArray[np.bool],
) -> None:
    (symbols, bounds), (found, found_bounds) = words, result
    (tokens, merges, trie), (first, limit) = tables, sizes
    written = 0
    for word in range(len(bounds) - 1):
        at, end = bounds[word], bounds[word + 1]
        while at < end:
            token = _longest(trie, symbols, at, end, limit)
            while True:
                after = at + tokens[token]["length"]
                is_open = token < limit and not is_dead_end[after]
                if is_open and at > bounds[word] and min(token, found[written - 1]) >= 0:
                    is_open = _stay_split(tokens, merges, found[written - 1], token, first, limit)
                if is_open:
                    break
                if token >= first:
                    token = tokens[token]["shorter"]
                else:
                    is_dead_end[at], written = True, written - 1
                    token = found[written]
                    at -= tokens[token]["length"]
            found[written], written, at = token, written + 1, after
        found_bounds[word + 1] = written
