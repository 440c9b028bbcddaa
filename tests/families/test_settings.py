import json
from typing import get_type_hints

import pytest

from workbench.base.errors import WorkbenchError
from workbench.families.catalogue import OPTIONS, PRESETS, applicable_options
from workbench.families.settings import Settings
from workbench.text.splits import pattern_for


def test_a_preset_is_expanded_and_options_override_it():
    settings = Settings.from_options("GPT4", digits="single")

    assert settings.pattern == pattern_for("cl100k", "single")
    assert (settings.special_tokens, settings.special_position) == (("<|endoftext|>",), "last")
    assert Settings.from_options("gpt2", pattern=r"\w+").pattern == r"\w+"
    assert Settings.from_options("llama2", algorithm="bpe").pattern == pattern_for("whitespace")
    assert Settings.from_options("gpt2", special_tokens=[]).special_tokens == ()


def test_stored_settings_give_the_same_settings_again():
    settings = Settings.from_options("gpt2", normalize="NFKC", max_token_length=9, held_out=0.05)
    stored = json.loads(json.dumps(settings.as_json()))

    assert stored["unicode_version"] == 16
    assert Settings.from_options(**stored) == settings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"vocab_size": 255}, "below the minimum of 256"),
        ({"vocab_size": 257, "special_tokens": ["<a>", "<b>"]}, "below the minimum of 258"),
        ({"vocab_size": 10**9}, "above the maximum of 2,000,000"),
        ({"vocab_size": 300.5}, "whole number"),
        ({"algorithm": "magic"}, "no algorithm “magic”. Choose from: byte-bpe"),
        ({"split": "gpt9"}, "no split “gpt9”"),
        ({"split": "gpt2", "pattern": "a"}, "not both"),
        ({"pattern": "["}, "not a valid regular expression"),
        ({"algorithm": "unigram", "cutoff": 0.1}, "Pruning by loss takes no cutoff"),
        ({"held_out": 5}, "0.05 is 5%"),
        ({"held_out": float("nan")}, "held-out share"),
        ({"max_token_length": 0}, "at least 1"),
        ({"special_tokens": ["<a>", "<a>"]}, "given twice"),
        ({"special_tokens": [""]}, "cannot be empty"),
        ({"special_tokens": ["\ud800"]}, "lone surrogate"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Settings.from_options(**options)


@pytest.mark.parametrize(
    "options",
    [
        {"vocab_size": 255},
        {"vocab_size": True},
        {"pattern": "["},
        {"digits": "fours"},
        {"score": "ratio"},
        {"special_tokens": ["<a>", "<a>"]},
        {"held_out": 1},
    ],
)
def test_a_refusal_carries_its_option(options):
    with pytest.raises(WorkbenchError) as refusal:
        Settings.from_options(**options)

    assert [refusal.value.option] == list(options)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_short_options_give_the_same_settings_again(preset):
    settings = Settings.from_options(preset, vocab_size=500)

    assert "pattern" not in settings.as_options()
    assert Settings.from_options(**settings.as_options()) == settings


def test_a_form_shows_what_applies():
    values = {name: row.default for name, row in OPTIONS.items()}

    pruned = applicable_options(values | {"algorithm": "unigram", "pruning": "cutoff"})
    characters = applicable_options(values | {"algorithm": "char", "word_counts": True})

    assert {"cutoff", "prune_share", "ties", "pattern"} & {*pruned} == {"cutoff", "pattern"}
    assert {"split", "held_out", "min_frequency"} & {*characters} == {"min_frequency"}


def test_each_row_but_the_shorthands_is_a_field_and_a_declared_type_is_the_rows():
    types = get_type_hints(Settings)

    assert OPTIONS.keys() - types.keys() == {"preset", "split", "digits"}
    for name, declared in Settings.__annotations__.items():
        kind = tuple[str, ...] if OPTIONS[name].kind is tuple else OPTIONS[name].kind
        assert declared in (kind, kind | None)
