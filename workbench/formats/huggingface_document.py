"""A tokenizer as the contents of tokenizer.json."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from workbench.families.bpe.model import Bpe
from workbench.formats.source import Json
from workbench.formats.spelling import END_OF_WORD, marking_of, vocabulary_of
from workbench.text.normalizer import RECENT_FORMS, Normalizer
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import CharacterAlphabet
from workbench.tokenizer.reserved import unused_name
from workbench.tokenizer.tokenizer import Tokenizer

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
_NORMALIZER_STEPS: dict[str, Json] = {
    "lowercase": {"type": "Lowercase"},
    # StripAccents would also delete spacing marks, and follows an old version of Unicode.
    "strip": {"type": "Replace", "pattern": {"Regex": r"\p{Mn}"}, "content": ""},
    **{
        old: {"type": "Replace", "pattern": {"String": old}, "content": new}
        for old, new in RECENT_FORMS.items()
    },
}
_NEVER_MATCHED = -1000.0
"""The library looks for every Unigram piece in the text, also for the bytes and the specials."""


def describe(tokenizer: Tokenizer) -> Json:
    """Without the roles."""
    vocabulary = vocabulary_of(tokenizer)
    stages = _RECIPES[tokenizer.algorithm](tokenizer, vocabulary)
    return document_of(tokenizer.pipeline, vocabulary, stages)


def document_of(pipeline: Pipeline, vocabulary: dict[str, int], stages: Json) -> Json:
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [
        {"id": vocabulary[token], "content": token, **flags, "special": True}
        for token in sorted(pipeline.special_tokens, key=vocabulary.__getitem__)
    ]
    return {"version": "1.0", "added_tokens": added, "post_processor": None, **stages}


def byte_level_document(
    pipeline: Pipeline, vocabulary: dict[str, int], merges: list[list[str]]
) -> Json:
    model = {"type": "BPE", "vocab": vocabulary, "merges": merges}
    return document_of(pipeline, vocabulary, _byte_level_stages(pipeline) | {"model": model})


def wordpiece_model(vocabulary: dict[str, int], unknown: str | None) -> Json:
    return {
        "type": "WordPiece",
        "vocab": vocabulary,
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 1_000_000_000,
    }


def normalizer_steps(normalizer: Normalizer) -> list[Json]:
    return [_NORMALIZER_STEPS.get(step, {"type": step}) for step in normalizer.steps]


def _sequence(kind: str, steps: list[Json]) -> Json | None:
    return {"type": "Sequence", kind: steps} if steps else None


def text_stages(pipeline: Pipeline, *, then: Sequence[Json] = (), splits: bool = True) -> Json:
    """`then` goes after the normalisers."""
    cuts = [{"type": "WhitespaceSplit"}] if pipeline.spaces == "dropped" else []
    if splits and not (cuts and pipeline.split_name == "whitespace"):
        split = {"pattern": {"Regex": pipeline.pattern}, "behavior": "Isolated", "invert": False}
        cuts.append({"type": "Split", **split})  # type: ignore[dict-item]
    return {
        "normalizer": _sequence("normalizers", [*normalizer_steps(pipeline.normalizer), *then]),
        "pre_tokenizer": _sequence("pretokenizers", cuts),
    }


def _bpe_model(tokenizer: Tokenizer, vocabulary: dict[str, int], **options: Any) -> Json:
    pieces = list(vocabulary)
    merges = []
    if isinstance(tokenizer, Bpe):
        ids = tokenizer.layout.ordinary
        made = zip(
            ids[tokenizer.pairs].tolist(), ids[tokenizer.alphabet.size :].tolist(), strict=True
        )
        merges = [[pieces[a], pieces[b]] for (a, b), it in made if pieces[it] != unused_name(it)]
    unknown = {"unk_token": tokenizer.reserved.unknown} if tokenizer.reserved.unknown else {}
    return {"type": "BPE", "vocab": vocabulary, "merges": merges, **unknown, **options}


def _byte_level_stages(pipeline: Pipeline) -> Json:
    stages = text_stages(pipeline)
    stages["pre_tokenizer"]["pretokenizers"].append(_BYTE_LEVEL)
    return stages | {"decoder": _BYTE_LEVEL}


def _byte_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    return _byte_level_stages(tokenizer.pipeline) | {"model": _bpe_model(tokenizer, vocabulary)}


def _classic_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    if marking_of(tokenizer) == "fused":
        return text_stages(tokenizer.pipeline) | {
            "decoder": {"type": "BPEDecoder", "suffix": "</w>"},
            "model": _bpe_model(tokenizer, vocabulary, end_of_word_suffix="</w>"),
        }
    return text_stages(tokenizer.pipeline, then=[APPEND_END_OF_WORD]) | {
        "decoder": {"type": "BPEDecoder", "suffix": END_OF_WORD},
        "model": _bpe_model(tokenizer, vocabulary),
    }


def _prefixed_stages(tokenizer: Tokenizer) -> Json:
    """No piece spans a cut of the sentencepiece split, so only runs of unknowns would notice it."""
    has_bytes = cast(CharacterAlphabet, tokenizer.alphabet).byte_fallback
    splits = not (has_bytes and tokenizer.pipeline.split_name == "sentencepiece")
    unprefix = [
        {"type": "Replace", "pattern": {"String": f"{token} "}, "content": token}
        for token in tokenizer.pipeline.special_tokens
    ]
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
    decoders = [{"type": "ByteFallback"}, {"type": "Fuse"}, *unprefix, strip]
    stages = text_stages(tokenizer.pipeline, then=[PREPEND_SPACE], splits=splits)
    return stages | {"decoder": {"type": "Sequence", "decoders": decoders}}


def _sentencepiece_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    has_bytes = bool(tokenizer.alphabet.first_mergeable)
    model = _bpe_model(tokenizer, vocabulary, byte_fallback=has_bytes, fuse_unk=True)
    return _prefixed_stages(tokenizer) | {"model": model}


def _unigram(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    scores = np.nan_to_num(tokenizer.scores_by_id, nan=_NEVER_MATCHED).tolist()
    model = {
        "type": "Unigram",
        "unk_id": tokenizer.unknown_id,
        "byte_fallback": bool(tokenizer.alphabet.first_mergeable),
        "vocab": [list(entry) for entry in zip(vocabulary, scores, strict=True)],
    }
    return _prefixed_stages(tokenizer) | {"model": model}


def _wordpiece(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    return text_stages(tokenizer.pipeline) | {
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
        "model": wordpiece_model(vocabulary, tokenizer.reserved.unknown),
    }


def _words(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": tokenizer.reserved.unknown}
    return text_stages(tokenizer.pipeline) | {"decoder": None, "model": model}


def _characters(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    parts = {"decoder": {"type": "Fuse"}, "model": _bpe_model(tokenizer, vocabulary)}
    return text_stages(tokenizer.pipeline, splits=False) | parts


_RECIPES: dict[str, Callable[[Tokenizer, dict[str, int]], Json]] = {
    "byte-bpe": _byte_bpe,
    "bpe": _classic_bpe,
    "sentencepiece-bpe": _sentencepiece_bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "word": _words,
    "char": _characters,
}
