from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.test_sources import documents
from tests.support import any_text, in_blocks
from workbench.base.errors import WorkbenchError
from workbench.base.wording import parse_bytes
from workbench.corpus import sampling
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import blocks_of


def plain_sample(texts, size, seed):
    lots = np.random.PCG64(seed).random_raw(len(texts)).tolist()
    chosen = []
    for number in sorted(range(len(texts)), key=lots.__getitem__):
        size -= len(texts[number].encode())
        if size < 0:
            break
        chosen.append(number)
    return [texts[number] for number in sorted(chosen)]


@given(
    st.lists(any_text, max_size=60), st.integers(200, 400), st.integers(0, 9), st.integers(1, 50)
)
def test_a_sample_is_the_lowest_lots_that_fit_whatever_the_blocks(texts, size, seed, characters):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "BLOCK_BYTES", 10)
        drawn = documents(Sampling(size, seed).draw(in_blocks(texts, characters)))

    assert drawn == plain_sample(texts, size, seed)


@given(st.lists(st.text("ab \n猫", max_size=90), max_size=4), st.integers(1, 50))
def test_a_sample_that_is_large_enough_is_the_corpus_itself(texts, characters):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "LONGEST_PASSAGE", 40)

        assert documents(Sampling(10_000).draw(in_blocks(texts, characters))) == texts


def test_a_long_document_is_sampled_by_its_paragraphs():
    paragraphs = [f"{number:05} is\nhere.\n\n" for number in range(2000)]

    drawn = documents(Sampling(3200).draw(blocks_of(["".join(paragraphs)])))

    assert "".join(drawn) == "".join(plain_sample(paragraphs, 3200, 0))


def test_a_sample_comes_evenly_from_all_over_and_follows_its_seed():
    texts = [f"{number:05}" for number in range(20_000)]

    first, second = (documents(Sampling(10_000, seed).draw(blocks_of(texts))) for seed in (1, 2))

    assert len(first) == 2000
    assert all(430 < n < 570 for n in Counter(int(text) // 5000 for text in first).values())
    assert len(set(first) & set(second)) < 300


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("10MB", 10**7),
        (" 1.5 gb", 15 * 10**8),
        ("1,5 GB", 15 * 10**8),
        ("1,500 kB", 15 * 10**5),
        ("500k", 500_000),
        ("2 MiB", 2 << 20),
        ("20,000", 20_000),
    ],
)
def test_sizes_as_people_type_them(text, size):
    assert parse_bytes(text) == size


@pytest.mark.parametrize(
    ("size", "seed", "cause"),
    [("lots", 0, "not a size"), ("10", 0, "with its unit"), (None, 1, "needs"), (500, -1, "seed")],
)
def test_a_bad_size_or_seed_is_refused(size, seed, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Sampling.from_options(size, seed)
