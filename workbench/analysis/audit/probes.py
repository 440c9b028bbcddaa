"""Probes show how a tokenizer splits the kinds of text that often go wrong."""

import unicodedata
from collections import Counter

import numpy as np

from workbench.base.wording import counted
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import COUNT, YES_NO
from workbench.text.blocks import join_documents
from workbench.tokenizer.display import BETWEEN, token_text
from workbench.tokenizer.tokenizer import Tokenizer

_ACCENTED = "café Việt 한국"
_PROBES = {
    "A long number": "1234567",
    **{f"Indent of {width}": f"if x:\n{' ' * width}y" for width in (2, 4, 8)},
    "Indent by tabs": "if x:\n\t\ty",
    "Emoji": "🙂",
    "Emoji with a skin tone": "👍🏽",
    "Joined emoji": "👩\u200d🔬",
    "A flag": "🇹🇷",
    **{form: unicodedata.normalize(form, _ACCENTED) for form in ("NFC", "NFD")},
}
_COLUMNS = [
    Column("probe", "Probe", width="Emoji with a skin tone"),
    Column("tokens", "Tokens", COUNT, width="Tokens"),
    Column("is_exact", "Decodes", YES_NO, "Whether decoding gives the text back."),
    Column("split", "Split", style="tokens"),
]


def probe(tokenizer: Tokenizer) -> Table:
    """Return a row for each probe, with notes on the numbers and on Unicode forms."""
    rows: list[Row] = []
    ids = {name: tokenizer.encode(text).ids for name, text in _PROBES.items()}
    for name, text in _PROBES.items():
        split = BETWEEN.join(token_text(tokenizer.vocabulary, it) for it in ids[name])
        rows.append((name, len(ids[name]), tokenizer.decode(ids[name]) == text, split))
    numbers = tokenizer.engine.encode_documents(join_documents(map(str, range(1000))))
    spelled = tokenizer.vocabulary.token_bytes(numbers.values)
    # A mark for the start of a word is a token, but no part of the number.
    lengths = Counter(
        numbers.keeping(np.array([bool(it.strip()) for it in spelled], bool)).lengths.tolist()
    )
    spread = "; ".join(
        f"{counted(length, 'token')} for {times:,} of them"
        for length, times in sorted(lengths.items())
    )
    forms = (
        "the same ids"
        if ids["NFC"] == ids["NFD"]
        else "other ids, so normalize text to one of them"
    )
    notes = [f"The numbers 0 to 999 take {spread}.", f"NFC and NFD give {forms}."]
    return Table("Probes", _COLUMNS, rows, notes=notes)
