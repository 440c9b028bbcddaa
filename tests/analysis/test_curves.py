import textwrap

import numpy as np
import pytest

import workbench
from tests.reference.passages import sides
from tests.support import PROSE, data_path, train
from workbench.analysis.metrics.curves import CURVES
from workbench.text.batches import HELD_OUT, TRAINING

OTHERS = ["bpe", "sentencepiece-bpe", "wordpiece", "unigram", "word", "char"]
RARE_LEFT_OUT = {"character_coverage": 0.97}


def novel():
    text = data_path("books/alice_in_wonderland.txt").read_text("utf-8")
    # The reference cuts no line.
    return "\n".join(map(textwrap.fill, text.split("\n"))).split("CHAPTER")


@pytest.mark.parametrize(
    ("corpus", "size", "options"),
    [
        (lambda: [*PROSE, "aaaaa aaa<s>"], 450, {"special_tokens": ["<s>", "the"]}),
        (lambda: PROSE, 400, {"lowercase": True, "strip_accents": True, "max_token_length": 5}),
        (novel, 3000, {"split": "o200k"}),
        *((lambda: PROSE, 380, {"algorithm": name}) for name in OTHERS),
        (lambda: PROSE, 140, {"algorithm": "wordpiece", "drop_used_up": True}),
        (lambda: PROSE, 80, {"algorithm": "unigram", "byte_fallback": False, **RARE_LEFT_OUT}),
        (lambda: PROSE, 150, {"algorithm": "bpe", **RARE_LEFT_OUT}),
    ],
    ids=["specials", "normalized", "novel", *OTHERS, "dropping", "unknowns", "bpe-unknowns"],
)
def test_curves_equal_real_encoding(corpus, size, options):
    documents = corpus()
    tokenizer = train(documents, vocab_size=size, held_out=0.2, **options)
    rows = np.linspace(0, len(tokenizer.record.sizes) - 1, 6).astype(np.int64)
    sized = [tokenizer.at_size(size) for size in tokenizer.record.sizes[rows].tolist()]

    def plotted(name, side):
        return CURVES[name].points(tokenizer, side)[1][rows]

    for side, texts in enumerate(sides(documents, 0.2)):
        ids = [[i for text in texts for i in one.encode(text).ids] for one in sized]
        tokens = np.array([len(each) for each in ids])
        unknown = np.array(
            [each.count(one.vocabulary.unknown_id) for each, one in zip(ids, sized, strict=True)]
        )
        words = sum(len(text.split()) for text in texts)

        assert plotted("tokens", side).tolist() == tokens.tolist()
        assert np.allclose(plotted("bytes_per_token", side), len("".join(texts).encode()) / tokens)
        assert np.allclose(plotted("tokens_per_word", side), tokens / words)
        assert np.allclose(plotted("unknown", side), 100 * unknown / tokens)
        evaluations = [workbench.evaluate(one, texts=texts) for one in sized]
        assert [(e.tokens, e.unknown) for e in evaluations] == list(
            zip(tokens, unknown, strict=True)
        )


def test_merge_count_includes_overlaps():
    tokenizer = train(["aaa", "aaa"], vocab_size=258)

    assert np.array_equal(CURVES["merge_count"].points(tokenizer, TRAINING), [[257, 258], [4, 2]])
    assert CURVES["merge_count"].points(tokenizer, HELD_OUT) is None


def test_a_figure_between_measured_sizes_is_marked():
    points = np.array([100, 400]), np.array([1.0, 3.0])

    texts = [CURVES["bytes_per_token"].text_at(points, size) for size in (100, 200, 401)]

    assert texts == ["1.00", "≈ 2.00", None]


def test_no_figure_per_word_for_text_without_spaces():
    tokenizer = train(["今日は晴れです。"], vocab_size=258)

    assert CURVES["tokens_per_word"].points(tokenizer, TRAINING) is None
    assert workbench.evaluate(tokenizer, texts=["วันนี้อากาศดี ok"]).tokens_per_word is None


def test_evaluation_worked_by_hand():
    tokenizer = train(["ab"], vocab_size=257)

    result = workbench.evaluate(tokenizer, texts=["ab ab\n", "é"])

    assert (result.documents, result.bytes, result.words, result.tokens) == (2, 8, 3, 6)
    assert (result.bytes_per_token, result.tokens_per_word) == (8 / 6, 2)
