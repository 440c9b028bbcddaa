"""The splits that llama.cpp knows, by the names that a file gives as `pre`."""

from typing import NamedTuple

from workbench.text.splits import TEKKEN_PATTERN, pattern_for
from workbench.text.splitters import Digits, Split, SplitterStep


class Pre(NamedTuple):
    """What llama.cpp does for one name."""

    splitters: tuple[SplitterStep, ...]
    takes_whole_words: bool = False
    adds_start: bool = False
    """Whether it adds the start token if the file does not say."""
    is_exact: bool = True
    """Whether it follows these steps. For some it only comes near, as it leaves out marks."""


_GPT2, _LLAMA_3 = Split(pattern_for("gpt2")), Split(pattern_for("llama3"))
_QWEN_35 = Split(pattern_for("qwen35"))
_ALIKE = {
    "gpt-2 mpt olmo phi-2 jais roberta-bpe modern-bert": Pre((_GPT2,)),
    "llama-bpe llama3 llama-v3 falcon3": Pre((_LLAMA_3,), takes_whole_words=True, adds_start=True),
    "dbrx smaug-bpe": Pre((_LLAMA_3,)),
    "qwen2 stablelm2 deepseek-r1-qwen": Pre((Split(pattern_for("llama3", "single")),)),
    "qwen35": Pre((_QWEN_35,)),
    "smollm starcoder refact command-r codeshell exaone": Pre((Digits(True), _GPT2)),
    "gpt-4o llama4": Pre((Split(pattern_for("o200k")),), is_exact=False),
    "tekken": Pre((Split(TEKKEN_PATTERN),), True, adds_start=True, is_exact=False),
}
PRES = {name: pre for names, pre in _ALIKE.items() for name in names.split()}

NEAREST: dict[SplitterStep, SplitterStep] = {
    Split(pattern_for("cl100k")): _LLAMA_3,
    Split(pattern_for("cl100k", "single")): PRES["qwen2"].splitters[0],
    Split(pattern_for("default", "single")): _QWEN_35,
}
"""These of our splits differ from one of llama.cpp's only in places that most vocabularies lack."""
