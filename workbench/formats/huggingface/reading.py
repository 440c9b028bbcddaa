"""Reading a tokenizer.json step by step, as our own model if that gives the same ids."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from workbench.base.jobs import Job, Progress
from workbench.families.baselines.model import Characters, Words
from workbench.formats import source
from workbench.formats.huggingface import config, documents
from workbench.formats.huggingface.documents import listed_merges, steps_of
from workbench.formats.huggingface.library import TokenizersModel
from workbench.formats.models import Listing, byte_level_spec, pieces_by_id
from workbench.formats.source import MALFORMED, FileStart, Json, LoadOptions, UnsupportedError
from workbench.formats.verification import own_if_exact
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.spec import Spec

Model = TokenizersModel


def recognize(start: FileStart) -> Path | None:
    """Return the file if it is JSON with a model."""
    return start.path if isinstance(start.json.get("model"), dict) else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the file, and the roles and settings in the files beside it."""
    options.require_none()
    document = source.read_json(path)
    beside = source.json_beside(path, "tokenizer_config.json")
    spec = yield from read_document(document)
    if config.adds_several(document) and isinstance(spec.model, SymbolModel):
        spec = spec.with_remark("Of the tokens it adds, exports keep only the outermost.")
    plain = {it["content"] for it in document.get("added_tokens") or [] if not it.get("special")}
    added = [msgspec.structs.replace(it, is_plain=it.text in plain) for it in spec.added_tokens]
    return msgspec.structs.replace(spec, added_tokens=tuple(added)).configured(
        roles=config.roles_in(document, beside, spec), handed_on=config.handed_on(path, beside)
    )


def read_document(document: Json) -> Job[Spec]:
    """Read the contents of a tokenizer.json.

    Our own model is taken at once if it would be written as the same steps. A byte-level BPE has
    other spellings, so it is also taken if it gives the library's ids.
    """
    yield Progress("Reading the tokenizer")
    # What is malformed is left for the library to describe.
    with suppress(*MALFORMED):
        spec = _spec(document)
        ours, theirs = documents.describe(spec), _with_added_tokens(document)
        if _compared(theirs) == _compared(ours):
            return spec
    library = TokenizersModel([json.dumps(document).encode()])
    return (yield from own_if_exact(library, lambda: _byte_level(document, library)))


def _spec(document: Json) -> Spec:
    model = _with_added_tokens(document)["model"]
    is_scored, has_bytes = model["type"] == "Unigram", bool(model.get("byte_fallback"))
    pipeline = _pipeline(document)
    if _has_step(document, "ByteLevel"):
        return byte_level_spec(model["vocab"], listed_merges(model), pipeline)
    pieces = [piece for piece, _ in model["vocab"]] if is_scored else pieces_by_id(model["vocab"])
    listing = Listing(
        pieces, pipeline, pieces[model["unk_id"]] if is_scored else model["unk_token"]
    )
    match model["type"], pipeline.spaces:
        case "Unigram", _:
            return listing.unigram(dict(model["vocab"]), has_bytes)
        case "WordPiece", _:
            return listing.wordpiece()
        case "WordLevel", _:
            return listing.units(Words)
        case "BPE", "kept":
            return listing.units(Characters)
        case "BPE", "prefixed":
            return listing.bpe(listed_merges(model), "none", has_bytes)
    marking = "fused" if model.get("end_of_word_suffix") else "separate"
    return listing.bpe(listed_merges(model), marking, has_bytes)


def _pipeline(document: Json) -> Pipeline:
    """Read the normalizers and pre-tokenizers that our own exports have."""
    cuts = steps_of(document, "pre_tokenizer")
    patterns = (cut["pattern"]["Regex"] for cut in cuts if cut["type"] == "Split")
    spaces = "dropped" if _has_step(document, "WhitespaceSplit") else "kept"
    if documents.PREPEND_SPACE in steps_of(document, "normalizer"):
        spaces = "prefixed"
    implied = pattern_for("whitespace" if spaces == "dropped" else "sentencepiece")
    specials = tuple(token["content"] for token in document.get("added_tokens", []))
    return Pipeline(next(patterns, implied), _normalizer(document), specials, spaces)


def _has_step(document: Json, kind: str) -> bool:
    return any(it["type"] == kind for it in steps_of(document, "pre_tokenizer"))


def _with_added_tokens(document: Json) -> Json:
    """List in the model the tokens that were added after it was made, as our exports do."""
    model, vocabulary = document["model"], document["model"]["vocab"]
    known = dict(vocabulary)
    later = [it["content"] for it in document.get("added_tokens", []) if it["content"] not in known]
    if isinstance(vocabulary, list):
        vocabulary = vocabulary + [[text, documents.NEVER_MATCHED] for text in later]
    else:
        vocabulary = vocabulary | {text: at for at, text in enumerate(later, len(vocabulary))}
    return document | {"model": model | {"vocab": vocabulary}}


def _compared(document: Json) -> list[Any]:
    """Return the parts that decide the ids, and the kind of decoder."""
    parts = map(document.get, ("normalizer", "pre_tokenizer", "added_tokens", "model"))
    return [*map(_filled, parts), (document.get("decoder") or {}).get("type")]


def _filled(part: Any) -> Any:
    """Drop the defaults that the library writes out and we do not."""
    return {key: it for key, it in part.items() if it} if isinstance(part, dict) else part or None


def _normalizer(document: Json) -> Normalizer:
    splitting = (documents.PREPEND_SPACE, documents.APPEND_END_OF_WORD)
    found = [it for it in steps_of(document, "normalizer") if it not in splitting]
    known = documents.NORMALIZER_STEPS.items()
    normalizer = Normalizer(tuple(step for it in found for step, spelled in known if spelled == it))
    # Extending a tokenizer repeats its normalizer as options, so those must be able to say it.
    if len(normalizer.steps) < len(found) or normalizer != Normalizer.of(*normalizer.options):
        raise UnsupportedError("its normaliser is not one of ours")
    return normalizer


def _byte_level(document: Json, library: TokenizersModel) -> Spec:
    model, added = document["model"], document.get("added_tokens", [])
    if not library.is_byte_level_bpe:
        raise UnsupportedError("only byte-level BPE and our own exports load as our own model")
    options = ("continuing_subword_prefix", "end_of_word_suffix", "ignore_merges")
    if any(map(model.get, options)):
        raise UnsupportedError("it does more than apply its merges in order")
    normalizer = _normalizer(document)
    for token in added:
        flags = ("lstrip", "rstrip", "single_word", *["normalized"] * bool(normalizer.steps))
        if any(map(token.get, flags)):
            raise UnsupportedError(f"its token {token['content']} matches more than its own text")
    specials = tuple(token["content"] for token in added)
    vocabulary = model["vocab"] | {token: library.id_of(token) for token in specials}
    pipeline = Pipeline(_byte_level_pattern(document), normalizer, specials)
    return byte_level_spec(vocabulary, listed_merges(model), pipeline)


def _byte_level_pattern(document: Json) -> str:
    match steps_of(document, "pre_tokenizer"):
        case [*_, {"add_prefix_space": True}]:
            raise UnsupportedError("it puts a space before the text")
        case [{"type": "ByteLevel"} as only] if only.get("use_regex", True):
            return pattern_for("gpt2")
        case [
            {"pattern": {"Regex": str(pattern)}, "behavior": "Isolated", "invert": False},
            {"type": "ByteLevel", "use_regex": False},
        ]:
            return pattern
    raise UnsupportedError("no single pattern describes its split")
