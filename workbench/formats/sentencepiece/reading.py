"""Reading a SentencePiece model as our own. Its library runs one with a setting that we lack."""

import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import regex
from msgspec import structs

from workbench.base.errors import UnsupportedError, WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.families.unigram.model import UNKNOWN_PENALTY
from workbench.formats.huggingface.config import SideFiles
from workbench.formats.huggingface.documents import FLAGS
from workbench.formats.listing import Listing
from workbench.formats.sentencepiece import library
from workbench.formats.sentencepiece.library import KINDS, SPACE, Piece, SentencePieceModel
from workbench.formats.sentencepiece.writing import OUR_NORMALIZER, describe
from workbench.formats.source import FileStart, LoadOptions, read_bytes
from workbench.formats.verification import own_if_exact
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import SentencePieceRules
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.decoders import ByPieces
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.piece_steps import SentencePiece
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.template import Template
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken

Model = SentencePieceModel

_STAND_IN = regex.compile(r"<unused:([0-9a-f]+)>")
_BONUS = 0.1
"""In Unigram, a user's symbol scores this for each byte after its first, so it mostly wins."""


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
    """Read a model, and the tokens and settings that transformers keeps beside it."""
    options.require_none()
    spec, beside = (yield from read_kept([read_bytes(path)])), SideFiles(path)
    known = [{"content": token.text} for token in spec.added_tokens]
    later = [
        it for it in beside.with_added(known)[len(known) :] if it["id"] >= spec.vocabulary.size
    ]
    if later and not isinstance(spec.model, SymbolModel):
        spec = spec.with_remark("It knows nothing of the tokens that the files beside it add.")
    elif later:
        added = (
            AddedToken(
                at,
                it["content"],
                is_plain=not it["special"],
                **{name: it[name] for name in FLAGS[:3]},
            )
            for at, it in enumerate(later, start=spec.vocabulary.size)
        )
        spec = structs.replace(spec, added_tokens=(*spec.added_tokens, *added))
    spec, is_llama = (
        beside.configured(spec, keeps_class=False),
        beside.class_name == "LlamaTokenizer",
    )
    start = spec.roles.start if beside.config.get("add_bos_token", is_llama) else None
    end = spec.roles.end if beside.config.get("add_eos_token") else None
    return structs.replace(spec, template=Template().with_ends(start, end))


def read_kept(files: list[bytes]) -> Job[Spec]:
    """Read the bytes of a model, as our own model if we have its steps."""
    yield Progress("Reading the model")
    model, theirs = library.parse(files[0]), library.load(files[0])
    if model.normalizer_spec.name.startswith(OUR_NORMALIZER):
        with suppress(ValueError, LookupError, TypeError):
            if describe(ours := _with_roles(_exported(model), model)) == model:
                return ours
    encode = partial(library.ids_in, theirs)
    spec = yield from own_if_exact(partial(_published, model), encode, partial(Model, files))
    return _with_roles(spec, model)


def _with_roles(spec: Spec, model: Any) -> Spec:
    return spec.configured(roles=library.roles_in(model.trainer_spec, spec.vocabulary))


def _published(model: Any) -> Spec:
    trainer, rules = model.trainer_spec, model.normalizer_spec
    lacking = {
        "word and character models": trainer.model_type not in (trainer.UNIGRAM, trainer.BPE),
        "treat_whitespace_as_suffix": trainer.treat_whitespace_as_suffix,
        "denormalizer": model.denormalizer_spec.precompiled_charsmap,
        "unescaped whitespace": not rules.escape_whitespaces,
    }
    for setting in filter(lacking.get, lacking):
        raise UnsupportedError(f"we lack SentencePiece's {setting}")
    table = b64encode(rules.precompiled_charsmap).decode()
    step = SentencePieceRules(table, rules.add_dummy_prefix, rules.remove_extra_whitespaces)
    pieces = [(piece.piece, piece.score, piece.type) for piece in model.pieces]
    is_unigram = trainer.model_type == trainer.UNIGRAM
    return spec_of(pieces, step, is_unigram=is_unigram, unknown_text=trainer.unk_surface)


def spec_of(
    pieces: Sequence[tuple[str, float, int]],
    rules: SentencePieceRules,
    *,
    is_unigram: bool,
    unknown_text: str = " ⁇ ",
    precision: type[np.floating] = np.float32,
) -> Spec:
    """Return a spec that acts as SentencePiece does, given each piece's text, score and type."""
    ids = {text: at for at, (text, _, _) in enumerate(pieces)}
    scores = {text: score for text, score, _ in pieces}
    added, shared, surfaces = [], set(), {}
    for at, (text, _, kind) in enumerate(pieces):
        if kind == Piece.USER_DEFINED:
            added.append(
                AddedToken(at, text, is_found=not is_unigram, is_plain=True, normalized=True)
            )
            scores[text] = _BONUS * (len(text.encode()) - 1)
            shared |= {text} if is_unigram or len(text) == 1 else set()
        elif kind in KINDS:
            added.append(AddedToken(at, text, KINDS[kind], is_found=False))
            if kind != Piece.UNUSED:
                surfaces[text] = unknown_text * (kind == Piece.UNKNOWN)
            elif not is_unigram:
                shared.add(text)
    has_bytes = any(kind == Piece.BYTE for _, _, kind in pieces)
    listing = Listing(ids, added, shared=shared, space=SPACE, byte_fallback=has_bytes)
    if is_unigram:
        least = min(score for _, score, kind in pieces if kind == Piece.NORMAL)
        model: SymbolModel = listing.unigram(scores, precision(least - UNKNOWN_PENALTY))
    else:
        model = listing.bpe({text: -score for text, score in scores.items()}, fuses_unknown=True)
    spec = listing.spec(model, Pipeline(Normalizer((rules,)), convention="sentencepiece"))
    if any(it.kind is Kind.ORDINARY and not it.is_plain for it in spec.added_tokens):
        raise UnsupportedError("we lack SentencePiece's merging through unused pieces")
    prefixes = -1 if rules.remove_extra_whitespaces else int(rules.add_dummy_prefix)
    return structs.replace(spec, decoder=ByPieces((SentencePiece(surfaces, prefixes),)))


def _exported(model: Any) -> Spec:
    """Read one of our own exports, which names our options and has our split."""
    trainer, texts = model.trainer_spec, [_our_spelling(piece) for piece in model.pieces]
    options = json.loads(model.normalizer_spec.name.removeprefix(OUR_NORMALIZER))
    pattern = pattern_for("sentencepiece", "single" if trainer.split_digits else "runs")
    added = [
        AddedToken(at, piece.piece, KINDS[piece.type], is_found=piece.type == Piece.CONTROL)
        for at, piece in enumerate(model.pieces)
        if piece.type in (Piece.CONTROL, Piece.UNKNOWN)
    ]
    ids = {text: at for at, text in enumerate(texts)}
    scores = {text: piece.score for text, piece in zip(texts, model.pieces, strict=True)}
    listing = Listing(ids, added, byte_fallback=trainer.byte_fallback)
    if trainer.model_type == trainer.UNIGRAM:
        ours: SymbolModel = listing.unigram(scores, np.float64(0))
    else:
        ours = listing.bpe({text: -score for text, score in scores.items()}, fuses_unknown=True)
    return listing.spec(ours, Pipeline.of(pattern, Normalizer.of(**options), spaces="prefixed"))


def _our_spelling(piece: Any) -> str:
    if piece.type == Piece.UNUSED and (stand_in := _STAND_IN.fullmatch(piece.piece)):
        return bytes.fromhex(stand_in[1]).decode()
    return str(piece.piece.replace(SPACE, " ") if piece.type == Piece.NORMAL else piece.piece)
