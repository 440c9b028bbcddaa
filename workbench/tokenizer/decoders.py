"""A decoder joins the bytes of tokens into text, and undoes what splitting did to its spaces."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from workbench.text.ragged import Ragged, bounds_of
from workbench.tokenizer.piece_steps import PieceStep
from workbench.tokenizer.vocabulary import Vocabulary


class Concatenate(Struct, frozen=True, tag="concatenate"):
    """The tokens hold every space themselves."""


class StripPrefix(Struct, frozen=True, tag="strip-prefix"):
    """Remove the space that was put before a document, and after each special token."""


class JoinWords(Struct, frozen=True, tag="join-words"):
    """Put one space between words, whose whitespace was dropped."""

    at_ends: bool
    """Whether a word ends at a token that says so, or before one that does not continue it."""


class ByPieces(Struct, frozen=True, tag="by-pieces"):
    """Decode as a published tokenizer's library does, by steps that change the list of pieces."""

    steps: tuple[PieceStep, ...] | None
    """With None, the pieces are joined by spaces."""
    respelled: dict[str, str] = {}
    """The added tokens that decode as they are after normalizing."""

    def decode(self, pieces: list[str]) -> bytes:
        """Return the text of some pieces."""
        pieces = [self.respelled.get(it, it) for it in pieces] if self.respelled else pieces
        for step in self.steps or ():
            pieces = step.apply(pieces)
        return (" " if self.steps is None else "").join(pieces).encode(errors="surrogateescape")


Decoder = Concatenate | StripPrefix | JoinWords | ByPieces


def decode_documents(decoder: Decoder, vocabulary: Vocabulary, ids: Ragged) -> list[bytes]:
    """Return the text of each row of valid ids."""
    if isinstance(decoder, ByPieces):
        distinct, places = np.unique(ids.values, return_inverse=True)
        pieces = np.array(vocabulary.pieces(distinct, as_in_files=True), object)[places].tolist()
        return [decoder.decode(pieces[start:end]) for start, end in pairwise(ids.bounds.tolist())]
    data, continues_word, ends_word = vocabulary.spell(ids.values)
    text, bounds = data.values, data.bounds[ids.bounds]
    is_first = np.zeros(len(data) + 1, np.bool)
    is_first[ids.bounds] = True
    is_special = (vocabulary.numbers_of(ids.values) < 0) & (ids.values != vocabulary.unknown_id)
    starts_stretch = is_first[:-1].copy()
    starts_stretch[1:] |= is_special[:-1]
    match decoder:
        case StripPrefix():
            spaces = data.bounds[:-1][starts_stretch & ~is_special]
            spaces = spaces[text[spaces] == ord(" ")]
            text, bounds = np.delete(text, spaces), bounds - spaces.searchsorted(bounds)
        case JoinWords(at_ends):
            starts_word = np.append(True, ends_word)[:-1] if at_ends else ~continues_word
            is_spaced = (starts_word | is_special | starts_stretch) & ~is_first[:-1]
            text = np.insert(text, data.bounds[:-1][is_spaced], ord(" "))
            bounds = bounds + bounds_of(is_spaced)[ids.bounds]
    joined = text.tobytes()
    return [joined[start:end] for start, end in pairwise(bounds.tolist())]
