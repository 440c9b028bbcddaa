"""This module runs the splits in which a cut depends only on the two characters beside it.

These are the whitespace, BERT and SentencePiece splits. The last looks behind and knows every
script, so no automaton is compiled from it.
"""

from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from workbench.text import scanner, unicode
from workbench.text.ragged import Ragged
from workbench.text.scripts import JAPANESE, SCRIPTS
from workbench.text.splits import BERT_ISOLATED, IDEOGRAPH_BLOCKS, MARKS, NAMED_PATTERNS

_OTHER, _WHITESPACE, _ISOLATED, _SPACE, _MARK, _NUMBER, _FIRST_SCRIPT = range(7)


SPLIT_OF = {
    pattern: named
    for pattern, named in NAMED_PATTERNS.items()
    if named[0] in ("whitespace", "bert", "sentencepiece")
}
"""The name and the digit grouping of each such pattern."""


def split(data: bytes, pattern: str) -> Ragged:
    """Cut `data` into words by one of these patterns. Each marker is a word of its own."""
    name, digits = SPLIT_OF[pattern]
    return scanner.split_between(data, _classes(name), _cuts(digits))


@cache
def character_scripts() -> NDArray[np.uint16]:
    """Return a table of each code point's index in `SCRIPTS` plus 1, or 0 if it has none there."""
    numbers = np.zeros(unicode.CODE_POINTS, np.uint16)
    assigned, characters = unicode.assigned_characters()
    for run in regex.finditer("|".join(rf"(\p{{{name}}}+)" for name in SCRIPTS), characters):
        numbers[assigned[run.start() : run.end()]] = run.lastindex or 0
    return numbers


@cache
def script_numbers() -> NDArray[np.uint16]:
    """Return the same table as `character_scripts`, but with 0 for everything except letters."""
    return character_scripts() * scanner.class_table({1: r"\p{L}"}, 0)[: unicode.CODE_POINTS]


@cache
def _classes(name: str) -> scanner.Classes:
    """Return a table of each code point's class in the split of this name."""
    members = {_WHITESPACE: r"\s"}
    if name == "whitespace":
        return scanner.class_table(members, _OTHER)
    if name == "bert":
        classes = scanner.class_table(members | {_ISOLATED: BERT_ISOLATED}, _OTHER)
        # BERT isolates these whole blocks, including the code points that are unassigned.
        for first, last in IDEOGRAPH_BLOCKS:
            classes[first : last + 1] = _ISOLATED
        return classes
    classes = scanner.class_table(members | {_SPACE: " ", _MARK: MARKS, _NUMBER: r"\p{N}"}, _OTHER)
    scripts = script_numbers().copy()
    japanese = [1 + SCRIPTS.index(script) for script in JAPANESE]
    scripts[np.isin(scripts, japanese)] = scripts[ord("ー")] = japanese[0]
    letters = np.flatnonzero(scripts)
    classes[letters] = _FIRST_SCRIPT + scripts[letters] - 1
    return classes


@cache
def _cuts(digits: str) -> NDArray[np.bool]:
    """Return a table of whether to cut between a character of a row's class and a column's."""
    cuts = ~np.eye(_FIRST_SCRIPT + len(SCRIPTS), dtype=np.bool)
    cuts[_ISOLATED, _ISOLATED] = True
    cuts[_NUMBER, _NUMBER] = digits == "single"
    cuts[_SPACE, :] = cuts[:, _MARK] = cuts[_MARK, _FIRST_SCRIPT:] = False
    return cuts
