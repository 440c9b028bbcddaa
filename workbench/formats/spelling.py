"""A vocabulary as files spell it, where markers such as ## cannot be told from text."""

from itertools import pairwise

import numpy as np

from workbench.tokenizer.alphabets import CharacterAlphabet
from workbench.tokenizer.reserved import unused_name
from workbench.tokenizer.tokenizer import Tokenizer

END_OF_WORD = "\ue000"
"""Spells a `</w>` that is a symbol of its own: the format has no such thing, but has characters."""


def markers(tokenizer: Tokenizer) -> list[str]:
    spellings = {"continuing": "##", "fused": "</w>", "separate": END_OF_WORD}
    found = [tokenizer.reserved.unknown, spellings.get(marking_of(tokenizer))]
    return [marker for marker in found if marker]


def marking_of(tokenizer: Tokenizer) -> str:
    alphabet = tokenizer.alphabet
    return alphabet.marking if isinstance(alphabet, CharacterAlphabet) else "none"


def vocabulary_of(tokenizer: Tokenizer) -> dict[str, int]:
    return {piece: token_id for token_id, piece in enumerate(pieces_of(tokenizer))}


def pieces_of(tokenizer: Tokenizer) -> list[str]:
    """If a corpus spells out a marker, two tokens may be spelled alike.

    Then the tokens that have the marker as text only hold their ids. No other text needs them.
    """
    pieces = _spellings(tokenizer)
    if len(set(pieces)) < len(pieces):
        ids, typed = tokenizer.layout.ordinary, [it.encode() for it in markers(tokenizer)]
        tokens = tokenizer.token_bytes(ids)
        data, bounds = tokens.values.tobytes(), tokens.bounds.tolist()
        for token_id, (start, end) in zip(ids.tolist(), pairwise(bounds), strict=True):
            if any(marker in data[start:end] for marker in typed):
                pieces[token_id] = unused_name(token_id)
    return pieces


def _spellings(tokenizer: Tokenizer) -> list[str]:
    alphabet, layout = tokenizer.alphabet, tokenizer.layout
    if not isinstance(alphabet, CharacterAlphabet):
        return tokenizer.pieces(np.arange(tokenizer.vocab_size))
    numbers = np.arange(len(layout.ordinary), dtype=np.int32)
    end_mark = END_OF_WORD if alphabet.marking == "separate" else "</w>"
    ordinary = alphabet.spelled_with(tokenizer.symbols_of(numbers), end_mark)
    by_number = [*ordinary, *tokenizer.reserved.tokens]
    return [by_number[number] for number in layout.numbers.tolist()]
