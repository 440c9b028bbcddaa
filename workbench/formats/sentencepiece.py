"""SentencePiece's .model holds a whole tokenizer, and its .vocab lists the pieces.

A model that we wrote is read as our own. The library runs any other.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import regex
import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats
from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import character_map, growth, spelling
from workbench.formats.catalogue import Encoder
from workbench.formats.models import Listing, recover_merges
from workbench.formats.source import FileStart, LoadOptions, first_lines, read_bytes
from workbench.text.blocks import SPECIAL_TOKEN
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import NAMED_PATTERNS, pattern_for
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token
from workbench.tokenizer.vocabulary import Vocabulary

schema: Any = sentencepiece_model_pb2
Piece = schema.ModelProto.SentencePiece

SPACE = "▁"
_OUR_NORMALIZER = "workbench "
"""The normaliser's name is this, and then its options as JSON."""
_STAND_IN = regex.compile(r"<unused:([0-9a-f]+)>")
"""A piece that holds the space's sign as text keeps its id under such a name, and never matches."""

_DAMAGED = "It is not a SentencePiece model, or is damaged or cut short"

_SCORED_PIECE = regex.compile(r".+\t(?:0|-\d[\d.e+-]*)")
_ROLES = {"unknown": "unk", "start": "bos", "end": "eos", "padding": "pad"}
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


def holds(spec: Spec) -> bool:
    """Return whether the model is a Unigram or a BPE whose words start with a space."""
    return isinstance(spec.model, Unigram | Bpe) and spec.pipeline.spaces == "prefixed"


def refusal(spec: Spec) -> str | None:
    """Refuse another split, the character NUL, and two tokens that are spelled alike."""
    if spec.pipeline.split_name != "sentencepiece":
        return "SentencePiece does not split text into words, so it needs the sentencepiece split."
    if any("\0" in token.text for token in spec.added_tokens):
        return "A piece cannot hold the character NUL."
    return spelling.why_ambiguous(spec)


def write(tokenizer: Tokenizer) -> tuple[str | bytes, ...]:
    """Return the model, and the list of its pieces with their scores."""
    spec = tokenizer.spec
    if isinstance(spec.model, LibraryModel):
        model = schema.ModelProto.FromString(spec.model.files[0])
    else:
        model = describe(spec)
    escapes = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})
    lines = (f"{each.piece.translate(escapes)}\t{each.score:.9g}\n" for each in model.pieces)
    return model.SerializeToString(), "".join(lines)


def markers(spec: Spec) -> list[str]:
    """Return the sign for a space, which the library also reads as one where it is typed."""
    return [SPACE]


def library_encoder(files: Sequence[Path], spec: Spec) -> Encoder:
    """Load the model into sentencepiece."""
    with library_errors("The sentencepiece library cannot load this tokenizer"):
        theirs = sentencepiece.SentencePieceProcessor(model_proto=files[0].read_bytes())

    def encode(text: str) -> list[int]:
        """It never finds special tokens in text, so it gets the stretches between them."""
        if isinstance(spec.model, LibraryModel):
            return list(theirs.encode(text))
        marked, found = spec.pipeline.cut_special_tokens(text.encode())
        first, *others = (theirs.encode(part.decode()) for part in marked.split(SPECIAL_TOKEN))
        for token, ids in zip(found, others, strict=True):
            first += [theirs.piece_to_id(token.decode()), *ids]
        return list(first)

    return encode


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load the model in sentencepiece."""
    return (
        "from sentencepiece import SentencePieceProcessor\n"
        f"tokenizer = SentencePieceProcessor(model_file={str(files[0])!r})"
    )


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell a model by its pieces, and the list beside it by a score on each line."""
    if usual_name.endswith(".model"):
        return read_bytes(file, 1) == b"\n" and bool(parse(read_bytes(file)).pieces)
    return all(map(_SCORED_PIECE.fullmatch, first_lines(file)))


def parse(data: bytes) -> Any:
    """Return the message in a .model file."""
    with library_errors(_DAMAGED):
        model = schema.ModelProto.FromString(data)
        if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
            raise ValueError("its settings are missing")
    return model


def describe(spec: Spec) -> Any:
    """Return the message for a spec of our own."""
    model = schema.ModelProto()
    _add_pieces(model, spec)
    trainer, ids = model.trainer_spec, spelling.ids_by_piece(spec)
    trainer.model_type = trainer.UNIGRAM if isinstance(spec.model, Unigram) else trainer.BPE
    trainer.vocab_size = spec.vocabulary.size
    trainer.byte_fallback = bool(len(spec.vocabulary.byte_ids))
    trainer.split_digits = NAMED_PATTERNS[spec.pipeline.pattern][1] == "single"
    for role, name in _ROLES.items():
        token = getattr(spec.roles, role)
        setattr(trainer, f"{name}_id", ids.get(token, -1))
        # The library goes by the piece, and would take its usual one in place of none.
        setattr(trainer, f"{name}_piece", token or f"<no {role} token>")

    normalizer = spec.pipeline.normalizer
    if normalizer.steps:
        sentencepiece.set_min_log_level(2)
        table = list(character_map.replacements(normalizer).items())
        compiled = sentencepiece.SentencePieceNormalizer(norm_map=table)
        model.normalizer_spec.ParseFromString(compiled.serialized_normalizer_spec())
    rules = model.normalizer_spec
    rules.name = _OUR_NORMALIZER + json.dumps(normalizer.options._asdict())
    rules.add_dummy_prefix, rules.escape_whitespaces = True, True
    rules.remove_extra_whitespaces = False
    return model


def _add_pieces(model: Any, spec: Spec) -> None:
    vocabulary = spec.vocabulary
    kinds = np.full(vocabulary.size, Piece.CONTROL)
    kinds[vocabulary.ordinary_ids] = Piece.NORMAL
    kinds[vocabulary.byte_ids], kinds[vocabulary.unknown_id] = Piece.BYTE, Piece.UNKNOWN
    scores = np.nan_to_num(vocabulary.by_id(_scores(spec)))
    pieces = spelling.ids_by_piece(spec)
    for piece, kind, score in zip(pieces, kinds.tolist(), scores.tolist(), strict=True):
        if kind == Piece.NORMAL and SPACE in piece:
            piece, kind = f"<unused:{piece.encode().hex()}>", Piece.UNUSED
        elif kind == Piece.NORMAL:
            piece = piece.replace(" ", SPACE)
        model.pieces.add(piece=piece, score=score, type=kind)


def _scores(spec: Spec) -> Floats:
    """In BPE the best score merges first. As in the library's own models, characters come last."""
    if isinstance(spec.model, Unigram):
        return spec.model.scores
    alphabet = spelling.alphabet_of(spec)
    ranks = np.roll(np.arange(len(spec.model)), alphabet.size)
    ranks[: alphabet.first_mergeable] = 0
    return (-ranks).astype(np.float64)


class SentencePieceModel(LibraryModel):
    """A .model that the library runs."""

    library = format_name = "sentencepiece"

    def __init__(self, files: Sequence[bytes]) -> None:
        self.model = model = parse(files[0])
        for spec in (model.normalizer_spec, model.denormalizer_spec):
            longest = max(
                map(len, character_map.CompiledMap(spec.precompiled_charsmap).replacements)
            )
            growth.require_limited("character map", longest)
        with library_errors(_DAMAGED):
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
    if library.model.normalizer_spec.name.startswith(_OUR_NORMALIZER):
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
        Normalizer.of(**json.loads(model.normalizer_spec.name.removeprefix(_OUR_NORMALIZER))),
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
    if piece.type == Piece.UNUSED and (stand_in := _STAND_IN.fullmatch(piece.piece)):
        return bytes.fromhex(stand_in[1]).decode()
    return str(piece.piece.replace(SPACE, " ") if piece.type == Piece.NORMAL else piece.piece)
