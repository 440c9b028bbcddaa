"""Classic BPE, SentencePiece BPE and WordPiece beside their reference twin."""

from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import merging
from tests.reference.text import count_words
from tests.support import PROSE, any_text, invented_prose, train
from workbench.families.merging.engine import CONTENDERS

FLAVOURS = {
    "bpe": ({"algorithm": "bpe"}, "separate"),
    "bpe-fused": ({"algorithm": "bpe", "end_of_word": "fused"}, "fused"),
    "sentencepiece-bpe": ({"algorithm": "sentencepiece-bpe"}, "none"),
    **{s: ({"algorithm": "wordpiece", "score": s}, "continuing") for s in merging.SCORES},
}
TEXTBOOK = ["low 5", "lowest 2", "newer 6", "wider 3"]
CATS = ["The fat cats are sitting on the mat."]

# Few symbols make ties and overlapping pairs common, and repeats make counts that are large.
documents = st.tuples(
    st.one_of(st.text("abc ", max_size=25), any_text), st.sampled_from([1, 1, 300])
)
corpora = st.lists(documents, max_size=5).map(
    lambda pairs: ["a", *(text for text, times in pairs for _ in range(times))]
)


def reference_steps(tokenizer, corpus, marking):
    words = {
        word.decode(): count for word, count in count_words(corpus, tokenizer.spec.pipeline).items()
    }
    settings = tokenizer.record.settings
    return merging.learn(
        words,
        set(map(chr, tokenizer.spec.model.alphabet.characters.tolist())),
        marking,
        score=settings.get("score", "frequency"),
        ties=settings["ties"],
        min_frequency=settings["min_frequency"],
        max_token_length=settings.get("max_token_length", 10**9),
    )


def check_history(tokenizer, corpus, marking):
    steps = list(reference_steps(tokenizer, corpus, marking))
    winners = [ranked[0][:2] for ranked, _ in steps]

    assert tokenizer.merges == [tuple(map(merging.spelled, pair)) for pair in winners]
    for (ranked, _), recorded in zip(steps, tokenizer.record.steps["contenders"], strict=True):
        counts = [count for *_, count in ranked[:CONTENDERS]]
        assert recorded["count"][recorded["count"] > 0].tolist() == counts
    return steps


@pytest.mark.parametrize("ties", ["lowest-id", "first-seen"])
@pytest.mark.parametrize("flavour", FLAVOURS)
@given(
    corpus=corpora,
    min_frequency=st.sampled_from([1, 1, 2]),
    max_token_length=st.sampled_from([None, None, 2, 3]),
    character_coverage=st.sampled_from([1, 1, 0.8]),
)
def test_learns_the_reference_merges(
    flavour, ties, corpus, min_frequency, max_token_length, character_coverage
):
    options, marking = FLAVOURS[flavour]

    tokenizer = train(
        corpus,
        vocab_size=2000,
        ties=ties,
        min_frequency=min_frequency,
        max_token_length=max_token_length,
        character_coverage=character_coverage,
        **options,
    )

    check_history(tokenizer, corpus, marking)


def test_a_rare_runner_up_is_listed_beside_very_frequent_pairs():
    options, marking = FLAVOURS["sentencepiece-bpe"]
    corpus = ["a", *["0" * 14] * 300]

    tokenizer = train(corpus, vocab_size=2000, min_frequency=1, character_coverage=1, **options)

    check_history(tokenizer, corpus, marking)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_learns_the_reference_merges_from_prose(flavour):
    options, marking = FLAVOURS[flavour]
    corpus = invented_prose(1500, stems=120)

    tokenizer = train(corpus, vocab_size=5000, **options)

    steps = check_history(tokenizer, corpus, marking)
    if marking != "continuing":
        merges = [ranked[0][:2] for ranked, _ in steps[:60]]
        smaller = tokenizer.at_size(tokenizer.history.min_size + 60)
        for word in ("the", "tanbelo", "catssa"):
            spaced = f" {word}" if marking == "none" else word
            expected = map(merging.spelled, merging.encode_by_rank(spaced, marking, merges))
            assert smaller.encode(word).pieces == list(expected)


@pytest.mark.parametrize("score", merging.SCORES)
@given(corpus=corpora, extra=st.integers(0, 12))
def test_dropping_used_up_pieces_counts_the_survivors(score, corpus, extra):
    options = {"algorithm": "wordpiece", "score": score, "drop_used_up": True}
    whole = train(corpus, vocab_size=2000, **options)
    tokenizer = train(corpus, vocab_size=whole.history.min_size + extra, **options)

    learned, survivors = [], []
    for ranked, left_over in islice(reference_steps(whole, corpus, "continuing"), 9999 * extra):
        learned.append(merging.joined(*ranked[0][:2]))
        survivors = [merging.spelled(piece) for piece in learned if piece in left_over]
        if len(survivors) == extra:
            break
    assert tokenizer.pieces(range(tokenizer.history.min_size, tokenizer.vocab_size)) == survivors
    if len(survivors) == extra and tokenizer.vocab_size < whole.vocab_size:
        cut = whole.at_size(tokenizer.vocab_size)
        assert cut.pieces(range(cut.history.min_size, cut.vocab_size)) == survivors


def test_known_answer_of_classic_bpe():
    tokenizer = train(TEXTBOOK, algorithm="bpe", word_counts=True)

    counts = tokenizer.record.steps["count"].tolist()
    assert list(zip(tokenizer.merges, counts, strict=True))[:6] == [
        (("e", "r"), 9),
        (("er", "</w>"), 9),
        (("l", "o"), 7),
        (("lo", "w"), 7),
        (("n", "e"), 6),
        (("ne", "w"), 6),
    ]
    assert tokenizer.record.steps["contenders"]["count"][0, :3].tolist() == [9, 9, 8]


def test_known_answer_of_wordpiece():
    tokenizer = train(CATS, algorithm="wordpiece", score="ratio", lowercase=True)

    steps = tokenizer.record.steps
    assert tokenizer.merges[:3] == [("a", "##r"), ("t", "##h"), ("s", "##i")]
    assert steps["contenders"]["score"][:3, 0].tolist() == [1, 0.5, 0.5]
    assert (steps["contenders"]["score"][1] == 0.5).sum() == 4
    assert steps["used_up"][:2].all()


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_at_size_equals_a_fresh_run(flavour):
    options = FLAVOURS[flavour][0] | {"special_tokens": ["<s>"], "special_position": "last"}
    whole = train(PROSE, vocab_size=440, **options)
    size = whole.history.min_size + 40

    cut, fresh = whole.at_size(size), train(PROSE, vocab_size=size, **options)

    assert cut.pieces(range(size)) == fresh.pieces(range(size))
    assert cut.encode("<s>".join(PROSE[:30])).ids == fresh.encode("<s>".join(PROSE[:30])).ids
