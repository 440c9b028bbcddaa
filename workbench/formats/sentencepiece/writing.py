"""Writing a SentencePiece model, and the list of its pieces."""

import json
from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import regex
from msgspec import structs

from workbench.base.kernels import Floats
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import spelling
from workbench.formats.catalogue import Reloaded
from workbench.formats.sentencepiece import library
from workbench.formats.sentencepiece.library import SPACE, Piece, parse, schema
from workbench.formats.sentencepiece.replacements import character_map_of
from workbench.formats.source import first_lines, read_bytes
from workbench.text.blocks import SPECIAL_TOKEN
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import Precompiled, SentencePieceRules, Strip
from workbench.text.pipeline import Pipeline
from workbench.text.splits import NAMED_PATTERNS
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind

OUR_NORMALIZER = "workbench "
"""With our own split, the normalizer's name is this, and then its options as JSON."""

_SCORED_PIECE = regex.compile(r".+\t(?:0|-\d[\d.e+-]*)")
_ROLES = {"unknown": "unk", "start": "bos", "end": "eos", "padding": "pad"}


def holds(spec: Spec) -> bool:
    """Return whether the model is a Unigram or a BPE on characters, of which the space is one."""
    alphabet = spelling.alphabet_of(spec)
    has_spaces = spec.pipeline.spaces != "dropped" and alphabet.marking == "none"
    return isinstance(spec.model, Unigram | Bpe) and has_spaces and not alphabet.of_bytes


def refusal(spec: Spec) -> str | None:
    """Refuse another split, the character NUL, and two tokens that are spelled alike."""
    if spec.pipeline.pattern and spec.pipeline.split_name != "sentencepiece":
        return (
            "SentencePiece does not split text into words, so it needs the sentencepiece "
            "pre-tokenizer."
        )
    if spec.vocabulary.unknown_id is None or len(spec.vocabulary.byte_ids) % 256:
        return "SentencePiece needs an unknown token, and all 256 fallback bytes or none."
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
    """Return the sign for a space, if the tokenizer tells it from a space where it is typed."""
    return [SPACE] * (spelling.alphabet_of(spec).space != SPACE)


def reload(files: Sequence[Path], spec: Spec) -> Reloaded:
    """Load the model into sentencepiece."""
    data, added_ids = files[0].read_bytes(), spec.vocabulary.added_ids
    theirs, apart = library.load(data), set(added_ids.values())
    is_own = not isinstance(spec.model, LibraryModel)
    controls = Pipeline(added=tuple(it for it in spec.pipeline.added if it.is_special and is_own))

    def encode(text: str) -> list[int]:
        """It never finds special tokens in text, so it gets the stretches between them."""
        stages = controls.run(text.encode())
        first, *others = library.ids_in(
            theirs, [*map(bytes.decode, stages.marked.data.split(SPECIAL_TOKEN))]
        )
        for token, ids in zip(stages.found.tokens, others, strict=True):
            first += [added_ids[controls.special_tokens[token]], *ids]
        return list(first)

    roles = library.roles_in(parse(data).trainer_spec, spec.vocabulary)
    return Reloaded(
        encode,
        decode=lambda ids: theirs.decode(ids) if apart.isdisjoint(ids) else None,
        roles=structs.replace(roles, mask=spec.roles.mask),
    )


def cause(tokenizer: Tokenizer, text: str, near: list[int]) -> str | None:
    """Name the ways in which SentencePiece differs from other pipelines."""
    pipeline = tokenizer.spec.pipeline
    if near.count(tokenizer.vocabulary.unknown_id or 0) == 2:
        return "Without byte fallback, it gives one id to unknown characters even across words."
    if isinstance(tokenizer.spec.model, Unigram) and any(
        it.text in text for it in pipeline.added if not it.is_special
    ):
        return "In a Unigram, an added token competes with the pieces, and may lose."
    if pipeline.split_name is None:
        return "It applies a character map, and treats whitespace, in a way of its own."
    if pipeline.normalizer.apply(text) != text:
        return "It normalizes by a table, which cannot hold every run of combining marks."
    return None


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


def describe(spec: Spec) -> Any:
    """Return the message for a spec of our own."""
    model = schema.ModelProto()
    for piece, score, kind in typed_pieces(spec):
        model.pieces.add(piece=piece, score=score, type=kind)
    trainer, ids = model.trainer_spec, spelling.ids_by_piece(spec)
    trainer.model_type = trainer.UNIGRAM if isinstance(spec.model, Unigram) else trainer.BPE
    trainer.vocab_size = spec.vocabulary.size
    trainer.byte_fallback = bool(len(spec.vocabulary.byte_ids))
    is_named = spec.pipeline.split_name is not None and spec.pipeline.normalizer.is_of_options
    trainer.split_digits = is_named and NAMED_PATTERNS[spec.pipeline.pattern or ""][1] == "single"
    for role, name in _ROLES.items():
        token = getattr(spec.roles, role)
        setattr(trainer, f"{name}_id", ids.get(token, -1))
        # The library goes by the piece, and would take its usual one in place of none.
        setattr(trainer, f"{name}_piece", token or f"<no {role} token>")

    rules, written = rules_of(spec), model.normalizer_spec
    if rules.precompiled_charsmap:
        written.precompiled_charsmap = b64decode(rules.precompiled_charsmap)
    options = json.dumps(spec.pipeline.normalizer.options._asdict())
    written.name = OUR_NORMALIZER + options if is_named else "user_defined"
    written.add_dummy_prefix, written.escape_whitespaces = rules.add_dummy_prefix, True
    written.remove_extra_whitespaces = rules.remove_extra_whitespaces
    return model


def rules_of(spec: Spec) -> SentencePieceRules:
    """Return the rules of SentencePiece that come nearest to a spec's steps."""
    pipeline, table = spec.pipeline, ""
    for step in spec.normalizers:
        if isinstance(step, SentencePieceRules):
            return step
        table = step.precompiled_charsmap if isinstance(step, Precompiled) else table
    if not table and (normalizer := Normalizer.of(*pipeline.normalizer.options)).steps:
        table = character_map_of(normalizer)
    trims = any(it.drops_spaces for it in spec.splitters) or any(
        isinstance(it, Strip) for it in spec.normalizers
    )
    return SentencePieceRules(table, pipeline.spaces == "prefixed", trims)


def typed_pieces(spec: Spec) -> list[tuple[str, float, int]]:
    """Return each piece's text, score and type, by id."""
    vocabulary, space = spec.vocabulary, spelling.alphabet_of(spec).space
    kinds = np.full(vocabulary.size, Piece.NORMAL)
    kinds[vocabulary.byte_ids] = Piece.BYTE
    for token in spec.added_tokens:
        special = Piece.USER_DEFINED if token.is_plain else Piece.CONTROL
        kinds[token.id] = {Kind.UNKNOWN: Piece.UNKNOWN, Kind.UNUSED: Piece.UNUSED}.get(
            token.kind, special
        )
    scores = np.nan_to_num(vocabulary.by_id(_scores(spec))).tolist()
    pieces = []
    for piece, score, kind in zip(spelling.pieces_of(spec), scores, kinds.tolist(), strict=True):
        if kind == Piece.NORMAL and space != SPACE and SPACE in piece:
            # A piece with the sign as text keeps its id under another name, and never matches.
            piece, kind = f"<unused:{piece.encode().hex()}>", Piece.UNUSED
        pieces.append((piece.replace(space, SPACE) if kind == Piece.NORMAL else piece, score, kind))
    return pieces


def _scores(spec: Spec) -> Floats:
    """In BPE the best score merges first. As in the library's own models, characters come last."""
    if isinstance(spec.model, Unigram):
        return spec.model.scores
    model = cast(Bpe, spec.model)
    ranks, merges = np.roll(np.arange(len(model)), model.alphabet.size), len(model.pairs)
    if model.rules.ranks is not None:
        ranks[model.alphabet.size :][:merges] = np.unique(
            model.rules.ranks[:merges], return_inverse=True
        )[1]
    ranks[: model.alphabet.first_mergeable] = 0
    return (-ranks).astype(np.float64)
