"""This module translates patterns between `regex` and the engines of the tokenizer libraries.

They agree on most syntax. Where the same spelling means something else, such as \\w, $ and {1,3}+,
it is replaced by one that has only the wanted meaning.
"""

from collections.abc import Mapping

import regex

from workbench.text.splits import KNOWN_PATTERNS

_PART = regex.compile(
    r"(?<code>\\x\{[0-9a-fA-F]{1,6}\})|\\[pP]\{[^}]*\}|\\u\w{4}|\\U\w{8}|\\x\w\w|\\.|\[:\^?\w+:\]"
    r"|(?<open>\[\^?\]?)|(?<repeat>\{\d*,?\d*\}\+)|.",
    regex.DOTALL,
)
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"


def _word_classes(inside: str, outside: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return what replaces the escapes for word characters, in a class and outside one."""
    word = f"[{outside}]"
    return {r"\w": inside, r"\W": f"[^{inside}]"}, {
        r"\w": word,
        r"\W": f"[^{outside}]",
        r"\b": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        r"\B": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
    }


def for_libraries(pattern: str) -> str:
    r"""Return one of our patterns as `tokenizers` and tiktoken must be given it.

    >>> print(for_libraries(r"\d{1,3}+|[$]$"))
    (?>\d{1,3})|[$](?=\n?\z)
    """
    if pattern in KNOWN_PATTERNS:
        return pattern
    inside, outside = _word_classes(*[rf"{_WORD}\u200c\u200d"] * 2)
    # With this flag, lines have starts and ends in every engine.
    anchors = {} if "(?m" in pattern else {"^": r"\A", "$": r"(?=\n?\z)"}
    nests = pattern.startswith("(?V1)")
    codes = {
        it[0]: rf"\x{{{it[0][2:].lstrip('0') or 0}}}"
        for it in _PART.finditer(pattern)
        if it[0][:2] == r"\U"
    }
    inside, outside = inside | codes, outside | codes
    inside |= {} if nests else {"[": r"\[", "&": r"\&"}
    outside |= anchors | {r"\Z": r"\z"}
    return _translated(pattern.removeprefix("(?V1)"), inside, outside, "(?>{})", nests=nests)


def from_oniguruma(pattern: str) -> str:
    r"""Return a pattern of `tokenizers` as `regex` must be given it.

    >>> print(from_oniguruma(r"\d{1,3}+|\x{20}\z"))
    (?:\d{1,3})+|\U00000020\Z
    """
    inside, outside = _word_classes(_WORD, f"{_WORD}²³¹¼½¾")
    hexadecimal = {r"\h": "[0-9A-Fa-f]"}
    outside |= {"^": r"(?:\A|(?<=\n)(?!\Z))", "$": r"(?=\n|\Z)", r"\Z": r"(?=\n?\Z)"}
    return _from_library(pattern, inside | hexadecimal, outside | hexadecimal, "(?:{})+")


def from_tiktoken(pattern: str) -> str:
    """Return a pattern of tiktoken as `regex` must be given it."""
    return _from_library(pattern, {}, {} if "(?m" in pattern else {"$": r"\Z"}, "{}+")


def _from_library(pattern: str, inside: dict[str, str], outside: dict[str, str], plus: str) -> str:
    if pattern in KNOWN_PATTERNS:
        return pattern
    ours = _translated(pattern, inside, outside | {r"\z": r"\Z"}, plus, nests=True)
    # Only version 1 of the syntax has classes within classes.
    return "(?V1)" * _has_set_operations(ours) + ours


def _has_set_operations(pattern: str) -> bool:
    depth, before = 0, ""
    for part in _PART.finditer(pattern):
        if depth and (part["open"] or part[0] == before == "&"):
            return True
        depth, before = bool(part["open"]) or (depth and part[0] != "]"), part[0]
    return False


def _translated(
    pattern: str, inside: Mapping[str, str], outside: Mapping[str, str], plus: str, *, nests: bool
) -> str:
    """Replace parts inside and outside classes, and put what {n,m}+ repeats into `plus`."""
    result, groups, depth, atom = "", list[int](), 0, 0
    for part in _PART.finditer(pattern):
        text = rf"\U{part[0][3:-1]:0>8}" if part["code"] else part[0]
        if depth:
            if part["open"] and not nests:
                text = inside["["] + text[1:]
                depth -= text.endswith("]")
            else:
                depth += bool(part["open"]) - (text == "]")
            result += inside.get(text, text)
        elif part["repeat"]:
            result = result[:atom] + plus.format(result[atom:] + text[:-1])
        else:
            atom = groups.pop() if text == ")" and groups else len(result)
            groups += [atom] * (text == "(")
            depth = int(bool(part["open"]))
            result += outside.get(text, text)
    return result
