import math
from collections import Counter

import pytest
import regex
import tokenization_scorer
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.reference.text import words_and_specials
from tests.support import PROSE, any_text, count_at_sizes, in_blocks, invented_prose, train
from workbench.analysis.metrics.catalogue import measure_all
from workbench.base.jobs import finish
from workbench.base.wording import percentage
from workbench.families.catalogue import ALGORITHMS
from workbench.text.batches import HELD_OUT
from workbench.text.blocks import DOCUMENT_END
from workbench.text.passages import held_out_only

OTHER_PROSE = invented_prose(60, seed=3)


def metrics(tokenizer, documents):
    return workbench.evaluate(tokenizer, texts=documents, metrics=True)


def breakdown(it):
    return it.words_made, it.cuts_between_characters, it.cuts_inside_characters


@pytest.fixture(scope="module", params=ALGORITHMS)
def each_algorithm(request):
    return train(PROSE, algorithm=request.param, vocab_size=360, special_tokens=["<s>"])


def test_byte_level_bpe_by_hand():
    tokenizer = train(["ab ab ab"], vocab_size=258)

    # ab ·ab · C3 A9, and then ab c
    found = metrics(tokenizer, ["ab ab é", "abc"])

    assert (found.tokens, found.bytes_per_token, found.tokens_per_word) == (7, 11 / 7, 7 / 4)
    assert (found.split_words, found.vocabulary_used) == (2 / 4, 6 / 258)
    assert breakdown(found) == (4, 2, 1)
    collision = (2 / 7) ** 2.5 + 5 * (1 / 7) ** 2.5
    assert found.renyi_efficiency == pytest.approx(math.log2(collision) / -1.5 / math.log2(258))
    assert (found.unknown_share, found.byte_fallback, found.round_trip, found.lost) == (0, 0, 1, 0)
    assert (found.lossy, found.flag) == (False, "")


@pytest.mark.parametrize("run_by_library", [False, True])
def test_wordpiece_that_loses_text_by_hand(run_by_library, tmp_path):
    from tokenizers import BertWordPieceTokenizer

    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nun\n##do\ndo\n!\n")
    if run_by_library:
        BertWordPieceTokenizer(str(tmp_path / "vocab.txt")).save(str(tmp_path / "tokenizer.json"))
        tokenizer = workbench.load(tmp_path / "tokenizer.json")
    else:
        tokenizer = train(["undo"] * 3, algorithm="wordpiece", score="frequency", lowercase=True)

    found = metrics(tokenizer, ["undo", "Undo 猫猫"])

    # The library's takes un ##do for undo, and ours has it whole. Each 猫 is unknown.
    tokens = 6 if run_by_library else 4
    assert (found.tokens, found.unknown_share) == (tokens, 2 / tokens)
    assert (found.round_trip, found.lost) == (1 / 2, 2 / 10)
    assert found.split_words == (1 if run_by_library else 1 / 3)
    assert breakdown(found) == (4, tokens - 4, 0)
    assert (found.lossy, found.flag) == (True, "†")


def test_byte_fallback_by_hand():
    tokenizer = train(["a a a"], algorithm="sentencepiece-bpe")

    # ▁a ▁ <0xC3> <0xA9>
    found = metrics(tokenizer, ["a é"])

    assert (found.tokens, found.byte_fallback, breakdown(found)) == (4, 2 / 4, (2, 1, 1))


def test_lost_case_is_inexact_and_lost_vowel_signs_are_lossy():
    tokenizer = train(["abc"], lowercase=True, strip_accents=True)

    assert metrics(tokenizer, ["ABC"]).flag == "*"
    # Two of the six characters are marks that count as accents.
    assert metrics(tokenizer, ["नमस्ते"]).lost == 2 / 6
    assert metrics(tokenizer, ["猫猫"]).split_words is None


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_renyi_efficiency_agrees_with_tokenization_scorer(each_algorithm):
    lines = [" ".join(map(str, each_algorithm.encode(line).ids)) for line in OTHER_PROSE]

    theirs = tokenization_scorer.score(
        "\n".join(lines), metric="renyi", power=2.5, vocab=each_algorithm.vocab_size
    )

    assert metrics(each_algorithm, OTHER_PROSE).renyi_efficiency == pytest.approx(theirs, rel=1e-12)


@given(documents=st.lists(st.one_of(any_text, st.sampled_from([*PROSE[:3], "a<s>b"])), max_size=4))
def test_figures_equal_those_of_each_document_encoded_alone(each_algorithm, documents):
    tokenizer, documents = each_algorithm, [*documents, "the end"]
    encodings = [tokenizer.encode(text) for text in documents]
    ids = Counter(token for encoding in encodings for token in encoding.ids)

    found = finish(measure_all(tokenizer, in_blocks(documents, 7)))

    assert found.tokens == ids.total() == sum(breakdown(found))
    assert min(breakdown(found)) >= 0
    words = [
        word for text in documents for word in words_and_specials(text, tokenizer.spec.pipeline)
    ]
    assert found.words_made == len(words)
    starts = ((tokenizer.vocabulary.token(token).data[:1], times) for token, times in ids.items())
    assert found.cuts_inside_characters == sum(n for it, n in starts if b"\x80" <= it < b"\xc0")
    assert found.vocabulary_used == len(ids) / tokenizer.vocab_size
    pairs = list(zip(documents, encodings, strict=True))
    lines = [line for text in documents for line in regex.split("\r?\n", text) if line]
    exact = sum(tokenizer.decode(tokenizer.encode(line).ids) == line for line in lines)
    assert found.round_trip == exact / len(lines)
    back = "".join(tokenizer.decode(it.ids) for it in encodings).count("\n")
    breaks = "".join(documents).count("\n")
    assert found.line_breaks_survive == (back == breaks if breaks else None)
    split = sum(
        sum(start < min(word.end(), end) and word.start() < end for start, end in it.offsets) > 1
        for text, it in pairs
        for word in regex.finditer(r"\S+", text)
    )
    assert found.split_words in (None, split / found.words)


def test_a_curve_on_other_text_equals_encoding_it_at_each_size(each_algorithm):
    sizes, tokens = count_at_sizes(each_algorithm, OTHER_PROSE)

    smaller = (each_algorithm.at_size(size) for size in sizes)
    assert tokens == [workbench.evaluate(it, texts=OTHER_PROSE).tokens for it in smaller]
    assert (len(sizes) > 5, sizes[-1]) == (True, each_algorithm.vocab_size)


@pytest.mark.parametrize("characters", [50, 9_000, 10**6])
def test_the_held_out_passages_are_those_that_training_held_out(characters):
    documents = [*PROSE, *(f"{number} " + "long words " * 14_000 for number in range(6)), "\n"]
    tokenizer = train(documents, vocab_size=300, held_out=0.4)

    data = b"".join(it.data for it in held_out_only(in_blocks(documents, characters), 0.4))

    held_out = [document.decode() for document in data.split(DOCUMENT_END)[:-1]]
    assert any("long words" in document for document in held_out)
    assert metrics(tokenizer, held_out).tokens == tokenizer.record.tokens[-1, HELD_OUT]


def test_a_share_is_not_rounded_to_none_or_all():
    shares = (0, 0.0001, 0.5, 0.9999, 1)

    assert [*map(percentage, shares)] == ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]
