"""A vocabulary as files spell it, where markers such as ## cannot be told from text."""

from collections import Counter
from typing import cast

import numpy as np

from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet, CharacterAlphabet
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.vocabulary import unused_name

END_OF_WORD = "\ue000"
"""The private-use character that stands in files for a `</w>` that is a symbol of its own."""


def alphabet_of(spec: Spec) -> Alphabet:
    """Return the model's alphabet. A library's model spells its own markers, so it has bytes."""
    return spec.model.alphabet if isinstance(spec.model, SymbolModel) else ByteAlphabet()


def markers(spec: Spec) -> list[str]:
    """Return the spellings that a file of pieces cannot tell from the same text."""
    spellings = {"continuing": "##", "fused": "</w>", "separate": END_OF_WORD}
    found = [spec.vocabulary.unknown_token, spellings.get(alphabet_of(spec).marking)]
    return [marker for marker in found if marker]


def ids_by_piece(spec: Spec) -> dict[str, int]:
    """Return the id of each piece, in the order of the ids."""
    return {piece: token_id for token_id, piece in enumerate(pieces_of(spec))}


def pieces_of(spec: Spec) -> list[str]:
    """Return the pieces by id.

    If a corpus contains a marker such as ## as text, two tokens may be spelled alike. Then each
    token with the marker in its text gets a placeholder name. Only text with the marker needs them.
    """
    vocabulary, pieces = spec.vocabulary, _spellings(spec)
    if len(set(pieces)) < len(pieces):
        ids, typed = vocabulary.ordinary_ids, [it.encode() for it in markers(spec)]
        for token_id, data in zip(ids.tolist(), vocabulary.token_bytes(ids), strict=True):
            if any(marker in data for marker in typed):
                pieces[token_id] = unused_name(token_id)
    return pieces


def why_ambiguous(spec: Spec) -> str | None:
    """Return why two tokens would be spelled alike, or None if all differ."""
    ((piece, times),) = Counter(pieces_of(spec)).most_common(1)
    if times == 1:
        return None
    if piece in spec.vocabulary.special_ids:
        return (
            f"It cannot tell the special token “{piece}” from an ordinary token with the same "
            "spelling. Choose a special token such as “<|sep|>”."
        )
    return (
        f"It would spell two tokens as “{piece}”, because the corpus has that as text. Train with "
        "the bert or the sentencepiece split, which cut such text apart."
    )


def _spellings(spec: Spec) -> list[str]:
    alphabet, ids = alphabet_of(spec), np.arange(spec.vocabulary.size, dtype=np.int32)
    if not isinstance(alphabet, CharacterAlphabet):
        return spec.vocabulary.pieces(ids)
    model = cast(SymbolModel, spec.model)
    end_mark = END_OF_WORD if alphabet.marking == "separate" else "</w>"
    return spec.vocabulary.pieces(
        ids, lambda numbers: alphabet.spelled_with(model.symbols_of(numbers), end_mark)
    )
