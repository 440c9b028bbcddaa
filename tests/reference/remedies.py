"""Parity-aware and continued BPE, plainly: every step counts everything again."""

from collections import Counter
from itertools import pairwise

import regex

from tests.reference.bpe import ALPHABET, learn, merged, single_bytes


def _spelled(word_counts, merges=()):
    words = [(single_bytes(word), count) for word, count in word_counts.items()]
    for pair in merges:
        words = _applied(words, pair)
    return words


def _applied(words, pair):
    return [(merged(tokens, pair), count) for tokens, count in words]


def _best(words, merges, ties, min_frequency=1, allows=lambda token: True):
    ids = {token: n for n, token in enumerate([*ALPHABET, *map(b"".join, merges)])}
    counts = Counter()
    for tokens, count in words:
        for pair in pairwise(tokens):
            counts[pair] += count * allows(b"".join(pair))
    top = max(counts.values(), default=0)
    tied = [pair for pair, count in counts.items() if count == top >= min_frequency]
    if ties == "lowest-id":
        tied.sort(key=lambda pair: (ids[pair[0]], ids[pair[1]]))
    return next(iter(tied), None)


def learn_with_parity(training, development, merges, *, global_merges, ties, min_frequency):
    """A list of (left, right, language), from each language's word counts in both texts."""
    training = {language: _spelled(words) for language, words in training.items()}
    development = {language: _spelled(words) for language, words in development.items()}
    history = []
    while len(history) < merges:
        if len(history) < global_merges:
            turns = {"": [word for words in training.values() for word in words]}
        else:
            costs = {key: sum(len(t) * n for t, n in development[key]) for key in training}
            turns = {key: training[key] for key in sorted(costs, key=lambda key: -costs[key])}
        done = [step[:2] for step in history]
        offers = ((_best(words, done, ties, min_frequency), key) for key, words in turns.items())
        pair, language = next((offer for offer in offers if offer[0]), (None, None))
        if pair is None:
            break
        history.append((*pair, language))
        for text in (training, development):
            text.update({key: _applied(words, pair) for key, words in text.items()})
    return history


def continue_merges(old_merges, word_counts, added):
    words, merges = _spelled(word_counts, old_merges), list(old_merges)
    while len(merges) < len(old_merges) + added and (pair := _best(words, merges, "lowest-id")):
        merges.append(pair)
        words = _applied(words, pair)
    return merges


def learn_superwords(word_counts, phrase_counts, first, total, min_frequency=1):
    """So many merges within words, and then across them up to the total."""
    merges = [
        step[:2] for step in learn(word_counts, min(first, total), min_frequency=min_frequency)
    ]
    phrases = _spelled(phrase_counts, merges)
    while len(merges) < total and (
        pair := _best(phrases, merges, "lowest-id", min_frequency, _may_span)
    ):
        merges.append(pair)
        phrases = _applied(phrases, pair)
    return merges


def _may_span(token):
    words = regex.findall(r"\S+", token.decode(errors="replace"))
    return len(words) <= 4 and not regex.search(rb": |\n[\r\n]*[^\r\n]", token)
