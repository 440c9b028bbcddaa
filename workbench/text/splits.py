"""This module defines the named splits (pre-tokenizers), each by a regular expression."""

from dataclasses import dataclass

from workbench.base.errors import require_choice
from workbench.text.scripts import JAPANESE, SCRIPTS

UNICODE_VERSION = 16

DIGIT_GROUPS = {"runs": r"\p{N}+", "threes": r"\p{N}{1,3}", "single": r"\p{N}"}
"""The ways to group digits, each with its pattern."""


@dataclass(frozen=True)
class Split:
    """A named split is defined by its pattern."""

    label: str
    template: str
    """The pattern, with `DIGITS` or `MORE_DIGITS` where the digit grouping goes."""
    digits: str
    """The default digit grouping, which is one of `groupings`."""
    groupings: tuple[str, ...] = tuple(DIGIT_GROUPS)


MARKS = r"\p{M}\u200c\u200d"
IDEOGRAPH_BLOCKS = [
    *((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF)),
    *((0x2A700, 0x2B81F), (0x2B920, 0x2CEAF), (0x2F800, 0x2FA1F)),
]
# Regex engines share no escape for the higher code points, so ideographs are written literally.
BERT_ISOLATED = r"\p{P}!-/:-@\[-`{-~" + "".join(f"{chr(a)}-{chr(b)}" for a, b in IDEOGRAPH_BLOCKS)


def _sentencepiece_template() -> str:
    """Return a pattern for any character and all that SentencePiece keeps together with it."""
    japanese = "[" + "".join(rf"\p{{{script}}}" for script in JAPANESE) + "ー]"
    others = (rf"\p{{{script}}}" for script in SCRIPTS if script not in (*JAPANESE, "Common"))
    scripts = [japanese, *others, r"[^\P{Common}ー]"]
    same_script = "|".join(f"(?<={script}){script}" for script in scripts)
    other = rf"[^\s{MARKS}\p{{L}}\p{{N}}]"
    held = [
        rf"(?<=\p{{L}})(?=\p{{L}})(?:{same_script})",
        r"(?<= )[\s\S]",
        rf"[{MARKS}]",
        rf"(?<=[{MARKS}])\p{{L}}",
        r"(?<=\s)[^\S ]",
        f"(?<={other}){other}",
    ]
    return rf"[\s\S](?:{'|'.join(held)}MORE_DIGITS)*+"


_CAPITAL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_SMALL = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_WHITESPACE = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_CASED = (
    rf"{_LEAD}{_CAPITAL}*{_SMALL}+SUFFIX|{_LEAD}{_CAPITAL}+{_SMALL}*SUFFIX|"
    rf"DIGITS| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_WHITESPACE}"
)
TEKKEN_PATTERN = _CASED.replace("SUFFIX", "").replace("DIGITS", r"\p{N}")
"""Mistral's pattern is that of o200k, with single digits and no contractions."""

SPLITS = {
    "default": Split(
        "Default",
        rf"'(?:[sdmtSDMT]|ll|ve|re|LL|VE|RE)|{_LEAD}"
        r"[\p{L}\p{M}\u200c\u200d]+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+",
        "threes",
    ),
    "gpt2": Split(
        "GPT-2",
        r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?DIGITS| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        "runs",
    ),
    # tiktoken's digits are `{1,3}+`, which `tokenizers` would read as a repetition.
    "cl100k": Split(
        "cl100k (GPT-4)",
        rf"'(?i:[sdmt]|ll|ve|re)|{_LEAD}+"
        r"\p{L}++|DIGITS| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        "threes",
    ),
    "o200k": Split(
        "o200k (GPT-4o)",
        _CASED.replace("SUFFIX", _SUFFIX),
        "threes",
    ),
    "llama3": Split(
        "Llama 3",
        rf"{_SUFFIX[:-1]}|{_LEAD}\p{{L}}+|DIGITS| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_WHITESPACE}",
        "threes",
    ),
    "qwen35": Split(
        "Qwen 3.5",
        r"(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])|"
        rf"{_LEAD}[\p{{L}}\p{{M}}]+|DIGITS| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{_WHITESPACE}",
        "single",
    ),
    "whitespace": Split("Whitespace", r"\s+|\S+", "runs", ("runs",)),
    "bert": Split(
        "BERT",
        rf"\s+|[{BERT_ISOLATED}]|[^\s{BERT_ISOLATED}]+",
        "runs",
        ("runs",),
    ),
    "sentencepiece": Split(
        "SentencePiece",
        _sentencepiece_template(),
        "runs",
        ("runs", "single"),
    ),
}


def pattern_for(split: str, digits: str | None = None) -> str:
    """Return the regular expression of a named split, with its own or the given digit grouping.

    >>> import regex
    >>> regex.findall(pattern_for("gpt2"), "It's 42")
    ['It', "'s", ' 42']
    >>> regex.findall(pattern_for("gpt2", "single"), "It's 42")
    ['It', "'s", ' 4', '2']
    """
    name = require_choice("split", split, SPLITS)
    chosen = SPLITS[name]
    grouping = require_choice(f"{name} digit grouping", digits or chosen.digits, chosen.groupings)
    more_digits = r"|(?<=\p{N})\p{N}" if grouping == "runs" else ""
    template = chosen.template.replace("MORE_DIGITS", more_digits)
    return template.replace("DIGITS", DIGIT_GROUPS[grouping])


NAMED_PATTERNS = {
    pattern_for(name, digits): (name, digits)
    for name, split in SPLITS.items()
    for digits in split.groupings
}


SUPERWORD_PATTERN = r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)"
"""SuperBPE's second split cuts only at digits, runs of punctuation and extra spaces."""

KNOWN_PATTERNS = {*NAMED_PATTERNS, TEKKEN_PATTERN}
"""These match all of any text, and mean the same to every library."""

MOST_WORDS_IN_A_TOKEN = 4


def is_superword(token: bytes) -> bool:
    r"""Return whether SuperBPE's second stage may learn a token.

    Prompts often end in a colon or at a line end, which a token must therefore not reach over.

    >>> [is_superword(it) for it in (b" by the way", b" a b c d e", b"Note: the", b"the\nend")]
    [True, False, False, False]
    """
    is_short = len(token.decode(errors="replace").split()) <= MOST_WORDS_IN_A_TOKEN
    return is_short and b": " not in token and b"\n" not in token.rstrip(b"\r\n")
