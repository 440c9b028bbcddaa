"""A seeded sample of a corpus, drawn in one pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block, in_parts
from workbench.text.ragged import Ragged, concatenate
from workbench.wording import as_size, parse_bytes

LONGEST_WHOLE_BYTES = 1 << 16
"""Longer documents are drawn in stretches, or a few books would be the whole sample."""
_SMALLEST_BYTES = 100

Lots = NDArray[np.uint64]


@dataclass(frozen=True)
class Sampling:
    size: int
    """In bytes of text. The sample is never larger."""
    seed: int = 0

    @classmethod
    def from_options(cls, size: int | str | None, seed: int | None) -> "Sampling | None":
        if size is None:
            if seed is not None:
                raise WorkbenchError("A seed chooses a sample, so it needs a sample's size.")
            return None
        count = int(size) if isinstance(size, Integral) else parse_bytes(str(size))
        if count < _SMALLEST_BYTES:
            raise WorkbenchError(
                f"A sample of {count} bytes is too small. Give a size with its unit, such as 10MB."
            )
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise WorkbenchError(f"A seed is a whole number from 0 on, not {seed!r}.")
        return cls(count, seed or 0)

    def name_for(self, corpus_name: str) -> str:
        return f"{corpus_name}, {as_size(self.size)} sample" + f" {self.seed}" * bool(self.seed)

    def describe(self, whole: str) -> str:
        return f"A sample of {whole}: up to {self.size:,} bytes, with the seed {self.seed}."

    def draw(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Each document draws a lot, and the lowest lots that fit stay, in the corpus's order.

        The blocks that come while the corpus is read are empty, and only tell the progress.
        """
        # Unlike NumPy's distributions, a bit generator's stream never changes.
        chance = np.random.PCG64(self.seed)
        parts: list[tuple[Ragged, Lots]] = []
        held, highest = 0, np.iinfo(np.uint64).max
        for documents, fraction in _documents(blocks, min(self.size, LONGEST_WHOLE_BYTES)):
            lots = chance.random_raw(len(documents))
            rows = np.flatnonzero(lots <= highest)
            parts.append((documents.take(rows), lots[rows]))
            held += len(parts[-1][0].values)
            if held > 2 * self.size + BLOCK_BYTES:
                kept, kept_lots, highest = self._lowest(parts, highest)
                parts, held = [(kept, kept_lots)], len(kept.values)
            yield Block(b"", fraction)
        if parts:
            data = self._lowest(parts, highest)[0].values.tobytes()
            yield from in_parts([Block(data, 1)], BLOCK_BYTES)

    def _lowest(self, parts: list[tuple[Ragged, Lots]], highest: int) -> tuple[Ragged, Lots, int]:
        """Also the highest lot that can still be among those that fit."""
        documents = concatenate([each for each, _ in parts])
        lots = np.concatenate([each for _, each in parts])
        order = np.argsort(lots)
        fitting = int(np.cumsum(documents.lengths[order] - 1).searchsorted(self.size, "right"))
        if fitting < len(order):
            highest = int(lots[order[fitting]]) - 1
        rows = np.sort(order[:fitting])
        return documents.take(rows), lots[rows], highest


def _documents(blocks: Iterable[Block], longest: int) -> Iterator[tuple[Ragged, float | None]]:
    """Whole documents with their markers, however the blocks cut them."""
    rest = b""
    for block in blocks:
        data = _cut_long_documents(rest + block.data, longest)
        end = data.rfind(DOCUMENT_END) + 1
        text, rest = np.frombuffer(bytearray(data[:end]), np.uint8), data[end:]
        yield (
            Ragged(text, np.append(0, np.flatnonzero(text == DOCUMENT_END[0]) + 1)),
            block.fraction,
        )


def _cut_long_documents(data: bytes, longest: int) -> bytes:
    """After a line end if there is one, or else before a space, or else between characters."""
    stretches, begun, start = [], 0, 0
    while len(data) > start + longest:
        limit = start + longest
        if (end := data.rfind(DOCUMENT_END, start, limit + 1)) >= 0:
            start = end + 1
            continue
        cut = data.rfind(b"\n", start, limit) + 1 or data.rfind(b" ", start + 1, limit + 1)
        if cut <= 0:
            cut = next(at for at in range(limit, start, -1) if data[at] & 0xC0 != 0x80)
        stretches.append(data[begun:cut])
        begun = start = cut
    return DOCUMENT_END.join([*stretches, data[begun:]])
