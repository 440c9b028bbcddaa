"""Writing Hugging Face's tokenizer.json."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

import numpy as np

from workbench.formats.catalogue import Encoder
from workbench.formats.huggingface_roles import config_of, with_roles
from workbench.formats.libraries import library_errors
from workbench.models.alphabets import CharacterAlphabet
from workbench.models.bpe import Bpe
from workbench.models.foreign import ForeignTokenizer
from workbench.models.reserved import unused_name
from workbench.models.tokenizer import Tokenizer
from workbench.text.normalizer import RECENT_FORMS, Normalizer
from workbench.text.pipeline import Pipeline

Json = dict[str, Any]

CANNOT_LOAD = "The tokenizers library cannot load this tokenizer"
PATTERN_ADVICE = "If it has a pattern of your own, write that in syntax which Oniguruma shares."

END_OF_WORD = "\ue000"
"""Spells a `</w>` that is a symbol of its own: the format has no such thing, but has characters."""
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


def objection(tokenizer: Tokenizer) -> str | None:
    if _marking(tokenizer) == "separate" and tokenizer.pipeline.split_name != "whitespace":
        return (
            "It can hold an end-of-word symbol of its own only with the whitespace split. Train "
            "with that split, or with the end of word fused to the last character."
        )
    pieces = _pieces(tokenizer)
    if len(set(pieces)) == len(pieces):
        return None
    ((piece, _),) = Counter(pieces).most_common(1)
    if piece in tokenizer.reserved.special_tokens:
        return (
            f"It cannot tell the special token “{piece}” from an ordinary token with the same "
            "spelling. Choose a special token such as “<|sep|>”."
        )
    return (
        f"It would spell two tokens as “{piece}”, because the corpus has that as text. Train with "
        "the bert or the sentencepiece split, which cut such text apart."
    )


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    is_foreign = isinstance(tokenizer, ForeignTokenizer)
    document = (
        json.loads(cast(ForeignTokenizer, tokenizer).files[0])
        if is_foreign
        else describe(tokenizer)
    )
    parts = (with_roles(document, tokenizer), config_of(tokenizer.roles))
    return tuple(json.dumps(part, ensure_ascii=False) + "\n" for part in parts)


def markers(tokenizer: Tokenizer) -> list[str]:
    spellings = {"continuing": "##", "fused": "</w>", "separate": END_OF_WORD}
    found = [tokenizer.reserved.unknown, spellings.get(_marking(tokenizer))]
    return [marker for marker in found if marker]


def library_encoder(files: Sequence[Path], tokenizer: Tokenizer) -> Encoder:
    import tokenizers

    with library_errors(CANNOT_LOAD, PATTERN_ADVICE):
        theirs = tokenizers.Tokenizer.from_file(str(files[0]))
        if tokenizer.reserved.unknown and not isinstance(tokenizer, ForeignTokenizer):
            # As transformers does with each token that the configuration names.
            theirs.add_special_tokens([tokenizer.reserved.unknown])
    return encoder_of(theirs)


def encoder_of(theirs: Any) -> Encoder:
    def encode(text: str) -> list[int]:
        with library_errors("The tokenizers library fails with this tokenizer", PATTERN_ADVICE):
            return list(theirs.encode(text, add_special_tokens=False).ids)

    theirs.no_truncation()
    theirs.no_padding()
    return encode


def usage(files: Sequence[Path], tokenizer: Tokenizer) -> str:
    return (
        "from transformers import AutoTokenizer\n"
        f"tokenizer = AutoTokenizer.from_pretrained({str(files[0].parent)!r})"
    )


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


def _marking(tokenizer: Tokenizer) -> str:
    alphabet = tokenizer.alphabet
    return alphabet.marking if isinstance(alphabet, CharacterAlphabet) else "none"


def vocabulary_of(tokenizer: Tokenizer) -> dict[str, int]:
    return {piece: token_id for token_id, piece in enumerate(_pieces(tokenizer))}


def _pieces(tokenizer: Tokenizer) -> list[str]:
    """If a corpus spells out a marker, two tokens may be spelled alike.

    Then the tokens that have the marker as text only hold their ids. No other text needs them.
    """
    pieces = _spellings(tokenizer)
    if len(set(pieces)) < len(pieces):
        ids, typed = tokenizer.layout.ordinary, [it.encode() for it in markers(tokenizer)]
        tokens = tokenizer.token_bytes(ids)
        data, bounds = tokens.values.tobytes(), tokens.bounds.tolist()
        for token_id, (start, end) in zip(ids.tolist(), pairwise(bounds), strict=True):
            if any(marker in data[start:end] for marker in typed):
                pieces[token_id] = unused_name(token_id)
    return pieces


def _spellings(tokenizer: Tokenizer) -> list[str]:
    alphabet, layout = tokenizer.alphabet, tokenizer.layout
    if not isinstance(alphabet, CharacterAlphabet):
        return tokenizer.pieces(np.arange(tokenizer.vocab_size))
    numbers = np.arange(len(layout.ordinary), dtype=np.int32)
    end_mark = END_OF_WORD if alphabet.marking == "separate" else "</w>"
    ordinary = alphabet.spelled_with(tokenizer.symbols_of(numbers), end_mark)
    by_number = [*ordinary, *tokenizer.reserved.tokens]
    return [by_number[number] for number in layout.numbers.tolist()]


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
    if _marking(tokenizer) == "fused":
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
