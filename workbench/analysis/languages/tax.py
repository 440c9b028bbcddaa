"""What the same text costs in each language."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from workbench.analysis.metrics.catalogue import Metric, Metrics, measure_all
from workbench.base.jobs import Job, Progress, T, relabelled
from workbench.base.wording import listed
from workbench.corpus.languages import language_names
from workbench.corpus.parallel import ParallelText
from workbench.tokenizer.tokenizer import Tokenizer

PREMIUM = Metric(
    "Premium", "Its tokens for each token of the reference language.", "{:.2f}×".format, True
)
CONTEXT = Metric(
    "Context",
    "How much of a text fits a context window that the reference language's version fills.",
    "{:.0%}".format,
    True,
)


@dataclass(frozen=True)
class LanguageCost(Metrics):
    premium: float | None
    context_share: float | None
    """Both are absent if the reference language takes no tokens."""


@dataclass(frozen=True)
class Tax:
    reference: str
    gini: float
    lossy: list[str]
    """The languages whose figures mislead. So does the Gini coefficient, if there are any."""
    languages: dict[str, LanguageCost]
    """The dearest first, and before them the lossy ones, whose true cost is not known."""

    @classmethod
    def of(cls, measured: Mapping[str, Metrics], reference: str) -> "Tax":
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
        """A premium misleads if either of its two counts does."""
        return max(self.languages[language].flag, self.languages[self.reference].flag)

    @property
    def warning(self) -> str:
        names = listed(language_names(self.lossy).values(), most=8)
        return f"Figures are too low where the tokenizer loses text: in {names}." * bool(names)

    @property
    def gini_text(self) -> str:
        return f"{max(each.flag for each in self.languages.values())} {self.gini:.3f}".strip()


def gini(costs: Collection[int]) -> float:
    each = np.array(list(costs), np.float64)
    differences = np.abs(each[:, None] - each).sum()
    return float(differences / (2 * len(each) * each.sum())) if each.any() else 0.0


def measure_tax(tokenizer: Tokenizer, text: ParallelText, reference: str | None) -> Job[Tax]:
    language = text.usual_reference if reference is None else text.language(reference)
    measured = yield from by_language(text, lambda it: measure_all(tokenizer, text.sentences(it)))
    return Tax.of(measured, language)


def by_language(text: ParallelText, measure: Callable[[str], Job[T]]) -> Job[dict[str, T]]:
    results = {}
    for done, language in enumerate(text.texts):
        progress = Progress("Measuring the languages", done / len(text.texts))
        results[language] = yield from relabelled(measure(language), progress)
    return results
