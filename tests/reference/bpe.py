"""Byte-level BPE as a textbook gives it: count every pair again for every merge."""

from collections import Counter
from itertools import pairwise

import numpy as np

from tests.reference.text import words_and_specials
from tests.support import as_list


def _is_printable(byte):
    return chr(byte).isprintable() and byte != ord(" ")


ALPHABET = [bytes([byte]) for byte in sorted(range(256), key=lambda b: (not _is_printable(b), b))]


def single_bytes(word):
    return [word[at : at + 1] for at in range(len(word))]


def merged(tokens, pair):
    result = []
    for token in tokens:
        # A token that was just made is never the left one, which is shorter.
        if result and (result[-1], token) == pair:
            result[-1] += token
        else:
            result.append(token)
    return result


def learn(word_counts, merges, *, ties="lowest-id", min_frequency=1, max_token_length=None):
    """A list of (left, right, count)."""
    ids = {token: number for number, token in enumerate(ALPHABET)}
    words = [(single_bytes(word), count) for word, count in word_counts.items()]
    history = []
    while len(history) < merges:
        counts = Counter()
        for tokens, count in words:
            for left, right in pairwise(tokens):
                if max_token_length is None or len(left + right) <= max_token_length:
                    counts[left, right] += count
        top = max(counts.values(), default=0)
        if top < min_frequency:
            break
        tied = [pair for pair, count in counts.items() if count == top]
        if ties == "lowest-id":
            tied.sort(key=lambda pair: (ids[pair[0]], ids[pair[1]]))
        history.append((*tied[0], top))
        ids[b"".join(tied[0])] = len(ids)
        words = [(merged(tokens, tied[0]), count) for tokens, count in words]
    return history


def encode(text, pipeline, merges):
    """The tokens' bytes. `merges` are pairs of bytes."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    result = []
    for part in words_and_specials(text, pipeline):
        tokens = [part.encode()] if isinstance(part, str) else single_bytes(part)
        while known := [pair for pair in pairwise(tokens) if pair in ranks]:
            tokens = merged(tokens, min(known, key=ranks.get))
        result += tokens
    return result


def merges_of(tokenizer):
    tokens = as_list(
        tokenizer.vocabulary.spell(np.array(tokenizer.vocabulary.ordinary_ids, np.int32)).data
    )
    return [(tokens[left], tokens[right]) for left, right in tokenizer.spec.model.pairs.tolist()]
