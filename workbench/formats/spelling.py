"""A vocabulary as files spell it, where markers such as ## cannot be told from text."""

from collections import Counter

import numpy as np

from workbench.tokenizer.alphabets import END_OF_WORD, Alphabet, ByteAlphabet
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import unused_name


def alphabet_of(spec: Spec) -> Alphabet:
    """Return the model's alphabet. A library's model spells its own markers, so it has bytes."""
    return spec.model.alphabet if isinstance(spec.model, SymbolModel) else ByteAlphabet()


def markers(spec: Spec) -> list[str]:
    """Return the spellings that a file of pieces cannot tell from the same text."""
    spellings = {"continuing": "##", "fused": "</w>", "separate": END_OF_WORD}
    found = [spec.vocabulary.unknown_token, spellings.get(alphabet_of(spec).marking)]
    return [marker for marker in found if marker] + never_typed(spec)


def never_typed(spec: Spec) -> list[str]:
    """Return the tokens that SentencePiece finds in its own way, which no other format has."""
    is_own_way = spec.offsets == "sentencepiece"
    tokens = (it for it in spec.added_tokens if it.kind is Kind.SPECIAL)
    return [it.text for it in tokens if not it.is_found or (is_own_way and it.normalized)]


def ids_by_piece(spec: Spec) -> dict[str, int]:
    """Return the id of each piece, in the order of the ids."""
    return {piece: token_id for token_id, piece in enumerate(pieces_of(spec))}


def pieces_of(spec: Spec) -> list[str]:
    """Return the pieces by id.

    If a corpus contains a marker such as ## as text, two tokens may be spelled alike. Then each
    token with the marker in its text gets a placeholder name. Only text with the marker needs them.
    """
    vocabulary = spec.vocabulary
    pieces = vocabulary.pieces(np.arange(vocabulary.size, dtype=np.int32), as_in_files=True)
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
        "the bert or the sentencepiece pre-tokenizer, which cut such text apart."
    )
