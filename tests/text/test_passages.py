import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.test_sources import documents
from tests.reference import passages as reference
from tests.support import any_text, as_list, in_blocks, invented_prose
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.passages import LONGEST_PASSAGE, HeldOut, PassageCutter, split_held_out

LONGEST = 96

lines = st.builds(
    "{}{}".format, st.text("ab猫", min_size=1, max_size=4), st.text("\n ", max_size=3)
)
texts = st.lists(lines.map("{}\n".format), max_size=24).map("".join)


def cut(blocks, longest=LONGEST):
    cutter = PassageCutter(longest)
    found = [passage for block in blocks for passage in as_list(cutter.cut(block.data).texts)]
    return [passage.removesuffix(DOCUMENT_END).decode() for passage in found]


@given(st.lists(texts, max_size=4), st.integers(1, 40))
def test_passages_are_documents_paragraphs_or_lines(corpus, size):
    # A unit that ends within a few bytes of the limit may go either way.
    exact, shorter = (
        [it for text in corpus for it in reference.passages_of(text, limit)]
        for limit in (LONGEST, LONGEST - 16)
    )

    found = cut(in_blocks(corpus, size))

    assert found == cut(in_blocks(corpus, 10**6))
    assert found == exact or exact != shorter


@given(st.lists(any_text.map(lambda text: text * 9), max_size=4), st.integers(1, 40))
def test_any_text_is_cut_whole_and_short_whatever_the_blocks(corpus, size):
    found = cut(in_blocks(corpus, size))

    assert "".join(found) == "".join(corpus)
    assert all(len(passage.encode()) <= LONGEST for passage in found)
    assert found == cut(in_blocks(corpus, 10**6))


@pytest.mark.parametrize("size", [1, 700, 10**6])
def test_the_two_sides_equal_the_reference(size):
    prose = invented_prose(600)
    paragraphs = "".join(line + "\n" * (at % 3 == 0) for at, line in enumerate(prose[:300]))
    corpus = [paragraphs, "", "".join(prose[300:500]), *prose[500:], "\n"]

    parts = list(split_held_out(in_blocks(corpus, size), HeldOut(0.3)))

    found = documents(block for block, _ in parts), documents(Block(held) for _, held in parts)
    assert found == reference.sides(corpus, 0.3)


@pytest.mark.parametrize("gap", [" ", "。", ""])
def test_a_repeated_long_line_is_soon_cut_alike(gap):
    line = "".join(invented_prose(3000, stems=3000)).replace("\n", " ").replace(" ", gap)

    once, thrice = (cut(in_blocks([line * n], 5000), LONGEST_PASSAGE) for n in (1, 3))

    assert len(once) > 50
    assert len(set(thrice) - set(once)) < 10
    assert all(gap in (passage[0], passage[-1], "") for passage in once[1:-1])
