"""The catalogue lists the algorithms, presets and options. It is light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

from workbench.families.options import read_rows
from workbench.text.splits import SPLITS

LARGEST_VOCAB_SIZE = 2_000_000


@dataclass(frozen=True)
class Algorithm:
    """An algorithm's row holds all that the other layers need to know of it."""

    label: str
    description: str
    family: str
    """The name of its family, by which an option's row says that it has the option."""
    model: str
    trainer: str
    extender: str
    """The model and its two trainers as "module:class", which are imported when first needed."""
    split: str
    spaces: str
    unknown_token: str | None
    second_stage: str = ""
    """The trainer that also merges across words, if it has one."""
    traits: tuple[str, ...] = ()
    """Further names that `Option.of` may list, to give it options that its family lacks."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Its own defaults, where they differ from those of the options' rows."""
    bytes_per_symbol: int = 70
    """The memory that training takes, for each starting symbol of the distinct words."""
    has_split: bool = True
    """Whether the split makes any difference to it."""
    serves_smaller_sizes: bool = True
    """Whether each smaller size of its history is what a run to that size would give."""
    supports_parity: bool = False
    """Whether it can be parity-aware."""

    @property
    def options(self) -> dict[str, Any]:
        """The options that it has besides the common ones, with their defaults."""
        traits = {"all", self.family, *self.traits, *["remedies"] * self.supports_parity}
        return {it.name: it.default for it in OPTIONS.values() if traits & {*it.of}} | self.defaults

    def class_of(self, part: Literal["model", "trainer", "extender", "second_stage"]) -> Any:
        """Import and return the class that one of its fields names."""
        return resolve_name(f"workbench.families.{getattr(self, part)}")


ALGORITHMS = {
    "byte-bpe": Algorithm(
        label="Byte-level BPE",
        description="Starts from the bytes and keeps joining the most frequent pair, as in GPT.",
        family="bpe",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:ByteBpeTrainer",
        extender="bpe.trainer:BpeExtender",
        split="default",
        spaces="kept",
        unknown_token=None,
        second_stage="bpe.superwords:SuperwordTrainer",
        traits=("superwords",),
        bytes_per_symbol=32,
        supports_parity=True,
    ),
    "bpe": Algorithm(
        label="Classic BPE",
        description="Starts from characters and an end-of-word mark, as in the textbooks.",
        family="bpe",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:BpeTrainer",
        extender="bpe.trainer:BpeExtender",
        split="whitespace",
        spaces="dropped",
        unknown_token="<unk>",
        traits=("characters", "end of word"),
        defaults={"ties": "first-seen"},
        supports_parity=True,
    ),
    "sentencepiece-bpe": Algorithm(
        label="SentencePiece BPE",
        description="Starts from characters, of which the space is one, as in Llama 2.",
        family="bpe",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:BpeTrainer",
        extender="bpe.trainer:BpeExtender",
        split="sentencepiece",
        spaces="prefixed",
        unknown_token="<unk>",
        traits=("characters", "byte fallback"),
        defaults={"character_coverage": 0.9995},
        supports_parity=True,
    ),
    "wordpiece": Algorithm(
        label="WordPiece",
        description="Joins the best-scoring pair, and encodes by longest prefix, as in BERT.",
        family="wordpiece",
        model="wordpiece.model:WordPiece",
        trainer="wordpiece.trainer:WordPieceTrainer",
        extender="wordpiece.trainer:WordPieceExtender",
        split="bert",
        spaces="dropped",
        unknown_token="[UNK]",
        traits=("characters",),
        # The ratio grows one rare piece letter by letter, so long words need some limit.
        defaults={"ties": "first-seen", "max_token_length": 256},
    ),
    "unigram": Algorithm(
        label="Unigram",
        description="Starts from very many pieces and prunes the least useful, as in T5.",
        family="unigram",
        model="unigram.model:Unigram",
        trainer="unigram.trainer:UnigramTrainer",
        extender="unigram.extension:UnigramExtender",
        split="sentencepiece",
        spaces="prefixed",
        unknown_token="<unk>",
        traits=("characters", "byte fallback"),
        defaults={"character_coverage": 0.9995, "max_token_length": 16},
        bytes_per_symbol=110,
        serves_smaller_sizes=False,
    ),
    "word": Algorithm(
        label="Whole words",
        description="A baseline: the commonest words, and one unknown token for all others.",
        family="baseline",
        model="baselines.model:Words",
        trainer="baselines.trainer:BaselineTrainer",
        extender="baselines.trainer:BaselineExtender",
        split="bert",
        spaces="dropped",
        unknown_token="<unk>",
        bytes_per_symbol=30,
    ),
    "char": Algorithm(
        label="Characters",
        description="A baseline: the commonest characters, and one unknown token for all others.",
        family="baseline",
        model="baselines.model:Characters",
        trainer="baselines.trainer:BaselineTrainer",
        extender="baselines.trainer:BaselineExtender",
        split="sentencepiece",
        spaces="kept",
        unknown_token="<unk>",
        bytes_per_symbol=30,
        has_split=False,
    ),
}


@dataclass(frozen=True)
class Preset:
    """A preset holds the options of a well-known kind of tokenizer."""

    label: str
    options: dict[str, Any] = field(default_factory=dict)


_END_OF_TEXT = {"special_tokens": ("<|endoftext|>",), "special_position": "last"}

PRESETS = {
    "general": Preset("General purpose"),
    "llm": Preset(
        "Language model",
        {
            "split": "qwen35",
            "special_tokens": ("<|startoftext|>", "<|endoftext|>", "<|pad|>"),
            "chat_template": "chatml",
            "multiple_of": 128,
        },
    ),
    "gpt2": Preset("GPT-2 style", {"split": "gpt2", **_END_OF_TEXT}),
    "gpt4": Preset("GPT-4 style", {"split": "cl100k", **_END_OF_TEXT}),
    "llama2": Preset(
        "Llama 2 style",
        {
            "algorithm": "sentencepiece-bpe",
            "digits": "single",
            "special_tokens": ("<unk>", "<s>", "</s>"),
            "add_start": True,
        },
    ),
    "bert": Preset(
        "BERT style",
        {
            "algorithm": "wordpiece",
            "lowercase": True,
            "special_tokens": ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
            "add_start": True,
            "add_end": True,
        },
    ),
    "t5": Preset(
        "T5 style",
        {
            "algorithm": "unigram",
            "normalize": "nfkc",
            "special_tokens": ("<pad>", "</s>", "<unk>"),
            "add_end": True,
        },
    ),
    "textbook": Preset("Textbook BPE", {"algorithm": "bpe", "min_frequency": 1}),
}

ROLE_OPTIONS = read_rows("roles")
OPTIONS = read_rows("settings", preset=PRESETS, algorithm=ALGORITHMS, split=SPLITS)
OPTIONS |= {name: row for name, row in ROLE_OPTIONS.items() if name not in OPTIONS}
"""Every option that `Settings.from_options` takes, in the order of the form."""


def applicable_options(values: Mapping[str, Any]) -> list[str]:
    """Return the names of the options that a form shows while its fields have these values."""
    algorithm = ALGORITHMS[values["algorithm"]]
    shown = (
        it for it in OPTIONS.values() if it.place and (not it.of or it.name in algorithm.options)
    )
    return [it.name for it in shown if it.applies({**values, "algorithm": algorithm})]
