"""Each option that decides a vocabulary is one row here. This module is light to import.

A row is an option's only declaration. Its validation, Python keyword, flag, key in a plan file,
field in the window and line in the manual all come from it.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar, Literal

from workbench.base.arguments import special_tokens_in
from workbench.base.errors import WorkbenchError, require_choice
from workbench.text.splits import SPLITS

Kind = type[bool | int | float | str | tuple[str, ...]]
_LIMITS = {
    "at least": operator.ge,
    "above": operator.gt,
    "below": operator.lt,
    "at most": operator.le,
}
RATIO_ADVICE = (
    "The ratio score spends the vocabulary on rare pairs. The likelihood score compresses text "
    "far better."
)


class OptionError(WorkbenchError):
    """A refusal that carries the name of the option at fault, so a form can point at it."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


@contextmanager
def blaming(option: str) -> Iterator[None]:
    """Turn any refusal inside the block into an `OptionError` about `option`."""
    try:
        yield
    except WorkbenchError as error:
        raise OptionError(option, str(error)) from error


@dataclass(frozen=True)
class Option:
    """One option, as every front end offers it."""

    name: str
    kind: Kind
    """The type of its values. A float is a share, and a tuple is a list of texts."""
    help: str
    label: str = ""
    """Its name in the window."""
    default: Any = None
    shown_default: str = ""
    """What the manual and `--help` say in place of the default."""
    of: tuple[str, ...] = ()
    """The families or traits of the algorithms that have it. Without any, all share it."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The allowed values, with their labels."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """The allowed range, such as `{"at least": 0, "below": 1}`."""
    usual: tuple[float, ...] = ()
    """The values that a form offers in a list."""
    unset: str = ""
    """What a form shows for no value, if it allows none."""
    applies: Callable[[Mapping[str, Any]], object] = lambda _: True
    """Whether it matters, given a form's values. There, `algorithm` is the algorithm's row."""
    place: Literal["main", "text", "algorithm", ""] = ""
    """The part of the training form that shows it, if any does."""
    noun: str = ""
    """What a message calls it, if not by its name."""
    metavar: str = ""
    is_public: bool = True
    """Whether it is a flag and a keyword. The others are worked out by the program."""

    @property
    def flag(self) -> str:
        """Its flag. That of a list is singular, because it is repeated for each item."""
        name = self.name.removesuffix("s") if self.kind is tuple else self.name
        return f"--{name.replace('_', '-')}"

    def check(self, value: Any) -> Any:
        """Return `value` in its plain form, or raise `OptionError`.

        >>> Option("depth", int, "How deep.", limits={"at least": 1}).check(3)
        3
        """
        if value is None or (self.shown_default == "none" == str(value).lower() and self.choices):
            return None
        with blaming(self.name):
            if self.choices:
                return require_choice(self.name.replace("_", " "), value, self.choices)
            if self.kind is tuple and isinstance(value, Iterable):
                return special_tokens_in(value)
        number = {int: Integral, float: Real}.get(self.kind)
        if number is None:
            is_valid = value in (True, False) if self.kind is bool else isinstance(value, self.kind)
        else:
            is_valid = isinstance(value, number) and not isinstance(value, bool)
        if not (is_valid and all(_LIMITS[it](value, limit) for it, limit in self.limits.items())):
            noun = self.noun or f"option {self.name}"
            raise OptionError(self.name, f"The {noun} must be {self._wanted()}, not {value!r}.")
        # Kernels take 64-bit numbers, and nothing that is counted comes near this.
        return min(int(value), 1 << 62) if self.kind is int else self.kind(value)

    def _wanted(self) -> str:
        limits = " and ".join(f"{words} {limit}" for words, limit in self.limits.items())
        return {
            bool: "True or False",
            int: "a whole number" + f" of {limits}" * bool(limits),
            float: f"{limits} (0.05 is 5%)",
            str: "text",
        }.get(self.kind, "a list of texts")


def parse_share(text: str) -> float:
    """Return the share that a text such as "0.05" or "5%" stands for, or raise `ValueError`."""
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _row(kind: Kind, label: str, help: str, **more: Any) -> Any:
    return field(default=None, metadata={"kind": kind, "label": label, "help": help, **more})


@dataclass(frozen=True)
class OptionValues:
    """A value for each row, in the order of the form. An option that does not apply is `None`.

    The two class variables are shorthands for `pattern`, so they have a row and no value.
    """

    # The formatter would give each column of the table a line of its own.
    # fmt: off
    score: str | None = _row(
        str, "Score",
        "Which pair is joined next. Ratio is the textbook's: the pair's count over the counts of "
        "its parts. Likelihood is the gain in log-likelihood. Frequency is the count, as in "
        f"Hugging Face's trainer. {RATIO_ADVICE}",
        choices={"likelihood": "Likelihood", "ratio": "Ratio", "frequency": "Frequency"},
        default="likelihood", of=("wordpiece",), place="main",
    )
    vocab_size: int = _row(
        int, "Vocabulary",
        "How many tokens to reach, including the alphabet, and special and unknown tokens. Be "
        "generous: a run has every smaller size too.",
        usual=(500, 1000, 2000, 4000, 8000, 16_000, 32_000, 50_000, 100_000, 200_000),
        default=32_000, noun="size", place="main",
    )
    split: ClassVar[None] = _row(
        str, "Split",
        "How text is cut into words; no token spans two. The default keeps vowel signs in their "
        "word, which Hindi, Thai and Burmese need.",
        choices={name: split.label for name, split in SPLITS.items()},
        shown_default="the algorithm's", unset="Pattern", place="main",
        applies=lambda it: it["algorithm"].has_split,
    )
    pattern: str = _row(
        str, "Pattern",
        "A regular expression that matches one word, in place of a split. Text between matches is "
        "a word too.",
        metavar="REGEX", place="main",
        applies=lambda it: it["algorithm"].has_split and not it["split"],
    )
    held_out: float = _row(
        float, "Held out",
        "The share of passages that are measured but not trained on, to show how new text fares.",
        limits={"at least": 0, "below": 1}, usual=(0, 0.01, 0.05, 0.1, 0.2),
        default=0, noun="held-out share", place="main", applies=lambda it: not it["word_counts"],
    )
    digits: ClassVar[None] = _row(
        str, "Digits", "How many digits may stay together in one word.",
        choices={"runs": "Whole runs", "threes": "Up to three", "single": "One by one"},
        shown_default="the split's", unset="As the split has them", place="text",
        applies=lambda it: (
            it["algorithm"].has_split and it["split"] and len(SPLITS[it["split"]].groupings) > 1
        ),
    )
    normalize: str | None = _row(
        str, "Unicode form",
        "NFC joins letters with their accents. NFKC also turns ﬁ into fi and ² into 2.",
        choices={"nfc": "NFC", "nfkc": "NFKC"}, shown_default="none", unset="Unchanged",
        place="text",
    )
    lowercase: bool = _row(
        bool, "Lowercase", "Read every capital as a small letter.", default=False, place="text"
    )
    strip_accents: bool = _row(
        bool, "Strip accents", "Read é as e. This also removes many vowel signs of Hindi and Thai.",
        default=False, place="text",
    )
    word_counts: bool = _row(
        bool, "Lines are word counts",
        "Read each line of the corpus as a word and how often it occurs, such as “lower 5”.",
        default=False, place="text",
    )
    special_tokens: tuple[str, ...] = _row(
        tuple, "Special tokens",
        "Each, such as <|endoftext|>, gets an id in the order given, and is never split or joined.",
        default=(), place="text",
    )
    special_position: str = _row(
        str, "Their ids",
        "Where the special tokens' ids go. Ids that come first stay the same at every size.",
        choices={"first": "Before all others", "last": "After all others"},
        default="first", place="text",
    )
    min_frequency: int = _row(
        int, "Minimum frequency",
        "Learn no token that occurs less often. What occurs once may be a secret.",
        limits={"at least": 0}, default=2, of=("all",), noun="minimum frequency", place="algorithm",
    )
    max_token_length: int | None = _row(
        int, "Longest token",
        "The longest token allowed: in characters, or in bytes for byte-level BPE.",
        limits={"at least": 1}, shown_default="none", unset="The default",
        of=("bpe", "wordpiece", "unigram"), noun="maximum token length", place="algorithm",
    )
    ties: str | None = _row(
        str, "Ties", "Which pair wins when scores are equal. Hugging Face takes the lowest ids.",
        choices={"lowest-id": "Lowest ids", "first-seen": "First in the corpus"},
        default="lowest-id", of=("bpe", "wordpiece"), place="algorithm",
    )
    end_of_word: str | None = _row(
        str, "End of word",
        "Whether </w> starts as a symbol of its own, or fused to the word's last character.",
        choices={"separate": "A symbol of its own", "fused": "Part of the last character"},
        default="separate", of=("end of word",), place="algorithm",
    )
    character_coverage: float | None = _row(
        float, "Character coverage",
        "Keep the commonest characters, until they make up this share of the text.",
        limits={"above": 0, "at most": 1}, usual=(1, 0.9999, 0.9995, 0.995),
        default=1.0, of=("characters",), noun="character coverage", place="algorithm",
    )
    byte_fallback: bool | None = _row(
        bool, "Byte fallback", "Spell other characters as their bytes, so that nothing is unknown.",
        default=True, of=("byte fallback",), place="algorithm",
    )
    drop_used_up: bool | None = _row(
        bool, "Drop used-up pieces",
        "Leave out a piece once later merges have taken all its occurrences.",
        default=False, of=("wordpiece",), place="algorithm",
    )
    seed_pieces: str | None = _row(
        str, "Start from", "The pieces that pruning starts from.",
        choices={
            "substrings": "Frequent substrings",
            "bpe": "A fresh BPE run",
            "vocabulary": "Another tokenizer's tokens",
        },
        default="substrings", of=("unigram",), place="algorithm",
    )
    seed_vocabulary: tuple[str, ...] | None = _row(
        tuple, "Tokenizer", "The experiment whose tokens are the seeds.",
        default=(), of=("unigram",), place="algorithm", is_public=False,
        applies=lambda it: it["seed_pieces"] == "vocabulary",
    )
    counts: str | None = _row(
        str, "Counts",
        "Count pieces over every split of a word, by its probability, or in the best alone.",
        choices={"expected": "Expected, over all splits", "viterbi": "In the best split"},
        default="expected", of=("unigram",), place="algorithm",
    )
    pruning: str | None = _row(
        str, "Pruning", "Which pieces each round removes.",
        choices={
            "loss": "Least loss of likelihood",
            "least-probable": "Least probable",
            "cutoff": "Below a cutoff",
        },
        default="loss", of=("unigram",), place="algorithm",
    )
    prune_share: float | None = _row(
        float, "Share per round", "The share of the pieces that each round removes.",
        limits={"at least": 0.01, "below": 1}, usual=(0.1, 0.25, 0.5),
        default=0.25, of=("unigram",), noun="share to prune", place="algorithm",
        applies=lambda it: it["pruning"] != "cutoff",
    )
    cutoff: float | None = _row(
        float, "Cutoff", "Pruning by cutoff removes the pieces that are less probable than this.",
        limits={"above": 0, "below": 1}, usual=(1e-6, 1e-5, 1e-4),
        default=1e-5, of=("unigram",), noun="cutoff", place="algorithm",
        applies=lambda it: it["pruning"] == "cutoff",
    )
    global_merges: int | None = _row(
        int, "Global merges", "In a parity-aware run, so many ordinary merges come first.",
        limits={"at least": 0}, shown_default="0", of=("remedies",), noun="number of global merges",
    )
    extends: str | None = _row(
        str, "", "The name of the tokenizer that is extended.", of=("remedies",), is_public=False
    )
    longest_passage: int | None = _row(
        int, "", "Runs from a project of format 3 hold out documents of up to this size whole.",
        limits={"at least": 100}, is_public=False,
    )
    # fmt: on


ROWS = {name: Option(name, **it.metadata) for name, it in OptionValues.__dataclass_fields__.items()}
"""The rows above, by name. `catalogue.OPTIONS` adds the algorithm and the preset."""
