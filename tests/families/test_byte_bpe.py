import lzma
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference import bpe, peers
from tests.reference.text import count_words
from tests.support import PROSE, any_text, data_path, in_blocks, invented_prose, train
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.settings import Settings
from workbench.training import run as training

# Few symbols make ties and overlapping pairs common.
corpora = st.lists(st.one_of(st.text("ab ", max_size=40), any_text), max_size=6).map(
    lambda documents: [*documents, "a"]
)


def history(tokenizer):
    counts = tokenizer.record.steps["count"].tolist()
    return [(*pair, count) for pair, count in zip(bpe.merges_of(tokenizer), counts, strict=True)]


@pytest.mark.parametrize("ties", ["lowest-id", "first-seen"])
@given(
    documents=corpora,
    merges=st.integers(0, 40),
    min_frequency=st.sampled_from([1, 1, 2, 3]),
    max_token_length=st.sampled_from([None, None, 1, 2, 4]),
)
def test_learns_the_reference_merges(ties, documents, merges, min_frequency, max_token_length):
    limits = {"ties": ties, "min_frequency": min_frequency, "max_token_length": max_token_length}

    tokenizer = train(documents, vocab_size=256 + merges, **limits)

    words = count_words(documents, tokenizer.spec.pipeline)
    assert history(tokenizer) == bpe.learn(words, merges, **limits)


@pytest.mark.parametrize("ties", ["lowest-id", "first-seen"])
def test_rare_pairs_are_found_after_the_frequent_ones_run_out(ties):
    documents = ["abab abba"] * 100_000 + ["middling words"] * 30 + ["one rare line"]

    tokenizer = train(documents, vocab_size=300, ties=ties)

    words = count_words(documents[99_999:], tokenizer.spec.pipeline)
    words.update({b"abab": 99_999, b" abba": 99_999})
    assert history(tokenizer) == bpe.learn(words, 44, ties=ties)
    assert history(tokenizer)[-1][2] == 1


def test_known_answer():
    tokenizer = train(
        ["The fat cats are sitting on the mat."], vocab_size=258, lowercase=True, ties="first-seen"
    )

    assert history(tokenizer) == [(b"a", b"t", 3), (b"t", b"h", 2)]


def test_vocabulary_equals_that_of_huggingface(prose_file):
    theirs = peers.train_huggingface(prose_file, 450, ["<s>", "</s>"])

    ours = workbench.train(prose_file, vocab_size=450, split="gpt2", special_tokens=["<s>", "</s>"])

    assert ours.merges == peers.huggingface_merges(theirs)
    assert ours.pieces(range(450)) == [theirs.id_to_token(token_id) for token_id in range(450)]


@pytest.mark.large
@pytest.mark.parametrize("name", ["english", "multilingual", "cjk"])
def test_merges_equal_those_of_huggingface_on_a_large_corpus(name, tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_bytes(lzma.decompress(data_path(f"corpora/{name}.txt.xz").read_bytes()))

    ours = workbench.train(path, vocab_size=32_000, split="gpt2", document="line", min_frequency=1)

    assert len(ours.merges) == 32_000 - 256
    assert ours.merges == peers.huggingface_merges(peers.train_huggingface(path, 32_000))


@pytest.mark.parametrize("ties", ["lowest-id", "first-seen"])
def test_threads_and_block_size_change_nothing(ties):
    documents = invented_prose(1500, stems=500)
    settings = Settings.from_options(vocab_size=900, ties=ties, held_out=0.1)

    first, *others = (
        finish(training.train(in_blocks(documents, size), settings, threads=threads))
        for size, threads in [(10**6, 1), (333, 2), (4001, 5)]
    )

    for other in others:
        assert other.merges == first.merges
        assert np.array_equal(other.record.tokens, first.record.tokens)


@pytest.mark.parametrize("position", ["first", "last"])
@pytest.mark.parametrize("size", [257, 258, 333, 419])
def test_at_size_equals_a_fresh_run(size, position):
    options = {"special_tokens": ["<s>"], "special_position": position, "held_out": 0.2}
    text = "<s>" + "".join(PROSE[:20])

    cut = train(PROSE, vocab_size=420, **options).at_size(size)
    fresh = train(PROSE, vocab_size=size, **options)

    assert cut.pieces(range(cut.vocab_size)) == fresh.pieces(range(size))
    assert cut.merges == fresh.merges
    assert cut.encode(text).ids == fresh.encode(text).ids
    assert cut.record.settings == fresh.record.settings
    assert np.array_equal(cut.record.tokens, fresh.record.tokens)


def test_steps_give_one_merge_each_and_leave_earlier_results_alone():
    settings = Settings.from_options(vocab_size=300)
    stepper = finish(training.prepare(blocks_of(PROSE), settings))
    results = [stepper.snapshot()]
    while not stepper.is_finished:
        finish(stepper.advance(1))
        results.append(stepper.snapshot())

    merges = train(PROSE, vocab_size=300).merges
    assert [result.merges for result in results] == [merges[:count] for count in range(45)]


def test_held_out_text_has_no_say():
    documents = [f"{letter * 2}" for letter in "abcdefghijklmnopqrstuvwxyz"]

    tokenizer = train(documents, vocab_size=1000, held_out=0.5)

    training, held_out = tokenizer.record.totals
    assert held_out.documents > 0
    assert len(tokenizer.merges) == training.documents


def test_special_tokens_are_cut_out_before_counting():
    tokenizer = train(["ab<|end|>ab<|end|>"], vocab_size=1000, special_tokens=["<|end|>"])

    assert tokenizer.merges == [("a", "b")]


def test_counts_beyond_32_bits_are_exact():
    tokenizer = train([f"abc {2**39}", f"bc {2**33 + 1}"], vocab_size=258, word_counts=True)

    assert history(tokenizer) == [(b"b", b"c", 2**39 + 2**33 + 1), (b"a", b"bc", 2**39)]
    # Each word has a space before it.
    assert tokenizer.record.tokens[-1, 0] == 2 * (2**39 + 2**33 + 1)


@pytest.mark.parametrize("letters", ["a", "ACGT"])
def test_one_word_of_a_million_letters(letters):
    word = "".join(random.Random(0).choices(letters, k=1_000_000))

    tokenizer = train([word], vocab_size=2000)

    ids = tokenizer.encode(word).ids
    assert len(ids) == tokenizer.record.tokens[-1, 0]
    assert tokenizer.decode(ids) == word


def test_a_corpus_that_runs_out_gives_a_result_and_the_reason():
    with pytest.warns(UserWarning, match="ran out at 257 of 300.*at least 2 times"):
        tokenizer = workbench.train(texts=["abab"], vocab_size=300, min_frequency=2)

    assert tokenizer.merges == [("a", "b")]


@pytest.mark.parametrize("documents", [[], [""], ["", ""]])
def test_empty_corpus_is_refused(documents):
    with pytest.raises(WorkbenchError, match="corpus is empty"):
        train(documents)


def test_a_share_that_holds_out_nothing_is_reported():
    with pytest.warns(UserWarning, match=r"No passage fell into the held-out share of 0\.001%"):
        workbench.train(texts=PROSE, vocab_size=260, held_out=0.00001)


def test_holding_out_everything_is_refused():
    with pytest.raises(WorkbenchError, match="nothing to train on"):
        train(["one document"], held_out=0.999999)
