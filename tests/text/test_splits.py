from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Regex, pre_tokenizers

from tests.reference import text as reference
from tests.support import any_text, as_list, data_path
from workbench.base.errors import WorkbenchError
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.text import patterns
from workbench.text.blocks import DOCUMENT_END, join_documents
from workbench.text.pipeline import Pipeline
from workbench.text.splits import NAMED_PATTERNS, SPLITS, pattern_for

every_pattern = pytest.mark.parametrize(
    "pattern", NAMED_PATTERNS, ids=["-".join(names) for names in NAMED_PATTERNS.values()]
)


def split(text, pattern):
    return [word.decode() for word in as_list(Pipeline.of(pattern).run(text.encode()).words)]


def library_split(text, pattern):
    splitter = pre_tokenizers.Split(Regex(pattern), "isolated")
    return [word for word, _ in splitter.pre_tokenize_str(text)]


@every_pattern
@given(text=any_text)
def test_scanner_splits_as_the_pattern_does(pattern, text):
    assert split(text, pattern) == reference.split(text, pattern)


@pytest.mark.parametrize("name", SPLITS)
def test_scanner_agrees_on_every_string_of_four_character_classes(name):
    pattern = pattern_for(name)
    texts = ["".join(chars) for chars in product(" \t\n'sLl猫\u0301\u200d1/", repeat=4)]
    expected = [
        word
        for text in texts
        for word in [*map(str.encode, reference.split(text, pattern)), DOCUMENT_END]
    ]

    assert as_list(Pipeline.of(pattern).run(join_documents(texts)).words) == expected


@every_pattern
def test_hard_strings_split_as_in_tokenizers(pattern):
    for text in HARD_STRINGS:
        assert split(text, pattern) == library_split(text, pattern)


@pytest.mark.parametrize("name", ["default", "o200k", "bert", "sentencepiece"])
def test_every_character_has_the_class_that_tokenizers_gives_it(name):
    planes = [*range(0xD800), *range(0xE000, 0x34000), *range(0xE0000, 0xE0200), 0x10FFFF]
    text = "".join(f"a{chr(code)}A1" for code in planes)

    assert split(text, pattern_for(name)) == library_split(text, pattern_for(name))


@pytest.mark.parametrize("name", SPLITS)
def test_thirty_languages_split_as_the_pattern_does(name):
    for path in sorted(data_path("flores200/dev").iterdir()):
        text = path.read_text(encoding="utf-8")[:20_000]
        assert split(text, pattern_for(name)) == reference.split(text, pattern_for(name))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("whitespace", "a,b \t c", ["a,b", " \t ", "c"]),
        ("bert", "it's $5 猫犬x", ["it", "'", "s", " ", "$", "5", " ", "猫", "犬", "x"]),
        ("sentencepiece", "if x:\n    y12", ["if", " x", ":", "\n", "    y", "12"]),
        ("sentencepiece", "コーヒーを飲むtea чай", ["コーヒーを飲む", "tea", " чай"]),
        ("sentencepiece", "हिंदी!\u0301?", ["हिंदी", "!\u0301", "?"]),
    ],
)
def test_splits_worked_by_hand(name, text, words):
    assert split(text, pattern_for(name)) == words


def test_default_split_keeps_vowel_signs_in_their_word():
    assert split("किताब पढ़ो", pattern_for("default")) == ["किताब", " पढ़ो"]
    assert split("किताब", pattern_for("gpt2")) == ["क", "ि", "त", "ा", "ब"]


@pytest.mark.parametrize(
    ("digits", "words"),
    [("runs", ["12345"]), ("threes", ["123", "45"]), ("single", ["1", "2", "3", "4", "5"])],
)
def test_digit_grouping(digits, words):
    assert split("12345", pattern_for("default", digits)) == words


@given(any_text, st.sampled_from([r"\p{L}+", r"a*", r"^.|\s+$", r"(\S)(\S)", r"(?<=\d)\p{Ll}"]))
def test_custom_pattern_splits_as_regex_does(text, pattern):
    assert split(text, pattern) == reference.split(text, pattern)


def test_text_that_a_pattern_leaves_unmatched_is_a_word():
    assert split("ab, cd!", "[a-z]+") == ["ab", ", ", "cd", "!"]


def test_custom_pattern_never_joins_documents():
    words = Pipeline.of("(?s).+").run(join_documents(["ab", "", "c"])).words

    assert as_list(words) == [b"ab", DOCUMENT_END, DOCUMENT_END, b"c", DOCUMENT_END]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", "not a valid regular expression: missing \\)"),
        (r"\p{Nonsense}", "unknown property"),
        ("", "1 to 10,000 characters"),
        ("(" * 4000 + ")" * 4000, "nested too deeply"),
    ],
    ids=["bracket", "property", "empty", "deep"],
)
def test_invalid_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Pipeline.of(pattern)


def test_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_PER_DOCUMENT", 0.05)

    with pytest.raises(WorkbenchError, match=r"ran away.*'aaaa"):
        split("a" * 60 + "!", "(a|aa)+$")
