"""This module finds words by Unicode's word boundaries (UAX #29)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Int64s
from workbench.text import scanner
from workbench.text.blocks import byte_offsets, to_marked_text
from workbench.text.ragged import Ragged
from workbench.text.unicode import CodePoints, code_points

_BITS: dict[str, int] = {}
"""The bit of each value of the Word_Break property that the rules below name."""


def _any_of(*values: str) -> int:
    """Return the class of the characters that have any of these values of Word_Break.

    A value gets the next free bit when it is first named.
    """
    return sum(_BITS.setdefault(value, 2 << len(_BITS)) for value in values)


_MAKES_A_WORD = 1
_LETTER = _any_of("ALetter", "Hebrew_Letter")
_DIGIT = _any_of("Numeric")
_KATAKANA = _any_of("Katakana")
_CONNECTOR = _any_of("ExtendNumLet")
_BETWEEN_LETTERS = _any_of("MidLetter", "MidNumLet", "Single_Quote")
_BETWEEN_DIGITS = _any_of("MidNum", "MidNumLet", "Single_Quote")
_ATTACHED = _any_of("Extend", "Format", "ZWJ")
_HEBREW = _any_of("Hebrew_Letter")
_APOSTROPHE = _any_of("Single_Quote")
_QUOTATION_MARK = _any_of("Double_Quote")
_ALPHANUMERIC = _LETTER | _DIGIT


def word_spans(codes: CodePoints) -> Int64s:
    """Return the (start, end) of each stretch between boundaries that has a letter or a number.

    >>> word_spans(code_points("Darcy's hat, then")).tolist()
    [[0, 7], [8, 11], [13, 17]]
    """
    classes = _classes()[codes]
    # Marks and format characters go with the character before them.
    (bases,) = np.nonzero(classes & _ATTACHED == 0)
    padded = np.pad(classes[bases], 2)

    def around(*wanted: int) -> NDArray[np.bool]:
        """Match classes at the offsets -2, -1, 0 and 1 from each character. 0 matches any."""
        matches = [
            padded[at : at + len(bases)] & kind != 0 for at, kind in enumerate(wanted) if kind
        ]
        return np.asarray(np.logical_and.reduce(matches))

    is_joined = (
        around(0, _ALPHANUMERIC | _CONNECTOR, _ALPHANUMERIC | _CONNECTOR)
        | around(0, _KATAKANA | _CONNECTOR, _KATAKANA | _CONNECTOR)
        | around(0, _HEBREW, _APOSTROPHE)
    )
    for side, middle in (
        (_LETTER, _BETWEEN_LETTERS),
        (_DIGIT, _BETWEEN_DIGITS),
        (_HEBREW, _QUOTATION_MARK),
    ):
        is_joined |= around(0, side, middle, side) | around(side, middle, side)
    (firsts,) = np.nonzero(~is_joined)
    bounds = np.append(bases[firsts], len(codes))
    is_word = np.logical_or.reduceat(padded[2:] & _MAKES_A_WORD != 0, firsts)
    return np.column_stack([bounds[:-1], bounds[1:]])[is_word]


def word_spans_in(data: bytes) -> Int64s:
    """Return the same as `word_spans` for a block's data, in bytes."""
    return byte_offsets(data)[word_spans(code_points(to_marked_text(data)))]


def words_at(data: bytes, spans: Int64s) -> Ragged:
    """Return the words at these spans, in the form that a `WordSet` takes."""
    with_gaps = Ragged(np.frombuffer(data, np.uint8), np.append(spans.ravel(), len(data)))
    words = with_gaps.take(np.arange(0, spans.size, 2))
    return Ragged(scanner.padded(words.values.tobytes()), words.bounds)


@cache
def _classes() -> scanner.Classes:
    members = {bit: rf"\p{{Word_Break={value}}}" for value, bit in _BITS.items()}
    return scanner.class_table(members, 0) | scanner.class_table({_MAKES_A_WORD: r"\p{L}\p{N}"}, 0)
