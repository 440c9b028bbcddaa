"""The compiled patterns, held to `regex`."""

import pytest
import regex
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import any_text
from workbench.text import patterns, unicode
from workbench.text.automaton import automaton_for
from workbench.text.blocks import join_documents
from workbench.text.neighbours import SPLIT_OF
from workbench.text.splits import KNOWN_PATTERNS, SUPERWORD_PATTERN

ATOMS = st.sampled_from(
    [
        *"abS é猫.]}",
        r"\s",
        r"\S",
        r"\d",
        r"\w",
        r"\W",
        r"\n",
        r"\.",
        r"\p{L}",
        r"\P{Ll}",
        r"\x61",
        "[ab]",
        "[^a\n]",
        "[]a-c]",
        r"[\s\p{N}]",
        "[[:upper:]]",
    ]
)
REPEATS = st.sampled_from(["", "", "?", "*", "+", "{2}", "{1,3}", "{2,}", "{,2}"])
SHORT_TEXTS = st.text("aaabbS ſs\né猫1.]", max_size=14)


def joined(form, *parts):
    return st.tuples(*parts).map(lambda it: form.format(*it))


def repeated(parts, modes):
    return st.tuples(parts, REPEATS, st.sampled_from(modes)).map(
        lambda it: it[0] + it[1] + it[2] * bool(it[1])
    )


def groups(inner):
    alternatives = st.lists(
        st.lists(inner, min_size=1, max_size=3).map("".join), min_size=1, max_size=3
    )
    opening = st.sampled_from(["(?:", "(", "(?i:", "(?s:"])
    return repeated(joined("{}{})", opening, alternatives.map("|".join)), ["", "", "?"])


PARTS = st.one_of(
    repeated(ATOMS, ["", "", "?", "+"]),
    joined("{}(?{}{})", ATOMS, st.sampled_from("=!"), ATOMS),
    joined("{}{}", ATOMS, st.sampled_from([r"\Z", "++$", r"(?=a|\s)"])),
)
SEQUENCES = st.lists(st.recursive(PARTS, groups, max_leaves=4), min_size=1, max_size=3).map("".join)
PATTERNS = joined(
    "{}{}",
    st.sampled_from(["", "", "(?i)"]),
    st.lists(SEQUENCES, min_size=1, max_size=3).map("|".join),
)


def found(pattern, documents):
    data = join_documents(documents)
    return [
        (start, data[start:end].decode())
        for start, end in zip(*patterns.find(data, pattern), strict=True)
    ]


def found_by_regex(pattern, documents):
    expected, before = [], 0
    for text in documents:
        for match in regex.finditer(pattern, unicode.as_unicode_16(text)):
            expected.append(
                (before + len(text[: match.start()].encode()), text[slice(*match.span())])
            )
        before += len(text.encode()) + 1
    return expected


@given(PATTERNS, st.lists(SHORT_TEXTS, min_size=8, max_size=12), any_text)
def test_a_compiled_pattern_finds_what_regex_finds(pattern, texts, other):
    assume(automaton_for(pattern) is not None)

    assert found(pattern, [*texts, other]) == found_by_regex(pattern, [*texts, other])


@pytest.mark.parametrize(
    "pattern",
    [
        *sorted(KNOWN_PATTERNS - SPLIT_OF.keys()),
        SUPERWORD_PATTERN,
        r"\w+|[^\w\s]+",
        r"(?i)\pL{1,40}",
    ],
)
def test_the_usual_patterns_are_compiled(pattern):
    assert automaton_for(pattern) is not None


@pytest.mark.parametrize(
    "pattern",
    [
        r"a*",
        r"(a)\1",
        r"(?<=a)b",
        r"\ba",
        r"^a",
        r"a+$",
        r"a(?=ab)",
        r"(?>a|ab)b",
        r"(?:ab)++",
        r"(?:ab){e<=1}",
        r"(?V1)[\w--a]",
        r"(?x) a b",
        r"a(?i)b",
        r"\X",
        r"a{3000}",
        r"[ab]*a[ab]{20}",
    ],
)
def test_other_patterns_are_left_to_regex(pattern):
    texts = ["aab ab\n", "baa\n", "aB" * 30]

    assert automaton_for(pattern) is None
    assert found(pattern, texts) == found_by_regex(pattern, texts)


def test_a_pattern_that_rereads_a_text_too_often_is_left_to_regex():
    assert patterns.scan(b"a" * 1000, "a+b|a") is None
    assert found("a+b|a", ["a" * 1000]) == [(at, "a") for at in range(1000)]
