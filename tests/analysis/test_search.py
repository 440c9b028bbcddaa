import pytest

from tests.reference.bpe import merges_of
from workbench.analysis.histories import history_of
from workbench.jobs import finish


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
    assert finish(history_of(tokenizer).find(query)).tolist() == expected


def test_the_query_is_not_a_pattern(tokenizer):
    assert finish(history_of(tokenizer).find(".*(")).tolist() == []
