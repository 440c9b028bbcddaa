"""This module applies a list of merges to words, and expands merged symbols again.

Symbols below the alphabet's size are the alphabet. Merge `k` makes symbol `alphabet_size + k`.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import (
    Int32s,
    Int64s,
    Records,
    home_slot,
    inner_kernel,
    kernel,
    table_size,
)
from workbench.families.merging.backtracking import Backtracker
from workbench.families.pieces import Pieces
from workbench.text.ragged import Ragged, bounds_of
from workbench.text.word_set import MOST_BYTES

Dropout = tuple[float, NDArray[np.uint64]]
Limits = tuple[int, bool]
"""The first symbol that may not be made, and whether a word must stay in two parts."""

FEWEST_TO_BACKTRACK = 1 << 18
"""So few symbols are merged sooner than the backtracker's kernels are loaded."""

_RULE = np.dtype([("pair", np.int64), ("result", np.int32), ("rank", np.int32)], align=True)
_FREE = 0
"""The result that marks a free slot, since no merge makes symbol 0."""
_GONE = -2
_TAIL = -3
"""The last place of a merged token holds this minus its symbol."""


class MergeRules:
    """An ordered list of merges, which serves every vocabulary size through a `limit`."""

    def __init__(self, pairs: Int32s, alphabet_size: int, ranks: Int32s | None = None) -> None:
        """A published list may have `ranks` by which merges apply in another order, or tie."""
        if ranks is not None and (ranks.shape != pairs.shape[:1] or (ranks < 0).any()):
            raise WorkbenchError("The ranks do not fit the merges.")
        self.ranks = ranks
        if pairs.dtype != np.int32 or pairs.shape[1:] != (2,):
            raise WorkbenchError("The merges are not pairs of ids.")
        results = alphabet_size + np.arange(len(pairs))
        if ((pairs < 0) | (pairs >= results[:, None])).any():
            raise WorkbenchError("A merge uses a token that no earlier merge makes.")
        self.pairs = np.require(pairs, requirements=["C", "W"])
        self.alphabet_size = alphabet_size
        self._merged = 0
        """How many symbols it has been given so far."""

    @cached_property
    def lengths(self) -> Int64s:
        """Each symbol's length in alphabet symbols, with a last row for `UNKNOWN`."""
        lengths = np.ones(self.alphabet_size + len(self.pairs) + 1, np.int64)
        _add_up_lengths(self.pairs, lengths[:-1])
        if lengths.max() > MOST_BYTES:
            raise WorkbenchError("The merges make a token longer than any corpus could give.")
        return lengths

    @cached_property
    def pieces(self) -> Pieces:
        """Every symbol as a piece, for splitting by longest match."""
        symbols = np.arange(self.alphabet_size + len(self.pairs), dtype=np.int32)
        return Pieces(self.expand(symbols), self.alphabet_size)

    def apply(self, words: Ragged, limit: int, dropout: float = 0, seed: int = 0) -> Ragged:
        """Merge within each word of alphabet symbols: lowest rank first, leftmost among equals.

        Only symbols below `limit` are made. At every step, each merge that could apply is skipped
        with the probability `dropout`.

        >>> rules = MergeRules(np.array([[0, 1], [2, 0]], np.int32), 2)  # a, b, ab, aba
        >>> aba = Ragged(np.array([0, 1, 0]), np.array([0, 3]))
        >>> rules.apply(aba, limit=4).values.tolist(), rules.apply(aba, limit=3).values.tolist()
        ([3], [2, 0])
        """
        # Building the backtracker takes about as long as merging `_spelled_size` symbols.
        self._merged += len(words.values)
        is_worth_it = self._merged > max(self._spelled_size, FEWEST_TO_BACKTRACK)
        if is_worth_it and not dropout and self.ranks is None:
            return self._backtracker.apply(words, limit)
        return _merged(words, self._table, self.lengths, (limit, False), dropout, seed)

    def expand(self, symbols: Int32s) -> Ragged:
        """Return the alphabet symbols that make up each of `symbols`, as one row each."""
        bounds = bounds_of(self.lengths[symbols])
        parts = np.empty(bounds[-1], np.int32)
        _expand(symbols, self.pairs, self.lengths[:-1], parts)
        return Ragged(parts, bounds)

    def first_parts(self, symbol: int, most: int) -> list[int]:
        """Return up to `most` of a symbol's first alphabet symbols, without expanding the rest."""
        parts: list[int] = []
        waiting = [symbol]
        while waiting and len(parts) < most:
            if (symbol := waiting.pop()) < self.alphabet_size:
                parts.append(symbol)
            else:
                waiting += self.pairs[symbol - self.alphabet_size, ::-1].tolist()
        return parts

    @cached_property
    def _spelled_size(self) -> int:
        return int(self.lengths.sum())

    @cached_property
    def _backtracker(self) -> Backtracker:
        symbols = np.arange(self.alphabet_size + len(self.pairs), dtype=np.int32)
        return Backtracker(self.pairs, self.expand(symbols))

    @cached_property
    def _table(self) -> Records:
        order = np.arange(len(self.pairs), dtype=np.int32)
        ranks = order if self.ranks is None else self.ranks
        return _table_of(np.column_stack([self.pairs, self.alphabet_size + order, ranks]))


def last_parts(tokens: Ragged, merges: Int32s) -> Ragged:
    """Return what merging makes of each token's symbols, if it stops short of the whole token.

    `tokens` begins with the single symbols. A row of `merges` has two tokens, their result and its
    rank. A token is made only by joining the two parts that this returns, whatever text it is in.
    """
    lengths = np.append(tokens.lengths, 1)
    return _merged(tokens, _table_of(merges), lengths, (len(tokens), True), 0, 0)


def _table_of(merges: Int32s) -> Records:
    table = np.zeros(table_size(len(merges)), _RULE)
    _fill_table(np.ascontiguousarray(merges, np.int32), table)
    return table


def _merged(
    words: Ragged, table: Records, lengths: Int64s, limits: Limits, dropout: float, seed: int
) -> Ragged:
    merged = Ragged(np.empty(len(words.values), np.int32), np.zeros(len(words) + 1, np.int64))
    # Each merge takes one candidate off the heap and puts at most two on.
    heap = np.empty(2 * words.lengths.max(initial=0), np.int64)
    _apply(
        (words.values.astype(np.int32), words.bounds),
        (merged.values, merged.bounds),
        table,
        lengths,
        limits,
        heap,
        (float(dropout), np.array([seed], np.uint64)),
    )
    return merged.compact()


@kernel
def _add_up_lengths(pairs: Int32s, lengths: Int64s) -> None:
    alphabet_size = len(lengths) - len(pairs)
    for rank in range(len(pairs)):
        length = lengths[pairs[rank, 0]] + lengths[pairs[rank, 1]]
        lengths[alphabet_size + rank] = min(length, 1 << 60)


@kernel
def _expand(symbols: Int32s, pairs: Int32s, lengths: Int64s, parts: Int32s) -> None:
    """Write each symbol's parts.

    A symbol waits where its first part goes, so no stack is needed.
    """
    alphabet_size = len(lengths) - len(pairs)
    start = 0
    for symbol in symbols:
        parts[start] = symbol
        for at in range(start, start + lengths[symbol]):
            while parts[at] >= alphabet_size:
                rank = parts[at] - alphabet_size
                parts[at] = pairs[rank, 0]
                parts[at + lengths[parts[at]]] = pairs[rank, 1]
        start += lengths[symbol]


@inner_kernel
def _place_of(table: Records, pair: int) -> int:
    place = home_slot(pair, len(table))
    while table[place]["result"] != _FREE and table[place]["pair"] != pair:
        place = (place + 1) & (len(table) - 1)
    return place


@kernel
def _fill_table(merges: Int32s, table: Records) -> None:
    for merge in merges:
        pair = np.int64(merge[0]) << 32 | merge[1]
        rule = table[_place_of(table, pair)]
        rule["pair"], rule["result"], rule["rank"] = pair, merge[2], merge[3]


@inner_kernel
def _candidate(table: Records, left: int, right: int, start: int, limit: int) -> tuple[int, int]:
    """Return the candidate for merging two symbols, or -1 if there is none, and its result.

    A candidate packs its rank and its position into one number, so the smallest applies next.
    """
    rule = table[_place_of(table, left << 32 | right)]
    is_there = _FREE < rule["result"] < limit
    return int(rule["rank"] << 32 | start) if is_there else -1, int(rule["result"])


@inner_kernel
def _offer(heap: Int64s, size: int, candidate: int) -> int:
    """Add a candidate to the heap if it is one, and return the heap's size."""
    if candidate < 0:
        return size
    at = size
    while at > 0 and candidate < heap[(at - 1) // 2]:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = candidate
    return size + 1


@inner_kernel
def _drop_least(heap: Int64s, size: int) -> int:
    size -= 1
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[size] <= heap[child]:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = heap[size]
    return size


@inner_kernel
def _draw(state: NDArray[np.uint64]) -> float:
    """Return a random number from 0 up to 1, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53


@inner_kernel
def _merge_word(
    word: Int32s, table: Records, lengths: Int64s, limits: Limits, heap: Int64s, dropout: Dropout
) -> None:
    """Merge in place, leaving each token's symbol at the start of its span."""
    (limit, stops_short), (probability, random_state) = limits, dropout
    size = skipped = 0
    for at in range(len(word) - 1):
        size = _offer(heap, size, _candidate(table, word[at], word[at + 1], at, limit)[0])
    while size:
        candidate = heap[0]
        start = candidate & 0xFFFFFFFF
        size = _drop_least(heap, size)
        if word[start] < 0 or start + lengths[word[start]] >= len(word):
            continue
        middle = start + lengths[word[start]]
        present, symbol = _candidate(table, word[start], word[middle], start, limit)
        if present != candidate or (stops_short and lengths[symbol] == len(word)):
            continue
        # Skipped candidates wait at the far end of the heap's array, until the next step.
        if probability and _draw(random_state) < probability:
            skipped += 1
            heap[-skipped] = candidate
            continue
        while skipped:
            size = _offer(heap, size, heap[-skipped])
            skipped -= 1
        end = start + lengths[symbol]
        word[middle] = _GONE
        word[start], word[end - 1] = symbol, _TAIL - symbol
        if start > 0:
            left = max(word[start - 1], _TAIL - word[start - 1])
            size = _offer(
                heap, size, _candidate(table, left, symbol, start - lengths[left], limit)[0]
            )
        if end < len(word):
            size = _offer(heap, size, _candidate(table, symbol, word[end], start, limit)[0])


@kernel
def _apply(
    words: tuple[Int32s, Int64s],
    merged: tuple[Int32s, Int64s],
    table: Records,
    lengths: Int64s,
    limits: Limits,
    heap: Int64s,
    dropout: Dropout,
) -> None:
    symbols, bounds = words
    merged_symbols, merged_bounds = merged
    written = 0
    for index in range(len(bounds) - 1):
        word = symbols[bounds[index] : bounds[index + 1]]
        _merge_word(word, table, lengths, limits, heap, dropout)
        at = 0
        while at < len(word):
            merged_symbols[written] = word[at]
            written += 1
            at += lengths[word[at]]
        merged_bounds[index + 1] = written
