"""A tally holds what one pass over a text has counted. Every metric is worked out from it."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from workbench.analysis.metrics.evaluation import Evaluation
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END, to_marked_text
from workbench.text.totals import Meter
from workbench.text.unicode import code_points
from workbench.tokenizer.fidelity import Fidelity
from workbench.tokenizer.tokenizer import Tokenizer


class Stretch:
    """A stretch is a part of the text with its tokens, in the order in which they occur."""

    def __init__(self, tokenizer: Tokenizer, data: bytes) -> None:
        self.data = data
        self.ids, self.offsets, self.pre_tokens = tokenizer.engine.place_documents(data)
        self.usage = np.bincount(self.ids.values, minlength=tokenizer.vocab_size)
        """How often each id occurs in the stretch."""
        self.used = np.flatnonzero(self.usage).astype(np.int32)
        self.spelled = tokenizer.vocabulary.spell(self.used).data
        """The bytes of each id in `used`."""


Count = Callable[[Stretch], int]


class Tally:
    """A tally sums the stretches of a text."""

    def __init__(self, tokenizer: Tokenizer, counts: Iterable[Count]) -> None:
        self.tokenizer, self.meter, self.fidelity = tokenizer, Meter(), Fidelity(tokenizer.engine)
        self.usage = np.zeros(tokenizer.vocab_size, np.int64)
        """How often each id occurs in the text."""
        self.pre_tokens = 0
        self.sums = dict.fromkeys(counts, 0)
        """The sum of each counting function over the stretches."""
        self.lines: Counter[str] = Counter()
        """The number of `all` lines that are not empty, and of those that decode `exact`ly."""
        self._is_last_line_exact = self._is_begun_line_exact = True

    def add(self, data: bytes, weight: int) -> None:
        """Count a stretch `weight` times. A negative weight takes back text that comes again."""
        stretch = Stretch(self.tokenizer, data)
        self.usage += weight * stretch.usage
        self.pre_tokens += weight * int(stretch.pre_tokens)
        self.meter.add(data, weight)
        for count in self.sums:
            self.sums[count] += weight * count(stretch)
        self._judge_lines(data, weight, is_exact=self.fidelity.add(data, stretch.ids, weight))

    @property
    def evaluation(self) -> Evaluation:
        """The basic figures of the text so far."""
        unknown_id, tokens = self.tokenizer.vocabulary.unknown_id, int(self.usage.sum())
        unknown = 0 if unknown_id is None else int(self.usage[unknown_id])
        return Evaluation.of(self.meter.totals, tokens, unknown, self.fidelity.flag)

    def _judge_lines(self, data: bytes, weight: int, *, is_exact: bool) -> None:
        """Encode each line by itself, unless its document has decoded exactly."""
        if weight < 0:
            # The last line goes on in the next stretch, and is judged again with its rest.
            self._is_begun_line_exact = self._is_last_line_exact
            self.lines.update(all=weight, exact=weight * self._is_last_line_exact)
            return
        text = data.replace(b"\r\n", b"\n").replace(DOCUMENT_END, b"\n")
        if not (lines := list(filter(None, text.split(b"\n")))):
            return
        decoded = lines
        if not is_exact:
            ids = self.tokenizer.engine.encode_documents(DOCUMENT_END.join([*lines, b""]))
            decoded = self.tokenizer.engine.decode_documents(ids)
        verdicts = list(map(bytes.__eq__, lines, decoded))
        verdicts[0] &= self._is_begun_line_exact
        self._is_begun_line_exact, self._is_last_line_exact = True, verdicts[-1]
        self.lines.update(all=weight * len(lines), exact=weight * sum(verdicts))


def count_split_words(stretch: Stretch) -> int:
    """Count the whitespace-separated words that have their characters in more than one token."""
    in_word = ~scanner.separates_words(code_points(to_marked_text(stretch.data)))
    starts, ends = np.flatnonzero(np.diff(in_word, prepend=False, append=False)).reshape(-1, 2).T
    # Some libraries give the space that they put before a word the place of its first letter.
    has_text, offsets = np.zeros(len(stretch.usage), np.bool), stretch.offsets
    has_text[stretch.used] = stretch.spelled.sums(stretch.spelled.values != ord(" ")) > 0
    counts = has_text[stretch.ids.values] & (offsets[:, 0] < offsets[:, 1])
    first, after = (np.sort(column[counts], kind="stable") for column in offsets.T)
    return int(np.count_nonzero(first.searchsorted(ends) - after.searchsorted(starts, "right") > 1))


def count_cuts_inside(stretch: Stretch) -> int:
    """Count the tokens that start inside a character."""
    spelled = stretch.spelled
    first_bytes = np.append(spelled.values, 0)[spelled.bounds[:-1]]
    starts_inside = (first_bytes & 0xC0 == 0x80) & (spelled.lengths > 0)
    return int(stretch.usage[stretch.used[starts_inside]].sum())
