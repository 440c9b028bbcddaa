import csv
import html
import json
import random
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import workbench
from tests.formats.published import from_hub
from tests.support import PROSE, data_path, invented_prose, train, write_parallel
from workbench import WorkbenchError
from workbench.analysis.comparison import bootstrap

RISKY = ["<script>", "=1+1", "a_b%", "|", r"\input{x}", "[a](b) *c* &amp;"]
LINES = [line.strip() for line in invented_prose(400)]


@pytest.fixture(scope="module")
def pair():
    return {f"bpe {size}": train(LINES[:200], vocab_size=size) for size in (300, 400)}


def tokens_in(tokenizer, lines):
    return np.array([len(tokenizer.encode(line)) for line in lines])


def assert_as_scipy(ours, above, below, shift=0):
    theirs = stats.bootstrap(
        (above, below),
        lambda a, b, axis: a.sum(axis) / b.sum(axis) + shift,
        paired=True,
        method="percentile",
        rng=1,
    ).confidence_interval
    # The ends of 1,000 draws vary by about 2% of the width.
    assert ours == pytest.approx(theirs, abs=0.07 * (theirs.high - theirs.low))


def test_intervals_and_paired_differences_agree_with_scipy(pair):
    lines = LINES[200:]

    small, large = workbench.compare(pair, texts=lines, baseline="bpe 300").results

    few, many = (tokens_in(pair[it], lines) for it in ("bpe 400", "bpe 300"))
    assert_as_scipy(large.interval, np.array([len(it.encode()) for it in lines]), few)
    assert_as_scipy(large.difference_interval, few, many, -1)
    assert large.difference == pytest.approx(few.sum() / many.sum() - 1)
    assert (small.difference, small.difference_interval) == (0, (0, 0))


def test_a_premium_is_paired_by_sentence(pair, tmp_path):
    texts = {"en": LINES[:100], "de": [f"{it} {it[:9].upper()}" for it in LINES[:100]]}

    _, german = workbench.compare(pair["bpe 400"], parallel=write_parallel(tmp_path, texts)).results

    english, theirs = (tokens_in(pair["bpe 400"], it) for it in texts.values())
    assert german.premium == theirs.sum() / english.sum()
    assert_as_scipy(german.premium_interval, theirs, english)


def test_intervals_cover_the_truth_95_times_in_100():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        tokens = chance.geometric(1 / 30, 300)
        sizes = chance.poisson(tokens * chance.uniform(3, 5, 300))
        low, high = bootstrap.interval(bootstrap.resampled(sizes), bootstrap.resampled(tokens))
        covered += low <= 4 <= high

    assert 0.93 <= covered / 1500 <= 0.97


@pytest.mark.parametrize("algorithm", ["byte-bpe", "wordpiece", "unigram", "word"])
@pytest.mark.filterwarnings("ignore:The corpus ran out")
def test_the_passages_add_up_to_the_metrics(algorithm):
    tokenizer, texts = (
        train(PROSE, algorithm=algorithm, vocab_size=330),
        [*PROSE, "Ω  猫\r\n\nb", ""],
    )

    results = workbench.compare({"a": tokenizer}, texts={"x": texts, "y": texts}).measured

    whole = workbench.evaluate(tokenizer, texts=texts, metrics=True)
    ratios = "bytes_per_token tokens_per_word split_words unknown_share byte_fallback round_trip"
    for metric in ratios.split():
        low, high = results.interval(results.entries[0], results.texts[0], metric)
        assert results.value(results.entries[0], None, metric) == getattr(whole, metric)
        assert low <= getattr(whole, metric) <= high
    (found,) = results.of(results.entries[0], results.texts[0])
    assert found.counts[:3].sum(axis=1).tolist() == [whole.tokens, whole.bytes, whole.words]


def test_a_long_file_costs_what_evaluate_says_and_is_drawn_by_passages(pair, tmp_path):
    (file := tmp_path / "book.txt").write_text("\n\n".join(LINES * 8))

    found = workbench.compare(pair, file)

    for it, tokenizer in zip(found.results, pair.values(), strict=True):
        assert it.tokens == workbench.evaluate(tokenizer, file).tokens
        assert it.interval[0] < it.bytes_per_token < it.interval[1]


def test_the_verdict_tells_a_lead_from_chance_and_from_too_little_text(pair):
    rising, falling = (train([text * 9] * 2, vocab_size=257) for text in ("ab ", "xy "))
    chance = random.Random(0)
    lines = [" ".join(chance.choices(["ab", "xy"], k=9)) for _ in range(100)]

    assert "The lead is real" in workbench.compare(pair, texts=LINES[200:]).verdicts[0]
    assert "may be chance" in workbench.compare([rising, falling], texts=lines).verdicts[0]
    assert "too few passages" in workbench.compare(pair, texts=LINES[200:203]).verdicts[0]
    assert "trained on this text" in workbench.compare(pair, texts=LINES[:200]).verdicts[0]


def test_one_that_loses_text_is_never_best_and_is_not_plotted(pair):
    words = train(LINES[:200], algorithm="word", vocab_size=20)

    found = workbench.compare({"words": words} | pair, texts=LINES[200:])

    (table,) = found.tables()
    assert found.results[0].tokens < found.results[2].tokens
    assert (table.texts(0)[2], table.best) == ("loses text", [(2, 2)])
    (line,) = found.figure().lines
    assert [size for size, _ in line.points[0]] == [300, 400]
    assert found.figure().svg(300).count("m-3 0a3") == 1 + 2, "One marker is the legend's."
    assert "loses text" in found.figure().note
    against = workbench.compare(pair, texts=LINES[200:], baseline=words).tables()[1]
    assert against.texts(0)[2] == "baseline loses text"


@pytest.fixture
def risky(pair):
    tokenizers = {name: pair["bpe 400"].at_size(300 + at) for at, name in enumerate(RISKY)}
    texts = {name: [f"{name} " * 9] for name in RISKY}
    return workbench.compare(tokenizers, texts=texts, baseline="|")


def saved(comparison, path):
    comparison.save(path)
    return path.read_text("utf-8-sig")


def cells_of(page):
    return {html.unescape(it) for it in re.findall(r"<t[dh][^>]*>([^<]*)</t", page)}


def test_names_stay_text_in_every_form(risky, tmp_path):
    report, markdown, latex, data, svg = (
        saved(risky, tmp_path / f"a.{it}") for it in ("html", "md", "tex", "csv", "svg")
    )

    for page in (report, risky._repr_html_(), MarkdownIt("js-default").render(markdown)):
        assert cells_of(page) >= {*RISKY}
        assert "<script" not in page
    assert not re.search(r"(src|href)=|url\(|@import", report)
    assert {it.text for it in ElementTree.fromstring(svg).iter()} >= {*RISKY[:4]}
    names = {row["tokenizer"] for row in csv.DictReader(data.splitlines())}
    assert names == {*RISKY} - {"=1+1"} | {"'=1+1"}
    for spelled in (r"\textless{}script\textgreater{}", r"a\_b\%", r"\textbackslash{}input\{x\}"):
        assert f"\n{spelled} & " in latex


def test_the_command_gives_the_same_and_writes_its_files(pair, run, tmp_path):
    workbench.export(pair["bpe 400"], tmp_path / "tok")
    command = "compare tok --baseline tok@300 --on Prose=prose.txt -o a.html --json"

    found = json.loads(run(command)[1])["results"]

    expected = workbench.compare([*pair.values()][::-1], "prose.txt", baseline=pair["bpe 300"])
    assert [(it["tokenizer"], it["text"]) for it in found] == [
        ("tok", "Prose"),
        ("tok@300", "Prose"),
    ]
    assert found[0]["difference"] == expected.results[0].difference
    assert "compare tok --baseline" in (tmp_path / "a.html").read_text("utf-8")
    assert "--overwrite" in run(command)[0]
    assert "is an input" in run("compare tok --on a.html -o a.html --overwrite")[0]
    assert run("encode tok@256", stdin=b"the")[1] == json.dumps([83, 71, 68]) + "\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "something to measure"),
        ({"texts": ["a"], "metric": "premium"}, "Choose from"),
        ({"texts": ["a"], "languages": ["en"]}, "--parallel"),
        ({"morphemes": __file__}, "joined by"),
    ],
)
def test_what_cannot_be_compared_is_named(pair, options, cause):
    with pytest.raises(WorkbenchError, match=cause):
        workbench.compare(pair, **options)


def test_morpheme_scores_of_a_case_solved_by_hand(tmp_path):
    tokenizer = train([" un"] * 2, vocab_size=258)
    gold = '\ufeff"unkind"\t"un @@kind"\t010\r\n\r\n\tun\tun\r\nhappily\thappy @@ly\r\n'
    (tmp_path / "gold.tsv").write_bytes(gold.encode())

    (scores,) = workbench.compare(tokenizer, morphemes=tmp_path / "gold.tsv").morphemes

    # The cuts are un|k|i|n|d, and “happily” is left out since its morphs do not spell it.
    assert scores[1:] == (2, 1 / 4, 1, 2 / 5)


@pytest.mark.parametrize(
    ("name", "english", "czech"),
    [
        ("openai-community/gpt2", 0.2635, 0.4861),
        ("google-bert/bert-base-uncased", 0.3757, 0.4372),
        # The library gives a lone ▁ the offsets of the next letter. Taking its end for a cut, which
        # it is not, gives 0.4357 and 0.4480.
        ("FacebookAI/xlm-roberta-base", 0.4393, 0.4497),
    ],
)
def test_morpheme_scores_on_sigmorphons_words(name, english, czech):
    for language, f1 in {"eng": english, "ces": czech}.items():
        gold = data_path(f"morphemes/{language}.word.dev.tsv")
        (scores,) = workbench.compare(from_hub(name), morphemes=gold).morphemes
        assert round(scores.f1, 4) == f1
