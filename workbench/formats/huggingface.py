"""Writing Hugging Face's tokenizer.json."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.alphabets import CharacterAlphabet
from workbench.models.bpe import Bpe
from workbench.models.tokenizer import Tokenizer
from workbench.text.normalizer import Normalizer
from workbench.text.splits import NAMED_PATTERNS

Json = dict[str, Any]

FILE_NAMES: tuple[str, ...] = ("tokenizer.json", "tokenizer_config.json")

END_OF_WORD = "\ue000"
"""Spells a `</w>` that is a symbol of its own: the format has no such thing, but has characters."""
APPEND_END_OF_WORD = {
    "type": "Replace",
    "pattern": {"Regex": r"(?<=\S)(?=\s|\z)"},
    "content": END_OF_WORD,
}
PREPEND_SPACE = {"type": "Prepend", "prepend": " "}

_CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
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
}
_NEVER_MATCHED = -1000.0
"""The library looks for every Unigram piece in the text, also for the bytes and the specials."""


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    unknown = tokenizer.reserved.unknown
    documents = (describe(tokenizer), _CONFIG | ({"unk_token": unknown} if unknown else {}))
    return tuple(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


def markers(tokenizer: Tokenizer) -> list[str]:
    spellings = {"continuing": "##", "fused": "</w>", "separate": END_OF_WORD}
    found = [tokenizer.reserved.unknown, spellings.get(_marking(tokenizer))]
    return [marker for marker in found if marker]


def encode_with_library(folder: Path, texts: Sequence[str]) -> list[list[int]]:
    import tokenizers

    try:
        theirs = tokenizers.Tokenizer.from_file(str(folder / FILE_NAMES[0]))
    except Exception as error:  # the library has no narrower class
        raise WorkbenchError(
            f"The tokenizers library cannot load this tokenizer: {error}. If it has a pattern of "
            "your own, write that in syntax which the Oniguruma engine shares."
        ) from error
    return [theirs.encode(text, add_special_tokens=False).ids for text in texts]


def usage(folder: Path) -> str:
    return (
        "from transformers import AutoTokenizer\n"
        f"tokenizer = AutoTokenizer.from_pretrained({str(folder)!r})"
    )


def describe(tokenizer: Tokenizer) -> Json:
    vocabulary = _vocabulary(tokenizer)
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": vocabulary[token], "content": token, **flags, "special": True}
            for token in tokenizer.pipeline.special_tokens
        ],
        "post_processor": None,
        **_RECIPES[tokenizer.algorithm](tokenizer, vocabulary),
    }


def normalizer_steps(normalizer: Normalizer) -> list[Json]:
    return [_NORMALIZER_STEPS.get(step, {"type": step}) for step in normalizer.steps]


def _marking(tokenizer: Tokenizer) -> str:
    alphabet = tokenizer.alphabet
    return alphabet.marking if isinstance(alphabet, CharacterAlphabet) else "none"


def _vocabulary(tokenizer: Tokenizer) -> dict[str, int]:
    alphabet, reserved = tokenizer.alphabet, tokenizer.reserved
    if isinstance(alphabet, CharacterAlphabet):
        numbers = np.arange(tokenizer.vocab_size - len(reserved.tokens), dtype=np.int32)
        end_mark = END_OF_WORD if alphabet.marking == "separate" else "</w>"
        pieces = alphabet.spelled_with(tokenizer.symbols_of(numbers), end_mark)
        pieces[tokenizer.reserved_ids.start : tokenizer.reserved_ids.start] = reserved.tokens
    else:
        pieces = tokenizer.pieces(range(tokenizer.vocab_size))
    vocabulary = {piece: token_id for token_id, piece in enumerate(pieces)}
    for token_id, piece in enumerate(pieces):
        if vocabulary[piece] == token_id:
            continue
        if piece in reserved.special_tokens:
            raise WorkbenchError(
                f"tokenizer.json cannot tell the special token “{piece}” from an ordinary token "
                "with the same spelling. Choose a special token such as “<|sep|>”."
            )
        raise WorkbenchError(
            f"tokenizer.json would spell two tokens as “{piece}”, because the corpus has that as "
            "text. Train with the bert or the sentencepiece split, which cut such text apart."
        )
    return vocabulary


def _sequence(kind: str, steps: list[Json]) -> Json | None:
    return {"type": "Sequence", kind: steps} if steps else None


def _text_stages(tokenizer: Tokenizer, *, then: Sequence[Json] = (), splits: bool = True) -> Json:
    """`then` goes after the normalisers."""
    pipeline = tokenizer.pipeline
    cuts = [{"type": "WhitespaceSplit"}] if pipeline.spaces == "dropped" else []
    if splits and not (cuts and _split_name(tokenizer) == "whitespace"):
        split = {"pattern": {"Regex": pipeline.pattern}, "behavior": "Isolated", "invert": False}
        cuts.append({"type": "Split", **split})  # type: ignore[dict-item]
    return {
        "normalizer": _sequence("normalizers", [*normalizer_steps(pipeline.normalizer), *then]),
        "pre_tokenizer": _sequence("pretokenizers", cuts),
    }


def _split_name(tokenizer: Tokenizer) -> str | None:
    return NAMED_PATTERNS.get(tokenizer.pipeline.pattern, (None,))[0]


def _bpe_model(tokenizer: Tokenizer, vocabulary: dict[str, int], **options: Any) -> Json:
    pieces, first = list(vocabulary), tokenizer.first_ordinary_id
    pairs = tokenizer.pairs.tolist() if isinstance(tokenizer, Bpe) else []
    merges = [[pieces[first + left], pieces[first + right]] for left, right in pairs]
    unknown = {"unk_token": tokenizer.reserved.unknown} if tokenizer.reserved.unknown else {}
    return {"type": "BPE", "vocab": vocabulary, "merges": merges, **unknown, **options}


def _byte_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    stages = _text_stages(tokenizer)
    stages["pre_tokenizer"]["pretokenizers"].append(_BYTE_LEVEL)
    return stages | {"decoder": _BYTE_LEVEL, "model": _bpe_model(tokenizer, vocabulary)}


def _classic_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    if _marking(tokenizer) == "fused":
        return _text_stages(tokenizer) | {
            "decoder": {"type": "BPEDecoder", "suffix": "</w>"},
            "model": _bpe_model(tokenizer, vocabulary, end_of_word_suffix="</w>"),
        }
    if _split_name(tokenizer) != "whitespace":
        raise WorkbenchError(
            "tokenizer.json can hold an end-of-word symbol of its own only with the whitespace "
            "split. Train with that split, or with the end of word fused to the last character."
        )
    return _text_stages(tokenizer, then=[APPEND_END_OF_WORD]) | {
        "decoder": {"type": "BPEDecoder", "suffix": END_OF_WORD},
        "model": _bpe_model(tokenizer, vocabulary),
    }


def _prefixed_stages(tokenizer: Tokenizer) -> Json:
    """No piece spans a cut of the sentencepiece split, so only runs of unknowns would notice it."""
    has_bytes = cast(CharacterAlphabet, tokenizer.alphabet).byte_fallback
    splits = not (has_bytes and _split_name(tokenizer) == "sentencepiece")
    unprefix = [
        {"type": "Replace", "pattern": {"String": f"{token} "}, "content": token}
        for token in tokenizer.pipeline.special_tokens
    ]
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
    decoders = [{"type": "ByteFallback"}, {"type": "Fuse"}, *unprefix, strip]
    stages = _text_stages(tokenizer, then=[PREPEND_SPACE], splits=splits)
    return stages | {"decoder": {"type": "Sequence", "decoders": decoders}}


def _sentencepiece_bpe(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    has_bytes = bool(tokenizer.alphabet.first_mergeable)
    model = _bpe_model(tokenizer, vocabulary, byte_fallback=has_bytes, fuse_unk=True)
    return _prefixed_stages(tokenizer) | {"model": model}


def _unigram(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    scores = np.nan_to_num(tokenizer.scores, nan=_NEVER_MATCHED).tolist()
    start = tokenizer.reserved_ids.start
    scores[start:start] = [_NEVER_MATCHED] * len(tokenizer.reserved_ids)
    model = {
        "type": "Unigram",
        "unk_id": tokenizer.unknown_id,
        "byte_fallback": bool(tokenizer.alphabet.first_mergeable),
        "vocab": [list(entry) for entry in zip(vocabulary, scores, strict=True)],
    }
    return _prefixed_stages(tokenizer) | {"model": model}


def _wordpiece(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    return _text_stages(tokenizer) | {
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": tokenizer.reserved.unknown,
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 1_000_000_000,
        },
    }


def _words(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": tokenizer.reserved.unknown}
    return _text_stages(tokenizer) | {"decoder": None, "model": model}


def _characters(tokenizer: Tokenizer, vocabulary: dict[str, int]) -> Json:
    parts = {"decoder": {"type": "Fuse"}, "model": _bpe_model(tokenizer, vocabulary)}
    return _text_stages(tokenizer, splits=False) | parts


_RECIPES: dict[str, Callable[[Tokenizer, dict[str, int]], Json]] = {
    "byte-bpe": _byte_bpe,
    "bpe": _classic_bpe,
    "sentencepiece-bpe": _sentencepiece_bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "word": _words,
    "char": _characters,
}
