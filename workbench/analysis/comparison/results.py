"""Results hold the measurements of some tokenizers on some texts, and say which is better."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from workbench.analysis.comparison import bootstrap
from workbench.analysis.comparison.bootstrap import Interval
from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Measurement, Text, measure
from workbench.analysis.languages.tax import CONTEXT, FAIR_PREMIUM, PREMIUM, Tax
from workbench.analysis.metrics.catalogue import METRICS, Metric
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.kernels import Floats
from workbench.base.wording import percentage
from workbench.reports.flags import LOSSY, SEEN
from workbench.reports.units import Figure, Value
from workbench.tokenizer.tokenizer import Tokenizer

ALL = "All"
Subject = Text | None
"""One text, or None for all texts together."""

_OF_LANGUAGES = {"premium": PREMIUM, "context_share": CONTEXT}
_RATIOS = {
    "bytes_per_token": ("bytes", "tokens"),
    "tokens_per_word": ("tokens", "words"),
    "split_words": ("split", "words"),
    "unknown_share": ("unknown", "tokens"),
    "byte_fallback": ("fallback", "tokens"),
    "round_trip": ("same_lines", "lines"),
}
"""The metrics that divide one count by another, and so have an interval and a pooled value."""


class Difference(NamedTuple):
    """How many more tokens one tokenizer takes than another, as a share of the other's."""

    share: float
    interval: Interval | None
    loss: str
    """Words that say which of the two loses text, if either does. The share then misleads."""

    @property
    def is_real(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]

    def against(self, other: str) -> str:
        """Return the difference as the end of a sentence, such as “2.0% fewer tokens than B”."""
        amount = (
            f"{percentage(abs(self.share))} {'more' if self.share > 0 else 'fewer'} tokens than"
        )
        phrase = f"{amount if self.share else 'as many tokens as'} {other}"
        if self.interval is None:
            return phrase
        low, high = sorted(it * (1 if self.share > 0 else -1) for it in self.interval)
        return f"{phrase} (95% interval: {low:.1%} to {high:.1%})".replace(": -", ": −")


@dataclass(frozen=True)
class Results:
    """The measurements of entries on texts. One that is missing gives figures of None."""

    entries: Sequence[Entry] = ()
    texts: Sequence[Text] = ()
    reference: Text | None = None
    """The language whose premium is 1, if the texts are parallel."""
    baseline: Entry | None = None
    measured: dict[Entry, dict[str, Measurement]] = field(default_factory=dict, repr=False)
    """The measurements by entry and by the text's key. Several results may share them."""

    def fill(self) -> Job[None]:
        """Measure or recall what is missing. One entry that fails does not hold up the others."""
        failures = []
        for done, entry in enumerate(self.entries):
            try:
                yield from self._fill_row(entry, done)
            except WorkbenchError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _fill_row(self, entry: Entry, done: int) -> Job[None]:
        load, row = cache(entry.load), self.measured.setdefault(entry, {})
        for at, text in enumerate(self.texts):
            if text.key not in row:
                progress = Progress("Measuring", (done + at / len(self.texts)) / len(self.entries))
                yield progress
                key, work = f"{entry.size} {text.key}", partial(_measured, load, text)
                recalling = entry.remember(key, work, Measurement.from_json)
                found = yield from relabelled(recalling, progress)
                # Nearly every view needs these, and a view must not wait for them.
                for name in _RATIOS["bytes_per_token"]:
                    found.resampled(name)
                row[text.key] = found

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that apply to the texts, by their keys."""
        return METRICS | (_OF_LANGUAGES if self.reference else {})

    @property
    def cells_measured(self) -> int:
        """How many measurements there are, including those that only other results show."""
        return sum(map(len, [*self.measured.values()]))

    @property
    def subjects(self) -> list[Subject]:
        """The columns: each text, and then all together if there are several."""
        return [*self.texts, *[None] * (len(self.texts) > 1)]

    def of(self, entry: Entry, subject: Subject) -> list[Measurement]:
        """Return the measurements that a cell pools, or none if any is missing."""
        row, texts = self.measured.get(entry, {}), [subject] if subject else self.texts
        found = [row[text.key] for text in texts if text.key in row]
        return found if len(found) == len(texts) else []

    def flag(self, entry: Entry, subject: Subject, metric: str = "tokens") -> str:
        """Return a cell's flag for lost text. A premium also has that of its reference."""
        texts = [subject, *[self.reference] * (metric in _OF_LANGUAGES)]
        return max((it.metrics.flag for text in texts for it in self.of(entry, text)), default="")

    def value(self, entry: Entry, subject: Subject, metric: str) -> Value:
        """Return a cell's value, or None if it is missing or does not apply."""
        own = self.of(entry, subject)
        if metric in _OF_LANGUAGES:
            unit = _total(self.of(entry, self.reference), "tokens") * len(own)
            pair = (_total(own, "tokens"), unit)[:: 1 if metric == "premium" else -1]
            return pair[0] / pair[1] if all(pair) else None
        values: list[Value] = [getattr(it.metrics, metric) for it in own]
        if len(own) == 1:
            return values[0]
        if own and metric == "tokens":
            return _total(own, "tokens")
        if metric not in _RATIOS or None in values:
            return None
        above, below = (_total(own, it) for it in _RATIOS[metric])
        return above / below if below else None

    def interval(self, entry: Entry, subject: Subject, metric: str) -> Interval | None:
        """Return the 95% interval of a cell that is a ratio of counts."""
        own = self.of(entry, subject)
        if self.value(entry, subject, metric) is None:
            return None
        if metric in _OF_LANGUAGES:
            unit = _resampled(self.of(entry, self.reference), "tokens") * len(own)
            pair = (_resampled(own, "tokens"), unit)[:: 1 if metric == "premium" else -1]
            return bootstrap.interval(pair[0], pair[1])
        if metric not in _RATIOS:
            return None
        above, below = (_resampled(own, it) for it in _RATIOS[metric])
        return bootstrap.interval(above, below)

    def ranked(self, subject: Subject, metric: str) -> list[tuple[float, Entry]]:
        """Return the entries that keep the text, the best first. A lower number is better."""
        sign = -1 if self.metrics[metric].better == "higher" else 1
        kept = (it for it in self.entries if self.flag(it, subject, metric) != LOSSY)
        values = ((self.value(it, subject, metric), it) for it in kept)
        pairs = [(sign * float(value), it) for value, it in values if value is not None]
        return sorted(pairs, key=lambda pair: pair[0])

    def best(self, subject: Subject, metric: str) -> list[Entry]:
        """Return the winners of a column."""
        return self.winners(self.ranked(subject, metric), metric)

    def winners(self, ranked: Sequence[tuple[float, Entry]], metric: str) -> list[Entry]:
        """Return the first of a ranking, and its equals. There are none if all entries tie."""
        first = [entry for value, entry in ranked if value == ranked[0][0]]
        return first if self.metrics[metric].better and len(first) < len(self.entries) else []

    def figure(self, entry: Entry, subject: Subject, metric: str) -> Figure:
        """Return a cell as it is shown, with its flags and half the width of its interval."""
        shown, flag = self.metrics[metric], self.flag(entry, subject, metric)
        ends = self.interval(entry, subject, metric)
        figure = shown.figure(self.value(entry, subject, metric), flag)
        return figure._replace(
            flag=figure.flag + SEEN * self.is_seen(entry, subject),
            margin=ends and (ends[1] - ends[0]) / 2,
            instead="loses text" * (flag == LOSSY and shown.is_cost),
        )

    def is_seen(self, entry: Entry, subject: Subject) -> bool:
        """Return whether the entry was trained on the text, or on any of all texts."""
        return any(map(entry.has_seen, [subject] if subject else self.texts))

    def difference(self, entry: Entry, subject: Subject, other: Entry | None) -> Difference | None:
        """Compare the tokens of two entries on the same draws of passages."""
        own, theirs = self.of(entry, subject), self.of(other, subject) if other else []
        if not (own and other and _total(theirs, "tokens")):
            return None
        ends = bootstrap.interval(_resampled(own, "tokens"), _resampled(theirs, "tokens"))
        losses = {other: "other loses text"} | {entry: "loses text"}
        return Difference(
            _total(own, "tokens") / _total(theirs, "tokens") - 1,
            ends and (ends[0] - 1, ends[1] - 1),
            next(
                (
                    words
                    for it, words in reversed(losses.items())
                    if self.flag(it, subject) == LOSSY
                ),
                "",
            ),
        )

    def verdict(self, subject: Subject) -> str:
        """Say which entry takes the fewest tokens, and whether its lead could be chance."""
        ranked = [entry for _, entry in self.ranked(subject, "tokens")]
        lead = self.difference(ranked[0], subject, ranked[1]) if ranked[1:] else None
        if lead is None:
            return ""
        where = subject.name if subject else "all texts"
        finding = "The lead is real." if lead.is_real else "The lead may be chance."
        if lead.interval is None:
            finding = "The text has too few passages to tell whether that is chance."
        if self.is_seen(ranked[0], subject):
            finding = "But it was trained on this text, so test it on other text."
        against = lead.against(f"the next best, {ranked[1].name}")
        return f"On {where}, {ranked[0].name} takes {against}. {finding}"

    def tax(self, entry: Entry) -> Tax | None:
        """Return an entry's cost in each language, once all are measured."""
        own = self.of(entry, None)
        if not (own and self.reference):
            return None
        metrics = {str(text.language): it.metrics for text, it in zip(self.texts, own, strict=True)}
        return Tax.of(metrics, str(self.reference.language))

    def dearer_reference(self, entry: Entry) -> str:
        """Warn if an entry's premiums are low only because it makes the reference language dear."""
        cheapest = self.best(self.reference, "tokens") if self.reference else []
        found = self.difference(entry, self.reference, cheapest[0]) if cheapest else None
        if not (found and self.reference and 1 + found.share > FAIR_PREMIUM):
            return ""
        return (
            f"{self.reference.name} takes {found.share:.0%} more tokens than under "
            f"“{cheapest[0].name}”, which by itself lowers the premiums."
        )

    def only(self, entries: Sequence[Entry]) -> "Results":
        """Return the results of some entries, in their order. The baseline stays."""
        return replace(self, entries=entries)


def _measured(load: Callable[[], Tokenizer], text: Text) -> Job[object]:
    return (yield from measure(load(), text)).as_json()


def _total(measurements: Sequence[Measurement], name: str) -> int:
    return sum(it.total(name) for it in measurements)


def _resampled(measurements: Sequence[Measurement], name: str) -> Floats:
    return sum((it.resampled(name) for it in measurements), np.zeros(bootstrap.DRAWS))
