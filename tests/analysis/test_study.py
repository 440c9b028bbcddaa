import html
import json
import math
from collections import Counter
from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import workbench
from tests.support import PROSE, data_path, invented_prose, train
from tests.text.test_word_boundaries import words_in

OTHER = invented_prose(300, seed=1)


@pytest.fixture
def other_file(tmp_path):
    (tmp_path / "other.txt").write_bytes("".join(OTHER).encode())
    return tmp_path / "other.txt"


def test_keyness_equals_plain_counting_and_scipys_g_test(prose_file, other_file):
    own, other = (Counter(words_in("".join(it))) for it in (PROSE, OTHER))

    found = workbench.study(prose_file, against=other_file, top=10_000).keywords

    assert {it.word for it in found} == own.keys() | other.keys()
    assert found == sorted(found, key=lambda it: -it.log_likelihood)
    for word, a, b, likelihood, ratio in found:
        table = [[a, b], [own.total() - a, other.total() - b]]
        expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert (a, b, likelihood) == (own[word], other[word], pytest.approx(expected, abs=1e-8))
        shares = (a or 0.5) / own.total(), (b or 0.5) / other.total()
        assert ratio == pytest.approx(math.log2(shares[0] / shares[1]))


def test_each_books_characters_are_its_keywords():
    alice, pride = (
        data_path(f"books/{it}.txt") for it in ("alice_in_wonderland", "pride_and_prejudice")
    )

    study = workbench.study(alice, against=pride, top=12)

    own, other = ({row[0] for row in it.rows} for it in study.contrast.keywords)
    assert study.keywords[0].word == "Alice"
    assert {"Alice", "Queen", "Hatter", "Gryphon"} <= own
    assert {"Elizabeth", "Darcy", "Bennet"} <= other
    assert [it["extra"] > 0.03 for it in study.as_dict()["costs"]] == [True, True]


def test_the_costliest_words_are_those_that_real_tokenizers_split_most(prose_file, other_file):
    pair = [
        train(["".join(it)], vocab_size=330, held_out=0.1, min_frequency=2) for it in (PROSE, OTHER)
    ]
    words = Counter(pair[0].stages("".join(PROSE)).pre_tokens)

    found = workbench.study(prose_file, against=other_file, vocab_size=330, top=5).as_dict()

    assert found["costs"][0]["own"] == pytest.approx(pair[0].bytes_per_token)
    assert found["costs"][0]["other"] < found["costs"][0]["own"]
    assert len(words) > len(found["costly_words"][0]) == 5
    for row in found["costly_words"][0]:
        word = pair[0].decode([pair[0].pieces(range(330)).index(it) for it in row["own"].split()])
        own, other = (len(it.encode(word).ids) for it in pair)
        assert row["count"] == len(regex.findall(rf"{word}\b", "".join(PROSE)))
        assert row["extra"] == row["count"] * (other - own) > 0


@given(st.lists(st.text("ab ,\n猫", max_size=30), max_size=4), st.integers(1, 4))
def test_ngrams_of_words_equal_plain_counting(texts, n):
    expected = Counter()
    for run in regex.split(",", ",".join(texts)):
        words = regex.findall("[ab]+|猫", run)
        expected.update(tuple(words[at : at + n]) for at in range(len(words) - n + 1))

    rows = workbench.study(texts=["x", *texts], ngrams=n, top=1000).ngrams.rows

    found = [(tuple(regex.findall("[ab]+|猫", text)), count) for text, count in rows if text != "x"]
    assert found == expected.most_common()


def test_ngrams_of_tokens_equal_plain_counting(tokenizer):
    expected = Counter(pair for text in PROSE for pair in pairwise(tokenizer.encode(text).ids))

    rows = workbench.study(texts=PROSE, ngrams=2, tokenizer=tokenizer, top=10**6).ngrams.rows

    assert [count for _, count in rows] == [count for _, count in expected.most_common()]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"ngrams": 9}, "1 to 8"), ({"vocab_size": 500}, "--against too"), ({"top": -1}, "rows")],
)
def test_a_bad_question_is_refused(options, message):
    with pytest.raises(workbench.WorkbenchError, match=message):
        workbench.study(texts=PROSE, **options)


def test_two_tiny_corpora_can_be_compared_and_one_without_words_cannot(tmp_path):
    (tmp_path / "a.txt").write_text("a b")
    (tmp_path / "signs.txt").write_text("?!")

    for number in range(25):
        study = workbench.study(texts=[f"c {number}"], against=tmp_path / "a.txt")
        assert study.as_dict()["costs"][0]["own_flag"] == "‡"
    with pytest.raises(workbench.WorkbenchError, match="no words"):
        workbench.study(texts=["c"], against=tmp_path / "signs.txt")


def test_a_report_has_every_part_and_keeps_text_as_text(run, tmp_path, other_file):
    line = "<script>alert('this line is here twice')</script>\n"
    (tmp_path / "<b>.txt").write_bytes("".join([line, *PROSE, line]).encode())
    flags = "--against other.txt --ngrams 3 --duplicates -o r.html -o r.md -o r.csv -o r.tex --json"

    code, output, _ = run(f"corpus <b>.txt {flags}")

    page = (tmp_path / "r.html").read_text("utf-8")
    assert (code, json.loads(output)["duplicates"]["exact"]) == (0, 1)
    assert page.count("<svg") == 3
    assert regex.findall("<h2>(.*)</h2>", page) == [
        "Overview",
        "Charts",
        "Keywords",
        "Cost",
        "N-grams",
        "Duplicates",
    ]
    assert html.escape(line.strip()) in page
    assert "<script>" not in page
    assert "<b>" not in page
    assert all(
        "Keywords of" in (tmp_path / f"r.{it}").read_text("utf-8") for it in ("md", "csv", "tex")
    )


def test_saving_replaces_no_file_unasked(tmp_path, tokenizer):
    (tmp_path / "mine.md").write_text("My only copy")

    for result in (
        workbench.study(tmp_path / "mine.md"),
        workbench.compare(tokenizer, texts=PROSE),
    ):
        with pytest.raises(workbench.WorkbenchError, match="overwrite=True"):
            result.save(tmp_path / "mine.md")

    assert (tmp_path / "mine.md").read_text() == "My only copy"


def test_standard_input_and_a_projects_corpora_can_be_studied(run, other_file):
    def keywords(command, **options):
        return json.loads(run(command, "--json", **options)[1])["keywords"]

    for name in ("prose", "other"):
        run(f"corpus {name}.txt --project p.tokproj")

    expected = keywords("corpus prose.txt --against other.txt")
    assert keywords("corpus - --against other.txt", stdin="".join(PROSE).encode()) == expected
    assert keywords("corpus --project p.tokproj --corpus prose --against other") == expected
