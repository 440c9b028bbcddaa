import numpy as np
import pytest

from tests.support import PROSE, train
from workbench.analysis.vocabulary.listing import KINDS, SCRIPT_NAMES, describe
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.text.counting.count import count_words
from workbench.text.passages import HeldOut
from workbench.tokenizer.display import BETWEEN

TEXTBOOK = ["low 5", "lowest 2", "newer 6", "wider 3"]
CATS = ["The fat cats are sitting on the mat."]


def rows(table):
    texts = map(table.texts, range(len(table.rows)))
    return [[cell.replace(BETWEEN, " ") for cell in row] for row in texts]


def table(history):
    return rows(history.table())


@pytest.fixture(scope="module")
def textbook():
    return train(TEXTBOOK, algorithm="bpe", word_counts=True, vocab_size=18)


def test_bpe_lists_the_merges_that_built_the_word(textbook):
    explanation = textbook.engine.explain("new 😀 lower", 8)

    assert explanation.title == "lower"
    assert rows(explanation.tables[0]) == [
        ["", "l o w e r </w>"],
        ["1", "l o w er </w>"],
        ["2", "l o w er</w>"],
        ["3", "lo w er</w>"],
        ["4", "low er</w>"],
    ]


def test_a_merge_shows_its_tree_and_the_pairs_that_it_beat(textbook):
    contest, tree = textbook.history.details(1).tables
    first = textbook.history.details(0)

    assert rows(tree) == [
        ["er</w>", "2"],
        ["├ er", "1"],
        ["│  ├ e", ""],
        ["│  └ r", ""],
        ["└ </w>", ""],
    ]
    assert rows(contest)[:2] == [["er + </w>", "9", "won"], ["l + o", "7", ""]]
    assert rows(first.tables[0])[:3] == [
        ["e + r", "9", "won"],
        ["r + </w>", "9", "tied"],
        ["w + e", "8", ""],
    ]
    assert "first in the corpus" in first.note


def test_wordpiece_lists_the_prefixes_tried_and_marks_used_up_pieces():
    tokenizer = train(CATS, algorithm="wordpiece", score="ratio", lowercase=True, vocab_size=31)

    explanation = tokenizer.engine.explain("That", 0)

    assert rows(explanation.tables[0]) == [
        ["that", "no"],
        ["tha", "no"],
        ["th", "yes"],
        ["##at", "no"],
        ["##a", "yes"],
        ["##t", "yes"],
    ]
    assert "[UNK]" in tokenizer.engine.explain("thaw", 0).note
    assert table(tokenizer.history) == [
        ["1", "a† + ##r†", "1 (1, 1)", "1"],
        ["2", "t† + ##h†", "2 (2, 2)", "0.5"],
    ]


def test_unigram_s_lattice_has_every_piece_and_marks_the_best_path():
    tokenizer = train(PROSE, algorithm="unigram", vocab_size=400)
    word = " " + max(" ".join(PROSE).lower().replace(".", "").split(), key=len)
    pieces = {piece.replace("▁", " ") for piece in tokenizer.pieces(range(400))}

    edges = tokenizer.engine.explain(word[1:], 1).lattice.edges

    spans = {(a, b) for b in range(len(word) + 1) for a in range(b) if word[a:b] in pieces}
    assert {(edge.start, edge.end) for edge in edges} == spans
    best = [edge.text.replace("·", "▁") for edge in edges if edge.is_best]
    assert best == tokenizer.encode(word[1:]).pieces


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_position_and_step_can_be_explained(algorithm):
    tokenizer = train(PROSE, algorithm=algorithm, vocab_size=350, special_tokens=["<s>"])
    text = "the <s>  ж猫\n" + "a" * 300
    history = tokenizer.history

    titles = [getattr(tokenizer.engine.explain(text, at), "title", None) for at in range(14)]

    assert "the" in titles[0]
    long_word = tokenizer.engine.explain(text, len(text))
    # Only a model without marks splits a part of a word as it does within the whole.
    assert bool(long_word.tables) == (tokenizer.spec.model.alphabet.marking == "none")
    assert long_word.tables or "not explained" in long_word.note
    assert tokenizer.engine.explain("", 0) is None
    assert len({history.details(step).title for step in range(len(history))}) == len(table(history))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_vocabulary_counts_equal_real_encoding(algorithm):
    corpus = [f"{line}<s>" for line in PROSE]
    tokenizer = train(corpus, algorithm=algorithm, vocab_size=380, special_tokens=["<s>"])
    words = finish(count_words(blocks_of(corpus), tokenizer.spec.pipeline, held_out=HeldOut(0.2)))

    vocabulary = finish(describe(tokenizer, finish(tokenizer.engine.usage_in(words))))

    ids = [token_id for text in corpus for token_id in tokenizer.encode(text).ids]
    assert vocabulary.counts.tolist() == np.bincount(ids, minlength=tokenizer.vocab_size).tolist()
    kinds = [
        tokenizer.vocabulary.token(token_id).kind.value for token_id in range(tokenizer.vocab_size)
    ]
    assert [KINDS[kind] for kind in vocabulary.kinds] == kinds


def test_a_token_s_script_is_that_of_its_letters():
    tokenizer = train(["the чай 猫 12 aж \0"], algorithm="word", split="whitespace")

    scripts = [SCRIPT_NAMES[script] for script in finish(describe(tokenizer, None)).scripts]

    assert scripts == ["", "Latin", "Cyrillic", "Han", "", "Mixed", ""]
