"""Reading a SentencePiece model: as our own if we wrote it, or else for its library to run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import sentencepiece

from workbench.base.jobs import Job, Progress
from workbench.formats import growth, own_models
from workbench.formats.compiled_map import CompiledMap
from workbench.formats.libraries import library_errors
from workbench.formats.merge_recovery import recover_merges
from workbench.formats.sentencepiece import OUR_NORMALIZER, SPACE, STAND_IN, Piece, describe, schema
from workbench.formats.source import NotOursError, Statement, read_bytes
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.foreign import Encoded, Entry, ForeignTokenizer
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token

_ALGORITHMS = {1: "unigram", 2: "sentencepiece-bpe", 3: "word", 4: "char"}
_KINDS = {
    Piece.UNKNOWN: Kind.UNKNOWN,
    Piece.CONTROL: Kind.SPECIAL,
    Piece.USER_DEFINED: Kind.SPECIAL,
    Piece.UNUSED: Kind.UNUSED,
}
_DAMAGED = "It is not a SentencePiece model, or is damaged or cut short"
_FAILED = "The sentencepiece library fails on this text"


class SentencePieceTokenizer(ForeignTokenizer):
    library = format_name = "sentencepiece"

    def __init__(self, files: Sequence[bytes]) -> None:
        self.model = model = parse(files[0])
        for spec in (model.normalizer_spec, model.denormalizer_spec):
            longest = max(map(len, CompiledMap(spec.precompiled_charsmap).replacements))
            growth.require_limited("character map", longest)
        with library_errors(_DAMAGED):
            self._theirs = sentencepiece.SentencePieceProcessor(model_proto=files[0])
            entries = {at: _entry(piece) for at, piece in enumerate(model.pieces)}
        super().__init__(_ALGORITHMS[model.trainer_spec.model_type], entries, (), files)

    def _encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        with library_errors(_FAILED):
            encoding = self._theirs.encode(text, out_type="offset_mapping")
        return Encoded(encoding["ids"], encoding["offsets"], self._spaced_words(encoding["ids"]))

    def _encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        with library_errors(_FAILED):
            return list(self._theirs.encode(texts)) if texts else []

    def _decode(self, ids: list[int]) -> bytes:
        return str(self._theirs.decode(ids)).encode() if ids else b""


def parse(data: bytes) -> Any:
    with library_errors(_DAMAGED):
        model = schema.ModelProto.FromString(data)
        if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
            raise ValueError("its settings are missing")
    return model


def read(path: Path, statement: Statement) -> Job[Tokenizer]:
    statement.require_none()
    yield Progress("Reading the model")
    theirs = SentencePieceTokenizer([read_bytes(path)])
    if theirs.model.normalizer_spec.name.startswith(OUR_NORMALIZER):
        with suppress(ValueError, LookupError, TypeError):
            return (yield from _our_export(theirs))
    remark = f"{theirs.limitation}, as it does all its models but our own exports."
    if path.with_name("added_tokens.json").is_file():
        remark += " It knows nothing of the tokens in added_tokens.json."
    return theirs.with_basis(roles=_roles(theirs)).with_remark(remark)


def _roles(theirs: SentencePieceTokenizer) -> Roles:
    trainer, reserved = theirs.model.trainer_spec, theirs.reserved
    named = (trainer.pad_piece, trainer.bos_piece, trainer.eos_piece)
    padding, start, end = (piece if piece in reserved.special_tokens else None for piece in named)
    return Roles(reserved.unknown, padding, start, end, Roles.usual(reserved).mask)


def _entry(piece: Any) -> Entry:
    if piece.type == Piece.BYTE:
        return Entry(piece.piece, Token(Kind.BYTE, bytes.fromhex(piece.piece[3:5])))
    if piece.type in _KINDS:
        return Entry(piece.piece, Token(_KINDS[piece.type], piece.piece.encode()))
    text = piece.piece.replace(SPACE, " ")
    return Entry(piece.piece, Token(Kind.ORDINARY, text.encode()), piece.score)


def _our_export(theirs: SentencePieceTokenizer) -> Job[Tokenizer]:
    model, trainer = theirs.model, theirs.model.trainer_spec
    pieces = [_our_spelling(piece) for piece in model.pieces]
    tokens = [it.piece for it in model.pieces if it.type in (Piece.UNKNOWN, Piece.CONTROL)]
    reserved = Reserved(tokens, theirs.reserved.unknown, first=pieces[0] in tokens)
    pipeline = Pipeline(
        pattern_for("sentencepiece", "single" if trainer.split_digits else "runs"),
        Normalizer(**json.loads(model.normalizer_spec.name.removeprefix(OUR_NORMALIZER))),
        reserved.special_tokens,
        "prefixed",
    )
    parts: dict[str, Any] = {"byte_fallback": trainer.byte_fallback}
    if trainer.model_type == trainer.UNIGRAM:
        parts["vocab"] = [[it, piece.score] for it, piece in zip(pieces, model.pieces, strict=True)]
    else:
        ordinary = [it for it in pieces if it not in tokens][256 * trainer.byte_fallback :]
        characters, learned = [p for p in ordinary if len(p) == 1], [p for p in ordinary if p[1:]]
        parts["merges"] = yield from recover_merges(characters, learned)
        parts["vocab"] = {piece: at for at, piece in enumerate(pieces)}
    roles = _roles(theirs)
    ours = own_models.rebuild(theirs.algorithm, pipeline, reserved, parts).with_basis(roles=roles)
    # It may have been edited since.
    if describe(ours) != model:
        raise NotOursError("it is not one of our exports")
    return ours


def _our_spelling(piece: Any) -> str:
    if piece.type == Piece.UNUSED and (stand_in := STAND_IN.fullmatch(piece.piece)):
        return bytes.fromhex(stand_in[1]).decode()
    return str(piece.piece.replace(SPACE, " ") if piece.type == Piece.NORMAL else piece.piece)
