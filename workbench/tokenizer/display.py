"""Tokens and small tables as text for people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from workbench.tokenizer.alphabets import UNKNOWN
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Token

SHOWN_SYMBOLS = 120
BETWEEN = "\u2002\u2009"
"""Separates the tokens of one word."""

_MARK = regex.compile(r"\p{M}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}\p{bc=AN}]")


@dataclass(frozen=True)
class Section:
    """A small table. The columns that have a `widest` text hold figures."""

    columns: Sequence[tuple[str, str | None]]
    """Each one's title and widest text."""
    rows: Sequence[Sequence[str]]
    marked: Sequence[int] = ()
    """The rows that matter most."""
    split_column: int | None = None
    """The one whose cells are tokens with `BETWEEN` between them."""


def shown(token: Token, *, is_cut: bool = False) -> str:
    text = replace(token, ends_word=False).readable() + "…" if is_cut else token.readable()
    if _MARK.match(text):
        text = f"◌{text}"
    if not _RIGHT_TO_LEFT.search(text):
        return text
    # Without isolates it would swap places with its neighbours, and </w> would read <w/>.
    if token.ends_word and not is_cut:
        text = text.removesuffix("</w>") + "\u2066</w>\u2069"
    return f"\u2068{text}\u2069"


def token_text(tokenizer: Tokenizer, token_id: int) -> str:
    token = tokenizer.token(token_id, most_symbols=SHOWN_SYMBOLS)
    is_long = len(token.data) >= SHOWN_SYMBOLS
    longer = is_long and tokenizer.token(token_id, most_symbols=SHOWN_SYMBOLS + 1)
    return shown(token, is_cut=is_long and longer != token)


def symbols_text(tokenizer: Tokenizer, symbols: Sequence[int]) -> str:
    if symbols[0] == UNKNOWN:
        return tokenizer.reserved.unknown or ""
    token = tokenizer.alphabet.token(symbols[:SHOWN_SYMBOLS])
    return shown(token, is_cut=len(symbols) > SHOWN_SYMBOLS)


def score_text(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 1000 else f"{score:.3g}"
