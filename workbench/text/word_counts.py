"""Reading "word count" lines, the form in which textbooks give a corpus."""

import numpy as np
import regex

from workbench.errors import WorkbenchError
from workbench.kernels import Int64s
from workbench.text.blocks import join_documents

LARGEST_COUNT = 10**12
LONGEST_LINE_BYTES = 1 << 24

_LINE = regex.compile(r"(\S+)(?:\s+|\s*[,;:])([0-9]{1,13})")


def parse(lines: bytes, weight: int) -> tuple[bytes, Int64s]:
    """Each word as a document, and the counts. The last count is for what follows the last end."""
    words, counts = [], []
    for line in lines.decode().split("\n"):
        if line := line.strip():
            match = _LINE.fullmatch(line)
            if match is None or int(match[2]) > LARGEST_COUNT:
                raise WorkbenchError(
                    f"The line {line[:60]!r} is not a word and its count, such as “lower 5”."
                )
            if (count := int(match[2]) * weight) > LARGEST_COUNT:
                raise WorkbenchError(f"With its weight, {line[:60]!r} counts over 10¹² times.")
            if count:
                words.append(match[1])
                counts.append(count)
    return join_documents(words), np.array([*counts, 0], np.int64)
