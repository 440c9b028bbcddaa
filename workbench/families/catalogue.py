"""The algorithms, presets and named options. Light to import, so that `--help` is quick."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

DEFAULT_VOCAB_SIZE = 32_000
LARGEST_VOCAB_SIZE = 2_000_000


@dataclass(frozen=True)
class Algorithm:
    label: str
    description: str
    model: str
    trainer: str
    """Both are "module:class" inside their packages, and imported when first needed."""
    split: str
    spaces: str
    unknown_token: str | None
    options: dict[str, Any]
    """Those that it has besides the common ones, with their defaults."""
    bytes_per_symbol: int = 70
    """The memory that training takes, for each starting symbol of the distinct words."""
    has_split: bool = True
    """Whether the split makes any difference to it."""
    serves_smaller_sizes: bool = True
    """Whether each smaller size of its history is what a run to that size would give."""
    takes_remedies: bool = False
    has_lesson: bool = True

    @property
    def model_class(self) -> Any:
        return resolve_name(f"workbench.families.{self.model}")

    @property
    def trainer_class(self) -> Any:
        return resolve_name(f"workbench.families.{self.trainer}")


_RECURRING = {"min_frequency": 2}
"""What occurs once would be memorised rather than learned, and may be a secret."""
_MERGING = _RECURRING | {"max_token_length": None, "ties": "lowest-id"}
_IN_TEXTBOOKS = _MERGING | {"ties": "first-seen", "character_coverage": 1.0}
_IN_SENTENCEPIECE = {"character_coverage": 0.9995, "byte_fallback": True}

ALGORITHMS = {
    "byte-bpe": Algorithm(
        label="Byte-level BPE",
        description="Starts from the bytes and keeps joining the most frequent pair, as in GPT.",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:ByteBpeTrainer",
        split="default",
        spaces="kept",
        unknown_token=None,
        options=_MERGING,
        bytes_per_symbol=32,
        takes_remedies=True,
    ),
    "bpe": Algorithm(
        label="Classic BPE",
        description="Starts from characters and an end-of-word mark, as in the textbooks.",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:BpeTrainer",
        split="whitespace",
        spaces="dropped",
        unknown_token="<unk>",
        options=_IN_TEXTBOOKS | {"end_of_word": "separate"},
        takes_remedies=True,
    ),
    "sentencepiece-bpe": Algorithm(
        label="SentencePiece BPE",
        description="Starts from characters, of which the space is one, as in Llama 2.",
        model="bpe.model:Bpe",
        trainer="bpe.trainer:BpeTrainer",
        split="sentencepiece",
        spaces="prefixed",
        unknown_token="<unk>",
        options=_MERGING | _IN_SENTENCEPIECE,
        takes_remedies=True,
    ),
    "wordpiece": Algorithm(
        label="WordPiece",
        description="Joins the best-scoring pair, and encodes by longest prefix, as in BERT.",
        model="wordpiece.model:WordPiece",
        trainer="wordpiece.trainer:WordPieceTrainer",
        split="bert",
        spaces="dropped",
        unknown_token="[UNK]",
        # The ratio grows one rare piece letter by letter, so long words need some limit.
        options=_IN_TEXTBOOKS
        | {"score": "likelihood", "drop_used_up": False, "max_token_length": 256},
    ),
    "unigram": Algorithm(
        label="Unigram",
        description="Starts from very many pieces and prunes the least useful, as in T5.",
        model="unigram.model:Unigram",
        trainer="unigram.trainer:UnigramTrainer",
        split="sentencepiece",
        spaces="prefixed",
        unknown_token="<unk>",
        options=_RECURRING
        | _IN_SENTENCEPIECE
        | {
            "max_token_length": 16,
            "seed_pieces": "substrings",
            "seed_vocabulary": (),
            "counts": "expected",
            "pruning": "loss",
            "prune_share": 0.25,
            "cutoff": 1e-5,
        },
        bytes_per_symbol=110,
        serves_smaller_sizes=False,
    ),
    "word": Algorithm(
        label="Whole words",
        description="A baseline: the commonest words, and one unknown token for all others.",
        has_lesson=False,
        model="baselines.model:Words",
        trainer="baselines.trainer:BaselineTrainer",
        split="bert",
        spaces="dropped",
        unknown_token="<unk>",
        options=_RECURRING,
        bytes_per_symbol=30,
    ),
    "char": Algorithm(
        label="Characters",
        description="A baseline: the commonest characters, and one unknown token for all others.",
        has_lesson=False,
        model="baselines.model:Characters",
        trainer="baselines.trainer:BaselineTrainer",
        split="sentencepiece",
        spaces="kept",
        unknown_token="<unk>",
        options=_RECURRING,
        bytes_per_symbol=30,
        has_split=False,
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
    "llama2": Preset(
        "Llama 2 style",
        {
            "algorithm": "sentencepiece-bpe",
            "digits": "single",
            "special_tokens": ("<unk>", "<s>", "</s>"),
        },
    ),
    "bert": Preset(
        "BERT style",
        {
            "algorithm": "wordpiece",
            "lowercase": True,
            "special_tokens": ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
        },
    ),
    "t5": Preset(
        "T5 style",
        {"algorithm": "unigram", "normalize": "nfkc", "special_tokens": ("<pad>", "</s>", "<unk>")},
    ),
    "textbook": Preset("Textbook BPE", {"algorithm": "bpe", "min_frequency": 1}),
}

NAMED_OPTIONS = {
    "normalize": {"nfc": "NFC", "nfkc": "NFKC"},
    "special_position": {"first": "Before all others", "last": "After all others"},
    "ties": {"lowest-id": "Lowest ids", "first-seen": "First in the corpus"},
    "end_of_word": {"separate": "A symbol of its own", "fused": "Part of the last character"},
    "score": {"likelihood": "Likelihood", "ratio": "Ratio", "frequency": "Frequency"},
    "seed_pieces": {
        "substrings": "Frequent substrings",
        "bpe": "A fresh BPE run",
        "vocabulary": "Another tokenizer's tokens",
    },
    "counts": {"expected": "Expected, over all splits", "viterbi": "In the best split"},
    "pruning": {
        "loss": "Least loss of likelihood",
        "least-probable": "Least probable",
        "cutoff": "Below a cutoff",
    },
}
"""The values of each option that is a choice, with their labels."""

RATIO_ADVICE = (
    "The ratio score spends the vocabulary on rare pairs. The likelihood score compresses text "
    "far better."
)
