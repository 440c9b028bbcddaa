import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference import text as reference
from tests.support import NORMALIZERS, any_text
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import ragged_bytes


@given(any_text, st.sampled_from(NORMALIZERS))
def test_normalizes_as_tokenizers_does(text, normalizer):
    assert normalizer.apply(text) == reference.normalize(text, normalizer)


@pytest.mark.parametrize(
    "normalizer",
    [
        Normalizer.of("nfc"),
        Normalizer.of("nfkc"),
        Normalizer.of(lowercase=True, strip_accents=True),
    ],
    ids=["nfc", "nfkc", "lowercase-strip"],
)
def test_every_character_normalizes_as_in_tokenizers(normalizer):
    codes = [*range(0xD800), *range(0xE000, 0x20000), *range(0x2F800, 0x2FB00)]
    text = "".join(f"e\u0345{chr(code)}\u0334" for code in codes) + "\U00011935\U00011930"

    assert normalizer.apply(text) == reference.normalize(text, normalizer)


def test_lowercase_goes_character_by_character():
    assert Normalizer.of(lowercase=True).apply("ΟΔΟΣ İ") == "οδοσ i\u0307"


@given(any_text, st.sampled_from(NORMALIZERS))
def test_each_character_comes_from_its_source(text, normalizer):
    pipeline = Pipeline(normalizer)
    stages = pipeline.run(text.encode(), traced="whole")
    characters = ragged_bytes(normalizer.apply(text))
    sources = pipeline.offsets(
        stages, characters.bounds[:-1], characters.bounds[1:], "whole"
    ).tolist()

    assert sources == sorted(sources)
    for character, (start, end) in zip(characters.texts(), sources, strict=True):
        assert character in reference.normalize(text[start:end], normalizer)
