"""This module draws a seeded random sample of a corpus in one pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.base.wording import as_size, parse_bytes
from workbench.text.blocks import BLOCK_BYTES, Block, in_parts
from workbench.text.passages import LONGEST_PASSAGE, PassageCutter, ends_document, join_adjacent
from workbench.text.ragged import Ragged, concatenate

SMALLEST_BYTES = 100


class _Candidates(NamedTuple):
    """These passages are still candidates for the sample, each with its random key."""

    passages: Ragged
    keys: NDArray[np.uint64]
    places: Int64s
    """Each passage's index in the corpus."""


@dataclass(frozen=True)
class Sampling:
    """A sampling is the size and the seed that determine a random sample of a corpus."""

    size: int
    """The most bytes of text that the sample may have."""
    seed: int = 0

    @classmethod
    def from_options(cls, size: int | str | None, seed: int | None) -> "Sampling | None":
        """Check the user's size and seed and return their sampling, or None if there is no size."""
        if size is None:
            if seed is not None:
                raise WorkbenchError("A seed chooses a sample, so it needs a sample's size.")
            return None
        count = int(size) if isinstance(size, Integral) else parse_bytes(str(size))
        if count < SMALLEST_BYTES:
            raise WorkbenchError(
                f"A sample of {count} bytes is too small. Give a size with its unit, such as 10MB."
            )
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise WorkbenchError(f"A seed is a whole number from 0 on, not {seed!r}.")
        return cls(count, seed or 0)

    def name_for(self, corpus_name: str) -> str:
        """Return the name for this sample of a corpus.

        >>> Sampling(10**7).name_for("Wiki")
        'Wiki, 10.0 MB sample'
        """
        return f"{corpus_name}, {as_size(self.size)} sample" + f" {self.seed}" * bool(self.seed)

    def describe(self, whole: str) -> str:
        """Return a sentence that says how the sample was drawn from the corpus named `whole`."""
        return f"A sample of {whole}: up to {self.size:,} bytes, with the seed {self.seed}."

    def draw(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Yield the sample's blocks, with its passages in the corpus's order.

        Each passage gets a random key, and those with the lowest keys that fit are kept. The
        blocks that come while the corpus is being read are empty, and only report progress.
        """
        # Unlike NumPy's distributions, a bit generator's stream never changes.
        generator = np.random.PCG64(self.seed)
        cutter = PassageCutter(min(self.size, LONGEST_PASSAGE))
        parts: list[_Candidates] = []
        seen, held, highest = 0, 0, np.iinfo(np.uint64).max
        for block in blocks:
            passages = cutter.cut(block.data).texts
            keys = generator.random_raw(len(passages))
            rows = np.flatnonzero(keys <= highest)
            parts.append(_Candidates(passages.take(rows), keys[rows], seen + rows))
            seen, held = seen + len(passages), held + len(parts[-1].passages.values)
            if held > 2 * self.size + BLOCK_BYTES:
                kept, highest = self._lowest(parts, highest)
                parts, held = [kept], len(kept.passages.values)
            yield Block(b"", block.fraction)
        if parts:
            kept, _ = self._lowest(parts, highest)
            # Neighbours stay joined, so a sample that is large enough is the corpus itself.
            data = join_adjacent(kept.passages, kept.places)
            yield from in_parts([Block(data, 1)], BLOCK_BYTES)

    def _lowest(self, parts: list[_Candidates], highest: int) -> tuple[_Candidates, int]:
        """Return the passages with the lowest keys that fit, and the highest key that still can."""
        passages = concatenate([part.passages for part in parts])
        keys = np.concatenate([part.keys for part in parts])
        places = np.concatenate([part.places for part in parts])
        order = np.argsort(keys)
        sizes = passages.lengths - ends_document(passages)
        fitting = int(np.cumsum(sizes[order]).searchsorted(self.size, "right"))
        if fitting < len(order):
            highest = int(keys[order[fitting]]) - 1
        rows = np.sort(order[:fitting])
        return _Candidates(passages.take(rows), keys[rows], places[rows]), highest
