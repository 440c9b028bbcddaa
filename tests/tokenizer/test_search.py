import pytest

from tests.reference.bpe import merges_of
from tests.support import PROSE, train
from workbench.base.jobs import finish
from workbench.tokenizer.search import find_rows


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("an", b"an"),
        ("THE", b"the"),
        ("·t", b" t"),
        (" t", b" t"),
        ("⟨e0⟩", b"\xe0"),
        ("É", "é".encode()),
    ],
)
def test_finds_the_merges_whose_token_contains_the_query(tokenizer, query, wanted):
    tokens = [(left + right).lower() for left, right in merges_of(tokenizer)]
    expected = [rank for rank, token in enumerate(tokens) if wanted in token]

    assert expected
    assert finish(tokenizer.history.find(query)).tolist() == expected


def test_the_query_is_not_a_pattern(tokenizer):
    assert finish(tokenizer.history.find(".*(")).tolist() == []


@pytest.mark.parametrize(
    ("algorithm", "query", "is_wanted"),
    [
        ("bpe", "</w>", lambda piece: piece.endswith("</w>")),
        ("bpe", "e</w>", lambda piece: piece.lower().endswith("e</w>")),
        ("wordpiece", "##a", lambda piece: piece.lower().startswith("##a")),
        ("unigram", "<0xE9>", lambda piece: piece == "<0xE9>"),
    ],
)
def test_markers_narrow_the_search(algorithm, query, is_wanted):
    tokenizer = train(PROSE, algorithm=algorithm, vocab_size=340)
    expected = [n for n, piece in enumerate(tokenizer.pieces(range(340))) if is_wanted(piece)]

    assert finish(find_rows(340, tokenizer.vocabulary.spell, query)).tolist() == expected != []
