import numpy as np
import pytest

import workbench
from tests.support import PROSE, data_path, train
from workbench.analysis.curves import CURVES
from workbench.text.batches import HELD_OUT, TRAINING, Batch
from workbench.text.blocks import join_documents


def documents_by_side(documents, share):
    sides = Batch(join_documents(documents), share, None, None).sides()
    return [[text for text, at in zip(documents, sides, strict=False) if at == s] for s in (0, 1)]


def novel():
    return data_path("books/alice_in_wonderland.txt").read_text("utf-8").splitlines(keepends=True)


@pytest.mark.parametrize(
    ("corpus", "size", "options"),
    [
        (lambda: [*PROSE, "aaaaa aaa<s>"], 450, {"special_tokens": ["<s>", "the"]}),
        (lambda: PROSE, 400, {"lowercase": True, "strip_accents": True, "max_token_length": 5}),
        (novel, 3000, {"split": "o200k"}),
    ],
    ids=["specials", "normalized", "novel"],
)
def test_curves_equal_real_encoding(corpus, size, options):
    documents = corpus()
    tokenizer = train(documents, vocab_size=size, held_out=0.2, **options)
    record = tokenizer.record
    rows = np.linspace(0, len(record.sizes) - 1, 6).astype(np.int64)

    for side, texts in enumerate(documents_by_side(documents, 0.2)):
        sized = [tokenizer.at_size(size) for size in record.sizes[rows].tolist()]
        tokens = np.array([sum(len(one.encode(text).ids) for text in texts) for one in sized])
        size_in_bytes = len("".join(texts).encode())
        words = sum(len(text.split()) for text in texts)

        assert CURVES["tokens"].values(record, side, rows).tolist() == tokens.tolist()
        assert np.allclose(
            CURVES["bytes_per_token"].values(record, side, rows), size_in_bytes / tokens
        )
        assert np.allclose(CURVES["tokens_per_word"].values(record, side, rows), tokens / words)
        assert [workbench.evaluate(one, texts=texts).tokens for one in sized] == tokens.tolist()


def test_merge_count_includes_overlaps():
    record = train(["aaa", "aaa"], vocab_size=258).record

    assert CURVES["merge_count"].values(record, TRAINING, np.arange(3)).tolist() == [0, 4, 2]
    assert CURVES["merge_count"].values(record, HELD_OUT, np.arange(3)) is None


def test_no_figure_per_word_for_text_without_spaces():
    tokenizer = train(["今日は晴れです。"], vocab_size=258)

    assert CURVES["tokens_per_word"].values(tokenizer.record, TRAINING, np.arange(2)) is None
    assert workbench.evaluate(tokenizer, texts=["วันนี้อากาศดี ok"]).tokens_per_word is None


def test_evaluation_worked_by_hand():
    tokenizer = train(["ab"], vocab_size=257)

    result = workbench.evaluate(tokenizer, texts=["ab ab\n", "é"])

    assert (result.documents, result.bytes, result.words, result.tokens) == (2, 8, 3, 6)
    assert (result.bytes_per_token, result.tokens_per_word) == (8 / 6, 2)
