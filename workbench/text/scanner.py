"""The scanner walks UTF-8 by character class, to run the named splits fast and to measure text.

The patterns in `splits.py` define the splits, and the scanner must give the same words. All
positions are in bytes. The text is padded with markers, so no loop has to check for its end.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Bytes, Int64s, inner_kernel, kernel
from workbench.text import unicode
from workbench.text.blocks import DOCUMENT_END, DROPPED, to_marked_text
from workbench.text.ragged import Ragged
from workbench.text.splits import ANY_ASCII_CASE, ANY_CASE, NO_CONTRACTIONS, ONE_CASE, Rules

Classes: TypeAlias = NDArray[np.uint16]

CAPITAL, SMALL, UNCASED, MARK, JOINER, NUMBER, LINE_END, BLANK, OTHER, MARKER, UNSPACED = (
    1 << bit for bit in range(11)
)
LETTER = CAPITAL | SMALL | UNCASED
SPACE = LINE_END | BLANK
PUNCTUATION = MARK | JOINER | OTHER

_CLASS_PATTERNS = {
    CAPITAL: r"\p{Lu}\p{Lt}",
    SMALL: r"\p{Ll}",
    UNCASED: r"\p{Lm}\p{Lo}",
    MARK: r"\p{M}",
    JOINER: r"\u200c\u200d",
    NUMBER: r"\p{N}",
    BLANK: r"\s",
    LINE_END: r"\r\n",
}
# These scripts put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED_RANGES = [(0xE00, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF)]

PADDING = 16
"""The number of markers after a text. They also let `WordSet` read eight bytes at a time."""
END_BYTE, _DROPPED_BYTE = DOCUMENT_END + DROPPED
BYTES, WORDS, UNSPACED_BYTES, DOCUMENTS = range(4)
"""The indexes into the result of `totals`."""

_SPACE_BYTE, _APOSTROPHE, _SLASH, _CR, _LF = b" '/\r\n"
_D, _E, _L, _M, _R, _S, _T, _V = b"delmrstv"
_LONG_S = 0xC5BF  # ſ in UTF-8, which is an s to a case-insensitive pattern
_CASE_BIT = 0x20


def padded(data: bytes) -> Bytes:
    """Return `data` as an array with `PADDING` document ends after it."""
    text = np.empty(len(data) + PADDING, np.uint8)
    text[: len(data)] = np.frombuffer(data, np.uint8)
    text[len(data) :] = END_BYTE
    return text


def split(data: bytes, rules: Rules) -> Ragged:
    """Cut `data` into words by a named split's rules. Each marker is a word of its own.

    >>> split(b"It's 2024!", Rules(contractions=ANY_CASE, longest_number=3)).compact().texts()
    ['It', "'s", ' ', '202', '4', '!']
    """
    text = padded(data)
    bounds = np.empty(len(data) + 1, np.int64)
    words = _split(text, _classes(), rules, bounds)
    return Ragged(text, bounds[: words + 1])


def split_between(data: bytes, classes: Classes, cuts: NDArray[np.bool]) -> Ragged:
    """Cut wherever `cuts` is set for the classes of two neighbours, and around each marker."""
    text = padded(data)
    bounds = np.empty(len(data) + 1, np.int64)
    return Ragged(text, bounds[: _split_between(text, classes, cuts, bounds) + 1])


def drop_whitespace(data: bytes) -> bytes:
    """Replace every byte of whitespace with the `DROPPED` marker, which keeps all positions."""
    text = padded(data)
    _drop_whitespace(text, _classes())
    return text[: len(data)].tobytes()


def separates_words(codes: NDArray[np.uint32]) -> NDArray[np.bool]:
    """Return whether each code point of a marked text is whitespace or a document end."""
    is_space = np.not_equal(_classes()[codes] & SPACE, 0)
    is_space[codes == ord(to_marked_text(DOCUMENT_END))] = True
    return np.asarray(is_space)


def totals(data: bytes, weights: Int64s | int, *, starts_inside_word: bool) -> Int64s:
    """Measure `data`, and return the fields of `TextTotals` as an array.

    `weights` is one number, or one for each document and one more for the text after the last.
    """
    result = np.zeros(4, np.int64)
    by_document = np.full(data.count(DOCUMENT_END) + 1, weights, np.int64)
    _add_totals(padded(data), _classes(), by_document, starts_inside_word, result)
    return result


def class_table(members: dict[int, str], otherwise: int) -> Classes:
    """Return a table of each code point's class, which is `otherwise` unless `members` has it.

    `members` maps each class to the inside of a regular expression's `[...]`. Later classes win.
    """
    # The table covers all that four bytes can encode, so even damaged text stays inside it.
    classes = np.full(1 << 21, otherwise, np.uint16)
    for character_class, inside in members.items():
        classes[np.flatnonzero(unicode.table_of_class(inside).view(np.bool))] = character_class
    return classes


@cache
def _classes() -> Classes:
    classes = class_table(_CLASS_PATTERNS, OTHER)
    for first, last in _UNSPACED_RANGES:
        classes[first : last + 1] |= UNSPACED
    return classes


@inner_kernel
def _read(text: Bytes, classes: Classes, at: int) -> tuple[int, int]:
    """Return the class of the character at `at`, and the position after it."""
    lead = np.int64(text[at])
    if lead < 0x80:
        return classes[lead], at + 1
    if lead >= 0xF8:
        return np.uint16(MARKER), at + 1  # type: ignore[return-value]
    code = lead << 6 | text[at + 1] & 0x3F
    if lead < 0xE0:
        return classes[code & 0x7FF], at + 2
    code = code << 6 | text[at + 2] & 0x3F
    if lead < 0xF0:
        return classes[code & 0xFFFF], at + 3
    return classes[(code << 6 | text[at + 3] & 0x3F) & 0x1FFFFF], at + 4


@inner_kernel
def _skip(text: Bytes, classes: Classes, at: int, wanted: int) -> int:
    while True:
        kind, after = _read(text, classes, at)
        if not kind & wanted:
            return at
        at = after


@inner_kernel
def _skip_contraction(text: Bytes, at: int, spelling: int) -> int:
    if text[at] != _APOSTROPHE or spelling == NO_CONTRACTIONS:
        return at
    first, second = np.int64(text[at + 1]), np.int64(text[at + 2])
    if spelling >= ANY_ASCII_CASE:
        if spelling == ANY_CASE and first << 8 | second == _LONG_S:
            return at + 3
        first, second = first | _CASE_BIT, second | _CASE_BIT
    elif spelling == ONE_CASE and not first & _CASE_BIT:
        first, second = first ^ _CASE_BIT, second ^ _CASE_BIT
    if first in (_S, _T, _M, _D):
        return at + 2
    if first == second == _L or (second == _E and first in (_V, _R)):
        return at + 3
    return at


@inner_kernel
def _skip_cased_word(text: Bytes, classes: Classes, at: int, suffixes: int) -> int:
    last_uncased_end = 0
    while True:
        kind, after = _read(text, classes, at)
        if kind & (UNCASED | MARK):
            last_uncased_end = after
        elif not kind & CAPITAL:
            break
        at = after
    if kind & SMALL:
        at = _skip(text, classes, at, SMALL | UNCASED | MARK)
    elif last_uncased_end:
        # The pattern backtracks to the last character that may count as small.
        at = last_uncased_end
    return _skip_contraction(text, at, suffixes)


@inner_kernel
def _skip_number(text: Bytes, classes: Classes, at: int, longest: int) -> int:
    for _ in range(longest):
        kind, after = _read(text, classes, at)
        if not kind & NUMBER:
            break
        at = after
    return at


@inner_kernel
def _skip_punctuation(text: Bytes, classes: Classes, at: int, rules: Rules) -> int:
    at = _skip(text, classes, at, JOINER | OTHER if rules.marks_end_punctuation else PUNCTUATION)
    if rules.line_ends_cut:
        while text[at] in (_CR, _LF) or (rules.slash_follows_line_end and text[at] == _SLASH):
            at += 1
    return at


@inner_kernel
def _skip_whitespace(text: Bytes, classes: Classes, start: int, rules: Rules) -> int:
    at = last_character = start
    last_line_end = 0
    while True:
        kind, after = _read(text, classes, at)
        if not kind & SPACE:
            break
        if kind & LINE_END:
            last_line_end = after
        last_character, at = at, after
    if kind & MARKER and rules.final_whitespace_stays_whole:
        return at
    if last_line_end and rules.line_ends_cut:
        return last_line_end
    # The last space of several is left to lead the next word.
    return at if kind & MARKER or last_character == start else last_character


@kernel
def _split(text: Bytes, classes: Classes, rules: Rules, bounds: Int64s) -> int:
    """Write the words' bounds, and return the number of words."""
    letters = LETTER
    if rules.marks_are_letters:
        letters |= MARK if rules.marks_end_punctuation else MARK | JOINER
    if rules.follows_case:
        letters |= MARK
    words = at = bounds[0] = 0
    while at < len(text) - PADDING:
        start = body = at
        kind, after = _read(text, classes, start)
        if kind & (BLANK | PUNCTUATION) and not kind & letters:
            # This character may lead a word of the next one's class.
            if text[start] == _SPACE_BYTE:
                leads = letters | PUNCTUATION | (NUMBER if rules.only_spaces_lead else 0)
            else:
                leads = 0 if rules.only_spaces_lead else letters
            next_kind, _ = _read(text, classes, after)
            if next_kind & leads:
                kind, body = next_kind, after

        at = _skip_contraction(text, start, rules.contractions)
        if at > start:
            pass
        elif kind & letters and rules.follows_case:
            at = _skip_cased_word(text, classes, body, rules.suffixes)
        elif kind & letters:
            at = _skip(text, classes, body, letters)
        elif kind & PUNCTUATION:
            at = _skip_punctuation(text, classes, body, rules)
        elif kind & NUMBER:
            at = _skip_number(text, classes, body, rules.longest_number)
        elif kind & SPACE:
            at = _skip_whitespace(text, classes, body, rules)
        else:
            at = after
        words += 1
        bounds[words] = at
    return words


@kernel
def _split_between(text: Bytes, classes: Classes, cuts: NDArray[np.bool], bounds: Int64s) -> int:
    words = at = 0
    before = MARKER
    while at < len(text) - PADDING:
        kind, after = _read(text, classes, at)
        bounds[words] = at
        words += before == MARKER or kind == MARKER or cuts[before, kind]
        before, at = kind, after
    bounds[words] = at
    return words


@kernel
def _drop_whitespace(text: Bytes, classes: Classes) -> None:
    at = 0
    while at < len(text) - PADDING:
        kind, after = _read(text, classes, at)
        if kind & SPACE:
            for inside in range(at, after):
                text[inside] = _DROPPED_BYTE
        at = after


@kernel
def _add_totals(
    text: Bytes, classes: Classes, weights: Int64s, in_word: bool, result: Int64s
) -> None:
    at = 0
    for weight in weights:
        start = at
        words = unspaced_bytes = 0
        while text[at] != END_BYTE:
            kind, after = _read(text, classes, at)
            is_space = kind & SPACE != 0
            words += not (is_space | in_word)
            in_word = not is_space
            unspaced_bytes += (after - at) * (kind & UNSPACED != 0)
            at = after
        result[BYTES] += weight * (at - start)
        result[WORDS] += weight * words
        result[UNSPACED_BYTES] += weight * unspaced_bytes
        if at >= len(text) - PADDING:
            break
        result[DOCUMENTS] += weight
        at += 1
        in_word = False
