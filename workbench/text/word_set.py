"""This module numbers distinct words with an open-addressing hash table."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import (
    AHEAD,
    Bytes,
    Int32s,
    Int64s,
    Records,
    inner_kernel,
    kernel,
    prefetch,
    table_size,
    with_capacity,
)
from workbench.text.blocks import MARKERS
from workbench.text.ragged import Ragged
from workbench.text.scanner import PADDING, padded

MOST_BYTES = 700_000_000
"""The limit on the total size of the distinct words.

The merge engine needs three places for each byte and word, and indexes them with 32 bits.
"""

Eights: TypeAlias = NDArray[np.uint64]

# A slot's head is the first eight bytes of its word. Its neck is the next three, below a byte with
# the length. Most words fit in those, so finding them touches nothing but their slot. A slot whose
# neck is 0 is free.
_SLOT = np.dtype([("head", np.uint64), ("neck", np.uint32), ("word", np.int32)], align=True)
_IN_A_SLOT = 11
_WORDS_PER_CALL = 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class WordSet:
    """A word set gives each distinct word a number, in order of arrival.

    >>> WordSet().add(Ragged(padded(b"tobeto"), np.array([0, 2, 4, 6]))).tolist()
    [0, 1, 0]
    """

    def __init__(self) -> None:
        self._slots = np.zeros(0, _SLOT)
        self._text = np.zeros(PADDING, np.uint8)
        self._bounds = np.zeros(1, np.int64)
        self._count = 0

    @classmethod
    def with_markers(cls) -> "WordSet":
        """Return a set whose first words are the markers, in the order of `MARKERS`."""
        words = cls()
        words.add(Ragged(padded(MARKERS), np.arange(len(MARKERS) + 1)))
        return words

    def __len__(self) -> int:
        return self._count

    @property
    def words(self) -> Ragged:
        """The distinct words, in order of arrival."""
        return Ragged(self._text, self._bounds[: self._count + 1])

    def add(self, words: Ragged) -> Int32s:
        """Add words and return each one's number.

        No word may be empty, and their text must come from `scanner.padded`.
        """
        numbers = np.empty(len(words), np.int32)
        for start in range(0, len(words), _WORDS_PER_CALL):
            some = words.rows(start, start + _WORDS_PER_CALL)
            self._make_room(len(some), int(some.bounds[-1] - some.bounds[0]))
            self._number(some, numbers[start:])
        return numbers

    def _number(self, words: Ragged, numbers: Int32s) -> None:
        self._count = _number_words(
            (words.values, eights_of(words.values), words.bounds),
            (self._text, eights_of(self._text), self._bounds),
            self._count,
            self._slots,
            numbers,
        )

    def _make_room(self, words: int, size: int) -> None:
        size += int(self._bounds[self._count])
        if size > MOST_BYTES:
            raise WorkbenchError(
                f"The text has over {MOST_BYTES // 10**6} MB of distinct words. Use a part of it."
            )
        self._text = with_capacity(self._text, size + PADDING)
        self._bounds = with_capacity(self._bounds, self._count + words + 1)
        if 4 * (self._count + words) > 3 * len(self._slots):
            # Adding the words again writes each one over itself.
            known = self.words
            self._slots = np.zeros(table_size(self._count + words), _SLOT)
            self._count = 0
            self._number(known, np.empty(len(known), np.int32))


def eights_of(text: Bytes) -> Eights:
    """Return a view whose element `i` is the eight bytes from position `i` on."""
    return np.ndarray(len(text) - 7, "<u8", text, strides=(1,))


@inner_kernel
def _up_to_eight(eights: Eights, start: int, end: int) -> np.uint64:
    # An unsigned index spares Numba's check for a negative one.
    return np.uint64(eights[np.uint64(start)] & _FIRST_BYTES[np.uint64(min(end - start, 8))])


@inner_kernel
def _head_and_neck(eights: Eights, start: int, end: int) -> tuple[np.uint64, np.uint64]:
    rest = _up_to_eight(eights, start + 8, max(min(end, start + _IN_A_SLOT), start + 8))
    return _up_to_eight(eights, start, end), rest << np.uint64(8) | np.uint64(min(end - start, 255))


@inner_kernel
def _hash(eights: Eights, start: int, end: int) -> int:
    head, neck = _head_and_neck(eights, start, end)
    code = head * _MIXER ^ neck
    for at in range(start + _IN_A_SLOT, end, 8):
        code = (code ^ code >> np.uint64(32)) * _MIXER ^ _up_to_eight(eights, at, end)
    return int(np.int64((code ^ code >> np.uint64(32)) * _MIXER >> np.uint64(33)))


@inner_kernel
def _same_tails(
    eights: Eights, start: int, end: int, others: Eights, bounds: Int64s, word: int
) -> bool:
    shift = bounds[word] - start
    if bounds[word + 1] - shift != end:
        return False
    for at in range(start + _IN_A_SLOT, end, 8):
        if _up_to_eight(eights, at, end) != _up_to_eight(others, at + shift, end + shift):
            return False
    return True


@kernel
def _number_words(
    words: tuple[Bytes, Eights, Int64s],
    known: tuple[Bytes, Eights, Int64s],
    count: int,
    slots: Records,
    numbers: Int32s,
) -> int:
    """Fill `numbers`, appending new words to the `count` known ones; return the new count."""
    text, eights, bounds = words
    known_text, known_eights, known_bounds = known
    mask, ends = len(slots) - 1, bounds[1:]
    # The slots are worked out first, so that each can be fetched ahead of its turn.
    for index in range(len(ends)):
        numbers[index] = _hash(eights, bounds[index], ends[index]) & mask
    for index in range(len(ends)):
        prefetch(slots, numbers[np.uint64(min(index + AHEAD, len(ends) - 1))])
        start, end, place = bounds[index], ends[index], numbers[index]
        head, neck = _head_and_neck(eights, start, end)
        while True:
            slot = slots[np.uint64(place)]
            if (slot["head"] == head) & (slot["neck"] == neck):
                if end - start <= _IN_A_SLOT or _same_tails(
                    eights, start, end, known_eights, known_bounds, slot["word"]
                ):
                    break
            elif slot["neck"] == 0:
                slot["head"], slot["neck"], slot["word"] = head, neck, count
                first = known_bounds[count]
                for offset in range(end - start):
                    known_text[np.uint64(first + offset)] = text[np.uint64(start + offset)]
                known_bounds[count + 1] = first + end - start
                count += 1
                break
            place = (place + 1) & mask
        numbers[index] = slot["word"]
    return count
