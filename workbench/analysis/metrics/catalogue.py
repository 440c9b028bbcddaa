"""The catalogue lists every metric of a tokenizer on a text, measures them and tabulates them.

To add a metric, write a function of the text's `Tally` and put `@_metric` above it. It then is a
field of `Metrics` and of each language's cost, a key in JSON and a row in the tables.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, make_dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.metrics.evaluation import Evaluation, unknown_in
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.base.wording import counted
from workbench.reports.flags import explained
from workbench.reports.table import Column, Table, figure_list
from workbench.reports.units import COUNT, RATIO, SHARE, YES_NO, Figure, Unit, Value
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END, Block, to_marked_text
from workbench.text.totals import Meter
from workbench.text.unicode import code_points
from workbench.tokenizer.engine import LONGEST_TEXT_BYTES
from workbench.tokenizer.fidelity import Fidelity
from workbench.tokenizer.tokenizer import Tokenizer

RENYI_POWER = 2.5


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
    """A tally holds what one pass over a text has counted. Every metric is worked out from it."""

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
        tokens, unknown = int(self.usage.sum()), unknown_in(self.tokenizer, self.usage)
        return Evaluation.of(self.meter.totals, tokens, unknown, self.fidelity.flag)

    def _judge_lines(self, data: bytes, weight: int, *, is_exact: bool) -> None:
        """Encode each line by itself, unless its document has decoded exactly."""
        if weight < 0:
            # The last line goes on in the next stretch, and is judged again with its rest.
            self._is_begun_line_exact = self._is_last_line_exact
            self.lines.update(all=weight, exact=weight * self._is_last_line_exact)
            return
        if not (lines := lines_in(data)):
            return
        verdicts = round_trips(self.tokenizer, lines, is_exact=is_exact)
        verdicts[0] &= self._is_begun_line_exact
        self._is_begun_line_exact, self._is_last_line_exact = True, verdicts[-1]
        self.lines.update(all=weight * len(lines), exact=weight * sum(verdicts))


def lines_in(data: bytes) -> list[bytes]:
    """Return the lines that are not empty, without their ends."""
    return [*filter(None, data.replace(b"\r\n", b"\n").replace(DOCUMENT_END, b"\n").split(b"\n"))]


def round_trips(tokenizer: Tokenizer, lines: list[bytes], *, is_exact: bool) -> list[bool]:
    """Return whether each line decodes exactly by itself. All do if their text `is_exact`."""
    if is_exact or not lines:
        return [True] * len(lines)
    ids = tokenizer.engine.encode_documents(DOCUMENT_END.join([*lines, b""]))
    return [*map(bytes.__eq__, lines, tokenizer.engine.decode_documents(ids))]


def count_split_words(stretch: Stretch) -> int:
    """Count the whitespace-separated words that have their characters in more than one token."""
    return int(np.count_nonzero(words_in(stretch)[1]))


def words_in(stretch: Stretch) -> tuple[Int64s, NDArray[np.bool]]:
    """Return where each whitespace-separated word starts, and whether it is split."""
    in_word = ~scanner.separates_words(code_points(to_marked_text(stretch.data)))
    starts, ends = np.flatnonzero(np.diff(in_word, prepend=False, append=False)).reshape(-1, 2).T
    # Some libraries give the space that they put before a word the place of its first letter.
    has_text, offsets = np.zeros(len(stretch.usage), np.bool), stretch.offsets
    has_text[stretch.used] = stretch.spelled.sums(stretch.spelled.values != ord(" ")) > 0
    counts = has_text[stretch.ids.values] & (offsets[:, 0] < offsets[:, 1])
    first, after = (np.sort(column[counts], kind="stable") for column in offsets.T)
    return starts, first.searchsorted(ends) - after.searchsorted(starts, "right") > 1


def count_cuts_inside(stretch: Stretch) -> int:
    """Count the tokens that start inside a character."""
    spelled = stretch.spelled
    first_bytes = np.append(spelled.values, 0)[spelled.bounds[:-1]]
    starts_inside = (first_bytes & 0xC0 == 0x80) & (spelled.lengths > 0)
    return int(stretch.usage[stretch.used[starts_inside]].sum())


class Metric(NamedTuple):
    """A metric names a figure, and says how it is shown."""

    label: str
    description: str
    unit: Unit
    is_cost: bool = True
    """Whether dropping text would make it look better. If so, it shows the flag for lost text."""
    better: Literal["higher", "lower"] | None = "lower"
    """Which way a tokenizer wins, if either does."""

    def figure(self, value: Value, flag: str) -> Figure:
        """Return a value of this metric with its unit, and with the flag if it is a cost."""
        return Figure(value, self.unit, flag * self.is_cost)

    def text(self, value: Value, flag: str) -> str:
        """Return a value of this metric as it is shown."""
        return self.figure(value, flag).text


METRICS = {
    "tokens": Metric("Tokens", "How many the whole text takes.", COUNT),
    "bytes_per_token": Metric(
        "Bytes per token", "How much text one token covers.", RATIO, better="higher"
    ),
    "tokens_per_word": Metric("Tokens per word", "A word is what stands between spaces.", RATIO),
}
"""The metrics by their keys. The first three are fields of every `Evaluation`."""
BREAKDOWN: dict[str, Metric] = {}
"""The three counts that add up to the tokens."""

_Formula = Callable[[Tally], Value]
_FORMULAS: dict[str, _Formula] = {}
_COUNTS: list[Count] = []


def _metric(
    group: dict[str, Metric], label: str, unit: Unit, *counts: Count, **more: Any
) -> Callable[[_Formula], None]:
    """List a function as a metric. Its name gives the key, and its docstring is shown to users.

    A metric that needs the tokens in their order also names functions that count in one `Stretch`,
    and finds their totals in `Tally.sums`.
    """

    def add(formula: _Formula) -> None:
        key = formula.__name__.removeprefix("_")
        group[key], _FORMULAS[key] = Metric(label, formula.__doc__ or "", unit, **more), formula
        _COUNTS.extend(counts)

    return add


@_metric(METRICS, "Split words", SHARE, count_split_words)
def _split_words(tally: Tally) -> float | None:
    """The share of words that take two tokens or more."""
    totals = tally.meter.totals
    return tally.sums[count_split_words] / totals.words if totals.has_spaces else None


@_metric(METRICS, "Rényi efficiency", RATIO, better="higher")
def _renyi_efficiency(tally: Tally) -> float | None:
    """How evenly the vocabulary is used, from 0 to 1."""
    return renyi_efficiency(tally.usage)


@_metric(METRICS, "Vocabulary used", SHARE, is_cost=False, better=None)
def _vocabulary_used(tally: Tally) -> float:
    """The share of ids that occur."""
    return int(np.count_nonzero(tally.usage)) / len(tally.usage)


@_metric(METRICS, "Unknown", SHARE, is_cost=False)
def _unknown_share(tally: Tally) -> float:
    """The share of tokens that stand for text which cannot be spelled."""
    return tally.evaluation.unknown / max(tally.evaluation.tokens, 1)


@_metric(METRICS, "Byte fallback", SHARE, is_cost=False)
def _byte_fallback(tally: Tally) -> float:
    """The share of tokens that spell a byte of a rare character."""
    byte_ids = tally.tokenizer.vocabulary.byte_ids
    return int(tally.usage[byte_ids].sum()) / max(tally.evaluation.tokens, 1)


@_metric(METRICS, "Round trip", SHARE, is_cost=False, better="higher")
def _round_trip(tally: Tally) -> float:
    """The share of lines that decode exactly, their ends aside."""
    return tally.lines["exact"] / tally.lines["all"] if tally.lines["all"] else 1.0


@_metric(METRICS, "Line breaks survive", YES_NO, is_cost=False, better=None)
def _line_breaks_survive(tally: Tally) -> bool | None:
    """Whether decoding gives the line breaks back."""
    return tally.fidelity.line_breaks_survive


@_metric(METRICS, "Text lost", SHARE, is_cost=False)
def _lost(tally: Tally) -> float:
    """The share of characters that decoding does not give back, spacing and case aside."""
    return tally.fidelity.lost


@_metric(BREAKDOWN, "Pre-tokens", COUNT)
def _words_made(tally: Tally) -> int:
    """The number of pre-tokens, which is the fewest tokens that any vocabulary could give."""
    return tally.pre_tokens


@_metric(BREAKDOWN, "Cuts between characters", COUNT, count_cuts_inside)
def _cuts_between_characters(tally: Tally) -> int:
    """The vocabulary lacks the word as a whole."""
    return tally.evaluation.tokens - tally.pre_tokens - tally.sums[count_cuts_inside]


@_metric(BREAKDOWN, "Cuts inside characters", COUNT, count_cuts_inside)
def _cuts_inside_characters(tally: Tally) -> int:
    """The vocabulary lacks even the character."""
    return tally.sums[count_cuts_inside]


_ALL = METRICS | BREAKDOWN

if TYPE_CHECKING:

    class Metrics(Evaluation):
        """An evaluation with a further field for each metric. Shares are from 0 to 1."""

        def __getattr__(self, key: str) -> Any: ...

else:
    Metrics = make_dataclass("Metrics", _FORMULAS, bases=(Evaluation,), frozen=True)
    Metrics.__module__ = __name__


def measure_all(tokenizer: Tokenizer, corpus: Iterable[Block]) -> Job[Metrics]:
    """Measure every metric in one pass. Unlike `evaluate`, this encodes the text in order."""
    tally = Tally(tokenizer, _COUNTS)
    for data, fraction, weight in tokenizer.engine.stretches(corpus):
        if len(data) > LONGEST_TEXT_BYTES:
            raise WorkbenchError(
                f"A document runs for over {LONGEST_TEXT_BYTES >> 20} MB with no place where this "
                "tokenizer can cut it. Read lines or paragraphs as the documents."
            )
        if data:
            tally.add(data, weight)
        yield Progress("Measuring", fraction)
    figures: dict[str, Any] = {key: formula(tally) for key, formula in _FORMULAS.items()}
    return Metrics(**asdict(tally.evaluation) | figures)


def renyi_efficiency(usage: Int64s) -> float | None:
    """Return how evenly the ids are used, from 0 to 1, or None if that has no meaning.

    `usage` has a count for every id of the vocabulary, also for those that never occur.

    >>> [round(renyi_efficiency(np.array(it)), 3) for it in ([5, 5, 5, 5], [5, 5, 0, 0], [9, 0])]
    [1.0, 0.5, 0.0]
    """
    if len(usage) < 2 or not usage.any():
        return None
    collision = np.sum((usage[usage > 0] / usage.sum()) ** RENYI_POWER)
    return abs(float(np.log2(collision) / ((1 - RENYI_POWER) * np.log2(len(usage)))))


def flags_explained(measured: Iterable[Evaluation]) -> str:
    """Return the meaning of each flag that any of the results carries."""
    return explained(*(each.flag for each in measured))


def evaluation_table(result: Evaluation) -> Table:
    """Return every figure of an evaluation, or of all metrics, that applies to its text."""
    figures = {
        key: _ALL[key].figure(value, result.flag) if key in _ALL else value
        for key, value in asdict(result).items()
    }
    return figure_list("Evaluation", figures)


def breakdown_table(cost: Metrics) -> Table:
    """Return the shares of the tokens that come from pre-tokens and from each kind of cut."""
    parts = [(metric, getattr(cost, key)) for key, metric in BREAKDOWN.items()]
    columns = [Column("source", "Tokens come from"), Column("share", "Share", SHARE)]
    rows = [(it.label, count / max(cost.tokens, 1)) for it, count in parts]
    meanings = [f"{counted(count, 'token')}. {it.description}" for it, count in parts]
    return Table("Cost breakdown", columns, rows, describe=meanings.__getitem__)
