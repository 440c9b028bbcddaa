"""Finding tokens by their text."""

from collections.abc import Callable

import numpy as np
import regex

from workbench.jobs import Job, Progress
from workbench.kernels import Int32s, Int64s
from workbench.models.tokens import WHITESPACE_SIGNS
from workbench.text.ragged import Ragged

_ROWS_PER_STEP = 1 << 13
_PART = regex.compile(
    r"⟨(?<byte>[0-9A-F]{2})⟩|⟨U\+(?<code>10[0-9A-F]{4}|[0-9A-F]{4,5})⟩|.",
    regex.DOTALL | regex.IGNORECASE,
)
_MEANING_OF_SIGN = {sign: meaning for meaning, sign in WHITESPACE_SIGNS.items()} | {"▁": " "}


def find_rows(count: int, bytes_of: Callable[[Int32s], Ragged], query: str) -> Job[Int64s]:
    """The rows, of so many, whose bytes contain `query` in any letter case.

    The query may be spelled as tokens are shown, with · for a space or ⟨E0⟩ for a byte.
    """
    plain = query.removeprefix("##").removesuffix("</w>") or query
    pattern = regex.compile(b"".join(map(_spellings, _PART.finditer(plain))))
    found = [np.zeros(0, np.int64)]
    for first in range(0, count, _ROWS_PER_STEP):
        tokens = bytes_of(np.arange(first, min(first + _ROWS_PER_STEP, count), dtype=np.int32))
        matches = pattern.finditer(tokens.values.tobytes(), overlapped=True)
        spans = np.array([match.span() for match in matches], np.int64).reshape(-1, 2)
        rows = np.searchsorted(tokens.bounds[:-1], spans[:, 0], side="right") - 1
        found.append(first + np.unique(rows[spans[:, 1] <= tokens.bounds[rows + 1]]))
        yield Progress("Searching", first / count)
    return np.concatenate(found)


def _spellings(part: regex.Match[str]) -> bytes:
    if part["byte"]:
        return regex.escape(bytes.fromhex(part["byte"]))
    text = chr(int(part["code"], 16)) if part["code"] else part[0]
    variants = {text, text.lower(), text.upper(), _MEANING_OF_SIGN.get(text, text)}
    spelled = (regex.escape(variant.encode(errors="surrogatepass")) for variant in sorted(variants))
    return b"(?:" + b"|".join(spelled) + b")"
