import csv
from itertools import product

import pytest

import workbench
from tests.support import data_path, hub_file, train, write_parallel
from workbench.analysis.languages.tax import diagnose
from workbench.analysis.vocabulary.differences import disagreements, overlap_of, settings_of
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish
from workbench.corpus.sources import blocks_of


@pytest.fixture(scope="module")
def bytes_only():
    return train(["a"], vocab_size=256)


def test_premium_gini_and_context_by_hand(bytes_only, tmp_path):
    texts = {"de": ["ab", "cd"], "en": ["a", "b"], "my": ["က", "ကက abc"]}

    tax = workbench.tax(bytes_only, write_parallel(tmp_path, texts))

    figures = [(key, it.tokens, it.premium, it.context_share) for key, it in tax.languages.items()]
    assert figures == [("my", 13, 6.5, 2 / 13), ("de", 4, 2, 0.5), ("en", 2, 1, 1)]
    assert tax.gini == pytest.approx(2 * (2 + 11 + 9) / (2 * 3**2 * (19 / 3)))
    assert workbench.tax(bytes_only, tmp_path, reference="German").languages["en"].premium == 0.5
    with pytest.raises(WorkbenchError, match="It has de, en and my"):
        workbench.tax(bytes_only, tmp_path, reference="fr")


@pytest.mark.parametrize("name", ["GPT-2", "cl100k_base"])
def test_the_totals_of_petrov_et_al_are_reproduced(name, tmp_path):
    def table(file):
        text = data_path(f"reference/petrov2023/{file}").read_text(encoding="utf-8-sig")
        return csv.DictReader(text.splitlines(), skipinitialspace=True)

    codes = {row["Language"]: row["FLORES-200 code"] for row in table("flores_language_map.csv")}
    published = {
        codes[row["Language"]]: int(row[name]) for row in table("tokenization_lengths.csv")
    }
    if name == "GPT-2":
        tokenizer = workbench.load(hub_file("openai-community/gpt2"))
    else:
        tokenizer = workbench.load(data_path("reference/tiktoken/cl100k_base.tiktoken"))
    # They encoded both parts of each language as one text.
    joined = {}
    for dev in data_path("flores200/dev").iterdir():
        parts = (dev, data_path("flores200/devtest") / dev.name)
        joined[dev.stem] = [" ".join(it.read_bytes().decode().replace("\n", " ") for it in parts)]

    tax = workbench.tax(tokenizer, write_parallel(tmp_path, joined))

    assert len(tax.languages) == 30
    assert {key: it.tokens for key, it in tax.languages.items()} == {
        k: published[k] for k in joined
    }


def test_bert_on_burmese_is_lossy_and_not_cheap(tmp_path):
    bert = workbench.load(hub_file("google-bert/bert-base-uncased"))
    for name in ("eng_Latn.txt", "mya_Mymr.txt", "swh_Latn.txt"):
        (tmp_path / name).write_bytes(data_path(f"flores200/devtest/{name}").read_bytes())

    with pytest.warns(UserWarning, match="loses text: in Burmese"):
        tax = workbench.tax(bert, tmp_path)

    burmese = tax.languages["mya_Mymr"]
    assert (burmese.premium < 0.6, round(burmese.unknown_share, 2)) == (True, 0.91)
    assert tax.lossy == ["mya_Mymr"]
    assert list(tax.languages) == ["mya_Mymr", "swh_Latn", "eng_Latn"]
    assert tax.gini_text.startswith("†")
    assert "mislead" in diagnose(tax, "mya_Mymr", is_extendable=False).cause


@pytest.mark.parametrize(
    ("split", "line", "is_extendable", "cause", "remedy"),
    [
        ("default", "ab ab", True, "as many tokens as English", None),
        ("default", "xyz xyz", True, "lacks its words", "extend"),
        ("default", "xyz xyz", False, "lacks its words", "parity"),
        ("default", "किकिकि किकिकि", True, "lacks its characters", "extend"),
        ("gpt2", "किकिकि किकिकि", True, "pre-tokenizer alone makes it 6.0×", "parity"),
    ],
)
def test_the_remedy_follows_from_the_cause(split, line, is_extendable, cause, remedy, tmp_path):
    tokenizer = train(["ab ab"], split=split)
    tax = workbench.tax(tokenizer, write_parallel(tmp_path, {"en": ["ab ab"], "hi": [line]}))

    diagnosis = diagnose(tax, "hi", is_extendable=is_extendable)

    assert (cause in diagnosis.cause, diagnosis.remedy) == (True, remedy)


def test_long_tokens_that_end_inside_characters_do_not_lack_them(tmp_path):
    # All these characters begin with the same two bytes, which join what comes before them.
    words = [f" {a}{b}" for a, b in product("ကခဂဃငစ", repeat=2)]
    tokenizer = train(words, vocab_size=270)
    tax = workbench.tax(tokenizer, write_parallel(tmp_path, {"en": ["abc"], "my": [" ကခ ဂဃ"]}))
    cost = tax.languages["my"]

    assert cost.cuts_inside_characters > cost.cuts_between_characters
    assert "lacks its words" in diagnose(tax, "my", is_extendable=True).cause


def test_tokens_are_shared_by_their_text_and_their_place_in_a_word():
    bpe = train(["x a a ab"], vocab_size=258)
    wordpiece = train(["ab ab xd"], algorithm="wordpiece", score="frequency", vocab_size=10)

    only_bpe, shared, only_wordpiece = finish(overlap_of(bpe, wordpiece))

    assert sorted(bpe.pieces(shared)) == ["a", "b", "d", "x", "Ġa", "Ġab"]
    assert sorted(wordpiece.pieces(only_wordpiece)) == ["[UNK]", "b", "d", "x"]
    assert len(only_bpe) == 258 - 6


def test_the_words_that_are_split_most_differently_come_first():
    first, second = train(["x abcd ef gh"]), train(["x ef"], algorithm="sentencepiece-bpe")

    found = finish(disagreements(first, second, blocks_of(["gh gh, ef ef ef abcd 12"])))

    assert [(it.word, it.times, it.cuts) for it in found] == [("abcd", 1, 4), ("gh", 2, 2)]
    assert (first.pieces(found[1].first), len(found[1].second)) == (["Ġgh"], 3)


def test_settings_are_spelled_for_people():
    settings = settings_of(train(["a b"], preset="gpt2", lowercase=True, vocab_size=258))

    expected = {"Size": "258", "Split": "gpt2", "Lowercase": "yes", "Ties": "lowest-id"}
    assert settings.items() >= (expected | {"Special tokens": "<|endoftext|>"}).items()
