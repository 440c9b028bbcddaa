"""Reading a tokenizer.json step by step. One with a step that we lack is run by its library."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import regex
from msgspec import structs

from workbench.base.errors import UnsupportedError
from workbench.base.jobs import Job, Progress
from workbench.families.baselines.model import Characters, Words
from workbench.families.unigram.model import UNKNOWN_PENALTY
from workbench.formats import source
from workbench.formats.huggingface import steps
from workbench.formats.huggingface.config import SideFiles
from workbench.formats.huggingface.documents import FLAGS, entry_of, listed_merges
from workbench.formats.huggingface.library import Loaded, TokenizersModel
from workbench.formats.listing import Listing, merged_among, require_distinct
from workbench.formats.source import FileStart, Json, LoadOptions
from workbench.formats.verification import own_if_exact
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import Replace
from workbench.text.pipeline import Pipeline
from workbench.text.splitters import ByteLevel, Metaspace, PrefixSpace, WhitespaceSplit
from workbench.tokenizer import piece_steps
from workbench.tokenizer.alphabets import BYTE_PIECES, END_OF_WORD, byte_piece, bytes_of_piece
from workbench.tokenizer.decoders import ByPieces, Concatenate, Decoder
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken

Model = TokenizersModel

_MOST_TRIED_WHOLE, _TRIED = 64_000, 10_000
_MARKINGS = {("", ""): "none", ("##", ""): "continuing", ("", "</w>"): "fused"}


def recognize(start: FileStart) -> Path | None:
    """Return the file if it is JSON with a model."""
    # Most such files show what they are at once, which saves parsing a large one twice.
    is_evident = start.is_json and regex.search(r'"added_tokens":\s*\[', start.text)
    return start.path if is_evident or isinstance(start.json.get("model"), dict) else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the file, and the tokens, roles and settings in the files beside it."""
    options.require_none()
    return read_document(source.read_json(path), SideFiles(path))


def read_kept(files: list[bytes]) -> Job[Spec]:
    """Read the files of a `Model` again, as our own model if we now have its steps."""
    return read_document(json.loads(files[0]), None)


def read_model(
    model: Json, specials: Sequence[str], stages: Json, beside: SideFiles, options: LoadOptions
) -> Job[Spec]:
    """Read files that hold only a model, given the other stages of a tokenizer.json for it."""
    stated = {entry["content"]: entry for entry in beside.with_added([])}
    model = model | {"vocab": model["vocab"] | {text: it["id"] for text, it in stated.items()}}
    added = [stated.get(it) or entry_of(AddedToken(model["vocab"][it], it)) for it in specials]
    spec = yield from read_document(stages | {"added_tokens": added, "model": model}, beside)
    return spec if options == LoadOptions() else spec.configured(class_settings={})


def read_document(document: Json, beside: SideFiles | None) -> Job[Spec]:
    """Read the contents of a tokenizer.json."""
    yield Progress("Reading the tokenizer")
    if isinstance(ids := document["model"].get("vocab"), dict):
        require_distinct(ids)
    if beside:
        document = document | {
            "added_tokens": beside.with_added(document.get("added_tokens") or [])
        }
    model, abridged = document["model"], _abridged(document)
    loaded = Loaded(document | {"model": abridged})
    yield Progress("Reading the steps")
    spec = yield from own_if_exact(
        lambda: _spec(model, loaded, steps.stated_ids(loaded.stages)),
        loaded.ids,
        lambda: TokenizersModel([source.as_json(document)]),
        stand_in=None if abridged is model else lambda: _spec(abridged, loaded, {}),
    )
    template = steps.read_template(loaded.stages)
    if not set(template.tokens) <= spec.vocabulary.added_ids.keys():
        template, spec = spec.template, spec.with_remark("Its template has tokens that it lacks.")
    batching = {key: document[key] for key in ("truncation", "padding") if document.get(key)}
    spec = structs.replace(spec, template=template).configured(batching=batching)
    return beside.configured(spec) if beside else spec


def _abridged(document: Json) -> Json:
    """Return a large model's first tokens, to try its steps on. Any other model stays as it is.

    The library would take seconds to load all of it.
    """
    model: Json = document["model"]
    vocab, merges = model["vocab"], model.get("merges", [])
    is_scored = isinstance(vocab, list)
    if len(vocab) <= _MOST_TRIED_WHOLE or not (is_scored or max(vocab.values()) < len(vocab)):
        return model
    pieces = [piece for piece, _ in vocab] if is_scored else sorted(vocab, key=vocab.get)
    unknown = model.get("unk_token") if model.get("unk_id") is None else pieces[model["unk_id"]]
    needed = {unknown, *map(byte_piece, range(256)), *BYTE_PIECES}
    needed.update(it["content"] for it in document.get("added_tokens") or ())
    places = [at for at, it in enumerate(pieces) if at < _TRIED or it in needed]
    ids = {pieces[at]: number for number, at in enumerate(places)}
    if is_scored:
        return model | {"vocab": [vocab[at] for at in places], "unk_id": ids.get(unknown)}
    skip = len(model.get("continuing_subword_prefix") or "")
    pairs = listed_merges({"merges": merges[:_TRIED]})
    kept = [[a, b] for a, b in pairs if ids.keys() >= {a, b, a + b[skip:]}]
    return model | {"vocab": ids} | ({"merges": kept} if "merges" in model else {})


def _spec(model: Json, loaded: Loaded, stated: Json) -> Spec:
    """Return our own spec. `stated` has the ids that the template gives its tokens."""
    normalizers, splitters = (
        steps.read_steps(loaded.stages, it) for it in ("normalizer", "pre_tokenizer")
    )
    is_scored = isinstance(model["vocab"], list)
    scores = dict(model["vocab"]) if is_scored else {}
    ids = {it: at for at, (it, _) in enumerate(model["vocab"])} if is_scored else model["vocab"]
    unknown = (
        model["vocab"][model["unk_id"]][0]
        if model.get("unk_id") is not None
        else model.get("unk_token")
    )
    added = _added(loaded, ids, unknown, scores, stated, len(model["vocab"]))
    if unknown not in ids and (unknown is not None or loaded.kind != "BPE"):
        raise UnsupportedError("its model lacks an unknown token")

    of_bytes = any(isinstance(step, ByteLevel) for step in splitters)
    if any(isinstance(step, ByteLevel) for step in splitters[:-1]) or (
        of_bytes and loaded.kind == "WordLevel"
    ):
        raise UnsupportedError("we lack steps after its pre-tokenizer ByteLevel")
    marking = _marking(model, loaded.kind)
    if normalizers[-1:] == [steps.APPEND_END_OF_WORD] and splitters == [WhitespaceSplit()]:
        is_mark = END_OF_WORD in ids and not any(END_OF_WORD in piece[:-1] for piece in ids)
        if is_mark and marking == "none" and loaded.kind == "BPE":
            normalizers, marking = normalizers[:-1], "separate"
    if normalizers[-1:] == [steps.PREPEND_SPACE] and not any(token.normalized for token in added):
        normalizers, splitters = normalizers[:-1], [PrefixSpace(), *splitters]
    splitters = [step for step in splitters if step != ByteLevel(False, use_regex=False)]

    merges = listed_merges(model)
    listing = Listing(
        ids,
        added,
        shared=_shared(added, merges, bool(normalizers), loaded.kind == "BPE"),
        of_bytes=of_bytes,
        marking=marking,
        space=" " if of_bytes else _space([*normalizers, *splitters]),
        byte_fallback=bool(model.get("byte_fallback")),
    )
    pipeline = Pipeline(Normalizer(tuple(normalizers)), tuple(splitters), convention="tokenizers")
    spec = listing.spec(_model(listing, model, loaded.kind, merges, scores), pipeline)
    return structs.replace(
        spec, decoder=_decoder(loaded.stages, spec, of_bytes and marking == "none")
    )


def _marking(model: Json, kind: str) -> str:
    prefix = model.get("continuing_subword_prefix", "##" * (kind == "WordPiece")) or ""
    affixes = (prefix, model.get("end_of_word_suffix") or "")
    if affixes not in _MARKINGS or (kind == "WordPiece" and not prefix):
        raise UnsupportedError("we lack its marks for parts of words, which are not ## or </w>")
    return _MARKINGS[affixes]


def _added(
    loaded: Loaded, ids: Json, unknown: str | None, scores: Json, stated: Json, size: int
) -> list[AddedToken]:
    """Return the added tokens, and the others that the model or the template name."""
    # Those that a model does not list come after its tokens, of which the library may have fewer.
    left_out = size - loaded.theirs.get_vocab_size(with_added_tokens=False)
    tokens = {
        it.content: AddedToken(
            ids.get(it.content, at + left_out),
            it.content,
            is_plain=not it.special,
            **{name: getattr(it, name) for name in FLAGS},
        )
        for at, it in loaded.theirs.get_added_tokens_decoder().items()
    }
    for text in [unknown, *stated]:
        if text in ids and text is not None:
            tokens.setdefault(text, AddedToken(ids[text], text, is_found=False))
    if any(text not in tokens or tokens[text].id != at for text, at in stated.items()):
        raise UnsupportedError("its template gives other ids than its vocabulary")
    return [
        structs.replace(
            token,
            kind=Kind.UNKNOWN if text == unknown else Kind.SPECIAL,
            score=scores.get(text),
            is_in_model=text in ids,
        )
        for text, token in tokens.items()
    ]


def _shared(
    added: list[AddedToken], merges: list[list[str]], normalizes: bool, is_bpe: bool
) -> set[str]:
    """Return the added tokens that the model may also make, where they were not matched first."""
    tokens = [token for token in added if token.kind is not Kind.UNKNOWN]
    if is_bpe:
        return merged_among(tokens, merges)
    may_be_missed = (it for it in tokens if it.single_word or (normalizes and not it.normalized))
    return merged_among(tokens, []) | {token.text for token in may_be_missed if token.is_plain}


def _space(text_steps: list[Any]) -> str:
    """Return the character that the steps put in place of a space."""
    for step in reversed(text_steps):
        match step:
            case Metaspace(sign) | Replace(" ", sign, True) if len(sign) == 1:
                return sign
    return " "


def _model(
    listing: Listing, model: Json, kind: str, merges: list[list[str]], scores: Json
) -> SymbolModel:
    match kind:
        case "Unigram":
            unknown_score = min(scores.values()) - UNKNOWN_PENALTY
            for piece in map(byte_piece, range(256 * bool(model.get("byte_fallback")))):
                if scores.get(piece, -np.inf) >= sum(scores.get(it, unknown_score) for it in piece):
                    raise UnsupportedError(f"its Unigram takes a typed {piece} for that byte")
            return listing.unigram(scores, np.float64(unknown_score))
        case "WordPiece":
            return listing.wordpiece(max(model.get("max_input_chars_per_word", 100), 1))
        case "WordLevel":
            return listing.units(Words)
    fuses, takes_whole = bool(model.get("fuse_unk")), bool(model.get("ignore_merges"))
    bpe = listing.bpe(merges, takes_whole_words=takes_whole, fuses_unknown=fuses)
    alphabet = bpe.alphabet
    is_plain = alphabet.marking == "none" and alphabet.space == " " and not alphabet.of_bytes
    has_more = merges or fuses or bpe.whole or alphabet.first_mergeable or alphabet.drops_unknown
    return (
        listing.units(Characters) if is_plain and len(bpe) == len(listing) and not has_more else bpe
    )


def _decoder(stages: Json, spec: Spec, is_plain: bool) -> Decoder:
    """Return the decoder. Byte-level pieces are just joined, which can stop inside a character."""
    listed = steps.read_steps(stages, "decoder")
    normalized = (
        (it.text, spec.pipeline.normalizer.apply(it.text))
        for it in spec.added_tokens
        if it.normalized
    )
    respelled = {text: other for text, other in normalized if other != text}
    repairs = steps.byte_level_repairs(spec.added_tokens)
    is_byte_level = listed in ([piece_steps.ByteLevel()], [*repairs, piece_steps.ByteLevel()])
    unused = (token.text for token in spec.added_tokens if token.kind is Kind.UNUSED)
    if (
        is_plain
        and is_byte_level
        and not respelled
        and all(bytes_of_piece(it) == it.encode() for it in unused)
    ):
        return Concatenate()
    return ByPieces(tuple(listed) if stages.get("decoder") else None, respelled)
