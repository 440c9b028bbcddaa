"""A run that would not fit in memory is refused before the system kills it.

Memory follows the distinct words, so the need is watched while they are counted.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size, parse_bytes
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.text.counting.tally import Tally
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.text.splits import SUPERWORD_PATTERN

LIMIT_VARIABLE = "WORKBENCH_MEMORY"
CONTAINER = Path("/sys/fs/cgroup")
"""Where Linux states a container's limit. Elsewhere there is no such folder."""

_COUNTING_BYTES_PER_WORD, _COUNTING_BYTES_PER_BYTE = 130, 4
_PER_PHRASE_BYTE = 12
"""Merging across words starts from tokens, of which a text has far fewer than bytes."""
_GROWTH = 0.6
"""Distinct words grow at least like the text to this power (Heaps' law)."""
_HEADROOM = 0.6
"""A random sample is more varied than as much consecutive text."""
_SMALLEST_SAMPLE = 10**5
_BYTES_PROBED = 2000
_CONTAINER_FILES = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


class TooLargeError(WorkbenchError):
    """This error refuses a run that needs more memory than is free."""

    def __init__(self, needed: float, free: int, sample: float, *, is_early: bool) -> None:
        self.sample = int(float(f"{sample:.2g}")) if sample >= _SMALLEST_SAMPLE else 0
        """The size of a sample that should fit, or 0 if none would."""
        amount = f"{'at least' if is_early else 'about'} {as_size(round(needed))}"
        self.estimate = f"This run would need {amount} of memory, and {as_size(free)} are free."
        advice = f"Train on a sample, such as --sample {as_size(self.sample).replace(' ', '')}."
        super().__init__(f"{self.estimate} {advice if self.sample else 'Close other programs.'}")


class Budget:
    """A budget is the memory that a run may take: what is free when the budget is made."""

    def __init__(self, settings: Settings) -> None:
        self._algorithm = ALGORITHMS[settings.algorithm]
        is_second_stage = settings.pattern == SUPERWORD_PATTERN
        self._per_symbol = _PER_PHRASE_BYTE if is_second_stage else self._algorithm.bytes_per_symbol
        self._free = free_bytes()

    def check_tallies(self, tallies: Sequence[Tally], fraction: float | None) -> None:
        """Refuse while counting. The tallies share most words, so the largest is a lower bound."""
        words = [tally.words for tally in tallies]
        counting = sum(
            _COUNTING_BYTES_PER_WORD * len(it) + _COUNTING_BYTES_PER_BYTE * int(it.bounds[-1])
            for it in words
        )
        needed = max(counting, self._training(max(words, key=len)))
        # Until a batch is done, nothing tells how large a sample could be.
        if bytes_read := sum(tally.bytes_read for tally in tallies):
            self._check(needed, bytes_read, fraction or 1, True)

    def check_table(self, table: WordTable) -> None:
        """Refuse a finished word table that is too large to train on."""
        self._check(self._training(table.words), table.bytes_read, 1, False)

    def _training(self, words: Ragged) -> float:
        size = int(words.bounds[-1])
        # Families with an unknown token start from characters.
        if self._algorithm.unknown_token and size:
            probed = words.values[np.random.default_rng(0).integers(size, size=_BYTES_PROBED)]
            size = round(size * float(np.mean(probed & 0xC0 != 0x80)))
        return self._per_symbol * (size + len(words))

    def _check(self, needed: float, bytes_read: int, fraction: float, is_early: bool) -> None:
        if needed > self._free:
            fitting = bytes_read * (_HEADROOM * self._free / needed) ** (1 / _GROWTH)
            # Drawing a sample takes about three times its size.
            sample = min(fitting, self._free / 4)
            raise TooLargeError(needed / fraction**_GROWTH, self._free, sample, is_early=is_early)


def free_bytes() -> int:
    """Return the least of what the machine, a container and the process's own limit leave."""
    if limit := os.environ.get(LIMIT_VARIABLE):
        return parse_bytes(limit)
    free, process = [psutil.virtual_memory().available], psutil.Process()
    for limit_file, usage_file, field in _CONTAINER_FILES:
        with suppress(OSError, ValueError):
            limit, usage = ((CONTAINER / it).read_text("ascii") for it in (limit_file, usage_file))
            fields = usage.split()
            free.append(int(limit) - int(fields[fields.index(field) + 1]))
    if sys.platform == "linux" and (most := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(most - process.memory_info().vms)
    return max(min(free), 0)
