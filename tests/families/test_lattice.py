"""Unigram's lattice beside brute-force enumeration."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import unigram as reference
from workbench.families.unigram.expectation import Expectation
from workbench.families.unigram.model import Unigram
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import ragged_bytes
from workbench.tokenizer.alphabets import CharacterAlphabet
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.vocabulary import added_tokens

# Few distinct scores make ties common.
some_score = st.sampled_from([-1.0, -2.0, -3.0, -2.5])
vocabularies = st.builds(
    dict.__or__,
    st.fixed_dictionaries({"a": some_score, "b": some_score}),
    st.dictionaries(st.text("ab", min_size=2, max_size=4), some_score, max_size=8),
)
words = st.text("ab", min_size=1, max_size=9)


def model(scores):
    alphabet = CharacterAlphabet(np.array([ord("a"), ord("b")], np.int32))
    longer = [piece for piece in scores if len(piece) > 1]
    rows = alphabet.symbols(ragged_bytes(longer))
    unigram = Unigram(
        alphabet,
        longer=rows.values,
        longer_bounds=rows.bounds,
        round_scores=np.array([[scores[piece] for piece in ["a", "b", *longer]]], np.float32),
        count=np.array(len(scores)),
    )
    pipeline = Pipeline.of(r"\S+", spaces="dropped")
    return Tokenizer(Spec.of(pipeline, unigram, added_tokens({"?": 0}, "?")))


@given(vocabularies, words)
def test_viterbi_finds_the_best_split(scores, word):
    assert tuple(model(scores).encode(word).pieces) == reference.best(word, scores)


@given(vocabularies, words, st.text("ab", max_size=4), st.integers(1, 12))
def test_n_best_lists_the_most_probable_splits_of_the_whole_text(scores, first, second, n):
    exact = {
        (*one, *other): p * q
        for one, p in reference.distribution(first, scores).items()
        for other, q in reference.distribution(second, scores).items()
    }
    tokenizer, text = model(scores), f"{first} {second}"

    found = tokenizer.nbest(text, n)

    assert [p for _, p in found] == pytest.approx(sorted(exact.values(), reverse=True)[:n])
    assert [p for _, p in found] == pytest.approx([exact[tuple(e.pieces)] for e, _ in found])
    assert len({tuple(encoding.ids) for encoding, _ in found}) == len(found)
    assert found[0][0].ids == tokenizer.encode(text).ids
    assert all([text[a:b] for a, b in e.offsets] == e.pieces for e, _ in found)


@given(vocabularies, st.dictionaries(words, st.integers(1, 50), min_size=1, max_size=4))
def test_expected_counts_and_likelihood(scores, word_counts):
    tokenizer = model(scores)
    lattice, matches = tokenizer.spec.model.lattice_of(ragged_bytes(word_counts))
    counts = np.zeros(len(scores) + 1)

    Expectation(lattice).add_counts(matches, np.array(list(word_counts.values())), counts)

    exact = reference.expected_counts(word_counts, scores)
    pieces = tokenizer.pieces(range(1, tokenizer.vocab_size))
    assert counts[:-1] == pytest.approx([exact[piece] for piece in pieces])
    likelihoods = [reference.log_likelihood(word, scores) for word in word_counts]
    assert lattice.log_likelihoods(matches) == pytest.approx(likelihoods)


def test_the_sums_over_a_long_word_do_not_underflow():
    scores = {"a": -20.0, "b": -18.0, "ab": -37.0, "b" * 200: -9.0}
    lattice, matches = model(scores).spec.model.lattice_of(ragged_bytes([("aab" + "b" * 250) * 9]))
    counts = np.zeros(len(scores) + 1)

    likelihood = Expectation(lattice).add_counts(matches, np.array([2]), counts)

    assert likelihood == pytest.approx(2 * lattice.log_likelihoods(matches)[0])
    assert counts @ lattice.lengths == pytest.approx(2 * 253 * 9)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_samples_fit_the_exact_distribution(alpha):
    scores = {"a": -1.0, "b": -2.0, "ab": -2.5, "ba": -3.5, "aba": -3.0, "bab": -6.0}
    exact, draws = reference.distribution("ababa", scores, alpha), 20_000

    encoding = model(scores).encode("ababa " * draws, alpha=alpha, seed=1)

    splits = [[] for _ in range(draws)]
    for piece, (start, _) in zip(encoding.pieces, encoding.offsets, strict=True):
        splits[start // 6].append(piece)
    seen = Counter(map(tuple, splits))
    chi_square = sum((seen[split] - draws * p) ** 2 / (draws * p) for split, p in exact.items())
    freedom = len(exact) - 1
    assert seen.keys() == exact.keys()
    assert chi_square < freedom + 4 * math.sqrt(2 * freedom)
