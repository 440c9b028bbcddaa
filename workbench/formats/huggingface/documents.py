"""Turning a spec into the contents of tokenizer.json."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import WordPiece
from workbench.formats.source import Json
from workbench.formats.spelling import END_OF_WORD, ids_by_piece
from workbench.text.normalizer import (
    RECENT_FORMS,
    Lowercase,
    NormalizerStep,
    StripMarks,
    UnicodeForm,
)
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import Alphabet, ByteAlphabet
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.vocabulary import unused_name

APPEND_END_OF_WORD = {
    "type": "Replace",
    "pattern": {"Regex": r"(?<=\S)(?=\s|\z)"},
    "content": END_OF_WORD,
}
PREPEND_SPACE = {"type": "Prepend", "prepend": " "}

_BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": False,
}
NORMALIZER_STEPS: dict[NormalizerStep, Json] = {
    **{UnicodeForm(form): {"type": form} for form in ("NFC", "NFD", "NFKC", "NFKD")},
    Lowercase(): {"type": "Lowercase"},
    # StripAccents would also delete spacing marks, and follows an old version of Unicode.
    StripMarks(): {"type": "Replace", "pattern": {"Regex": r"\p{Mn}"}, "content": ""},
    **{
        step: {"type": "Replace", "pattern": {"String": step.old}, "content": step.new}
        for step in RECENT_FORMS
    },
}
_LISTS = {
    "normalizer": "normalizers",
    "pre_tokenizer": "pretokenizers",
    "post_processor": "processors",
    "decoder": "decoders",
}
"""The key under which each stage's sequence lists its steps."""
NEVER_MATCHED = -1000.0
"""The score of bytes and special tokens. It keeps the library from matching them in text."""


def steps_of(document: Json, stage: str) -> list[Json]:
    """Return the steps of one stage, which may be absent, one step, or nested sequences."""
    step = document.get(stage)
    if step and step["type"] == "Sequence":
        return [it for inner in step[_LISTS[stage]] for it in steps_of({stage: inner}, stage)]
    return [step] if step else []


def listed_merges(model: Json) -> list[list[str]]:
    """Return a model's merges as pairs, whichever way the file spells them."""
    return [it.split(" ") if isinstance(it, str) else it for it in model.get("merges", [])]


def describe(spec: Spec) -> Json:
    """Return the contents of tokenizer.json for a spec of our own, without the roles."""
    vocabulary, pipeline = ids_by_piece(spec), spec.pipeline
    unknown = spec.vocabulary.unknown_token
    match spec.model:
        case Bpe(alphabet=ByteAlphabet()):
            stages = _byte_level_stages(pipeline) | {"model": _bpe_model(spec, vocabulary)}
        case Bpe(alphabet=Alphabet(marking="fused")):
            stages = text_stages(pipeline) | {
                "decoder": {"type": "BPEDecoder", "suffix": "</w>"},
                "model": _bpe_model(spec, vocabulary, end_of_word_suffix="</w>"),
            }
        case Bpe(alphabet=Alphabet(marking="separate")):
            stages = text_stages(pipeline, then=[APPEND_END_OF_WORD]) | {
                "decoder": {"type": "BPEDecoder", "suffix": END_OF_WORD},
                "model": _bpe_model(spec, vocabulary),
            }
        case Bpe(alphabet=alphabet):
            has_bytes = bool(alphabet.first_mergeable)
            model = _bpe_model(spec, vocabulary, byte_fallback=has_bytes, fuse_unk=True)
            stages = _prefixed_stages(pipeline, has_bytes) | {"model": model}
        case Unigram(alphabet=alphabet, scores=scores):
            by_id = np.nan_to_num(spec.vocabulary.by_id(scores), nan=NEVER_MATCHED).tolist()
            model = {
                "type": "Unigram",
                "unk_id": spec.vocabulary.unknown_id,
                "byte_fallback": bool(alphabet.first_mergeable),
                "vocab": [list(entry) for entry in zip(vocabulary, by_id, strict=True)],
            }
            stages = _prefixed_stages(pipeline, model["byte_fallback"]) | {"model": model}
        case WordPiece():
            stages = text_stages(pipeline) | {
                "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
                "model": wordpiece_model(vocabulary, unknown),
            }
        case Characters():
            parts = {"decoder": {"type": "Fuse"}, "model": _bpe_model(spec, vocabulary)}
            stages = text_stages(pipeline, splits=False) | parts
        case Words():
            model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": unknown}
            stages = text_stages(pipeline) | {"decoder": None, "model": model}
        case _:
            raise WorkbenchError(f"tokenizer.json has no model for {spec.algorithm}.")
    plain = {token.text for token in spec.added_tokens if token.is_plain}
    return document_of(pipeline, vocabulary, stages, plain)


def document_of(
    pipeline: Pipeline, vocabulary: dict[str, int], stages: Json, plain: Container[str] = ()
) -> Json:
    """Return a whole tokenizer.json. The `plain` added tokens are not marked as special."""
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [
        {"id": vocabulary[token], "content": token, **flags, "special": token not in plain}
        for token in sorted(pipeline.special_tokens, key=vocabulary.__getitem__)
    ]
    return {"version": "1.0", "added_tokens": added, "post_processor": None, **stages}


def byte_level_document(
    pipeline: Pipeline, vocabulary: dict[str, int], merges: list[list[str]]
) -> Json:
    """Return the tokenizer.json of a byte-level BPE that other files list."""
    model = {"type": "BPE", "vocab": vocabulary, "merges": merges}
    return document_of(pipeline, vocabulary, _byte_level_stages(pipeline) | {"model": model})


def wordpiece_model(vocabulary: dict[str, int], unknown: str | None) -> Json:
    """Return the model of a WordPiece that has no limit on the length of a word."""
    return {
        "type": "WordPiece",
        "vocab": vocabulary,
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 1_000_000_000,
    }


def _sequence(kind: str, steps: list[Json]) -> Json | None:
    return {"type": "Sequence", kind: steps} if steps else None


def text_stages(pipeline: Pipeline, *, then: Sequence[Json] = (), splits: bool = True) -> Json:
    """Return a pipeline's normalizer and pre-tokenizer. `then` goes after the normalizers."""
    cuts: list[Json] = [{"type": "WhitespaceSplit"}] if pipeline.spaces == "dropped" else []
    if splits and not (cuts and pipeline.split_name == "whitespace"):
        split = {"pattern": {"Regex": pipeline.pattern}, "behavior": "Isolated", "invert": False}
        cuts.append({"type": "Split", **split})
    normalizers = [NORMALIZER_STEPS[step] for step in pipeline.normalizer.steps]
    return {
        "normalizer": _sequence("normalizers", [*normalizers, *then]),
        "pre_tokenizer": _sequence("pretokenizers", cuts),
    }


def _bpe_model(spec: Spec, vocabulary: dict[str, int], **options: Any) -> Json:
    pieces = list(vocabulary)
    merges = []
    if isinstance(model := spec.model, Bpe):
        ids = spec.vocabulary.ordinary_ids
        made = zip(ids[model.pairs].tolist(), ids[model.alphabet.size :].tolist(), strict=True)
        merges = [[pieces[a], pieces[b]] for (a, b), it in made if pieces[it] != unused_name(it)]
    unknown = {"unk_token": spec.vocabulary.unknown_token} if spec.vocabulary.unknown_token else {}
    return {"type": "BPE", "vocab": vocabulary, "merges": merges, **unknown, **options}


def _byte_level_stages(pipeline: Pipeline) -> Json:
    stages = text_stages(pipeline)
    stages["pre_tokenizer"]["pretokenizers"].append(_BYTE_LEVEL)
    return stages | {"decoder": _BYTE_LEVEL}


def _prefixed_stages(pipeline: Pipeline, has_bytes: bool) -> Json:
    """Return the stages of a tokenizer that puts a space before the text."""
    # No piece spans a cut of this split, so it matters only to runs of unknown characters.
    splits = not (has_bytes and pipeline.split_name == "sentencepiece")
    unprefix = [
        {"type": "Replace", "pattern": {"String": f"{token} "}, "content": token}
        for token in pipeline.special_tokens
    ]
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
    decoders = [{"type": "ByteFallback"}, {"type": "Fuse"}, *unprefix, strip]
    stages = text_stages(pipeline, then=[PREPEND_SPACE], splits=splits)
    return stages | {"decoder": {"type": "Sequence", "decoders": decoders}}
