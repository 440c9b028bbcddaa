"""The tax is what the same text costs in each language. A diagnosis says why, and what helps."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

import numpy as np

from workbench.analysis.metrics.catalogue import METRICS, Metric, Metrics, measure_all
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.wording import listed, percentage
from workbench.corpus.languages import language_name, language_names
from workbench.corpus.parallel import ParallelText
from workbench.reports import units
from workbench.reports.flags import LOSSY, flagged
from workbench.reports.table import Column, Row, Table
from workbench.tokenizer.tokenizer import Tokenizer

PREMIUM = Metric(
    "Premium",
    "How many tokens this language takes for each token of the reference language.",
    units.PREMIUM,
)
CONTEXT = Metric(
    "Context",
    "If a text just fills a context window in the reference language, this much of it fits.",
    units.WHOLE_SHARE,
    better="higher",
)
_TABULATED = {
    "tokens": METRICS["tokens"],
    "premium": PREMIUM,
    "context_share": CONTEXT,
    "lost": METRICS["lost"],
}


@dataclass(frozen=True)
class LanguageCost(Metrics):
    """A language's cost is its metrics, and how its tokens compare with the reference's."""

    premium: float | None
    context_share: float | None
    """Like the premium, this is None if the reference language takes no tokens."""


@dataclass(frozen=True)
class Tax:
    """A tax holds one tokenizer's cost for every language of a parallel text."""

    reference: str
    gini: float
    lossy: list[str]
    """The languages whose figures mislead. So does the Gini coefficient, if there are any."""
    languages: dict[str, LanguageCost]
    """Each language's cost, dearest first. Lossy ones lead, as their true cost is unknown."""

    @classmethod
    def of(cls, measured: Mapping[str, Metrics], reference: str) -> "Tax":
        """Compare each language's metrics with those of the reference language."""
        unit = measured[reference].tokens
        ranked = sorted(measured.items(), key=lambda it: (-it[1].lost * it[1].lossy, -it[1].tokens))
        languages = {
            language: LanguageCost(
                **asdict(each),
                premium=each.tokens / unit if unit else None,
                context_share=unit / each.tokens if unit and each.tokens else None,
            )
            for language, each in ranked
        }
        lossy = [language for language, each in ranked if each.lossy]
        return cls(reference, gini([each.tokens for each in measured.values()]), lossy, languages)

    def flag(self, language: str) -> str:
        """Return the flag of a language's premium, which misleads if either of its counts does."""
        return max(self.languages[language].flag, self.languages[self.reference].flag)

    @property
    def warning(self) -> str:
        """A sentence that names the lossy languages. Empty if there are none."""
        names = listed(language_names(self.lossy).values(), most=8)
        return f"Figures are too low where the tokenizer loses text: in {names}." * bool(names)

    @property
    def gini_text(self) -> str:
        """The Gini coefficient as it is shown, with the gravest flag of any language."""
        return flagged(f"{self.gini:.3f}", max(each.flag for each in self.languages.values()))


def tax_table(tax: Tax, names: Mapping[str, str]) -> Table:
    """Return a row for each language, in the order and under the names that `names` gives."""

    def row(language: str) -> Row:
        cost, flag = tax.languages[language], tax.flag(language)
        figures = (it.figure(getattr(cost, key), flag) for key, it in _TABULATED.items())
        return names[language], *figures, flag == LOSSY

    columns = [Column(key, it.label, it.unit, it.description) for key, it in _TABULATED.items()]
    columns = [Column("language", "Language"), *columns, Column("lossy", "Lossy", units.YES_NO)]
    return Table("Cost by language", columns, [*map(row, names)])


def gini(costs: Collection[int]) -> float:
    """Return how unequal the costs are: 0 if all are the same, and always below 1.

    >>> gini([7, 7, 7]), gini([1, 3]), gini([0, 0, 0, 8])
    (0.0, 0.25, 0.75)
    """
    each = np.array(list(costs), np.float64)
    differences = np.abs(each[:, None] - each).sum()
    return float(differences / (2 * len(each) * each.sum())) if each.any() else 0.0


def measure_tax(tokenizer: Tokenizer, text: ParallelText, reference: str | None) -> Job[Tax]:
    """Measure every language. Without a reference it is English, or else the first language."""
    language = text.usual_reference if reference is None else text.language(reference)
    measured = {}
    for done, key in enumerate(text.texts):
        progress = Progress("Measuring the languages", done / len(text.texts))
        measured[key] = yield from relabelled(measure_all(tokenizer, text.sentences(key)), progress)
    return Tax.of(measured, language)


FAIR_PREMIUM = 1.25
"""The highest premium that needs no remedy. Translations differ in length by about this much."""
_HIGH_FLOOR = 1.5
_CHARACTER_BYTES = 3


class Diagnosis(NamedTuple):
    """A diagnosis has a cause and advice as sentences, and the remedy to offer, if any."""

    cause: str
    advice: str
    remedy: Literal["extend", "parity"] | None


def diagnose(tax: Tax, language: str, *, is_extendable: bool) -> Diagnosis:
    """Find the main cause of a language's premium, and the remedy that addresses it."""
    cost, unit = tax.languages[language], tax.languages[tax.reference]
    reference = language_name(tax.reference)
    if cost.lossy:
        return Diagnosis(
            f"Its figures mislead: {percentage(cost.lost)} of its text is lost, and "
            f"{percentage(cost.unknown_share)} of its tokens are unknown.",
            "Train a parity-aware byte-level BPE, which loses nothing.",
            "parity",
        )
    if language == tax.reference:
        return Diagnosis("The others are measured against it.", "", None)
    if unit.lossy or cost.premium is None:
        return Diagnosis(f"{reference} is measured wrongly.", "Choose another reference.", None)
    if cost.premium <= FAIR_PREMIUM:
        more = round(100 * (cost.premium - 1))
        amount = f"{abs(more)}% {'more' if more > 0 else 'fewer'} tokens than"
        cause = f"It takes {amount if more else 'as many tokens as'} {reference}."
        return Diagnosis(cause, "That needs no remedy.", None)
    # Longer tokens may end inside a character too, but then they hold whole ones.
    is_in_bytes = cost.bytes < _CHARACTER_BYTES * cost.tokens
    if is_in_bytes and cost.cuts_inside_characters > cost.cuts_between_characters:
        cause = "The vocabulary lacks its characters, which are cut into bytes."
    else:
        cause = "The vocabulary lacks its words, which are cut into pieces."
    if (floor := cost.words_made / unit.tokens) >= _HIGH_FLOOR:
        split = (
            f"The pre-tokenizer alone makes it {floor:.1f}× as costly, and extending cannot "
            "change that."
        )
        return Diagnosis(
            split if 2 * cost.words_made > cost.tokens else f"{cause} {split}",
            "Train a parity-aware BPE with the default pre-tokenizer.",
            "parity",
        )
    if is_extendable:
        return Diagnosis(cause, "Extend it on text in this language: every old id stays.", "extend")
    return Diagnosis(cause, "It cannot be extended, so train a parity-aware BPE.", "parity")
