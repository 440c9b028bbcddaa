"""This module finds the pieces of a vocabulary in words, with a trie stored in a hash table."""

from functools import cached_property

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import (
    Int32s,
    Int64s,
    Records,
    home_slot,
    inner_kernel,
    kernel,
    prefetch,
    table_size,
)
from workbench.text.ragged import Ragged, concatenate, one_to_a_row
from workbench.tokenizer.alphabets import UNKNOWN

NO_PIECE = -2

# A node is the slot of the edge that leads to it, plus one; the root is 0. A free slot's key is 0.
_EDGE = np.dtype([("key", np.int64), ("piece", np.int32)], align=True)
_KEY_TAG = 1 << 62
_WALK = np.dtype([(name, "i8") for name in ("start", "at", "end", "node")], align=True)
"""A search down the trie, for the pieces that begin at one place of a word."""
_WALKS = 64


class Pieces:
    """This is a searchable set of pieces, each a distinct row of symbols with the row's number."""

    def __init__(self, rows: Ragged, alphabet_size: int) -> None:
        values, lengths = rows.values, rows.lengths
        is_whole = rows.bounds[0] == 0 and rows.bounds[-1] == len(values) and (lengths > 0).all()
        if not is_whole or ((values < 0) | (values >= alphabet_size)).any():
            raise WorkbenchError("The pieces are not made of the alphabet's symbols.")
        self.rows = Ragged(values.astype(np.int32), rows.bounds.astype(np.int64))

    @classmethod
    def after_alphabet(cls, longer: Ragged, alphabet_size: int) -> "Pieces":
        """Return pieces that start with every single symbol, in order, followed by `longer`."""
        symbols = one_to_a_row(np.arange(alphabet_size, dtype=np.int32))
        return cls(concatenate([symbols, longer]), alphabet_size)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def lengths(self) -> Int32s:
        """Each piece's length in symbols, with a last row for `UNKNOWN`."""
        return np.append(self.rows.lengths, 1).astype(np.int32)

    @cached_property
    def parents(self) -> Int32s:
        """Each piece's longest proper prefix that is a piece too, or else `NO_PIECE`.

        A last row, for `UNKNOWN`, has `NO_PIECE`.
        """
        parents = np.full(len(self) + 1, NO_PIECE, np.int32)
        _find_parents(self._trie, self.rows.values, self.rows.bounds, parents)
        return parents

    def prepare(self) -> None:
        """Build the trie now, so that the first search does not have to."""
        _ = self._trie

    def first_symbols(self, piece: int, most: int) -> list[int]:
        """Return the first symbols of a piece, up to `most` of them."""
        start, end = self.rows.bounds[piece : piece + 2]
        return list(self.rows.values[start : min(end, start + most)].tolist())

    def longest_matches(self, words: Ragged) -> Ragged:
        """Return the longest piece that starts at each position of each word, or `UNKNOWN`.

        The shorter matches follow from `parents`, so this describes the words' whole lattice.
        """
        words = words.compact()
        matches, walks = np.full(len(words.values), UNKNOWN, np.int32), np.empty(_WALKS, _WALK)
        _match_everywhere(
            self._trie, np.asarray(words.values, np.int32), words.bounds, matches, walks
        )
        return Ragged(matches, words.bounds)

    def greedy(
        self, words: Ragged, numbers: Int32s, *, all_or_nothing: bool
    ) -> tuple[Ragged, Int32s]:
        """Split words by longest match, as WordPiece does. Return the tokens and their lengths.

        `numbers` maps each piece to its token, or to `NO_PIECE` to leave it out. Where no piece
        fits, one symbol becomes `UNKNOWN` or, with `all_or_nothing`, the whole word does.

        >>> ab = Ragged(np.array([0, 1]), np.array([0, 2]))
        >>> pieces = Pieces.after_alphabet(ab, 2)  # a, b, ab
        >>> aba = Ragged(np.array([0, 1, 0]), np.array([0, 3]))
        >>> tokens, lengths = pieces.greedy(aba, np.arange(3, dtype=np.int32), all_or_nothing=False)
        >>> tokens.values.tolist(), lengths.tolist()
        ([2, 0], [2, 1])
        """
        words = words.compact()
        tokens, spans = np.empty((2, len(words.values)), np.int32)
        bounds = np.zeros(len(words.bounds), np.int64)
        source = (np.asarray(words.values, np.int32), words.bounds)
        _take_longest(self._trie, numbers, source, (tokens, spans, bounds), all_or_nothing)
        return Ragged(tokens[: bounds[-1]], bounds), spans[: bounds[-1]]

    def look_up(self, words: Ragged) -> Int32s:
        """Return the piece that equals each whole word, or `UNKNOWN`."""
        tokens, _ = self.greedy(words, self._numbers, all_or_nothing=True)
        firsts = np.append(tokens.values, np.int32(UNKNOWN))[tokens.bounds[:-1]]
        return np.where(tokens.lengths == 1, firsts, np.int32(UNKNOWN))

    @cached_property
    def _numbers(self) -> Int32s:
        return np.arange(len(self), dtype=np.int32)

    @cached_property
    def _trie(self) -> Records:
        # Pieces mostly share their beginnings, so the first size tried nearly always has room.
        slots = table_size(2 * len(self))
        while not _fill_trie(trie := np.zeros(slots, _EDGE), self.rows.values, self.rows.bounds):
            slots *= 4
        return trie


def singles_and_longer(rows: Ragged) -> tuple[Int64s, Int64s]:
    """Return which rows have one symbol, in the order of those symbols, and which have more."""
    singles = np.flatnonzero(rows.lengths == 1)
    return singles[rows.values[rows.bounds[singles]].argsort()], np.flatnonzero(rows.lengths > 1)


@inner_kernel
def _key(node: int, symbol: int) -> int:
    return _KEY_TAG | node << 24 | symbol & 0xFFFFFF


@inner_kernel
def _slot(trie: Records, node: int, symbol: int) -> tuple[int, int]:
    """Return the slot that has or would have the edge from `node` by `symbol`, and its key."""
    key = _key(node, symbol)
    slot = home_slot(key, len(trie))
    while trie[slot]["key"] != key and trie[slot]["key"] != 0:
        slot = (slot + 1) & (len(trie) - 1)
    return slot, key


@kernel
def _fill_trie(trie: Records, symbols: Int32s, bounds: Int64s) -> bool:
    """Insert every piece into the trie, and return whether there was room."""
    edges = 0
    for piece in range(len(bounds) - 1):
        slot = -1
        for at in range(bounds[piece], bounds[piece + 1]):
            slot, key = _slot(trie, slot + 1, symbols[at])
            if trie[slot]["key"] == 0:
                trie[slot]["key"], trie[slot]["piece"] = key, NO_PIECE
                edges += 1
                if 3 * edges > 2 * len(trie):
                    return False
        trie[slot]["piece"] = piece
    return True


@inner_kernel
def _longest(
    trie: Records, numbers: Int32s, symbols: Int32s, start: int, end: int
) -> tuple[int, int]:
    """Return the longest piece at `start`, and its end. Empty `numbers` allow every piece."""
    found, found_end, slot = UNKNOWN, start + 1, -1
    for at in range(start, end):
        slot, _ = _slot(trie, slot + 1, symbols[at])
        piece = trie[slot]["piece"]
        if trie[slot]["key"] == 0:
            break
        if piece != NO_PIECE and len(numbers):
            piece = numbers[piece]
        if piece != NO_PIECE:
            found, found_end = piece, at + 1
    return found, found_end


@kernel
def _find_parents(trie: Records, symbols: Int32s, bounds: Int64s, parents: Int32s) -> None:
    for piece in range(len(bounds) - 1):
        parent, _ = _longest(trie, symbols[:0], symbols, bounds[piece], bounds[piece + 1] - 1)
        parents[piece] = NO_PIECE if parent == UNKNOWN else parent


@kernel
def _match_everywhere(
    trie: Records, symbols: Int32s, bounds: Int64s, matches: Int32s, walks: Records
) -> None:
    """Many searches take turns, so that each one's next edge is fetched while the others work."""
    word = start = active = 0
    while active or start < len(symbols):
        while active < len(walks) and start < len(symbols):
            while bounds[word + 1] <= start:
                word += 1
            new = walks[active]
            new["start"], new["at"], new["end"], new["node"] = start, start, bounds[word + 1], 0
            prefetch(trie, home_slot(_key(0, symbols[start]), len(trie)))
            active, start = active + 1, start + 1
        going_on = 0
        for turn in range(active):
            walk, kept = walks[turn], walks[going_on]
            first, at, end = walk["start"], walk["at"], walk["end"]
            slot, _ = _slot(trie, walk["node"], symbols[at])
            is_there, piece = trie[slot]["key"] != 0, trie[slot]["piece"]
            matches[first] = piece if is_there & (piece != NO_PIECE) else matches[first]
            kept["start"], kept["at"], kept["end"], kept["node"] = first, at + 1, end, slot + 1
            prefetch(trie, home_slot(_key(slot + 1, symbols[min(at + 1, end - 1)]), len(trie)))
            going_on += is_there & (at + 1 < end)
        active = going_on


@kernel
def _take_longest(
    trie: Records,
    numbers: Int32s,
    words: tuple[Int32s, Int64s],
    result: tuple[Int32s, Int32s, Int64s],
    all_or_nothing: bool,
) -> None:
    symbols, bounds = words
    tokens, spans, token_bounds = result
    written = 0
    for word in range(len(bounds) - 1):
        at, end = bounds[word], bounds[word + 1]
        while at < end:
            token, after = _longest(trie, numbers, symbols, at, end)
            if token == UNKNOWN and all_or_nothing:
                written, at, after = token_bounds[word], bounds[word], end
            tokens[written], spans[written] = token, after - at
            written += 1
            at = after
        token_bounds[word + 1] = written
