"""What was measured of each language, as plots and as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.analysis.languages.diagnosis import FAIR_PREMIUM
from workbench.analysis.languages.tax import CONTEXT, PREMIUM, Tax
from workbench.analysis.metrics.catalogue import METRICS, Metric, Metrics, flags_explained
from workbench.analysis.metrics.curves import SIZE_TITLE
from workbench.analysis.metrics.measured_curves import TokenCounts
from workbench.base.wording import listed, percentage
from workbench.corpus.parallel import ParallelText
from workbench.gui.widgets.table_model import Column
from workbench.project.corpora import Corpus
from workbench.project.entrants import Entrant
from workbench.reports.chart import Bar, Bars, Lines, Series
from workbench.reports.flags import LOSSY

_COLUMNS = {
    "tokens": (METRICS["tokens"], "† 0,000,000"),
    "premium": (PREMIUM, "† 00.00×"),
    "context_share": (CONTEXT, "† 0000%"),
    "lost": (METRICS["lost"], "Text lost"),
}
_SEEN = "It was trained on this very text. Other text will cost more."

Curves = Sequence[Mapping[str, TokenCounts]]


@dataclass(frozen=True)
class Findings:
    members: Sequence[Corpus]
    text: ParallelText
    names: Mapping[str, str]
    """Of the languages."""
    entrants: Sequence[Entrant]
    measured: Sequence[Mapping[str, Metrics]]
    focus: int
    """The entrant by which the languages are sorted and explained."""
    reference: str

    @cached_property
    def taxes(self) -> list[Tax]:
        return [Tax.of(each, self.reference) for each in self.measured]

    @property
    def order(self) -> list[str]:
        return list(self.taxes[self.focus].languages)

    @property
    def note(self) -> str:
        seen = [it for it in self.entrants if any(map(it.was_trained_on, self.members))]
        names = listed([f"“{each.whole.name}”" for each in seen], most=2)
        warning = f"This text was used to train {names}, which flatters the figures." * bool(seen)
        flags = flags_explained(each for measured in self.measured for each in measured.values())
        return " ".join(filter(None, (warning, flags)))

    def caveat(self, language: str) -> str:
        """Why the focus's premium for it looks better than it is."""
        (corpus,) = (each for each in self.members if each.language == language)
        is_seen = self.entrants[self.focus].was_trained_on(corpus)
        return " ".join(filter(None, (_SEEN * is_seen, self._dearer_reference)))

    @property
    def _dearer_reference(self) -> str:
        """A premium also falls when the reference gets dearer, which is no gain."""
        costs = [each[self.reference] for each in self.measured]
        sound = (at for at, cost in enumerate(costs) if not cost.flag)
        best = min(sound, key=lambda at: costs[at].tokens, default=self.focus)
        ratio = costs[self.focus].tokens / max(costs[best].tokens, 1)
        return (
            f"{self.names[self.reference]} takes {ratio - 1:.0%} more tokens than under "
            f"“{self.entrants[best].name}”, which by itself lowers the premiums."
        ) * (ratio > FAIR_PREMIUM)

    def premiums(self) -> Bars:
        title = f"Tokens for each token of {self.names[self.reference]}"
        return self._bars("Premium by language", title, "premium", PREMIUM, 1)

    def contexts(self) -> Bars:
        title = f"Text in a context window, % of {self.names[self.reference]}"
        return self._bars("Context by language", title, "context_share", CONTEXT, 100)

    def by_size(self, curves: Curves, language: str) -> Lines:
        """The focus has a line for every language, and the other tokenizers for this one."""
        coloured = [*dict.fromkeys([(self.focus, language), (self.focus, self.reference)])]
        coloured += [(n, language) for n in range(len(self.entrants)) if n != self.focus]
        grey = [(self.focus, key) for key in self.order if (self.focus, key) not in coloured]
        series = []
        for number, key in [*coloured, *grey] if curves else ():
            # A tokenizer has the colour of its bars.
            colour = number if key == language else len(self.entrants)
            flag, name = self.measured[number][key].flag, self.names[key]
            name += f": {self.entrants[number].whole.name}" * (len(self.entrants) > 1)
            series.append(
                Series(
                    f"{name} {flag}".strip(),
                    *curves[number][key],
                    colour=colour if (number, key) in coloured else None,
                    style="dashed" if flag == LOSSY else "solid",
                )
            )
        grey_lines = f"Grey: the other languages under “{self.entrants[self.focus].whole.name}”."
        note = f"{grey_lines} {self._caption}"
        return Lines("Tokens by size and language", SIZE_TITLE, "Tokens", series, "xy", note=note)

    def columns(self) -> list[Column]:
        """A row for each language and tokenizer."""
        count = len(self.entrants)
        rows = [(key, number) for key in self.order for number in range(count)]
        is_lossy = [self.taxes[number].flag(key) == LOSSY for key, number in rows]

        def column(field: str, metric: Metric, widest: str) -> Column:
            def value(at: int) -> float | None:
                key, number = rows[at]
                figure: float | None = getattr(self.taxes[number].languages[key], field)
                return figure

            def text(at: int) -> str:
                key, number = rows[at]
                return metric.text(value(at), self.taxes[number].flag(key))

            return Column(metric.label, text, widest, value=value)

        return [
            Column("Language", lambda at: self.names[rows[at][0]]),
            *[Column("Tokenizer", lambda at: self.entrants[rows[at][1]].name)] * (count > 1),
            *(column(field, metric, widest) for field, (metric, widest) in _COLUMNS.items()),
            Column("Lossy", lambda at: "yes" if is_lossy[at] else "no", "Lossy"),
        ]

    @property
    def _caption(self) -> str:
        parts = (f"Measured on “{self.text.name}”.", self.text.notice, self.note)
        return " ".join(filter(None, parts))

    def _bars(self, title: str, axis: str, field: str, metric: Metric, unit: float) -> Bars:
        def bar(tax: Tax, key: str) -> Bar:
            cost = tax.languages[key]
            value, flag = getattr(cost, field), tax.flag(key)
            text = (
                f"lossy: {percentage(cost.lost)} lost" if cost.lossy else metric.text(value, flag)
            )
            return Bar(value and value * unit, text, misleads=flag == LOSSY)

        series = [
            (f"{entrant.name} (Gini {tax.gini_text})", [bar(tax, key) for key in self.order])
            for entrant, tax in zip(self.entrants, self.taxes, strict=True)
        ]
        names = [self.names[key] for key in self.order]
        return Bars(title, "Language", axis, names, series, unit, self._caption)
