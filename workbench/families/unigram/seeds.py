"""Choosing the pieces that Unigram starts from, which are rows of two or more symbols."""

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s, with_capacity
from workbench.families.merging.engine import MergeEngine
from workbench.families.merging.rules import MergeRules
from workbench.families.settings import Settings
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged, bounds_of, ragged_bytes
from workbench.text.scanner import padded
from workbench.text.word_set import WordSet
from workbench.tokenizer.alphabets import Alphabet

MOST_SUBSTRINGS = 1_000_000
BPE_SEEDS_PER_TOKEN = 4

_PLACES_PER_STEP = 1 << 18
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

    One that is always followed by the same symbol is left out. They are found length by length,
    since a substring is frequent only if its beginning is.
    """
    least, longest = max(settings.min_frequency, 1), settings.max_token_length or 1
    # A negative symbol after each word stops substrings there, as at unknown characters.
    text = np.insert(words.values, words.bounds[1:], -1)
    text[text < alphabet.first_mergeable] = -1
    weight_at = np.repeat(weights, words.lengths + 1)
    places = np.flatnonzero((text >= 0) & (weight_at > 0))
    numbers = text[places]
    found = [np.zeros((0, 3), np.int64)]
    counts = firsts = np.zeros(0, np.int64)
    for length in range(2, longest + 2):
        goes_on = (text[places + length - 1] >= 0) & (length <= longest)
        places, shorter = places[goes_on], numbers[goes_on]
        keys = shorter.astype(np.int64) << 32 | text[places + length - 1]
        progress = Progress(_STAGE, 1 - 2 / length)
        numbers, new_counts, new_firsts = yield from _tally(keys, weight_at[places], progress)
        if length > 2:
            prefixes = shorter[new_firsts]
            counts[prefixes[counts[prefixes] == new_counts]] = 0
            rows = np.flatnonzero(counts >= least)
            lengths = np.full(len(rows), length - 1)
            found.append(np.column_stack([firsts[rows], lengths, counts[rows]]))
        counts, firsts = new_counts, places[new_firsts]
        is_frequent = counts[numbers] >= least
        places, numbers = places[is_frequent], numbers[is_frequent]
        if not len(places):
            break
        if sum(map(len, found)) > 4 * MOST_SUBSTRINGS:
            found = [_best(found, settings)]
    starts, lengths, _ = _best(found, settings).T
    bounds = bounds_of(lengths)
    return Ragged(text[np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])], bounds)


def _best(found: list[Int64s], settings: Settings) -> Int64s:
    """Return the rows of (start, length, count) that cover most text."""
    rows = np.concatenate(found)
    order = np.argsort(-rows[:, 1] * rows[:, 2], kind="stable")
    return np.take(rows, order[: max(MOST_SUBSTRINGS, 2 * settings.vocab_size)], axis=0)


def _tally(keys: Int64s, weights: Int64s, progress: Progress) -> Job[tuple[Int32s, Int64s, Int64s]]:
    """Number the distinct keys; return each key's number, and each number's count and first row."""
    distinct, numbers = WordSet(), np.empty(len(keys), np.int32)
    counts, firsts = np.zeros((2, 0), np.int64)
    for start in range(0, len(keys), _PLACES_PER_STEP):
        part = slice(start, start + _PLACES_PER_STEP)
        data, known = keys[part].tobytes(), len(distinct)
        some = numbers[part] = distinct.add(Ragged(padded(data), np.arange(0, len(data) + 1, 8)))
        counts, firsts = with_capacity(counts, len(distinct)), with_capacity(firsts, len(distinct))
        np.add.at(counts, some, weights[part])
        # New numbers are given in order, so each appears first as a new maximum.
        highest = np.maximum.accumulate(np.append(known - 1, some))
        firsts[known : len(distinct)] = start + np.flatnonzero(np.diff(highest))
        yield progress
    return numbers, counts[: len(distinct)], firsts[: len(distinct)]
