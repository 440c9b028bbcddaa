"""Passages are the units of text that are held out, sampled and compared for duplicates.

A short document is one passage. A long one is cut into paragraphs, a long paragraph into lines, and
a long line into stretches. The cuts depend only on the text, not on how it is divided into blocks.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.kernels import Bytes, Int64s, inner_kernel, kernel
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.ragged import Ragged

LONGEST_PASSAGE = 2048
"""The size in bytes up to which a document is one passage."""
_PARTS_PER_PASSAGE = 4
"""A longer document's passages are this many times shorter than `LONGEST_PASSAGE`.

That keeps the held-out part of a single book near the requested share.
"""

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool]

_DOCUMENT, _PARAGRAPH, _LINE = range(3)
_END_BYTE = DOCUMENT_END[0]
_SPACE, _TAB, _CR, _LF = b" \t\r\n"
_FULL_STOP = int.from_bytes("。".encode())
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


class HeldOut(NamedTuple):
    """This setting says what share of the passages to keep out of training.

    The passages of a smaller share are among those of every larger one.
    """

    share: float = 0
    longest_passage: int = LONGEST_PASSAGE


class Passages(NamedTuple):
    """This holds consecutive passages and their hashes."""

    texts: Ragged
    """The passages' bytes. One that ends a document includes the marker."""
    hashes: Hashes
    """Each passage's hash, ignoring its final line ends, or 0 if it has nothing else."""

    def are_held_out(self, share: float) -> Flags:
        """Return whether each passage is in the held-out `share`, which its hash decides."""
        # Blank lines are all alike, and too many to be held out together.
        return np.asarray((self.hashes != 0) & (self.hashes >> np.uint64(11) < share * 2.0**53))

    def as_documents(self, chosen: Flags) -> bytes:
        """Return the chosen passages as a block's data, each as a document of its own."""
        (rows,) = chosen.nonzero()
        return _documents(self.texts, rows, rows + 1)


class PassageCutter:
    """This cuts a corpus into passages, block by block."""

    def __init__(self, longest: int = LONGEST_PASSAGE) -> None:
        self._longest, self._rest, self._level = longest, b"", _DOCUMENT

    def cut(self, data: bytes) -> Passages:
        """Return the passages that `data` completes, and keep the rest for the next call."""
        text = np.frombuffer(bytearray().join((self._rest, data)), np.uint8)
        bounds, hashes = np.empty(len(text) + 1, np.int64), np.empty(len(text), np.uint64)
        count, self._level = _cut(text, self._longest, self._level, bounds, hashes)
        self._rest = text[bounds[count] :].tobytes()
        return Passages(Ragged(text, bounds[: count + 1].copy()), hashes[:count].copy())


def ends_document(passages: Ragged) -> Flags:
    """Return whether each passage is the last of its document."""
    return np.asarray(passages.values[passages.bounds[1:] - 1] == _END_BYTE)


def join_adjacent(passages: Ragged, places: Int64s) -> bytes:
    """Return passages as a block's data, joining those that were adjacent in the corpus.

    `places` has each passage's index in the corpus. A document ends at every gap in them.
    """
    (starts,) = (np.diff(places, prepend=-2) != 1).nonzero()
    return _documents(passages, starts, np.append(starts, len(passages))[1:])


def _documents(passages: Ragged, starts: Int64s, stops: Int64s) -> bytes:
    """Join the ranges of rows from `starts` up to `stops`, with a document end after each."""
    text, bounds = passages.values.data, passages.bounds
    ends = bounds[stops] - (passages.values[bounds[stops] - 1] == _END_BYTE)
    spans = zip(bounds[starts].tolist(), ends.tolist(), strict=True)
    return DOCUMENT_END.join([*(text[start:end] for start, end in spans), b""])


def split_held_out(blocks: Iterable[Block], held_out: HeldOut) -> Iterator[tuple[Block, bytes]]:
    """Yield each block's training text, and its held-out passages as whole documents.

    The training text is cut only where a passage has been taken out.
    """
    if not held_out.share:
        yield from ((block, b"") for block in blocks)
        return
    cutter, is_inside_document = PassageCutter(held_out.longest_passage), False
    for data, fraction, weight in blocks:
        passages = cutter.cut(data)
        is_held = passages.are_held_out(held_out.share)
        # Each run of training passages goes from a change in `is_held` to the next.
        starts, stops = np.diff(is_held, prepend=True, append=True).nonzero()[0].reshape(-1, 2).T
        training = _documents(passages.texts, starts, stops)
        if len(is_held):
            training = DOCUMENT_END * bool(is_inside_document and is_held[0]) + training
            is_inside_document = not (is_held[-1] or ends_document(passages.texts)[-1])
            training = training[:-1] if is_inside_document else training
        yield Block(training, fraction, weight), passages.as_documents(is_held)


def held_out_only(blocks: Iterable[Block], share: float) -> Iterator[Block]:
    """Yield only the passages that training holds out, each as a document."""
    return (block._replace(data=held) for block, held in split_held_out(blocks, HeldOut(share)))


@inner_kernel
def _mixed(code: np.uint64) -> np.uint64:
    """Spread every bit of `code` over all the others, with the last steps of SplitMix64."""
    code = (code ^ code >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.uint64((code ^ code >> np.uint64(27)) * np.uint64(0x94D049BB133111EB))


@inner_kernel
def _hash(text: Bytes, start: int, end: int) -> np.uint64:
    while end > start and text[end - 1] in (_END_BYTE, _CR, _LF):
        end -= 1
    code = _FNV_START
    for at in range(start, end):
        code = (code ^ text[np.uint64(at)]) * _FNV_PRIME
    return _mixed(code) if end > start else np.uint64(0)


@inner_kernel
def _end_of_unit(text: Bytes, start: int, stop: int, level: int) -> tuple[int, int]:
    """Return the end of the document, paragraph or line at `start`, and the level of what follows.

    Blank lines go with the text before them. The end is 0 if it does not come before `stop`.
    """
    line_ends = after_line_end = 0
    has_text = False
    for at in range(start, stop):
        byte = text[np.uint64(at)]
        if not ((byte == _END_BYTE) | (byte == _LF) | (line_ends > 0)):
            # Most bytes pass here, without a branch that every space would make the CPU miss.
            has_text |= (byte != _SPACE) & (byte != _TAB) & (byte != _CR)
        elif byte == _END_BYTE:
            return at + 1, _DOCUMENT
        elif byte == _LF:
            line_ends, after_line_end = line_ends + has_text, at + 1
        elif byte not in (_SPACE, _TAB, _CR):
            if line_ends and (following := _PARAGRAPH if line_ends > 1 else _LINE) <= level:
                return after_line_end, following
            line_ends, has_text = 0, True
    return 0, level


@inner_kernel
def _end_of_stretch(text: Bytes, start: int, longest: int) -> int:
    """Return where to cut a long line: before a space, after “。”, or else between characters.

    The position with the lowest hash wins, so repeats of a text are soon cut at the same places.
    """
    for wants_gap in (True, False):
        recent, end, lowest = np.uint64(0), start, ~np.uint64(0)
        for at in range(start + 1, start + longest + 1):
            recent = recent << np.uint64(8) | text[at - 1]
            is_gap = text[at] == _SPACE or recent & np.uint64(0xFFFFFF) == _FULL_STOP
            is_place = is_gap if wants_gap else text[at] & 0xC0 != 0x80
            if is_place and at > start + longest // 4 and _mixed(recent) <= lowest:
                end, lowest = at, _mixed(recent)
        if end > start:
            return end
    # Only damaged text has no place between characters.
    return start + longest


@kernel
def _cut(text: Bytes, longest: int, level: int, bounds: Int64s, hashes: Hashes) -> tuple[int, int]:
    """Write each whole passage's end and hash. Return their number, and the level of the rest."""
    count = start = bounds[0] = 0
    while True:
        most = longest if level == _DOCUMENT else longest // _PARTS_PER_PASSAGE
        stop = start + most + 1
        end, following = _end_of_unit(text, start, min(stop, len(text)), level)
        if end == 0 and stop > len(text):
            return count, level
        if end == 0 and level < _LINE:
            level += 1
            continue
        if end == 0:
            end = _end_of_stretch(text, start, most)
        hashes[count] = _hash(text, start, end)
        count += 1
        start = bounds[count] = end
        level = following
