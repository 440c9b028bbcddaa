"""Regrouping blocks into batches that can be counted apart, and holding documents out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.kernels import Bytes, Int64s, kernel
from workbench.text import word_counts
from workbench.text.blocks import DOCUMENT_END, Block, in_parts
from workbench.text.pipeline import Pipeline

TRAINING, HELD_OUT = 0, 1

HASHED_BYTES = 1 << 16
"""So much of a document decides its side, which lets longer ones stream."""
LONGEST_UNCUT_BYTES = 1 << 29

_SMALL_PART_BYTES = 1 << 16
"""Python code takes long over a whole block, and the window would have to wait."""
_END_BYTE = DOCUMENT_END[0]
_CR, _LF = b"\r\n"


class Batch(NamedTuple):
    data: bytes
    held_out: float
    inherited_side: int | None
    """The first document's side, if it began in an earlier batch."""
    fraction: float | None
    weights: Int64s | int = 1
    """How many times each document counts."""

    def sides(self) -> Bytes:
        """The side of each document, and of what follows the last one's end."""
        text = np.frombuffer(self.data, np.uint8)
        sides = np.zeros(np.count_nonzero(is_end := text == _END_BYTE) + 1, np.uint8)
        if self.held_out:
            ends = np.append(np.flatnonzero(is_end), len(text))
            _choose_sides(text, ends, self.held_out, sides)
        if self.inherited_side is not None:
            sides[0] = self.inherited_side
        return sides


def batches(blocks: Iterable[Block], pipeline: Pipeline, held_out: float) -> Iterator[Batch]:
    """Yield batches that end with a document or, inside a long one, between two words."""
    waiting = bytearray()
    inherited_side = None
    for data, fraction, weight in (
        blocks if pipeline.is_compiled else in_parts(blocks, _SMALL_PART_BYTES)
    ):
        cut = data.rfind(DOCUMENT_END) + 1
        inside_document = not cut and len(waiting) > HASHED_BYTES
        if inside_document:
            cut = pipeline.last_safe_cut(data)
        if not cut:
            waiting += data
            if len(waiting) > LONGEST_UNCUT_BYTES:
                raise WorkbenchError(
                    f"A document runs for over {LONGEST_UNCUT_BYTES >> 20} MB with no place where "
                    "this split can cut it. Read lines or paragraphs as the documents."
                )
            # An empty batch lets the caller report progress, and stop.
            yield Batch(b"", held_out, None, fraction)
            continue
        batch = Batch(b"".join([waiting, data[:cut]]), held_out, inherited_side, fraction, weight)
        yield batch
        inherited_side = int(batch.sides()[-1]) if inside_document else None
        waiting = bytearray(data[cut:])


def held_out_only(blocks: Iterable[Block], share: float) -> Iterator[Block]:
    """The documents that training holds out."""
    start, side = b"", None
    for data, fraction, weight in blocks:
        batch = Batch(start + data, share, side, fraction)
        text, sides = np.frombuffer(batch.data, np.uint8), batch.sides()
        lengths = np.diff(np.flatnonzero(text == _END_BYTE), prepend=-1, append=len(text) - 1)
        # The last document waits for the next block, until enough is there to decide its side.
        is_decided = lengths[-1] >= HASHED_BYTES or (side is not None and len(sides) == 1)
        end = len(text) if is_decided else len(text) - lengths[-1]
        start, side = batch.data[end:], int(sides[-1]) if is_decided else None
        yield Block(
            text[:end][np.repeat(sides, lengths)[:end] == HELD_OUT].tobytes(), fraction, weight
        )


def counted_lines(blocks: Iterable[Block]) -> Iterator[Batch]:
    """Yield batches of the words of "word count" lines, each weighted by its count."""
    rest = b""
    for data, fraction, weight in in_parts(blocks, _SMALL_PART_BYTES):
        lines, _, rest = (rest + data).replace(DOCUMENT_END, b"\n").rpartition(b"\n")
        if len(rest) > word_counts.LONGEST_LINE_BYTES:
            raise WorkbenchError("A line is over 16 MB long, so these are not word counts.")
        words, counts = word_counts.parse(lines, weight)
        yield Batch(words, 0, None, fraction, counts)


@kernel
def _choose_sides(text: Bytes, ends: Int64s, held_out: float, sides: Bytes) -> None:
    """Hash each document without its line ends: FNV-1a, then SplitMix64's last steps."""
    start = 0
    for document, end in enumerate(ends):
        stop = min(end, start + HASHED_BYTES)
        while stop > start and text[stop - 1] in (_CR, _LF):
            stop -= 1
        code = np.uint64(0xCBF29CE484222325)
        for at in range(start, stop):
            code = (code ^ text[at]) * np.uint64(0x100000001B3)
        code = (code ^ code >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        code = (code ^ code >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        # Blank lines are all alike, and too many to be held out together.
        sides[document] = stop > start and code >> np.uint64(11) < held_out * 2.0**53
        start = end + 1
