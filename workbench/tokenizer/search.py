"""Finding tokens by their text."""

from collections.abc import Callable

import numpy as np
import regex

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s
from workbench.text.patterns import compile_pattern
from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.alphabets import Spelled
from workbench.tokenizer.tokens import WHITESPACE_SIGNS

_ROWS_PER_STEP = 1 << 13
_PART = regex.compile(
    r"^##|(?-i:</w>)$|<0x(?<byte>[0-9A-F]{2})>|⟨(?<byte>[0-9A-F]{2})⟩|"
    r"⟨U\+(?<code>10[0-9A-F]{4}|[0-9A-F]{4,5})⟩|.",
    regex.DOTALL | regex.IGNORECASE,
)
_MARKS = {"##": b"\xfe", "</w>": b"\xfd"}
"""Bytes that no text has, so that searching for "w" does not find every word's end."""
_MEANING_OF_SIGN = {sign: meaning for meaning, sign in WHITESPACE_SIGNS.items()} | {"▁": " "}


def find_rows(count: int, spell: Callable[[Int32s], Spelled], query: str) -> Job[Int64s]:
    """Find which of `count` rows have a token that contains `query`, in any letter case.

    The query may be spelled as tokens are shown: with ##, </w>, · for a space or ⟨E0⟩ for a byte.
    """
    pattern = regex.compile(b"".join(map(_spellings, _PART.finditer(query))))
    found = [np.zeros(0, np.int64)]
    for first in range(0, count, _ROWS_PER_STEP):
        rows = np.arange(first, min(first + _ROWS_PER_STEP, count), dtype=np.int32)
        tokens = _with_marks(spell(rows))
        matches = pattern.finditer(tokens.values.tobytes(), overlapped=True)
        spans = np.array([match.span() for match in matches], np.int64).reshape(-1, 2)
        hits = np.searchsorted(tokens.bounds[:-1], spans[:, 0], side="right") - 1
        found.append(first + np.unique(hits[spans[:, 1] <= tokens.bounds[hits + 1]]))
        yield Progress("Searching", first / count)
    return np.concatenate(found)


def match_rows(count: int, spell: Callable[[Int32s], Spelled], pattern: str) -> Job[Int64s]:
    """Find which of `count` rows have a token in whose text a regular expression matches."""
    found, search = list[int](), compile_pattern(pattern).search
    try:
        for first in range(0, count, _ROWS_PER_STEP):
            yield Progress("Searching", first / count)
            rows = np.arange(first, min(first + _ROWS_PER_STEP, count), dtype=np.int32)
            texts = (it.decode(errors="replace") for it in spell(rows).data.as_bytes())
            found += (at for at, text in enumerate(texts, first) if search(text, timeout=0.2))
    except TimeoutError as error:
        raise WorkbenchError("This regular expression takes too long. Simplify it.") from error
    return np.array(found, np.int64)


def find_texts(texts: Ragged, query: str) -> Job[Int64s]:
    """Find which of the texts contain `query`, by the rules of `find_rows`."""

    def spell(rows: Int32s) -> Spelled:
        unmarked = np.zeros(len(rows), np.bool)
        return Spelled(texts.rows(int(rows[0]), int(rows[-1]) + 1).compact(), unmarked, unmarked)

    return find_rows(len(texts), spell, query)


def _with_marks(tokens: Spelled) -> Ragged:
    data, continues_word, ends_word = tokens
    places = np.append(data.bounds[1:][ends_word], data.bounds[:-1][continues_word])
    marks = np.repeat([*_MARKS["</w>"], *_MARKS["##"]], [ends_word.sum(), continues_word.sum()])
    bounds = bounds_of(data.lengths + continues_word + ends_word)
    return Ragged(np.insert(data.values, places, marks), bounds)


def _spellings(part: regex.Match[str]) -> bytes:
    if part["byte"] or part[0] in _MARKS:
        meaning = bytes.fromhex(part["byte"]) if part["byte"] else _MARKS[part[0]]
        return b"(?:" + regex.escape(meaning) + b"|" + regex.escape(part[0].encode()) + b")"
    text = chr(int(part["code"], 16)) if part["code"] else part[0]
    variants = {text, text.lower(), text.upper(), _MEANING_OF_SIGN.get(text, text)}
    spelled = (regex.escape(variant.encode(errors="surrogatepass")) for variant in sorted(variants))
    return b"(?:" + b"|".join(spelled) + b")"
