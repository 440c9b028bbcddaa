"""Tokens and explanations as people see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import regex

from workbench.reports.splits import NO_LATTICE, Lattice
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, Unit
from workbench.tokenizer.alphabets import Alphabet
from workbench.tokenizer.tokens import Token
from workbench.tokenizer.vocabulary import Vocabulary

SHOWN_SYMBOLS = 120
BETWEEN = "\u2002\u2009"
"""Separates the tokens of one word."""

_MARK = regex.compile(r"\p{M}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}\p{bc=AN}]")


PROBABILITY = Unit(lambda it: f"{100 * it:.3g} %", "0.000 %")
RANK = Column("rank", "#", COUNT, width="000,000")
TOKEN = Column("token", "Token")
TIMES = Column("count", "Count", COUNT, width="00,000,000")


@dataclass(frozen=True)
class Explanation:
    """Why a word is split as it is, or what happened in one step of a history."""

    title: str
    note: str
    tables: Sequence[Table] = ()
    lattice: Lattice = NO_LATTICE


def shown(token: Token, *, is_cut: bool = False) -> str:
    """Return a token as text that can stand beside others, in any script.

    >>> from workbench.tokenizer.tokens import Kind
    >>> shown(Token(Kind.ORDINARY, b" low", ends_word=True))
    '·low</w>'
    """
    text = replace(token, ends_word=False).readable() + "…" if is_cut else token.readable()
    if _MARK.match(text):
        text = f"◌{text}"
    if not _RIGHT_TO_LEFT.search(text):
        return text
    # Without isolates it would swap places with its neighbours, and </w> would read <w/>.
    if token.ends_word and not is_cut:
        text = text.removesuffix("</w>") + "\u2066</w>\u2069"
    return isolated(text)


def isolated(text: str) -> str:
    """Return a text so that it keeps its place among others, if it runs from right to left."""
    return f"\u2068{text}\u2069" if _RIGHT_TO_LEFT.search(text) else text


def token_text(vocabulary: Vocabulary, token_id: int) -> str:
    """Return a token as it is shown, cut short if it is very long."""
    token = vocabulary.token(token_id, most_symbols=SHOWN_SYMBOLS)
    is_long = len(token.data) >= SHOWN_SYMBOLS
    longer = is_long and vocabulary.token(token_id, most_symbols=SHOWN_SYMBOLS + 1)
    return shown(token, is_cut=is_long and longer != token)


def symbols_text(alphabet: Alphabet, symbols: Sequence[int]) -> str:
    """Return a row of known symbols as it is shown, whether or not it is a token."""
    return shown(alphabet.token(symbols[:SHOWN_SYMBOLS]), is_cut=len(symbols) > SHOWN_SYMBOLS)


def split_text(vocabulary: Vocabulary, ids: Iterable[int]) -> str:
    """Return the tokens with these ids as one line."""
    return BETWEEN.join(token_text(vocabulary, int(it)) for it in ids)
