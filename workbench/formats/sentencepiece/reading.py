"""Reading a SentencePiece model: as our own if we wrote it, or else for its library to run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex
import sentencepiece

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import growth
from workbench.formats.compiled_map import CompiledMap
from workbench.formats.merge_recovery import recover_merges
from workbench.formats.models import Listing
from workbench.formats.sentencepiece.writing import (
    DAMAGED,
    OUR_NORMALIZER,
    SPACE,
    STAND_IN,
    Piece,
    describe,
    parse,
)
from workbench.formats.source import FileStart, LoadOptions, read_bytes
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import Vocabulary

_ALGORITHMS = {
    1: Unigram.algorithm,
    2: Bpe.flavour(is_byte_level=False, keeps_spaces=True),
    3: Words.algorithm,
    4: Characters.algorithm,
}
_KINDS = {
    Piece.UNKNOWN: Kind.UNKNOWN,
    Piece.CONTROL: Kind.SPECIAL,
    Piece.USER_DEFINED: Kind.SPECIAL,
    Piece.UNUSED: Kind.UNUSED,
}
_FAILED = "The sentencepiece library fails on this text"


class SentencePieceModel(LibraryModel):
    """A .model that the library runs."""

    library = format_name = "sentencepiece"

    def __init__(self, files: Sequence[bytes]) -> None:
        self.model = model = parse(files[0])
        for spec in (model.normalizer_spec, model.denormalizer_spec):
            longest = max(map(len, CompiledMap(spec.precompiled_charsmap).replacements))
            growth.require_limited("character map", longest)
        with library_errors(DAMAGED):
            self._theirs = sentencepiece.SentencePieceProcessor(model_proto=files[0])
            entries = {at: _entry(piece) for at, piece in enumerate(model.pieces)}
        super().__init__(_ALGORITHMS[model.trainer_spec.model_type], entries, (), files)

    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        with library_errors(_FAILED):
            encoding = self._theirs.encode(text, out_type="offset_mapping")
        return Encoded(encoding["ids"], encoding["offsets"])

    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        with library_errors(_FAILED):
            return list(self._theirs.encode(texts)) if texts else []

    def decode(self, ids: list[int]) -> bytes:
        return str(self._theirs.decode(ids)).encode() if ids else b""


Model = SentencePieceModel


def recognize(start: FileStart) -> Path | None:
    """Return the file if it starts like a model, or is named like one and is nothing else."""
    suffix = start.path.suffix.lower()
    if start.is_json or start.is_ranks:
        return None
    if suffix == ".vocab" and start.is_lines and "\t" in start.text:
        raise WorkbenchError("It only lists a SentencePiece model's pieces. Name the .model.")
    is_model = suffix == ".model" or regex.match(rb"\n.\n", start.data, regex.DOTALL)
    return start.path if is_model else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read a model. The library runs it, unless we wrote it and it has not been edited since."""
    options.require_none()
    yield Progress("Reading the model")
    library = SentencePieceModel([read_bytes(path)])
    theirs = library.spec()
    theirs = theirs.configured(roles=_roles(library.model.trainer_spec, theirs.vocabulary))
    if library.model.normalizer_spec.name.startswith(OUR_NORMALIZER):
        with suppress(ValueError, LookupError, TypeError):
            ours = (yield from _own_spec(library.model, theirs)).configured(roles=theirs.roles)
            if describe(ours) == library.model:
                return ours
    remark = f"{library.limitation}, as it does all its models but our own exports."
    if path.with_name("added_tokens.json").is_file():
        remark += " It knows nothing of the tokens in added_tokens.json."
    return theirs.with_remark(remark)


def _roles(trainer: Any, vocabulary: Vocabulary) -> Roles:
    named = (trainer.pad_piece, trainer.bos_piece, trainer.eos_piece)
    padding, start, end = (piece if piece in vocabulary.special_ids else None for piece in named)
    return Roles(vocabulary.unknown_token, padding, start, end, Roles.usual(vocabulary).mask)


def _entry(piece: Any) -> Entry:
    if piece.type == Piece.BYTE:
        return Entry(piece.piece, Token(Kind.BYTE, bytes.fromhex(piece.piece[3:5])))
    if piece.type in _KINDS:
        return Entry(piece.piece, Token(_KINDS[piece.type], piece.piece.encode()))
    text = piece.piece.replace(SPACE, " ")
    return Entry(piece.piece, Token(Kind.ORDINARY, text.encode()), piece.score)


def _own_spec(model: Any, theirs: Spec) -> Job[Spec]:
    trainer, pieces = model.trainer_spec, [_our_spelling(piece) for piece in model.pieces]
    pipeline = Pipeline(
        pattern_for("sentencepiece", "single" if trainer.split_digits else "runs"),
        Normalizer.of(**json.loads(model.normalizer_spec.name.removeprefix(OUR_NORMALIZER))),
        theirs.pipeline.special_tokens,
        "prefixed",
    )
    unknown = theirs.vocabulary.unknown_token
    listing = Listing(pieces, pipeline, unknown)
    if trainer.model_type == trainer.UNIGRAM:
        scores = {it: piece.score for it, piece in zip(pieces, model.pieces, strict=True)}
        return listing.unigram(scores, trainer.byte_fallback)
    added = {unknown, *pipeline.special_tokens}
    ordinary = [piece for piece in pieces if piece not in added][256 * trainer.byte_fallback :]
    characters, learned = [p for p in ordinary if len(p) == 1], [p for p in ordinary if p[1:]]
    merges = yield from recover_merges(characters, learned)
    return listing.bpe(merges, "none", trainer.byte_fallback)


def _our_spelling(piece: Any) -> str:
    if piece.type == Piece.UNUSED and (stand_in := STAND_IN.fullmatch(piece.piece)):
        return bytes.fromhex(stand_in[1]).decode()
    return str(piece.piece.replace(SPACE, " ") if piece.type == Piece.NORMAL else piece.piece)
