"""This module counts characters, document lengths and duplicates in one pass over a text."""

import numpy as np

from workbench.base.kernels import Bytes, Int64s, kernel
from workbench.text.blocks import DOCUMENT_END
from workbench.text.passages import Hashes

LENGTH_EDGES = np.unique(np.sqrt(2.0 ** np.arange(90)).round()).astype(np.int64)
"""The length of the shortest document of each bin, in characters."""

_END_BYTE = DOCUMENT_END[0]
_SPACE, _TAB, _CR, _LF = b" \t\r\n"
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_RUNNING, _BEFORE_LINE_ENDS, _LENGTH, _IS_VISIBLE = range(4)
"""The places in the array that holds the state of an unfinished document."""


class DocumentTally:
    """A document tally sums characters, lengths and blank documents, and hashes the others."""

    def __init__(self) -> None:
        # As large as four bytes can spell, so that even damaged text stays inside the table.
        self.characters = np.zeros(1 << 21, np.int64)
        self.lengths = np.zeros(len(LENGTH_EDGES), np.int64)
        self.blank = 0
        self._hashes: list[Hashes] = []
        self._begun = np.array([_FNV_START, 0, 0, 0], np.uint64)

    def add(self, data: bytes) -> None:
        """Count the next bytes of the corpus. A document may go on in the next call."""
        hashes, lengths = np.empty((2, data.count(DOCUMENT_END)), np.uint64)
        _walk(np.frombuffer(data, np.uint8), self._begun, self.characters, hashes, lengths)
        bins = LENGTH_EDGES.searchsorted(lengths[lengths > 0].astype(np.int64), "right") - 1
        self.lengths += np.bincount(bins, minlength=len(LENGTH_EDGES))
        self._hashes.append(hashes[hashes != 0])
        self.blank += len(hashes) - len(self._hashes[-1])

    def duplicates(self) -> int:
        """Count the documents that repeat an earlier one, ignoring final line ends and blanks."""
        return count_repeats(self._hashes)


def count_repeats(parts: list[Hashes]) -> int:
    """Count the hashes that equal an earlier one. The hash 0 means blank text, and is ignored.

    >>> count_repeats([np.array([7, 0, 7], np.uint64), np.array([0, 7, 8], np.uint64)])
    2
    """
    hashes = np.concatenate([np.zeros(0, np.uint64), *parts])
    hashes.sort()
    return int(np.count_nonzero((hashes[1:] == hashes[:-1]) & (hashes[1:] != 0)))


@kernel
def _walk(text: Bytes, begun: Hashes, characters: Int64s, hashes: Hashes, lengths: Hashes) -> None:
    """Write each finished document's length and FNV-1a hash, which is 0 for a blank one."""
    running, kept = begun[_RUNNING], begun[_BEFORE_LINE_ENDS]
    length, is_visible = np.int64(begun[_LENGTH]), begun[_IS_VISIBLE] != 0
    document = code = awaited = 0
    for byte in text:
        if byte == _END_BYTE:
            hashes[document] = kept if is_visible else np.uint64(0)
            lengths[document] = length
            document += 1
            running, length, is_visible = _FNV_START, np.int64(0), False
            continue
        running = (running ^ byte) * _FNV_PRIME
        if byte not in (_CR, _LF):
            kept = running
            is_visible |= byte not in (_SPACE, _TAB)
        if byte & 0xC0 == 0x80:
            code, awaited = code << 6 | byte & 0x3F, awaited - 1
        else:
            awaited = (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0)
            code = byte & 0x7F >> awaited
        if awaited == 0:
            characters[code & 0x1FFFFF] += 1
            length += 1
    begun[_RUNNING], begun[_BEFORE_LINE_ENDS] = running, kept
    begun[_LENGTH], begun[_IS_VISIBLE] = length, is_visible
