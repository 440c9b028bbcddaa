"""Every figure of a tokenizer on a text. Unlike a count of tokens, they need the text in order."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.metrics.evaluation import Evaluation
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s
from workbench.base.wording import percentage
from workbench.reports.flags import explained, flagged
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END, Block, to_marked_text
from workbench.text.totals import Meter
from workbench.text.unicode import code_points
from workbench.tokenizer.fidelity import Fidelity
from workbench.tokenizer.foreign import LONGEST_TEXT_BYTES
from workbench.tokenizer.stretches import stretches
from workbench.tokenizer.tokenizer import Tokenizer

RENYI_POWER = 2.5


@dataclass(frozen=True)
class Metrics(Evaluation):
    """Shares are from 0 to 1."""

    split_words: float | None
    renyi_efficiency: float | None
    vocabulary_used: float
    unknown_share: float
    byte_fallback: float
    round_trip: float
    """Of the lines that are not empty, each without its line end."""
    line_breaks_survive: bool | None
    """None if the text has no line breaks."""
    lost: float
    """Of the characters, apart from whitespace, letter case and Unicode form."""
    words_made: int
    cuts_between_characters: int
    cuts_inside_characters: int
    """The last three add up to the tokens."""


def flags_explained(measured: Iterable[Evaluation]) -> str:
    return explained(*(each.flag for each in measured))


@dataclass(frozen=True)
class Metric:
    label: str
    description: str
    spelling: Callable[[float], str]
    is_cost: bool = False
    """Whether losing text improves it."""

    def text(self, value: float | None, flag: str) -> str:
        return "–" if value is None else flagged(self.spelling(value), flag * self.is_cost)


_COUNT, _RATIO = "{:,}".format, "{:.3f}".format

METRICS = {
    "tokens": Metric("Tokens", "How many the whole text takes. Lower is better.", _COUNT, True),
    "bytes_per_token": Metric(
        "Bytes per token", "How much text one token covers. Higher is better.", _RATIO, True
    ),
    "tokens_per_word": Metric(
        "Tokens per word", "Words are what spaces separate. Lower is better.", _RATIO, True
    ),
    "split_words": Metric(
        "Split words", "The share of words that take two tokens or more.", percentage, True
    ),
    "renyi_efficiency": Metric(
        "Rényi efficiency", "How evenly the vocabulary is used, from 0 to 1.", _RATIO, True
    ),
    "vocabulary_used": Metric("Vocabulary used", "The share of ids that occur.", percentage),
    "unknown_share": Metric(
        "Unknown", "The share of tokens that stand for text which cannot be spelled.", percentage
    ),
    "byte_fallback": Metric(
        "Byte fallback", "The share of tokens that spell a byte of a rare character.", percentage
    ),
    "round_trip": Metric(
        "Round trip", "The share of lines that decode exactly, their ends aside.", percentage
    ),
    "line_breaks_survive": Metric(
        "Line breaks survive",
        "Whether decoding gives the line breaks back.",
        lambda it: "yes" if it else "no",
    ),
    "lost": Metric(
        "Text lost",
        "The share of characters that decoding does not give back, spacing and case aside.",
        percentage,
    ),
}
BREAKDOWN = {
    "words_made": Metric(
        "Words of the split", "No token spans two, so no vocabulary can need fewer.", _COUNT, True
    ),
    "cuts_between_characters": Metric(
        "Cuts between characters", "The vocabulary lacks the word as a whole.", _COUNT, True
    ),
    "cuts_inside_characters": Metric(
        "Cuts inside characters", "The vocabulary lacks even the character.", _COUNT, True
    ),
}


def measure_all(tokenizer: Tokenizer, corpus: Iterable[Block]) -> Job[Metrics]:
    tally = _Tally(tokenizer)
    for data, fraction, weight in stretches(tokenizer, corpus):
        if len(data) > LONGEST_TEXT_BYTES:
            raise WorkbenchError(
                f"A document runs for over {LONGEST_TEXT_BYTES >> 20} MB with no place where this "
                "tokenizer can cut it. Read lines or paragraphs as the documents."
            )
        if data:
            tally.add(data, weight)
        yield Progress("Measuring", fraction)
    return tally.metrics()


class _Tally:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._meter = Meter()
        self._usage = np.zeros(tokenizer.vocab_size, np.int64)
        self._sums: Counter[str] = Counter()
        self._fidelity = Fidelity(tokenizer)
        self._is_last_line_exact = self._is_begun_line_exact = True

    def add(self, data: bytes, weight: int) -> None:
        ids, offsets, words_made = self._tokenizer.place_documents(data)
        times = np.bincount(ids.values, minlength=len(self._usage))
        used = np.flatnonzero(times).astype(np.int32)
        self._usage += weight * times
        self._meter.add(data, weight)
        spelled = self._tokenizer.spell(used).data
        first_bytes = np.append(spelled.values, 0)[spelled.bounds[:-1]]
        starts_inside = (first_bytes & 0xC0 == 0x80) & (spelled.lengths > 0)
        # Some libraries give the space that they put before a word the place of its first letter.
        has_text = np.zeros(len(times), np.bool)
        has_text[used] = spelled.sums(spelled.values != ord(" ")) > 0
        sums = {
            "words_made": words_made,
            "inside": times[used[starts_inside]].sum(),
            "split": _split_words(to_marked_text(data), offsets, has_text[ids.values]),
        }
        self._sums.update({name: weight * int(count) for name, count in sums.items()})
        self._judge_lines(data, weight, is_exact=self._fidelity.add(data, ids, weight))

    def metrics(self) -> Metrics:
        tokenizer, usage, sums = self._tokenizer, self._usage, self._sums
        totals, tokens = self._meter.totals, int(usage.sum())
        unknown = 0 if tokenizer.unknown_id is None else int(usage[tokenizer.unknown_id])
        return Metrics(
            **asdict(Evaluation.of(totals, tokens, unknown, self._fidelity.flag)),
            split_words=sums["split"] / totals.words if totals.has_spaces else None,
            renyi_efficiency=renyi_efficiency(usage),
            vocabulary_used=int(np.count_nonzero(usage)) / len(usage),
            unknown_share=unknown / max(tokens, 1),
            byte_fallback=int(usage[tokenizer.byte_ids].sum()) / max(tokens, 1),
            round_trip=sums["exact"] / sums["lines"] if sums["lines"] else 1.0,
            line_breaks_survive=self._fidelity.line_breaks_survive,
            lost=self._fidelity.lost,
            words_made=sums["words_made"],
            cuts_between_characters=tokens - sums["words_made"] - sums["inside"],
            cuts_inside_characters=sums["inside"],
        )

    def _judge_lines(self, data: bytes, weight: int, *, is_exact: bool) -> None:
        """Lines are encoded by themselves, unless their documents have decoded exactly."""
        if weight < 0:
            # The last line goes on in the next stretch, and is judged again with its rest.
            self._is_begun_line_exact = self._is_last_line_exact
            self._sums.update(lines=weight, exact=weight * self._is_last_line_exact)
            return
        text = data.replace(b"\r\n", b"\n").replace(DOCUMENT_END, b"\n")
        if not (lines := list(filter(None, text.split(b"\n")))):
            return
        decoded = lines
        if not is_exact:
            ids = self._tokenizer.encode_documents(DOCUMENT_END.join([*lines, b""]))
            decoded = self._tokenizer.decode_documents(ids)
        verdicts = list(map(bytes.__eq__, lines, decoded))
        verdicts[0] &= self._is_begun_line_exact
        self._is_begun_line_exact, self._is_last_line_exact = True, verdicts[-1]
        self._sums.update(lines=weight * len(lines), exact=weight * sum(verdicts))


def renyi_efficiency(usage: Int64s) -> float | None:
    """`usage` has a count for every id of the vocabulary."""
    if len(usage) < 2 or not usage.any():
        return None
    collision = np.sum((usage[usage > 0] / usage.sum()) ** RENYI_POWER)
    return abs(float(np.log2(collision) / ((1 - RENYI_POWER) * np.log2(len(usage)))))


def _split_words(text: str, offsets: Int64s, counts: NDArray[np.bool]) -> int:
    """How many whitespace-separated words have their characters in more than one token."""
    in_word = ~scanner.separates_words(code_points(text))
    starts, ends = np.flatnonzero(np.diff(in_word, prepend=False, append=False)).reshape(-1, 2).T
    counts = counts & (offsets[:, 0] < offsets[:, 1])
    first, after = (np.sort(column[counts], kind="stable") for column in offsets.T)
    return int(np.count_nonzero(first.searchsorted(ends) - after.searchsorted(starts, "right") > 1))
