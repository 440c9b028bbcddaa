"""Measuring how much of a text decoding gives back."""

import unicodedata
from collections import Counter

import numpy as np

from workbench.reports.flags import INEXACT, flag_of_loss
from workbench.text import scanner
from workbench.text.blocks import DOCUMENT_END
from workbench.text.ragged import Ragged
from workbench.text.unicode import CodePoints, code_points
from workbench.tokenizer.engine import Engine


class Fidelity:
    """Adds up what decoding loses or changes, over blocks of whole documents."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_exact = True
        self._characters = self._line_breaks = self._extra_line_breaks = 0
        self._missing = Counter[int]()
        """How many more of each code point the text has than decoding gives."""

    @property
    def lost(self) -> float:
        """The share of characters that are lost, ignoring whitespace, case and Unicode form."""
        return (+self._missing).total() / max(self._characters, 1)

    @property
    def line_breaks_survive(self) -> bool | None:
        """Whether decoding gives the line breaks back, or None if the text has none."""
        return self._extra_line_breaks == 0 if self._line_breaks else None

    @property
    def flag(self) -> str:
        """The sign that goes with figures of cost on this text."""
        return max(flag_of_loss(self.lost), "" if self._is_exact else INEXACT)

    def add(self, data: bytes, ids: Ragged, weight: int = 1) -> bool:
        """Count documents with their ids, and return whether they all decode exactly."""
        engine, documents = self._engine, data.split(DOCUMENT_END)[:-1]
        decoded = engine.decode_documents(ids)
        given = _characters(documents)
        self._characters += weight * len(given)
        self._line_breaks += weight * data.count(b"\n")
        if decoded == documents:
            return True
        self._is_exact = self._is_exact and weight < 0
        self._extra_line_breaks += weight * (b"".join(decoded).count(b"\n") - data.count(b"\n"))
        if not (is_known := ids.values != engine.vocabulary.unknown_id).all():
            decoded = engine.decode_documents(ids.keeping(is_known))
        for codes, factor in ((given, weight), (_characters(decoded), -weight)):
            distinct, counts = np.unique(codes, return_counts=True)
            self._missing.update(
                dict(zip(distinct.tolist(), (factor * counts).tolist(), strict=True))
            )
        return False


def flag_on_sample(engine: Engine, sample: bytes, has_unknown: bool) -> str:
    """Return the flag for a sample of text. It is encoded only if the tokenizer can lose text."""
    may_lose = engine.may_normalize or engine.spec.pipeline.spaces == "dropped"
    if not (sample and (may_lose or has_unknown)):
        return ""
    fidelity = Fidelity(engine)
    fidelity.add(sample, engine.encode_documents(sample))
    return fidelity.flag


def _characters(documents: list[bytes]) -> CodePoints:
    """Return the characters of the words, in a form that lowercasing and NFKC do not change."""
    text = b" ".join(documents).decode(errors="ignore")
    codes = code_points(
        unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    )
    return codes[~scanner.separates_words(codes)]
