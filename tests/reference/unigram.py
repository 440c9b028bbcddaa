"""Unigram by brute force: list every split."""

import math
from collections import Counter


def splits(word, scores):
    if not word:
        return [()]
    prefixes = (word[:end] for end in range(1, len(word) + 1) if word[:end] in scores)
    return [(prefix, *rest) for prefix in prefixes for rest in splits(word[len(prefix) :], scores)]


def score(split, scores):
    return sum(scores[piece] for piece in split)


def best(word, scores):
    """Ties go to the longest last piece, and so on backwards."""
    return max(splits(word, scores), key=lambda s: (score(s, scores), [*map(len, reversed(s))]))


def distribution(word, scores, alpha=1):
    weights = {split: math.exp(alpha * score(split, scores)) for split in splits(word, scores)}
    return {split: weight / sum(weights.values()) for split, weight in weights.items()}


def log_likelihood(word, scores):
    return math.log(sum(math.exp(score(split, scores)) for split in splits(word, scores)))


def expected_counts(word_counts, scores):
    counts = Counter()
    for word, times in word_counts.items():
        for split, probability in distribution(word, scores).items():
            for piece in split:
                counts[piece] += times * probability
    return counts


def seed_substrings(word_counts, longest, least):
    """Those that are frequent enough, and are not always followed by the same character."""
    counts = Counter()
    for word, times in word_counts.items():
        for start in range(len(word)):
            for end in range(start + 2, min(start + longest, len(word)) + 1):
                counts[word[start:end]] += times
    implied = {text[:-1] for text, count in counts.items() if counts.get(text[:-1]) == count}
    return {text for text, count in counts.items() if count >= least} - implied
