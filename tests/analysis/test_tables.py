import json
import pickle
from dataclasses import asdict

import numpy as np
import pytest

import workbench
from tests.support import train, write_parallel
from workbench.analysis.corpus.profile import analyse
from workbench.analysis.corpus.tables import characters_table, scripts_table, words_table
from workbench.analysis.languages.tax import tax_table
from workbench.analysis.metrics.catalogue import Metrics, breakdown_table, evaluation_table
from workbench.analysis.vocabulary.differences import settings_of, settings_table
from workbench.analysis.vocabulary.listing import describe
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of
from workbench.reports.renderers import as_json, as_text

TEXTS = ["ab ab é", "abc"]


@pytest.fixture(scope="module")
def bpe():
    return train(["ab ab ab"], vocab_size=258)


@pytest.fixture(scope="module")
def words():
    return train(["ab ab ab"], algorithm="word")


def cells(table):
    return [table.texts(row) for row in range(len(table.rows))]


def test_metrics_come_back_from_json_and_from_another_process(bpe):
    measured = workbench.evaluate(bpe, texts=TEXTS, metrics=True)

    assert Metrics(**json.loads(json.dumps(asdict(measured)))) == measured
    assert pickle.loads(pickle.dumps(measured)) == measured


def test_an_evaluation_flags_only_its_costs(words):
    assert as_text(evaluation_table(workbench.evaluate(words, texts=TEXTS))).split("\n") == [
        "Documents              2",
        "Bytes                 11",
        "Words                  4",
        "Tokens               † 4",
        "Unknown                2",
        "Bytes per token  † 2.750",
        "Tokens per word  † 1.000",
        "Lossy                yes",
        "Exact                 no",
    ]


def test_the_tax_has_a_row_for_each_language(bpe, words, tmp_path):
    folder = write_parallel(tmp_path, {"en": ["ab ab"], "fr": ["ab é"]})
    tax, names = workbench.tax(bpe, folder), {"fr": "French", "en": "English"}
    with pytest.warns(UserWarning, match="loses text"):
        lossy = workbench.tax(words, folder)

    assert as_text(tax_table(tax, names)).split("\n") == [
        "Language  Tokens  Premium  Context  Text lost  Lossy",
        "French         4    2.00×      50%       0.0%     no",
        "English        2    1.00×     100%       0.0%     no",
    ]
    table = tax_table(lossy, names)
    # The é counts as a letter and an accent, so two of four characters are lost.
    assert table.texts(0) == ["French", "† 2", "† 1.00×", "† 100%", "50.0%", "yes"]
    breakdown = breakdown_table(tax.languages["fr"])
    assert [share for _, share in breakdown.rows] == [2 / 4, 1 / 4, 1 / 4]
    assert breakdown.describe(2) == "1 token. The vocabulary lacks even the character."


def test_a_corpus_is_shown_with_signs_and_saved_as_it_is():
    profile = finish(analyse(blocks_of(["aa aa " + "b" * 41])))

    listed, characters = words_table(profile, range(2)), characters_table(profile)

    assert cells(listed) == [["1", "aa", "2", "66.67%"], ["2", "b" * 40 + "…", "1", "100.00%"]]
    assert json.loads(as_json(listed.only("word", "count")))[1] == {"word": "b" * 41, "count": 1}
    assert characters.texts(2) == ["·", "Space", "2", "100.00%"]
    space = {"character": " ", "name": "SPACE", "count": 2, "coverage": 1}
    assert json.loads(as_json(characters))[2] == space
    assert len(characters_table(profile, 1).rows) == 1
    assert cells(scripts_table(profile)) == [["Latin", "95.74%"], ["Common", "4.26%"]]


def test_the_vocabulary_is_listed_in_the_order_of_the_ids_given(bpe):
    table = finish(describe(bpe, np.arange(258) * 10)).table(np.array([257, 256]))

    assert cells(table.only("id", "token", "bytes", "kind", "count", "script")) == [
        ["257", "·ab", "20 61 62", "ordinary", "2,570", "Latin"],
        ["256", "ab", "61 62", "ordinary", "2,560", "Latin"],
    ]


def test_only_the_settings_that_differ_are_listed(bpe):
    other = settings_of(train(["ab ab ab"], vocab_size=258, lowercase=True))

    table = settings_table(("a", "b"), {"Corpora": "x"} | settings_of(bpe), other)

    assert cells(table) == [["Corpora", "x", "–"], ["Lowercase", "no", "yes"]]
    assert table.notes[0].startswith(f"They agree on {len(other) - 1} settings.")
