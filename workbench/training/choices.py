"""The algorithms, presets and named options. Light to import, so that `--help` is quick."""

from dataclasses import dataclass, field
from typing import Any

DEFAULT_VOCAB_SIZE = 32_000
LARGEST_VOCAB_SIZE = 2_000_000


@dataclass(frozen=True)
class Algorithm:
    label: str
    model: str
    trainer: str
    """Both are "module:class", and imported when first needed."""
    split: str
    ties: str
    fixed_tokens: int
    """Those that it has before it sees any text."""


ALGORITHMS = {
    "byte-bpe": Algorithm(
        label="Byte-level BPE",
        model="workbench.models.byte_bpe:ByteBpe",
        trainer="workbench.training.byte_bpe:ByteBpeTrainer",
        split="default",
        ties="lowest-id",
        fixed_tokens=256,
    ),
}


@dataclass(frozen=True)
class Preset:
    label: str
    options: dict[str, Any] = field(default_factory=dict)


_END_OF_TEXT = {"special_tokens": ("<|endoftext|>",), "special_position": "last"}

PRESETS = {
    "general": Preset("General purpose"),
    "gpt2": Preset("GPT-2 style", {"split": "gpt2", **_END_OF_TEXT}),
    "gpt4": Preset("GPT-4 style", {"split": "cl100k", **_END_OF_TEXT}),
}

NORMAL_FORMS = ("nfc", "nfkc")
SPECIAL_POSITIONS = ("first", "last")
TIE_RULES = ("lowest-id", "first-seen")
