"""The message in a .model file, and running it in the sentencepiece library."""

from collections.abc import Sequence
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import growth
from workbench.text.character_map import CompiledMap
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import Vocabulary

schema: Any = sentencepiece_model_pb2
Piece = schema.ModelProto.SentencePiece

SPACE = "▁"
KINDS = {
    Piece.UNKNOWN: Kind.UNKNOWN,
    Piece.CONTROL: Kind.SPECIAL,
    Piece.USER_DEFINED: Kind.SPECIAL,
    Piece.UNUSED: Kind.UNUSED,
}
_DAMAGED = "It is not a SentencePiece model, or is damaged or cut short"
_ALGORITHMS = {
    1: Unigram.algorithm,
    2: Bpe.flavour(is_byte_level=False, keeps_spaces=True),
    3: Words.algorithm,
    4: Characters.algorithm,
}
_FAILED = "The sentencepiece library fails on this text"


def parse(data: bytes) -> Any:
    """Return the message in a .model file."""
    with library_errors(_DAMAGED):
        model = schema.ModelProto.FromString(data)
        if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
            raise ValueError("its settings are missing")
    return model


def load(data: bytes) -> Any:
    """Return the library's tokenizer, unless a character map could inflate a text."""
    model = parse(data)
    for rules in (model.normalizer_spec, model.denormalizer_spec):
        longest = max(map(len, CompiledMap(rules.precompiled_charsmap).replacements))
        growth.require_limited("character map", longest)
    with library_errors(_DAMAGED):
        return sentencepiece.SentencePieceProcessor(model_proto=data)


def ids_in(theirs: Any, text: Any) -> Any:
    """Return the ids that the library's tokenizer gives a text, or each of a list."""
    with library_errors(_FAILED):
        return theirs.encode(text)


def roles_in(trainer: Any, vocabulary: Vocabulary) -> Roles:
    """Return the roles that a model's settings name. They have none for a mask."""
    named = (trainer.pad_piece, trainer.bos_piece, trainer.eos_piece)
    padding, start, end = (piece if piece in vocabulary.special_ids else None for piece in named)
    return Roles(vocabulary.unknown_token, padding, start, end, Roles.usual(vocabulary).mask)


class SentencePieceModel(LibraryModel):
    """A .model that the library runs."""

    library = format_name = "sentencepiece"

    def __init__(self, files: Sequence[bytes]) -> None:
        model, self._theirs = parse(files[0]), load(files[0])
        with library_errors(_DAMAGED):
            entries = {at: _entry(piece) for at, piece in enumerate(model.pieces)}
        super().__init__(_ALGORITHMS[model.trainer_spec.model_type], entries, (), files)

    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        with library_errors(_FAILED):
            encoding = self._theirs.encode(text, out_type="offset_mapping")
        return Encoded(encoding["ids"], encoding["offsets"])

    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        return list(ids_in(self._theirs, texts)) if texts else []

    def decode(self, ids: list[int]) -> bytes:
        return str(self._theirs.decode(ids)).encode() if ids else b""


def _entry(piece: Any) -> Entry:
    if piece.type == Piece.BYTE:
        return Entry(piece.piece, Token(Kind.BYTE, bytes.fromhex(piece.piece[3:5])))
    if piece.type in KINDS:
        return Entry(piece.piece, Token(KINDS[piece.type], piece.piece.encode()))
    text = piece.piece.replace(SPACE, " ")
    return Entry(piece.piece, Token(Kind.ORDINARY, text.encode()), piece.score)
