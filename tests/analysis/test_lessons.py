import html
import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.support import any_text
from workbench.analysis.lessons import topics

ALGORITHMS = [name for name, topic in topics().items() if topic.options]


def frames(*arguments, **options):
    lesson = workbench.lesson(*arguments, **options)
    return [lesson.frame(step) for step in range(len(lesson))]


def shown(frame):
    return [it.text for it in frame.words.words]


def test_the_winning_pair_is_lit_and_the_commentary_names_it():
    first, second, *_ = frames("bpe", "banana bandana")

    assert shown(first) == ["b [a n] [a n] a </w>", "b [a n] d [a n] a </w>"]
    assert (
        first.caption
        == "a + n is the most frequent pair: it occurs 4 times. The new token is “an”."
    )
    assert shown(second) == ["[b an] an a </w>", "[b an] d an a </w>"]
    assert "ties with an + a and a + </w>, and wins because it comes first" in second.caption


def test_bpe_encodes_by_rank():
    steps = workbench.lesson("bpe").encoding

    assert [shown(it)[0] for it in steps] == [
        "l o w [e r] </w>",
        "l o w [er </w>]",
        "[l o] w er</w>",
        "[lo w] er</w>",
        "low er</w>",
    ]


def test_wordpiece_encodes_by_longest_match():
    steps = workbench.lesson("wordpiece", "banana bandana", word="bandanana").encoding

    assert [shown(it)[0] for it in steps[:1]] == ["[b ##a ##n ##d ##a ##n ##a] ##n ##a"]
    assert [row[0] for row in steps[0].candidates.rows] == ["bandanana", "bandanan", "bandana"]
    (unknown,) = workbench.lesson("wordpiece", "banana", word="bax").encoding
    assert (shown(unknown), "[UNK]" in unknown.caption) == (["b a [x]"], True)


def all_splits(word, pieces):
    for cuts in product((False, True), repeat=len(word) - 1):
        split = "".join(a + " " * cut for a, cut in zip(word, (*cuts, False), strict=True)).split()
        if {*split} <= pieces.keys():
            yield split, math.prod(pieces[it] for it in split)


def test_the_e_step_equals_a_sum_over_all_splits_and_the_m_step_follows_from_it():
    seeds, expectation, maximization, *_ = frames("unigram", "banana bandana")
    pieces, expected = dict(seeds.candidates.rows), Counter()
    for word in ("·banana", "·bandana"):
        splits = [*all_splits(word, pieces)]
        for split, chance in splits:
            for piece in split:
                expected[piece] += chance / sum(it for _, it in splits)

    assert dict(expectation.candidates.rows) == pytest.approx(dict(expected))
    for piece, before, after in maximization.candidates.rows:
        assert before == pieces[piece]
        assert (after is None) <= (expected[piece] < 0.5)
        assert (after or 0) < max(expected[piece], 0.5) / (expected.total() - 1.5)


def test_pruning_removes_the_pieces_that_it_marks():
    steps = frames("unigram")
    prunings = [at for at, it in enumerate(steps) if "pruning" in it.title]

    assert len(prunings) >= 3
    for at in prunings:
        staying = {row[0] for row in steps[at].candidates.rows if not row[-1]}
        assert staying == {row[0] for row in steps[at + 1].candidates.rows if len(row[0]) > 1}


@given(st.text("abn", min_size=1, max_size=9))
@settings(max_examples=25)
def test_the_viterbi_steps_end_in_the_most_probable_split(word):
    lesson = workbench.lesson("unigram", "banana bandana nab nab", word=word)
    pieces = dict(lesson.training[-1]().candidates.rows)
    *steps, last = lesson.encoding

    for end, step in enumerate(steps, start=1):
        best = max(chance for _, chance in all_splits(f"·{word}"[:end], pieces))
        assert step.candidates.rows[0][-1] == pytest.approx(math.log(best))
    assert steps[-1].lattice == last.lattice


@pytest.mark.parametrize("name", topics())
@given(any_text.filter(str.strip), st.one_of(st.none(), any_text.map(lambda it: it[:60])))
@settings(max_examples=12)
def test_any_words_give_a_lesson(name, text, word):
    lesson = workbench.lesson(name, text, word=word)

    assert all(it["caption"] for it in lesson.steps)
    assert lesson.document().written("html")


@pytest.mark.parametrize("name", ALGORITHMS)
def test_nothing_of_the_example_is_said_about_other_words(name):
    lesson = workbench.lesson(name, "ЖУК жук жужжит")
    said = {it.strip(".,:") for step in lesson.steps for it in step["caption"].split()}
    said |= {it.strip(".,:“”") for it in lesson.topic.text.split()}

    assert not said & (
        {*topics()[name].corpus.replace(",", "").split()}
        - {*"12356", "The", "the", "are", "on", "by"}
    )
    assert lesson.word not in ("жук", "жужжит")


def test_a_list_of_counts_is_recognised_however_it_is_typed():
    for text in ("hug 10\npug 5\n", "hug 10, pug 5", "hug: 10; pug: 5", "hug\t10\r\n\r\npug\t5"):
        assert frames("bpe", text)[0].candidates.rows[0][:2] == ("u + g", 15)


def test_the_handout_has_every_step_as_text(run, tmp_path):
    code, output, _ = run("lesson unigram", "<b>an <b>and", "--word", "<b>", "-o", "handout.html")

    page = (tmp_path / "handout.html").read_text("utf-8")
    assert (code, "<b>" in page) == (0, False)
    assert page.count("<h2>") == 1 + len(output.split("\n\n"))
    assert all(
        it in html.unescape(page) for it in ("E step", "M step", 'class="lattice"', "<mark>")
    )
