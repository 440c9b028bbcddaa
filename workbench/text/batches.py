"""Regrouping blocks into batches that can be split into words apart from each other."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.text.blocks import DOCUMENT_END, Block, in_parts, last_word
from workbench.text.passages import HeldOut, set_aside

TRAINING, HELD_OUT = 0, 1

LONGEST_WHOLE_BYTES = 1 << 18
"""A longer document may be cut, so that memory does not grow with it."""
LONGEST_UNCUT_BYTES = 1 << 29
SMALL_PART_BYTES = 1 << 16
"""Python code takes long over a whole block, and the window would have to wait."""

NOTHING = HeldOut()


class Splitter(Protocol):
    """Whatever is to take the batches, such as a `Pipeline`."""

    @property
    def is_compiled(self) -> bool: ...

    def last_safe_cut(self, data: bytes) -> int: ...


class Batch(NamedTuple):
    data: bytes
    fraction: float | None = None
    weights: Int64s | int = 1
    """How many times each document counts."""
    side: int = TRAINING
    lead: bytes = b""
    """If the first document began in an earlier batch, the last word of it there."""


def batches(
    blocks: Iterable[Block], splitter: Splitter, held_out: HeldOut = NOTHING
) -> Iterator[Batch]:
    """Yield batches that end with a document or, inside a long one, between two words."""
    waiting, lead = bytearray(), b""
    parts = blocks if splitter.is_compiled else in_parts(blocks, SMALL_PART_BYTES)
    for (data, fraction, weight), held in set_aside(parts, held_out):
        if held:
            yield Batch(held, fraction, weight, HELD_OUT)
        cut = data.rfind(DOCUMENT_END) + 1
        is_inside_document = not cut and len(waiting) + len(data) > LONGEST_WHOLE_BYTES
        if is_inside_document:
            cut = splitter.last_safe_cut(data)
        if not cut:
            waiting += data
            if len(waiting) > LONGEST_UNCUT_BYTES:
                raise WorkbenchError(
                    f"A document runs for over {LONGEST_UNCUT_BYTES >> 20} MB with no place where "
                    "this split can cut it. Read lines or paragraphs as the documents."
                )
            # An empty batch lets the caller report progress, and stop.
            yield Batch(b"", fraction)
            continue
        batch = Batch(b"".join([waiting, data[:cut]]), fraction, weight, TRAINING, lead)
        yield batch
        lead = last_word(batch.data) if is_inside_document else b""
        waiting = bytearray(data[cut:])
