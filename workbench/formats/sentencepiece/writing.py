"""Writing SentencePiece's .model and .vocab."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import regex
import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from workbench.base.kernels import Floats
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import spelling
from workbench.formats.catalogue import Encoder
from workbench.formats.sentencepiece import character_map
from workbench.formats.source import first_lines, read_bytes
from workbench.formats.spelling import alphabet_of
from workbench.text.blocks import SPECIAL_TOKEN
from workbench.text.splits import NAMED_PATTERNS
from workbench.tokenizer.library import LibraryModel, library_errors
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

schema: Any = sentencepiece_model_pb2
Piece = schema.ModelProto.SentencePiece

SPACE = "▁"
OUR_NORMALIZER = "workbench "
"""The normaliser's name is this, and then its options as JSON."""
STAND_IN = regex.compile(r"<unused:([0-9a-f]+)>")
"""A piece that holds the space's sign as text keeps its id under such a name, and never matches."""

DAMAGED = "It is not a SentencePiece model, or is damaged or cut short"

_SCORED_PIECE = regex.compile(r".+\t(?:0|-\d[\d.e+-]*)")
_ROLES = {"unknown": "unk", "start": "bos", "end": "eos", "padding": "pad"}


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
    with library_errors(DAMAGED):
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
    rules.name = OUR_NORMALIZER + json.dumps(normalizer.options._asdict())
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
    alphabet = alphabet_of(spec)
    ranks = np.roll(np.arange(len(spec.model)), alphabet.size)
    ranks[: alphabet.first_mergeable] = 0
    return (-ranks).astype(np.float64)
