import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from workbench.text.unicode import code_points
from workbench.text.word_boundaries import word_spans


def words_in(text):
    return [text[start:end] for start, end in word_spans(code_points(text)).tolist()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        # The example of UAX #29, section 4.
        (
            "The quick (“brown”) fox can’t jump 32.3 feet, right?",
            "The quick brown fox can’t jump 32.3 feet right",
        ),
        (
            "Darcy's, 'Darcy'--Darcy. dogs' e.g. 1,000, a_b",
            "Darcy's Darcy Darcy dogs e.g 1,000 a_b",
        ),
        ('नमस्ते। e\u0301te\u0301 \u0301 צה"ל', 'नमस्ते e\u0301te\u0301 צה"ל'),
        ("猫がコーヒーを", "猫 が コーヒー を"),
        ("… 😀 _", ""),
    ],
)
def test_known_words(text, words):
    assert words_in(text) == words.split()


# Around apostrophes and marks, the peer departs from the standard.
@given(st.text("abZ19.,;:_- \nカ猫!", max_size=30))
def test_words_equal_those_of_the_regex_package(text):
    parts = regex.split(r"(?wV1)\b", text)

    assert words_in(text) == [part for part in parts if regex.search(r"[\p{L}\p{N}]", part)]
