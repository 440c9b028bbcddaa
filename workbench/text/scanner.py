"""The scanner walks UTF-8 by character class, to match patterns fast and to measure text.

All positions are in bytes. The text is padded with markers, so no loop has to check for its end.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Bytes, Int64s, inner_kernel, kernel
from workbench.text import unicode
from workbench.text.blocks import DOCUMENT_END, DROPPED, count_documents, to_marked_text
from workbench.text.ragged import Ragged

Classes: TypeAlias = NDArray[np.uint16]

SPACE, UNSPACED, MARKER = 1, 2, 1 << 9
"""The classes of whitespace, of scripts without spaces, and of markers, which is the highest."""
# These scripts put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED_RANGES = [(0xE00, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF)]

PADDING = 16
"""The number of markers after a text. They also let `WordSet` read eight bytes at a time."""
END_BYTE, _DROPPED_BYTE = DOCUMENT_END + DROPPED
_PAD = DOCUMENT_END * PADDING
BYTES, WORDS, UNSPACED_BYTES, DOCUMENTS = range(4)
"""The indexes into the result of `totals`."""

STOPS, ACCEPTS, CUTS = 4, 2, 1
"""A step's flags: no match can go on; one may end before this character; one does end there."""
FLAG_BITS = 3
_REREADING = 64
"""A pattern may read a text so many times over, before it is left to `regex` and its time limit."""


class Automaton(NamedTuple):
    """A compiled pattern, which `automaton.py` makes."""

    classes: Classes
    steps: NDArray[np.uint32]
    """For each state and class, the start of the next state's row above the flags."""
    width: int
    """The number of classes. The last is that of the markers."""


def padded(data: bytes) -> Bytes:
    """Return `data` as an array with `PADDING` document ends after it."""
    return np.frombuffer(bytearray().join((data, _PAD)), np.uint8)


def split(data: bytes, automaton: Automaton) -> tuple[Ragged, NDArray[np.bool]] | None:
    """Cut `data` into a pattern's matches, markers, and gaps. Also return which words are gaps.

    The result is None if the pattern reads the same text too often.
    """
    text, bounds, is_gap = (
        padded(data),
        np.empty(len(data) + 2, np.int64),
        np.zeros(len(data) + 1, np.bool),
    )
    words = _split(text, *automaton, bounds, is_gap)
    return None if words < 0 else (Ragged(text, bounds[: words + 1]), is_gap[:words])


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
    by_document = np.full(count_documents(data) + 1, weights, np.int64)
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
    classes = class_table({SPACE: r"\s"}, 0)
    for first, last in _UNSPACED_RANGES:
        classes[first : last + 1] |= UNSPACED
    return classes


@inner_kernel
def _read(text: Bytes, classes: Classes, at: int) -> tuple[int, int]:
    """Return the class of the character at `at`, and the position after it."""
    # An unsigned index spares Numba's check for a negative one.
    lead, second = np.int64(text[np.uint64(at)]), np.uint64(at + 1)
    if lead < 0x80:
        return classes[np.uint64(lead)], at + 1
    if lead >= 0xF8:
        return np.uint16(MARKER), at + 1  # type: ignore[return-value]
    code = lead << 6 | text[second] & 0x3F
    if lead < 0xE0:
        return classes[code & 0x7FF], at + 2
    code = code << 6 | text[np.uint64(at + 2)] & 0x3F
    if lead < 0xF0:
        return classes[code & 0xFFFF], at + 3
    return classes[(code << 6 | text[at + 3] & 0x3F) & 0x1FFFFF], at + 4


@kernel
def _split(
    text: Bytes,
    classes: Classes,
    steps: NDArray[np.uint32],
    width: int,
    bounds: Int64s,
    is_gap: NDArray[np.bool],
) -> int:
    """Write the words' bounds, and return the number of words, or -1 if that takes too long.

    An ordinary word ends without a branch, which the CPU would mispredict once for each word.
    """
    size, state = len(text) - PADDING, np.uint64(0)
    words = at = match_end = bounds[0] = 0
    patience = _REREADING * size
    while at <= size:
        kind, after = _read(text, classes, at)
        step = steps[state + np.uint64(min(kind, width - 1))]
        match_end = at if step & ACCEPTS else match_end
        bounds[np.uint64(words + 1)] = match_end
        words += step & CUTS
        state, at = np.uint64(step >> FLAG_BITS), after
        if step & STOPS:
            if match_end > bounds[words]:
                words += 1
            else:
                # No match starts here, so this character begins a gap or joins the one before.
                _, match_end = _read(text, classes, bounds[words])
                words += words == 0 or not is_gap[words - 1]
                bounds[words], is_gap[words - 1] = match_end, True
            patience -= at - match_end
            at = match_end
            if patience < 0:
                return -1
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
