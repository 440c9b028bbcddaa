"""Optional changes to text before it is split, and the way back to the original."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, Self, cast

import numpy as np
import regex
from msgspec import Struct

from workbench.base.kernels import Int64s
from workbench.text import unicode
from workbench.text.blocks import MARKER_CHARACTERS

# Marks, and the vowels and final consonants of Hangul syllables.
_COMBINING = regex.compile(r"[\p{M}\u1160-\u11ff]")


class UnicodeForm(Struct, frozen=True, tag="unicode-form"):
    """Bring text into one of Unicode's normal forms."""

    form: Literal["NFC", "NFD", "NFKC", "NFKD"]


class StripMarks(Struct, frozen=True, tag="strip-marks"):
    """Remove nonspacing marks, such as the accents of decomposed letters."""


class Lowercase(Struct, frozen=True, tag="lowercase"):
    """Replace each capital by its small letter."""


class Replace(Struct, frozen=True, tag="replace"):
    """Replace one character by a text."""

    old: str
    new: str


NormalizerStep = UnicodeForm | StripMarks | Lowercase | Replace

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
        form = next((name for step, name in forms.items() if step in self.steps), None)
        return NormalizerOptions(form, Lowercase() in self.steps, StripMarks() in self.steps)

    def apply(self, text: str) -> str:
        """Return the normalized text."""
        for step in self.steps:
            match step:
                case UnicodeForm(form):
                    text = _to_normal_form(form, text)
                case StripMarks():
                    text = unicode.without_nonspacing_marks(text)
                case Lowercase():
                    text = unicode.lowercase(text)
                case Replace(old, new):
                    text = text.replace(old, new)
        return text

    def sources(self, text: str) -> Int64s:
        """Return the (start, end) in `text` that each character of `apply(text)` comes from."""
        if text.isascii() or self.apply(text) == text:
            return np.column_stack([np.arange(len(text)), np.arange(1, len(text) + 1)])
        spans: list[tuple[int, int]] = []
        for start, end in _clusters(text, "NFKD" if self.options.form == "nfkc" else "NFD"):
            cluster = text[start:end]
            normalized = _apply_to_cluster(self, cluster)
            if normalized == cluster:
                spans += [(index, index + 1) for index in range(start, end)]
            else:
                spans += [(start, end)] * len(normalized)
        return np.array(spans, np.int64).reshape(-1, 2)


_apply_to_cluster = lru_cache(maxsize=1 << 14)(Normalizer.apply)


def _to_normal_form(name: str, text: str) -> str:
    if text.isascii():
        return text
    # Unicode never changes how a known character normalises, so any Python will do for those.
    form = cast(Literal["NFC", "NFD", "NFKC", "NFKD"], name)
    parts, start = [], 0
    for position in unicode.positions_unknown_to_normalization(text):
        parts += [unicodedata.normalize(form, text[start:position]), text[position]]
        start = position + 1
    return "".join([*parts, unicodedata.normalize(form, text[start:])])


def _clusters(text: str, decomposition: str) -> Iterator[tuple[int, int]]:
    """Cut `text` into the stretches that normalise independently of each other."""
    start = 0
    for index in range(1, len(text)):
        if text[index - 1] in MARKER_CHARACTERS or not _combines(text[index], decomposition):
            yield start, index
            start = index
    yield start, len(text)


@lru_cache(maxsize=1 << 14)
def _combines(character: str, decomposition: str) -> bool:
    decomposed = unicode.as_unicode_16(_to_normal_form(decomposition, character))
    return _COMBINING.match(decomposed) is not None
