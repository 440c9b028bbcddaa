"""Choosing the pieces that Unigram starts from, which are rows of two or more symbols."""

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s, home_slot, kernel, table_size
from workbench.families.merging.engine import MergeEngine
from workbench.families.merging.rules import MergeRules
from workbench.families.settings import Settings
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged, bounds_of, ragged_bytes
from workbench.text.threads import map_in_threads
from workbench.tokenizer.alphabets import Alphabet

MOST_SUBSTRINGS = 1_000_000
BPE_SEEDS_PER_TOKEN = 4

_PLACES_PER_GROUP = 1 << 16
"""So few are searched within the CPU's cache."""
_MOST_GROUPS = 251
_GROUPS_PER_TURN = 32
_STAGE = "Finding seed pieces"


def choose_seeds(
    table: WordTable, words: Ragged, alphabet: Alphabet, settings: Settings
) -> Job[Ragged]:
    """Return the seeds that the settings ask for. `words` are the table's, as symbols."""
    if settings.seed_pieces == "substrings":
        return (yield from _substrings(words, table.counts[:, 0], alphabet, settings))
    if settings.seed_pieces == "bpe":
        engine = MergeEngine(table, alphabet, settings, BPE_SEEDS_PER_TOKEN * settings.vocab_size)
        for progress in engine.advance():
            yield Progress(_STAGE, progress.fraction if len(engine) else 0)
        results = alphabet.size + np.arange(len(engine), dtype=np.int32)
        return MergeRules(engine.pairs, alphabet.size).expand(results)
    given = filter(None, dict.fromkeys(settings.seed_vocabulary or ()))
    seeds = alphabet.symbols(ragged_bytes(given))
    is_known = seeds.sums(seeds.values < alphabet.first_mergeable) == 0
    fits = (seeds.lengths > 1) & (seeds.lengths <= (settings.max_token_length or np.inf))
    return seeds.take(np.flatnonzero(is_known & fits))


def _substrings(
    words: Ragged, weights: Int64s, alphabet: Alphabet, settings: Settings
) -> Job[Ragged]:
    """Return the frequent substrings that cover most text.

    One that is always followed by the same symbol is left out.
    """
    # A negative symbol after each word stops substrings there, as at unknown characters.
    text = np.insert(words.values, words.bounds[1:], -1)
    text[text < alphabet.first_mergeable] = -1
    weight_at = np.repeat(weights, words.lengths + 1)
    # Substrings that begin with different pairs have nothing to do with each other.
    groups = max(min(len(text) // _PLACES_PER_GROUP, _MOST_GROUPS), 1)
    group_at = ((text[:-1] * 31 + text[1:]) % groups).astype(np.uint8)
    group_at[(np.minimum(text[:-1], text[1:]) < 0) | (weight_at[:-1] == 0)] = groups

    def search(group: int) -> Int64s:
        return _frequent(text, np.flatnonzero(group_at == group), weight_at, settings)

    found = [np.zeros((0, 3), np.int64)]
    for first in range(0, groups, _GROUPS_PER_TURN):
        turn = range(first, min(first + _GROUPS_PER_TURN, groups))
        found += yield from map_in_threads(search, turn, Progress(_STAGE, first / groups))
        if sum(map(len, found)) > 4 * MOST_SUBSTRINGS:
            found = [_best(found, settings)]
    starts, lengths, _ = _best(found, settings).T
    bounds = bounds_of(lengths)
    return Ragged(text[np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])], bounds)


def _frequent(text: Int32s, places: Int64s, weight_at: Int64s, settings: Settings) -> Int64s:
    """Return a row of (start, length, count) for each frequent substring from these places.

    They are found length by length, since a substring is frequent only if its beginning is.
    """
    least, longest = max(settings.min_frequency, 1), settings.max_token_length or 1
    found, numbers = [np.zeros((0, 3), np.int64)], text[places]
    counts = firsts = np.zeros(0, np.int64)
    for length in range(2, longest + 2):
        following = text[places + length - 1]
        goes_on = np.flatnonzero((following >= 0) & (length <= longest))
        places, shorter = places[goes_on], numbers[goes_on]
        keys = shorter.astype(np.int64) << 32 | following[goes_on]
        numbers, new_counts, new_firsts = _tally(keys, weight_at[places])
        if length > 2:
            prefixes = shorter[new_firsts]
            counts[prefixes[counts[prefixes] == new_counts]] = 0
            rows = np.flatnonzero(counts >= least)
            lengths = np.full(len(rows), length - 1)
            found.append(np.column_stack([firsts[rows], lengths, counts[rows]]))
        counts, firsts = new_counts, places[new_firsts]
        frequent = np.flatnonzero(counts[numbers] >= least)
        places, numbers = places[frequent], numbers[frequent]
        if not len(places):
            break
    return np.concatenate(found)


def _best(found: list[Int64s], settings: Settings) -> Int64s:
    """Return the rows that cover most text. Ties go to the shorter, and then to the earlier."""
    rows = np.concatenate(found)
    rows = rows.take(np.argsort(rows[:, 1] << 32 | rows[:, 0]), axis=0)
    order = np.argsort(-rows[:, 1] * rows[:, 2], kind="stable")
    return rows.take(order[: max(MOST_SUBSTRINGS, 2 * settings.vocab_size)], axis=0)


def _tally(keys: Int64s, weights: Int64s) -> tuple[Int32s, Int64s, Int64s]:
    """Number the distinct keys; return each key's number, and each number's count and first row."""
    numbers, slots = np.empty(len(keys), np.int32), np.full(table_size(len(keys)), -1, np.int32)
    counts, firsts = np.zeros((2, len(keys)), np.int64)
    distinct = _number(keys, weights, slots, numbers, counts, firsts)
    return numbers, counts[:distinct], firsts[:distinct]


@kernel
def _number(
    keys: Int64s, weights: Int64s, slots: Int32s, numbers: Int32s, counts: Int64s, firsts: Int64s
) -> int:
    distinct = 0
    for row, key in enumerate(keys):
        slot = home_slot(key ^ key >> 29, len(slots))
        while slots[slot] >= 0 and keys[firsts[slots[slot]]] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], firsts[distinct] = distinct, row
            distinct += 1
        numbers[row] = slots[slot]
        counts[slots[slot]] += weights[row]
    return distinct
