"""This module reads lists of words with their counts, the form in which textbooks give a corpus."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from workbench.base.errors import WorkbenchError
from workbench.text.batches import SMALL_PART_BYTES, Batch
from workbench.text.blocks import DOCUMENT_END, Block, in_parts, join_documents

LARGEST_COUNT = 10**12
LONGEST_LINE_BYTES = 1 << 24

COUNT_HEADING = regex.compile(r"\b(?:counts?|freq\w*|occurrences|n)\b", regex.IGNORECASE)

_COUNT = r"(?P<count>[0-9]{1,13})"
_WORD_FIRST = regex.compile(rf"(?P<word>\S+)(?:\s+|\s*[,;:]){_COUNT}")
# `uniq -c` counts empty lines too.
_COUNT_FIRST = regex.compile(rf"{_COUNT}(?:\s+(?P<word>\S+))?")


class WordCountParser:
    """This parses one list's lines in order: “lower 5”, or “5 lower” as `uniq -c` writes them."""

    def __init__(self, source: str) -> None:
        self._source, self._line = source, 0
        self._pattern: regex.Pattern[str] | None = None

    def parse(self, lines: Sequence[str]) -> Iterator[tuple[str, int]]:
        """Yield the word and the count on each of the list's next lines.

        A word may itself be a number, so the first lines together decide which column is which.

        >>> list(WordCountParser("The list").parse(["5 low", "2 1984"]))
        [('low', 5), ('1984', 2)]
        """
        filled = [line.strip() for line in lines if line.strip()]
        may_be_header = self._pattern is None
        if self._pattern is None and filled:
            patterns = (_WORD_FIRST, _COUNT_FIRST)
            self._pattern = max(patterns, key=lambda it: sum(bool(it.fullmatch(x)) for x in filled))
        for line in map(str.strip, lines):
            self._line += 1
            if not (line and self._pattern):
                continue
            match = self._pattern.fullmatch(line)
            if match and int(match["count"]) <= LARGEST_COUNT:
                if match["word"]:
                    yield match["word"], int(match["count"])
            elif match or not (may_be_header and COUNT_HEADING.search(line)):
                raise WorkbenchError(
                    f"{self._source}, line {self._line:,}, is not a word and its count, such as "
                    f"“lower 5”: {line[:60]!r}."
                )
            may_be_header = False


def counted_words(blocks: Iterable[Block], *, after_space: bool) -> Iterator[Batch]:
    """Yield batches in which each word is a document, weighted by its count."""
    parser, rest = WordCountParser("The corpus"), b""
    for data, fraction, weight in in_parts(blocks, SMALL_PART_BYTES):
        text = (rest + data).replace(b"\n" + DOCUMENT_END, b"\n").replace(DOCUMENT_END, b"\n")
        lines, line_end, rest = text.rpartition(b"\n")
        if len(rest) > LONGEST_LINE_BYTES:
            raise WorkbenchError("A line is over 16 MB long, so these are not word counts.")
        words, counts = [], []
        for word, count in parser.parse(lines.decode().split("\n") if line_end else ()):
            if count * weight > LARGEST_COUNT:
                raise WorkbenchError(f"With its weight, {word[:60]!r} counts over 10¹² times.")
            if count:
                words.append(" " * after_space + word)
                counts.append(count * weight)
        # The last count is for what follows the last document's end.
        yield Batch(join_documents(words), fraction, np.array([*counts, 0], np.int64))
