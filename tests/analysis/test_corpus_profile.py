from collections import Counter

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import PROSE, any_text, in_blocks, train
from tests.text.test_word_boundaries import words_in
from workbench.analysis.corpus import browsing
from workbench.analysis.corpus.profile import HELD_OUT_SHARE, LENGTH_EDGES, analyse
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of

repetitive_texts = st.lists(st.one_of(any_text, st.text("a \n", max_size=3)), max_size=10)


def words_of(text):
    return regex.findall(r"\S+", text)


@given(repetitive_texts, st.integers(1, 30))
def test_a_profile_equals_plain_counting(texts, size):
    running = [word for text in texts for word in words_of(text)]
    words, characters = Counter(words_in(" ".join(running))), Counter("".join(texts))
    visible = [text.rstrip("\r\n") for text in texts if text.strip(" \t\r\n")]
    filled = [text.rstrip("\r\n") for text in texts if text.rstrip("\r\n")]

    profile = finish(analyse(in_blocks(texts, size)))

    assert profile.figures == {
        "documents": len(texts),
        "bytes": len("".join(texts).encode()),
        "characters": characters.total(),
        "words": len(running),
        "distinct_words": len(words),
        "words_seen_once": list(words.values()).count(1),
        "duplicate_documents": len(visible) - len(set(visible)),
        "blank_documents": len(texts) - len(visible),
        "passages": len(texts),
        "duplicate_passages": len(filled) - len(set(filled)),
    }
    assert [*zip(profile.words.texts(), profile.word_counts, strict=True)] == words.most_common()
    found = zip(map(chr, profile.characters), profile.character_counts, strict=True)
    assert dict(found) == characters
    assert all(count == words.most_common()[rank - 1][1] for rank, count in profile.zipf.T)
    for read, distinct in profile.heaps.T:
        assert distinct == len(set(words_in(" ".join(running[:read]))))
    assert profile.heaps[0, -1:].sum() == len(running) * bool(words)
    lengths, _ = np.histogram([len(text) for text in texts], LENGTH_EDGES)
    assert profile.lengths[:-1].tolist() == lengths.tolist()


def test_scripts_share_the_characters():
    profile = finish(analyse(blocks_of(["abcd कि, 猫!"])))

    assert profile.scripts == {
        "Latin": 4 / 11,
        "Common": 4 / 11,
        "Devanagari": 2 / 11,
        "Han": 1 / 11,
    }


def test_the_unknown_rate_is_that_of_the_word_baseline():
    prose = [line.replace(".", "") for line in PROSE]
    words = train(prose, algorithm="word", split="whitespace", held_out=HELD_OUT_SHARE).record
    expected = words.unknown[:, 1] / words.tokens[:, 1]
    counts = np.append(words.steps["count"], 0)

    sizes, rates = finish(analyse(blocks_of(prose))).unknown_rate

    # Among words that are equally common, the two may choose differently.
    compared = [
        (int(n), rate)
        for n, rate in zip(sizes, rates, strict=True)
        if counts[int(n) - 1] > counts[int(n)]
    ]
    assert len(compared) > 10
    assert [rate for _, rate in compared] == pytest.approx([expected[n] for n, _ in compared])


@given(st.lists(st.text("ab \n猫😀", max_size=70), min_size=1, max_size=5), st.integers(1, 30))
def test_the_browser_gives_every_document_whole(texts, size):
    blocks = in_blocks(texts, size)
    sizes = finish(analyse(blocks)).block_sizes if size % 2 else None
    browser = browsing.Browser([block.data for block in blocks], sizes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(browsing, "PART_BYTES", 24)
        patch.setattr(browsing, "_SLACK_BYTES", 8)
        for number, text in reversed(list(enumerate(texts))):
            count = finish(browser.part(number)).count
            parts = [finish(browser.part(number, at)) for at in range(count)]

            assert "".join(part.text for part in parts) == text
            for position in range(len(text.encode())):
                part = finish(browser.part(number, at_byte=position))
                assert part.start <= position < part.start + len(part.text.encode())
