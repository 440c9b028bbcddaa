from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.support import PROSE, any_text, in_blocks, invented_prose, train
from workbench.base.jobs import finish
from workbench.families.catalogue import ALGORITHMS
from workbench.tokenizer import word_cache


@pytest.fixture(scope="module", params=ALGORITHMS)
def each_algorithm(request):
    return train(PROSE, algorithm=request.param, vocab_size=360, special_tokens=["<s>", "'s"])


def by_document(encoded):
    return [encoded.ids[start:end].tolist() for start, end in pairwise(encoded.bounds)]


@given(
    documents=st.lists(st.one_of(any_text, st.sampled_from([*PROSE[:3], "<s>a<s>"])), max_size=6),
    block_size=st.integers(1, 40),
    threads=st.integers(1, 3),
    as_text=st.booleans(),
)
def test_each_document_gets_the_ids_of_encoding_it_alone(
    each_algorithm, documents, block_size, threads, as_text
):
    blocks = in_blocks(documents, block_size)

    job = each_algorithm.engine.encode_corpus(blocks, specials_as_text=as_text, threads=threads)

    alone = [each_algorithm.encode(text, specials_as_text=as_text).ids for text in documents]
    assert by_document(finish(job)) == alone


def test_long_documents_and_a_full_memory_of_words_change_nothing(each_algorithm, monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_REMEMBERED_BYTES", 300)
    documents = ["".join(invented_prose(3000, seed=seed)) for seed in range(2)]

    job = each_algorithm.engine.encode_corpus(
        in_blocks(documents, 9000), specials_as_text=False, threads=2
    )

    assert by_document(finish(job)) == [each_algorithm.encode(text).ids for text in documents]


def test_a_files_lines_may_be_its_documents(tokenizer, prose_file):
    encoded = workbench.encode(tokenizer, prose_file, document="line")

    assert by_document(encoded) == [tokenizer.encode(line).ids for line in PROSE]
