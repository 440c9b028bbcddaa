"""This module estimates how much of the held-out text also occurs in the training text.

It fingerprints stretches of a line. Their content decides which are taken, so a stretch that is
taken on one side is also taken on the other.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from workbench.base.kernels import Bytes, kernel
from workbench.text.batches import HELD_OUT, TRAINING, Batch
from workbench.text.blocks import LOWEST_MARKER
from workbench.text.passages import Hashes
from workbench.text.word_set import eights_of

STRETCH_CHARACTERS = 40
_ONE_IN = 64
_MOST_PRINTS, _FEWEST_PRINTS = 1 << 18, 20
_MIXER, _OTHER_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_HIGHEST = np.uint64(2**64 - 1)
_START_BELOW = _HIGHEST // np.uint64(_ONE_IN)
_SPACE, _LF = b" \n"


class Overlap:
    """This keeps both sides' fingerprints that lie below a limit, which falls as they grow."""

    def __init__(self) -> None:
        self._prints = {side: [np.zeros(0, np.uint64)] for side in (TRAINING, HELD_OUT)}
        self._limit, self._count = _HIGHEST, 0

    @property
    def share(self) -> float:
        """The share of the held-out stretches that were trained on, or 0 if there are too few."""
        training, held_out = map(np.concatenate, self._prints.values())
        is_enough = len(held_out) >= _FEWEST_PRINTS
        return round(float(np.isin(held_out, training).mean()), 2) if is_enough else 0

    def watch(self, parts: Iterable[Batch]) -> Iterator[Batch]:
        """Yield the batches unchanged, and take fingerprints of each as it passes."""
        for batch in parts:
            if len(batch.data) >= STRETCH_CHARACTERS:
                self._add(np.frombuffer(batch.data, np.uint8), batch.side)
            yield batch

    def _add(self, text: Bytes, side: int) -> None:
        found = np.empty(len(text), np.uint64)
        found = found[: _fingerprint(text, eights_of(text), found)]
        self._prints[side].append(found[found <= self._limit])
        self._count += len(self._prints[side][-1])
        if self._count > _MOST_PRINTS:
            self._limit >>= np.uint64(1)
            for parts in self._prints.values():
                parts[:] = [it[it <= self._limit] for it in [np.concatenate(parts)]]
            self._count = sum(len(parts[0]) for parts in self._prints.values())


@kernel
def _fingerprint(text: Bytes, words: Hashes, found: Hashes) -> int:
    """Write the fingerprints of the chosen stretches, and return their number."""
    count = 0
    for start in range(len(text) - STRETCH_CHARACTERS + 1):
        code = words[np.uint64(start)] * _MIXER + words[np.uint64(start + 16)] * _OTHER_MIXER
        # Indentation is alike everywhere, so no stretch starts with a space.
        if code >= _START_BELOW or text[start] <= _SPACE:
            continue
        characters, at = 0, start
        while (
            characters < STRETCH_CHARACTERS and at < len(text) and _LF != text[at] < LOWEST_MARKER
        ):
            characters += text[at] & 0xC0 != 0x80
            code = (code ^ code >> np.uint64(32) ^ text[at]) * _MIXER
            at += 1
        found[count] = code
        count += characters == STRETCH_CHARACTERS
    return count
