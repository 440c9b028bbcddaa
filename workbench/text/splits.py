"""This module defines the named splits (pre-tokenizers), each by a regular expression."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.base.errors import require_choice
from workbench.text.scripts import JAPANESE, SCRIPTS

UNICODE_VERSION = 16

NO_CONTRACTIONS, LOWERCASE, ONE_CASE, ANY_ASCII_CASE, ANY_CASE = range(5)

DIGIT_GROUPS = {"runs": (r"\p{N}+", 1 << 62), "threes": (r"\p{N}{1,3}", 3), "single": (r"\p{N}", 1)}
"""The ways to group digits, each with its pattern and the length of its longest group."""


class Rules(NamedTuple):
    """These rules describe a named split's pattern to the scanner."""

    contractions: int = NO_CONTRACTIONS
    """The spellings of 's, 'll and the like that are words of their own."""
    only_spaces_lead: bool = False
    """Whether only a space may come first in a word of letters, and in one of digits too.

    Otherwise a space or punctuation may come before letters, and nothing before digits.
    """
    marks_are_letters: bool = False
    marks_end_punctuation: bool = False
    """Whether marks are only letters, and joiners only punctuation. Otherwise both are both."""
    follows_case: bool = False
    """Whether a word is capitals, then small letters, then one of the `suffixes`."""
    suffixes: int = NO_CONTRACTIONS
    line_ends_cut: bool = True
    """Whether line ends go with the punctuation or whitespace before them."""
    slash_follows_line_end: bool = False
    final_whitespace_stays_whole: bool = False
    longest_number: int = 0


class Neighbours(NamedTuple):
    """This names a split in which a cut depends only on the two characters beside it."""

    name: str
    single_digits: bool = False


@dataclass(frozen=True)
class Split:
    """A named split has a pattern that defines it, and rules with which the scanner matches it."""

    label: str
    template: str
    """The pattern, with `DIGITS` or `MORE_DIGITS` where the digit grouping goes."""
    digits: str
    """The default digit grouping, which is one of `groupings`."""
    rules: Rules | Neighbours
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
        Rules(contractions=ONE_CASE, marks_are_letters=True),
    ),
    "gpt2": Split(
        "GPT-2",
        r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?DIGITS| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        "runs",
        Rules(contractions=LOWERCASE, only_spaces_lead=True, line_ends_cut=False),
    ),
    # tiktoken's digits are `{1,3}+`, which `tokenizers` would read as a repetition.
    "cl100k": Split(
        "cl100k (GPT-4)",
        rf"'(?i:[sdmt]|ll|ve|re)|{_LEAD}+"
        r"\p{L}++|DIGITS| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        "threes",
        Rules(contractions=ANY_CASE, final_whitespace_stays_whole=True),
    ),
    "o200k": Split(
        "o200k (GPT-4o)",
        _CASED.replace("SUFFIX", _SUFFIX),
        "threes",
        Rules(follows_case=True, suffixes=ANY_CASE, slash_follows_line_end=True),
    ),
    "llama3": Split(
        "Llama 3",
        rf"{_SUFFIX[:-1]}|{_LEAD}\p{{L}}+|DIGITS| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_WHITESPACE}",
        "threes",
        Rules(contractions=ANY_CASE),
    ),
    "qwen35": Split(
        "Qwen 3.5",
        r"(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])|"
        rf"{_LEAD}[\p{{L}}\p{{M}}]+|DIGITS| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{_WHITESPACE}",
        "single",
        Rules(contractions=ANY_ASCII_CASE, marks_are_letters=True, marks_end_punctuation=True),
    ),
    "whitespace": Split("Whitespace", r"\s+|\S+", "runs", Neighbours("whitespace"), ("runs",)),
    "bert": Split(
        "BERT",
        rf"\s+|[{BERT_ISOLATED}]|[^\s{BERT_ISOLATED}]+",
        "runs",
        Neighbours("bert"),
        ("runs",),
    ),
    "sentencepiece": Split(
        "SentencePiece",
        _sentencepiece_template(),
        "runs",
        Neighbours("sentencepiece"),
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
    return template.replace("DIGITS", DIGIT_GROUPS[grouping][0])


NAMED_PATTERNS = {
    pattern_for(name, digits): (name, digits)
    for name, split in SPLITS.items()
    for digits in split.groupings
}


def rules_for(pattern: str) -> Rules | Neighbours | None:
    """Return the scanner's rules for `pattern`, or None if only `regex` can match it."""
    if pattern == TEKKEN_PATTERN:
        return Rules(follows_case=True, slash_follows_line_end=True, longest_number=1)
    if pattern not in NAMED_PATTERNS:
        return None
    split, digits = NAMED_PATTERNS[pattern]
    rules = SPLITS[split].rules
    if isinstance(rules, Neighbours):
        return rules._replace(single_digits=digits == "single")
    return rules._replace(longest_number=DIGIT_GROUPS[digits][1])
