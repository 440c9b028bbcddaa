"""This module regroups blocks into batches, each of which can be split into words independently."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.text.blocks import DOCUMENT_END, Block, in_parts, last_word
from workbench.text.passages import HeldOut, split_held_out

TRAINING, HELD_OUT = 0, 1
"""The two sides of a corpus, which are also the columns of a word table's counts."""

LONGEST_WHOLE_BYTES = 1 << 18
"""The size above which a document may be cut, so that memory does not grow with its length."""
LONGEST_UNCUT_BYTES = 1 << 29
SMALL_PART_BYTES = 1 << 16
"""The size of the parts that Python code works on. A whole block would keep the window waiting."""

NO_HELD_OUT = HeldOut()
"""The setting that holds no text out of training."""


class BatchSplitter(Protocol):
    """This is what `batches` must know about the code that splits them, such as a `Pipeline`."""

    @property
    def is_compiled(self) -> bool:
        """Whether kernels do all the splitting, so that whole blocks are quick."""

    def last_safe_cut(self, data: bytes) -> int:
        """Return the last position in `data` where a cut changes no word, or 0."""


class LineSplitter(NamedTuple):
    """This cuts a long document after a line end. Only a long line is left to `otherwise`."""

    otherwise: BatchSplitter
    is_compiled: bool = True

    def last_safe_cut(self, data: bytes) -> int:
        """Return the position after the last line end, or else another safe one, or 0."""
        return data.rfind(b"\n") + 1 or self.otherwise.last_safe_cut(data)


class Batch(NamedTuple):
    """A batch is a piece of a corpus that can be split into words without its neighbours."""

    data: bytes
    fraction: float | None = None
    weights: Int64s | int = 1
    """The number of times that each document counts, or one number for all of them."""
    side: int = TRAINING
    """Either `TRAINING` or `HELD_OUT`."""
    lead: bytes = b""
    """The previous batch's last word, if this batch continues a document from there."""


def batches(
    blocks: Iterable[Block], splitter: BatchSplitter, held_out: HeldOut = NO_HELD_OUT
) -> Iterator[Batch]:
    """Yield batches that end with a document or, inside a long one, between two words."""
    waiting, lead = bytearray(), b""
    parts = blocks if splitter.is_compiled else in_parts(blocks, SMALL_PART_BYTES)
    for (data, fraction, weight), held in split_held_out(parts, held_out):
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
                    "the pre-tokenizer can cut it. Read lines or paragraphs as the documents."
                )
            # An empty batch lets the caller report progress, and stop.
            yield Batch(b"", fraction)
            continue
        batch = Batch(b"".join([waiting, data[:cut]]), fraction, weight, TRAINING, lead)
        yield batch
        lead = last_word(batch.data) if is_inside_document else b""
        waiting = bytearray(data[cut:])
