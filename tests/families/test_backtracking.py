import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.families.merging.backtracking import Backtracker
from workbench.families.merging.rules import MergeRules
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import UNKNOWN

ALPHABET = 3


@st.composite
def merge_lists(draw):
    """Any at all: with repeats, tokens spelled alike, and tokens that merging never gives."""
    symbols = (st.integers(0, ALPHABET + rank - 1) for rank in range(draw(st.integers(0, 14))))
    return [(draw(symbol), draw(symbol)) for symbol in symbols]


def merged_plainly(word, pairs, limit):
    results = {pair: ALPHABET + rank for rank, pair in enumerate(pairs)}
    while True:
        offers = ((results.get(tuple(word[at : at + 2]), limit), at) for at in range(len(word)))
        result, at = min(offers)
        if result >= limit:
            return word
        word = [*word[:at], result, *word[at + 2 :]]


@given(
    pairs=merge_lists(),
    words=st.lists(st.lists(st.sampled_from([0, 0, 0, 1, 1, 2, UNKNOWN]), min_size=1, max_size=40)),
    left_out=st.sampled_from([0, 0, 1, 5]),
)
def test_backtracking_gives_what_merging_does(pairs, words, left_out):
    rules = MergeRules(np.array(pairs, np.int32).reshape(-1, 2), ALPHABET)
    spellings = rules.expand(np.arange(ALPHABET + len(pairs), dtype=np.int32))
    limit = ALPHABET + max(len(pairs) - left_out, 0)
    lengths = np.array([len(word) for word in words], np.int64)
    symbols = Ragged(np.array([it for word in words for it in word], np.int32), bounds_of(lengths))

    found = Backtracker(rules.pairs, spellings).apply(symbols, limit)

    expected = [merged_plainly(word, pairs, limit) for word in words]
    assert found.values.tolist() == [token for word in expected for token in word]
    assert found.lengths.tolist() == [len(word) for word in expected]
