"""A diagnosis says why a language is expensive, and which remedy applies."""

from typing import Literal, NamedTuple

from workbench.analysis.languages.tax import Tax
from workbench.base.wording import percentage
from workbench.corpus.languages import language_name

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
        return Diagnosis(f"It costs about what {reference} does, or less.", "", None)
    # Longer tokens may end inside a character too, but then they hold whole ones.
    is_in_bytes = cost.bytes < _CHARACTER_BYTES * cost.tokens
    if is_in_bytes and cost.cuts_inside_characters > cost.cuts_between_characters:
        cause = "The vocabulary lacks its characters, which are cut into bytes."
    else:
        cause = "The vocabulary lacks its words, which are cut into pieces."
    if (floor := cost.words_made / unit.tokens) >= _HIGH_FLOOR:
        split = f"The split alone makes it {floor:.1f}× as dear, and no extension gets below that."
        return Diagnosis(
            split if 2 * cost.words_made > cost.tokens else f"{cause} {split}",
            "Train a parity-aware BPE with the default split.",
            "parity",
        )
    if is_extendable:
        return Diagnosis(cause, "Extend it on text in this language: every old id stays.", "extend")
    return Diagnosis(cause, "It cannot be extended, so train a parity-aware BPE.", "parity")
