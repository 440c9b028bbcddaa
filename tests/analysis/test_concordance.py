import json
import os
import shutil
import subprocess

import pytest
import regex

import workbench
from tests.support import PROSE, data_path, train
from workbench.analysis.corpus import concordance
from workbench.analysis.corpus.concordance import find_occurrences
from workbench.analysis.corpus.queries import Search, token_query, word_query
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.text import batches


def places(found):
    return [(each.document - 1, each.start) for each in found.occurrences]


@pytest.fixture
def long_documents(monkeypatch):
    """Some are cut into several batches."""
    monkeypatch.setattr(batches, "LONGEST_WHOLE_BYTES", 100)
    monkeypatch.setattr(concordance, "_BATCH_BYTES", 400)
    return [*PROSE[:30], "".join(PROSE[30:90]), "", "".join(PROSE[90:120]) + "<s>"]


@pytest.mark.parametrize(("text", "is_word"), [("the", True), ("é", False), ("the of", False)])
def test_text_is_found_wherever_it_is(text, is_word, long_documents):
    pattern = rf"\b{text}\b" if is_word else text
    expected = [
        (number, len(document[: match.start()].encode()))
        for number, document in enumerate(long_documents)
        for match in regex.finditer(pattern, document)
    ]

    found = finish(
        find_occurrences(
            blocks_of(long_documents), word_query(text) if is_word else Search(text).in_text()
        )
    )

    assert places(found) == expected != []
    for it in found.occurrences:
        data, end = long_documents[it.document - 1].encode(), it.start + len(text.encode())
        assert it.line == 1 + data[: it.start].count(b"\n")
        assert it.before == data[max(it.start - 240, 0) : it.start].decode(errors="ignore")
        assert it.after == data[end : end + 240].decode(errors="ignore")


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_token_is_found_where_encoding_gives_it(algorithm, lowercase, long_documents):
    options = {"vocab_size": 330, "special_tokens": ["<s>"], "lowercase": lowercase}
    tokenizer = train(PROSE[:60], algorithm=algorithm, **options)
    expected = {}
    for number, document in enumerate(long_documents):
        encoding = tokenizer.encode(document)
        for token, (start, _) in zip(encoding.ids, encoding.offsets, strict=True):
            expected.setdefault(token, []).append((number, len(document[:start].encode())))
    commonest = sorted(expected, key=lambda token: -len(expected[token]))

    for token in {
        *commonest[:4],
        *commonest[::12],
        *expected.keys() & {it.id for it in tokenizer.spec.added_tokens},
    }:
        found = finish(find_occurrences(blocks_of(long_documents), token_query(tokenizer, token)))
        assert places(found) == expected[token]


SEARCHES = [
    ("the", "-F"),
    ("the", "-Fiw"),
    ("Alice", "-Fw"),
    ("DARCY", "-Fi"),
    ("mr.", "-Fi"),
    ("said the", "-F"),
    ("’s", "-F"),
    ("ジョバンニ", "-F"),
    ("^[A-Z]+ ", "-E"),
    ("[a-z]+ing", "-Ew"),
    ("(un|dis)[a-z]+ed", "-Ei"),
    ("[,;]$", "-E"),
    ("e[^a-z]+t", "-E"),
    ("z*", "-E"),
]


@pytest.mark.parametrize(
    "book", ["alice_in_wonderland", "pride_and_prejudice", "ginga_tetsudo_no_yoru"]
)
def test_counts_equal_those_of_grep(book):
    path = data_path(f"books/{book}.txt")
    if not shutil.which("grep"):
        pytest.skip("grep is not installed")
    ours, theirs = [], []
    for text, flags in SEARCHES:
        options = {"regex": "E" in flags, "ignore_case": "i" in flags, "whole_word": "w" in flags}
        ours.append(workbench.concordance(text, path, top=0, **options).count)
        found = subprocess.run(
            ["grep", "-o", flags, "-e", text, path],
            capture_output=True,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
        )
        theirs.append(found.stdout.count(b"\n"))

    assert ours == theirs
    assert any(ours)


def test_all_are_counted_and_the_first_are_listed():
    found = workbench.concordance("a", texts=["a b\n"] * 2000, top=3)

    assert (found.count, [it.document for it in found.occurrences]) == (2000, [1, 2, 3])
    assert found.summary == "2,000 occurrences of the text “a”. The list has only the first 3."


def test_sorting_goes_by_the_nearest_word_first():
    texts = ["z, b x Two", "a c x one b", "y B x one a"]

    def order(sort):
        return [
            it.document for it in workbench.concordance("x", texts=texts, sort=sort).occurrences
        ]

    assert [order(it) for it in ("corpus", "left", "right")] == [[1, 2, 3], [3, 1, 2], [3, 2, 1]]


def test_tokens_are_matched_by_text_spelling_or_pattern(tokenizer):
    pieces = [piece for text in PROSE for piece in tokenizer.encode(text).pieces]

    def count(text, **options):
        return workbench.concordance(text, texts=PROSE, tokenizer=tokenizer, **options).count

    assert count(" the") == count("Ġthe") == count("·the") == pieces.count("Ġthe") > 0
    assert count(" (THE|of)", regex=True, ignore_case=True) == count(" the") + pieces.count("Ġof")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "some text"),
        ("(", {"regex": True}, "not a valid regular expression"),
        ("a)(b", {"regex": True, "whole_word": True}, "not a valid regular expression"),
        ("a", {"sort": "up"}, "no order"),
        ("a", {"top": -1}, "number of rows"),
    ],
)
def test_a_bad_search_is_refused(text, options, message):
    with pytest.raises(workbench.WorkbenchError, match=message):
        workbench.concordance(text, texts=["a"], **options)


def test_the_command_searches_a_projects_corpus_and_saves_a_table(run, tmp_path):
    run("corpus prose.txt --project p.tokproj")

    _, output, _ = run(
        "concordance the prose --project p.tokproj --whole-word --top 2 --json -o a.csv"
    )

    assert json.loads(output)["count"] == len(regex.findall(r"\bthe\b", "".join(PROSE)))
    saved = (tmp_path / "a.csv").read_text("utf-8-sig")
    assert saved.startswith('"Document","Line","Before","Match"')
    assert "exists already" in str(run("concordance the prose.txt -o a.csv")[0])
