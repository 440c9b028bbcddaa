"""Findings give each language's cost under each tokenizer, as charts and a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from workbench.analysis.languages.tax import CONTEXT, FAIR_PREMIUM, PREMIUM, Tax, tax_table
from workbench.analysis.metrics.catalogue import Metric, Metrics, flags_explained
from workbench.analysis.metrics.curves import SIZE_TITLE, TokenCounts
from workbench.base.jobs import Job
from workbench.base.wording import listed, percentage
from workbench.corpus.languages import language_names
from workbench.corpus.parallel import ParallelText
from workbench.gui.widgets.workers import in_turn
from workbench.project.comparing import Candidate, LanguageComparison
from workbench.project.items import Corpus
from workbench.reports.chart import Bar, Bars, Lines, Series
from workbench.reports.flags import LOSSY
from workbench.reports.table import Table

_SEEN = "It was trained on this very text. Other text will cost more."

Curves = Sequence[Mapping[str, TokenCounts]]


@dataclass(frozen=True)
class Findings:
    """Findings hold what each tokenizer takes for each language of a parallel text."""

    members: Sequence[Corpus]
    text: ParallelText
    names: Mapping[str, str]
    """The name of each language, in alphabetical order."""
    candidates: Sequence[Candidate]
    measured: Sequence[Mapping[str, Metrics]]
    focus: int
    """The place of the tokenizer by which the languages are sorted and explained."""
    reference: str

    @classmethod
    def of(cls, on: LanguageComparison, candidates: Sequence[Candidate], focus: int) -> Job[Self]:
        """Measure the tokenizers, with the text's usual language as the reference."""
        text = yield from on.text()
        measured = yield from in_turn(map(on.metrics, candidates))
        names = dict(sorted(language_names(text.texts).items(), key=lambda item: item[1]))
        return cls(on.members, text, names, candidates, measured, focus, text.usual_reference)

    @cached_property
    def taxes(self) -> list[Tax]:
        """Each tokenizer's costs, relative to the reference language."""
        return [Tax.of(each, self.reference) for each in self.measured]

    @property
    def tax(self) -> Tax:
        """The costs under the tokenizer in focus."""
        return self.taxes[self.focus]

    @property
    def order(self) -> list[str]:
        """The languages in the order of their cost under the tokenizer in focus."""
        return list(self.tax.languages)

    @property
    def note(self) -> str:
        """The note that warns of training text and explains the flags."""
        seen = [it for it in self.candidates if any(map(it.was_trained_on, self.members))]
        names = listed([f"“{each.whole.name}”" for each in seen], most=2)
        warning = f"This text was used to train {names}, which flatters the figures." * bool(seen)
        flags = flags_explained(each for measured in self.measured for each in measured.values())
        return " ".join(filter(None, (warning, flags)))

    def caveat(self, language: str) -> str:
        """Return why a language's premium looks better than it is, or an empty text."""
        (corpus,) = (each for each in self.members if each.language == language)
        is_seen = self.candidates[self.focus].was_trained_on(corpus)
        return " ".join(filter(None, (_SEEN * is_seen, self._dearer_reference)))

    @property
    def _dearer_reference(self) -> str:
        """The warning that premiums are low only because the reference language got dearer."""
        costs = [each[self.reference] for each in self.measured]
        sound = (at for at, cost in enumerate(costs) if not cost.flag)
        best = min(sound, key=lambda at: costs[at].tokens, default=self.focus)
        ratio = costs[self.focus].tokens / max(costs[best].tokens, 1)
        return (
            f"{self.names[self.reference]} takes {ratio - 1:.0%} more tokens than under "
            f"“{self.candidates[best].name}”, which by itself lowers the premiums."
        ) * (ratio > FAIR_PREMIUM)

    def premiums(self) -> Bars:
        """Return the bar chart of each language's premium."""
        title = f"Tokens for each token of {self.names[self.reference]}"
        return self._bars("Premium by language", title, "premium", PREMIUM, 1)

    def contexts(self) -> Bars:
        """Return the bar chart of how much of each language fits a context window."""
        title = f"Text in a context window, % of {self.names[self.reference]}"
        return self._bars("Context by language", title, "context_share", CONTEXT, 100)

    def by_size(self, curves: Curves, language: str) -> Lines:
        """Return the size curves: all languages for the focus, and this one for the others."""
        coloured = [*dict.fromkeys([(self.focus, language), (self.focus, self.reference)])]
        coloured += [(n, language) for n in range(len(self.candidates)) if n != self.focus]
        grey = [(self.focus, key) for key in self.order if (self.focus, key) not in coloured]
        series = []
        for number, key in [*coloured, *grey] if curves else ():
            # A tokenizer has the colour of its bars.
            own = number if key == language else len(self.candidates)
            colour = own if (number, key) in coloured else None
            flag, name = self.measured[number][key].flag, self.names[key]
            name += f": {self.candidates[number].whole.name}" * (len(self.candidates) > 1)
            line = Series(f"{name} {flag}".strip(), *curves[number][key], colour)
            series.append(replace(line, style="dashed") if flag == LOSSY else line)
        grey_lines = f"Grey: the other languages under “{self.candidates[self.focus].whole.name}”."
        note = f"{grey_lines} {self._caption}"
        return Lines("Tokens by size and language", SIZE_TITLE, "Tokens", series, "xy", note=note)

    def table(self) -> Table:
        """Return a row for each language and tokenizer."""
        taxes = [(it.name, tax) for it, tax in zip(self.candidates, self.taxes, strict=True)]
        return tax_table(taxes, {key: self.names[key] for key in self.order})

    @property
    def _caption(self) -> str:
        parts = (f"Measured on “{self.text.name}”.", self.text.notice, self.note)
        return " ".join(filter(None, parts))

    def _bars(self, title: str, axis: str, field: str, metric: Metric, unit: float) -> Bars:
        def bar(tax: Tax, key: str) -> Bar:
            cost = tax.languages[key]
            value, flag = getattr(cost, field), tax.flag(key)
            loss = f"lossy: {percentage(cost.lost)} lost"
            text = loss if cost.lossy else metric.text(value, flag)
            return Bar(value and value * unit, text, misleads=flag == LOSSY)

        series = [
            (f"{candidate.name} (Gini {tax.gini_text})", [bar(tax, key) for key in self.order])
            for candidate, tax in zip(self.candidates, self.taxes, strict=True)
        ]
        names = [self.names[key] for key in self.order]
        return Bars(title, "Language", axis, names, series, unit, self._caption)
