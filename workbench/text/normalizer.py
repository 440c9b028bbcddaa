"""A normalizer is the steps that change text before it is split."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from workbench.base.kernels import Int64s
from workbench.text import clusters, normal_forms
from workbench.text.blocks import DROPPED
from workbench.text.normalizer_steps import (
    BertNormalizer,
    Lowercase,
    NormalizerStep,
    Replace,
    StripAccents,
    StripMarks,
    UnicodeForm,
)
from workbench.text.traced import Text

RECENT_FORMS = (Replace("\u32ff", "令和"), Replace("\U0001f16c", "MR"))
"""Only newer tables have these NFKC forms. Replaced first, they come out alike in every library."""


class NormalizerOptions(NamedTuple):
    """What a user chooses, from which the steps follow."""

    form: str | None = None
    """`nfc`, `nfkc` or none."""
    lowercase: bool = False
    strip_accents: bool = False


@dataclass(frozen=True)
class Normalizer:
    """Applies its steps in order.

    >>> Normalizer.of("nfkc", lowercase=True, strip_accents=True).apply("Café ﬁn")
    'cafe fin'
    """

    steps: tuple[NormalizerStep, ...] = ()

    @classmethod
    def of(
        cls, form: str | None = None, lowercase: bool = False, strip_accents: bool = False
    ) -> Self:
        """Return the normalizer that the training options of these names ask for."""
        steps: list[NormalizerStep] = [*RECENT_FORMS] if form == "nfkc" else []
        if strip_accents:
            steps += [UnicodeForm("NFKD" if form == "nfkc" else "NFD"), StripMarks()]
        if form:
            steps.append(UnicodeForm("NFKC" if form == "nfkc" else "NFC"))
        return cls((*steps, *[Lowercase()] * lowercase))

    @property
    def options(self) -> NormalizerOptions:
        """The arguments of `of` that come nearest to these steps."""
        forms = {UnicodeForm("NFC"): "nfc", UnicodeForm("NFKC"): "nfkc"}
        berts = [step for step in self.steps if isinstance(step, BertNormalizer)]
        return NormalizerOptions(
            next((name for step, name in forms.items() if step in self.steps), None),
            Lowercase() in self.steps or any(it.lowercase for it in berts),
            bool({StripMarks(), StripAccents()} & {*self.steps})
            or any(it.strips_accents for it in berts),
        )

    @property
    def is_of_options(self) -> bool:
        """Whether the training options give just these steps."""
        return self == self.of(*self.options)

    def run(self, text: Text) -> Text:
        """Apply the steps to each stretch of a text with markers."""
        for step in self.steps:
            text = step.apply(text)
        return text

    def apply(self, text: str) -> str:
        """Return one text normalized."""
        return self.run(Text(text.encode())).data.replace(DROPPED, b"").decode()

    def changed_clusters(self, data: bytes) -> tuple[Int64s, Int64s]:
        """Return the starts and ends of the clusters, such as é in two parts, that it changes."""
        classes = normal_forms.classes("NFKC" if self.options.form == "nfkc" else "NFC")
        starts, ends = clusters.find(data, classes)
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        changed = [at for at, (start, end) in enumerate(spans) if _changes(self, data[start:end])]
        return starts[changed], ends[changed]


@lru_cache(maxsize=1 << 14)
def _changes(normalizer: Normalizer, cluster: bytes) -> bool:
    return normalizer.run(Text(cluster)).data != cluster
