"""BPE over characters, and WordPiece, plainly. A token is (continues a word, text, ends a word)."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise

END = (False, "", True)

SCORES = {
    "frequency": lambda pair, left, right, total: pair,
    "ratio": lambda pair, left, right, total: Fraction(pair, left * right),
    "likelihood": lambda pair, left, right, total: pair * math.log(total * pair / (left * right)),
}


def starting_tokens(word, marking):
    last = len(word) - 1
    tokens = [
        (marking == "continuing" and at > 0, character, marking == "fused" and at == last)
        for at, character in enumerate(word)
    ]
    return tokens + [END] * (marking == "separate")


def alphabet(characters, marking):
    plain = [(False, character, False) for character in sorted(characters)]
    marked = [(marking == "continuing", text, marking == "fused") for _, text, _ in plain]
    return plain + {"none": [], "separate": [END]}.get(marking, marked)


def joined(left, right):
    return left[0], left[1] + right[1], right[2]


def spelled(token):
    return "##" * token[0] + token[1].replace(" ", "▁") + "</w>" * token[2]


def merged(tokens, pair):
    result = []
    for token in tokens:
        if result and (result[-1], token) == pair:
            result[-1] = joined(*pair)
        else:
            result.append(token)
    return result


def learn(word_counts, characters, marking, *, score, ties, min_frequency, max_token_length):
    """For each merge: all pairs from the best down with their counts, and the tokens left."""
    ids = {token: number for number, token in enumerate(alphabet(characters, marking))}
    words = [(starting_tokens(word, marking), count) for word, count in word_counts.items()]
    while True:
        singles, pairs = Counter(), Counter()
        for tokens, count in words:
            for token in filter(ids.__contains__, tokens):
                singles[token] += count
            for left, right in pairwise(tokens):
                if left in ids and right in ids and len(left[1] + right[1]) <= max_token_length:
                    pairs[left, right] += count
        ranked = [pair for pair, count in pairs.items() if count >= min_frequency]
        if not ranked:
            return
        if ties == "lowest-id":
            ranked.sort(key=lambda pair: (ids[pair[0]], ids[pair[1]]))
        total = singles.total()
        ranked.sort(key=lambda p: -SCORES[score](pairs[p], singles[p[0]], singles[p[1]], total))
        ids[joined(*ranked[0])] = len(ids)
        words = [(merged(tokens, ranked[0]), count) for tokens, count in words]
        left_over = {token for tokens, _ in words for token in tokens}
        yield [(*pair, pairs[pair]) for pair in ranked], left_over


def encode_by_rank(word, marking, merges):
    tokens = starting_tokens(word, marking)
    for pair in merges:
        tokens = merged(tokens, pair)
    return tokens


def longest_prefixes(word, is_piece):
    """`is_piece` takes a start and an end. Nothing if the word cannot be covered."""
    spans, start = [], 0
    while start < len(word):
        end = next((end for end in range(len(word), start, -1) if is_piece(start, end)), None)
        if end is None:
            return None
        spans.append((start, end))
        start = end
    return spans
