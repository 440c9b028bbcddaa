"""The named ways to split text into words. The patterns define them."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.errors import require_choice

UNICODE_VERSION = 16

NO_CONTRACTIONS, LOWERCASE, ONE_CASE, ANY_CASE = range(4)

DIGIT_GROUPS = {"runs": (r"\p{N}+", 1 << 62), "threes": (r"\p{N}{1,3}", 3), "single": (r"\p{N}", 1)}
"""Each grouping's pattern and its longest run."""


class Rules(NamedTuple):
    """How the patterns differ, in the terms of the fast scanner."""

    contractions: int = NO_CONTRACTIONS
    """The spellings of 's, 'll and the like that are words of their own."""
    only_spaces_lead: bool = False
    """A space may lead letters or digits. Otherwise punctuation may too, but only letters."""
    marks_are_letters: bool = False
    follows_case: bool = False
    """A word is capitals, then small letters, then a contraction."""
    line_ends_cut: bool = True
    """Line ends go with the punctuation or whitespace before them."""
    slash_follows_line_end: bool = False
    final_whitespace_stays_whole: bool = False
    longest_number: int = 0


@dataclass(frozen=True)
class Split:
    label: str
    template: str
    digits: str
    rules: Rules


_CAPITAL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_SMALL = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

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
        rf"{_LEAD}{_CAPITAL}*{_SMALL}+{_SUFFIX}|{_LEAD}{_CAPITAL}+{_SMALL}*{_SUFFIX}|"
        r"DIGITS| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        "threes",
        Rules(follows_case=True, slash_follows_line_end=True),
    ),
}


def pattern_for(split: str, digits: str | None = None) -> str:
    chosen = SPLITS[require_choice("split", split, SPLITS)]
    grouping = require_choice("digit grouping", digits or chosen.digits, DIGIT_GROUPS)
    return chosen.template.replace("DIGITS", DIGIT_GROUPS[grouping][0])


NAMED_PATTERNS = {
    pattern_for(split, digits): (split, digits) for split in SPLITS for digits in DIGIT_GROUPS
}


def rules_for(pattern: str) -> Rules | None:
    """The scanner's rules, if `pattern` is one that it can stand in for."""
    if pattern not in NAMED_PATTERNS:
        return None
    split, digits = NAMED_PATTERNS[pattern]
    return SPLITS[split].rules._replace(longest_number=DIGIT_GROUPS[digits][1])
