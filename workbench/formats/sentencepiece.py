"""Writing SentencePiece's .model and .vocab."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from workbench.base.kernels import Floats
from workbench.formats import character_map, huggingface, spelling
from workbench.formats.catalogue import Encoder
from workbench.formats.libraries import library_errors
from workbench.text.blocks import SPECIAL_TOKEN
from workbench.text.splits import NAMED_PATTERNS
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.tokenizer import Tokenizer

schema: Any = sentencepiece_model_pb2
Piece = schema.ModelProto.SentencePiece

SPACE = "▁"
OUR_NORMALIZER = "workbench "
"""The normaliser's name is this, and then its options as JSON."""
STAND_IN = regex.compile(r"<unused:([0-9a-f]+)>")
"""A piece that holds the space's sign as text keeps its id under such a name, and never matches."""

_ROLES = {"unknown": "unk", "start": "bos", "end": "eos", "padding": "pad"}


def objection(tokenizer: Tokenizer) -> str | None:
    if tokenizer.pipeline.split_name != "sentencepiece":
        return "SentencePiece does not split text into words, so it needs the sentencepiece split."
    if any("\0" in token for token in tokenizer.reserved.tokens):
        return "A piece cannot hold the character NUL."
    return huggingface.objection(tokenizer)


def write(tokenizer: Tokenizer) -> tuple[str | bytes, ...]:
    if isinstance(tokenizer, ForeignTokenizer):
        model = schema.ModelProto.FromString(tokenizer.files[0])
    else:
        model = describe(tokenizer)
    escapes = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})
    lines = (f"{each.piece.translate(escapes)}\t{each.score:.9g}\n" for each in model.pieces)
    return model.SerializeToString(), "".join(lines)


def markers(tokenizer: Tokenizer) -> list[str]:
    return [SPACE]


def library_encoder(files: Sequence[Path], tokenizer: Tokenizer) -> Encoder:
    with library_errors("The sentencepiece library cannot load this tokenizer"):
        theirs = sentencepiece.SentencePieceProcessor(model_proto=files[0].read_bytes())

    def encode(text: str) -> list[int]:
        """It never finds special tokens in text, so it gets the stretches between them."""
        marked, found = tokenizer.pipeline.cut_special_tokens(text.encode())
        first, *others = (theirs.encode(part.decode()) for part in marked.split(SPECIAL_TOKEN))
        for token, ids in zip(found, others, strict=True):
            first += [theirs.piece_to_id(token.decode()), *ids]
        return list(first)

    return encode


def usage(files: Sequence[Path], tokenizer: Tokenizer) -> str:
    return (
        "from sentencepiece import SentencePieceProcessor\n"
        f"tokenizer = SentencePieceProcessor(model_file={str(files[0])!r})"
    )


def describe(tokenizer: Tokenizer) -> Any:
    model = schema.ModelProto()
    _add_pieces(model, tokenizer)
    trainer, ids = model.trainer_spec, spelling.vocabulary_of(tokenizer)
    trainer.model_type = _MODELS[tokenizer.algorithm].type
    trainer.vocab_size = tokenizer.vocab_size
    trainer.byte_fallback = bool(len(tokenizer.byte_ids))
    trainer.split_digits = NAMED_PATTERNS[tokenizer.pipeline.pattern][1] == "single"
    for role, name in _ROLES.items():
        token = getattr(tokenizer.roles, role)
        setattr(trainer, f"{name}_id", ids.get(token, -1))
        # The library goes by the piece, and would take its usual one in place of none.
        setattr(trainer, f"{name}_piece", token or f"<no {role} token>")

    normalizer = tokenizer.pipeline.normalizer
    if normalizer.steps:
        sentencepiece.set_min_log_level(2)
        table = list(character_map.replacements(normalizer).items())
        compiled = sentencepiece.SentencePieceNormalizer(norm_map=table)
        model.normalizer_spec.ParseFromString(compiled.serialized_normalizer_spec())
    spec = model.normalizer_spec
    spec.name = OUR_NORMALIZER + json.dumps(asdict(normalizer))
    spec.add_dummy_prefix, spec.escape_whitespaces = True, True
    spec.remove_extra_whitespaces = False
    return model


def _add_pieces(model: Any, tokenizer: Tokenizer) -> None:
    layout = tokenizer.layout
    kinds, scores = np.full(tokenizer.vocab_size, Piece.NORMAL), np.zeros(tokenizer.vocab_size)
    kinds[layout.reserved], kinds[tokenizer.byte_ids] = Piece.CONTROL, Piece.BYTE
    kinds[tokenizer.unknown_id] = Piece.UNKNOWN
    scores[layout.ordinary] = _MODELS[tokenizer.algorithm].scores(tokenizer)
    pieces = spelling.vocabulary_of(tokenizer)
    for piece, kind, score in zip(pieces, kinds.tolist(), scores.tolist(), strict=True):
        if kind == Piece.NORMAL and SPACE in piece:
            piece, kind = f"<unused:{piece.encode().hex()}>", Piece.UNUSED
        elif kind == Piece.NORMAL:
            piece = piece.replace(" ", SPACE)
        model.pieces.add(piece=piece, score=score, type=kind)


def _scores_by_rank(tokenizer: Tokenizer) -> Floats:
    """The best score merges first. As in the library's own models, characters come last."""
    ranks = np.roll(np.arange(len(tokenizer.layout.ordinary)), tokenizer.alphabet.size)
    ranks[: tokenizer.alphabet.first_mergeable] = 0
    return (-ranks).astype(np.float64)


class _Model(NamedTuple):
    type: int
    scores: Callable[[Tokenizer], Floats]
    """Of the ordinary tokens."""


_MODELS = {
    "unigram": _Model(schema.TrainerSpec.UNIGRAM, lambda it: np.nan_to_num(it.scores)),
    "sentencepiece-bpe": _Model(schema.TrainerSpec.BPE, _scores_by_rank),
}
