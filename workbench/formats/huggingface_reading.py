"""Reading a tokenizer.json: as our own model if that is exact, or else for its library to run."""

import json
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from workbench.base.jobs import Job, Progress
from workbench.families.catalogue import ALGORITHMS
from workbench.formats import byte_level, huggingface_document, own_models
from workbench.formats.foreign_huggingface import HuggingFaceTokenizer, listed_merges, steps_of
from workbench.formats.huggingface_extras import extras_in
from workbench.formats.huggingface_roles import adds_several, roles_in
from workbench.formats.source import (
    MALFORMED,
    Json,
    NotOursError,
    Statement,
    json_beside,
    read_json,
)
from workbench.formats.verification import own_if_exact
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.tokenizer import Tokenizer

_ALGORITHM_OF = {
    ("BPE", "ByteLevel"): "byte-bpe",
    ("BPE", "BPEDecoder"): "bpe",
    ("BPE", "Sequence"): "sentencepiece-bpe",
    ("BPE", "Fuse"): "char",
    ("WordPiece", "WordPiece"): "wordpiece",
    ("Unigram", "Sequence"): "unigram",
    ("WordLevel", None): "word",
}
_NORMALIZERS = [
    Normalizer(*each) for each in product((None, "nfc", "nfkc"), (False, True), (False, True))
]
_COMPARED = ("normalizer", "pre_tokenizer", "added_tokens", "model")


def read(path: Path, statement: Statement) -> Job[Tokenizer]:
    statement.require_none()
    document = read_json(path)
    config = json_beside(path, "tokenizer_config.json")
    tokenizer = yield from read_document(document)
    roles = roles_in(document, config, tokenizer)
    if adds_several(document) and not isinstance(tokenizer, HuggingFaceTokenizer):
        tokenizer = tokenizer.with_remark("Of the tokens it adds, exports keep only the outermost.")
    return tokenizer.with_basis(roles=roles, extras=extras_in(path, document, config))


def read_document(document: Json) -> Job[Tokenizer]:
    yield Progress("Reading the tokenizer")
    # What is malformed is left for the library to describe.
    with suppress(*MALFORMED):
        return _our_export(document)
    theirs = HuggingFaceTokenizer([json.dumps(document).encode()])
    return (yield from own_if_exact(theirs, lambda: _byte_level(document, theirs)))


def _our_export(document: Json) -> Tokenizer:
    """Build our own model, and accept it only if it describes itself as `document` does."""
    model = document["model"]
    decoder = (document.get("decoder") or {}).get("type")
    algorithm = _ALGORITHM_OF[model["type"], decoder]
    vocabulary = model["vocab"]
    is_scored = isinstance(vocabulary, list)
    pieces = [it for it, _ in vocabulary] if is_scored else sorted(vocabulary, key=vocabulary.get)
    unknown = pieces[model["unk_id"]] if is_scored else model.get("unk_token")
    named = {unknown, *(token["content"] for token in document.get("added_tokens", []))}
    tokens = [piece for piece in pieces if piece in named]
    reserved = Reserved(tokens, unknown, first=not tokens or pieces[0] in named)

    usual = ALGORITHMS[algorithm]
    cuts = steps_of(document.get("pre_tokenizer"), "pretokenizers")
    patterns = (cut["pattern"]["Regex"] for cut in cuts if cut["type"] == "Split")
    implied = pattern_for("whitespace" if usual.spaces == "dropped" else usual.split)
    pipeline = Pipeline(
        next(patterns, implied), _normalizer(document), reserved.special_tokens, usual.spaces
    )
    if decoder == "ByteLevel":
        tokenizer: Tokenizer = byte_level.build(vocabulary, listed_merges(model), pipeline)
    else:
        tokenizer = own_models.rebuild(algorithm, pipeline, reserved, model)
    ours = huggingface_document.describe(tokenizer)
    if any(_filled(document.get(part)) != _filled(ours.get(part)) for part in _COMPARED):
        raise NotOursError("it is not one of our exports")
    return tokenizer


def _filled(part: Any) -> Any:
    """The library writes out the defaults that we leave out."""
    return {key: it for key, it in part.items() if it} if isinstance(part, dict) else part or None


def _normalizer(document: Json) -> Normalizer:
    ours_alone = (huggingface_document.PREPEND_SPACE, huggingface_document.APPEND_END_OF_WORD)
    steps = [s for s in steps_of(document.get("normalizer"), "normalizers") if s not in ours_alone]
    for normalizer in _NORMALIZERS:
        if huggingface_document.normalizer_steps(normalizer) == steps:
            return normalizer
    raise NotOursError("its normaliser is not one of ours")


def _byte_level(document: Json, theirs: HuggingFaceTokenizer) -> Tokenizer:
    model, added = document["model"], document.get("added_tokens", [])
    if not theirs.is_byte_level_bpe:
        raise NotOursError("only byte-level BPE and our own exports load as our own model")
    options = ("continuing_subword_prefix", "end_of_word_suffix", "ignore_merges")
    if any(map(model.get, options)):
        raise NotOursError("it does more than apply its merges in order")
    normalizer = _normalizer(document)
    for token in added:
        flags = ("lstrip", "rstrip", "single_word", *["normalized"] * bool(normalizer.steps))
        if any(map(token.get, flags)):
            raise NotOursError(f"its token {token['content']} matches more than its own text")
    specials = tuple(token["content"] for token in added)
    vocabulary = model["vocab"] | {token: theirs.id_of(token) for token in specials}
    pipeline = Pipeline(_byte_level_pattern(document), normalizer, specials)
    return byte_level.build(vocabulary, listed_merges(model), pipeline)


def _byte_level_pattern(document: Json) -> str:
    match steps_of(document.get("pre_tokenizer"), "pretokenizers"):
        case [*_, {"add_prefix_space": True}]:
            raise NotOursError("it puts a space before the text")
        case [{"type": "ByteLevel"} as only] if only.get("use_regex", True):
            return pattern_for("gpt2")
        case [
            {"pattern": {"Regex": str(pattern)}, "behavior": "Isolated", "invert": False},
            {"type": "ByteLevel", "use_regex": False},
        ]:
            return pattern
    raise NotOursError("no single pattern describes its split")
