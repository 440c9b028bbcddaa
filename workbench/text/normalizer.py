"""Optional changes to text before it is split, and the way back to the original."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

import numpy as np
import regex

from workbench.base.kernels import Int64s
from workbench.text import unicode
from workbench.text.blocks import MARKER_CHARACTERS

RECENT_FORMS = {"\u32ff": "令和", "\U0001f16c": "MR"}
"""Only newer tables have these NFKC forms. Replaced first, they come out alike in every library."""

# Marks, and the vowels and final consonants of Hangul syllables.
_COMBINING = regex.compile(r"[\p{M}\u1160-\u11ff]")


@dataclass(frozen=True)
class Normalizer:
    form: str | None = None
    """`nfc`, `nfkc` or none."""
    lowercase: bool = False
    strip_accents: bool = False

    @property
    def steps(self) -> list[str]:
        """Recent characters, normal forms, `strip` and `lowercase`, in the order they apply."""
        steps = [*RECENT_FORMS] if self.form == "nfkc" else []
        if self.strip_accents:
            steps += ["NFKD" if self.form == "nfkc" else "NFD", "strip"]
        if self.form:
            steps.append(self.form.upper())
        if self.lowercase:
            steps.append("lowercase")
        return steps

    def apply(self, text: str) -> str:
        for step in self.steps:
            if step == "lowercase":
                text = unicode.lowercase(text)
            elif step in RECENT_FORMS:
                text = text.replace(step, RECENT_FORMS[step])
            elif step == "strip":
                text = unicode.without_nonspacing_marks(text)
            else:
                text = _to_normal_form(step, text)
        return text

    def sources(self, text: str) -> Int64s:
        """For each character of `apply(text)`, the (start, end) in `text` that it comes from."""
        if text.isascii() or self.apply(text) == text:
            return np.column_stack([np.arange(len(text)), np.arange(1, len(text) + 1)])
        spans: list[tuple[int, int]] = []
        for start, end in _clusters(text, "NFKD" if self.form == "nfkc" else "NFD"):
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
