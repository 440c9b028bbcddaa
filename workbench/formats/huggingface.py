"""Hugging Face's tokenizer.json."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.byte_bpe import ByteBpe
from workbench.models.tokenizer import Tokenizer
from workbench.text.normalizer import Normalizer
from workbench.text.pipeline import Pipeline

FILE_NAMES: tuple[str, ...] = ("tokenizer.json", "tokenizer_config.json")

_CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
_BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": False,
}
_NORMALIZER_STEPS: dict[str, dict[str, Any]] = {
    "lowercase": {"type": "Lowercase"},
    # StripAccents would also delete spacing marks, and follows an old version of Unicode.
    "strip": {"type": "Replace", "pattern": {"Regex": r"\p{Mn}"}, "content": ""},
}
_ALL_SWITCHES = list(product((None, "nfc", "nfkc"), (False, True), (False, True)))


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    documents = (_describe(tokenizer), _CONFIG)
    return tuple(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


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


def read(document: dict[str, Any]) -> Tokenizer:
    """Build our own model, and accept it only if it describes itself as `document` does."""
    model = document["model"]
    _require_same("model type", model.get("type"), "BPE")
    split, *_ = (document["pre_tokenizer"] or {}).get("pretokenizers", [{}])
    _require_same("pre_tokenizer", split.get("type"), "Split")
    specials = sorted(document.get("added_tokens", []), key=lambda token: token["id"])
    specials_first = not specials or specials[0]["id"] == 0
    ids = np.array([[model["vocab"][part] for part in pair] for pair in model["merges"]], np.int32)
    normalizers = (Normalizer(*switches) for switches in _ALL_SWITCHES)
    normalizer = next(
        (one for one in normalizers if _describe_normalizer(one) == document.get("normalizer")),
        Normalizer(),
    )
    tokenizer = ByteBpe(
        Pipeline(split["pattern"]["Regex"], normalizer, tuple(t["content"] for t in specials)),
        pairs=ids.reshape(len(ids), 2) - len(specials) * specials_first,
        specials_first=specials_first,
    )
    # Lengths come first, because merges that double a token can describe gigabytes in a few lines.
    _require_same("vocabulary", tokenizer.longest_token <= max(map(len, model["vocab"])), True)
    ours = _describe(tokenizer)
    for part in ("normalizer", "pre_tokenizer", "added_tokens", "truncation", "padding"):
        _require_same(part, document.get(part) or None, ours.get(part) or None)
    for part in model.keys() | ours["model"].keys():
        _require_same(part, model.get(part) or None, ours["model"].get(part) or None)
    _require_same("post_processor", document.get("post_processor"), None)
    return tokenizer


def _require_same(part: str, theirs: object, ours: object) -> None:
    if theirs != ours:
        raise WorkbenchError(
            f"Its {part} differs from what this program exports, and only those files load."
        )


def _describe(tokenizer: Tokenizer) -> dict[str, Any]:
    pieces = tokenizer.pieces(range(tokenizer.vocab_size))
    vocabulary = {piece: token_id for token_id, piece in enumerate(pieces)}
    specials = tokenizer.pipeline.special_tokens
    for token_id, piece in enumerate(pieces):
        if vocabulary[piece] != token_id:
            what = "the special token" if piece in specials else "the token"
            raise WorkbenchError(
                f"tokenizer.json cannot tell {what} “{piece}” from an ordinary token with the "
                f"same spelling. Choose a special token such as “<|sep|>”."
            )
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    split = {"pattern": {"Regex": tokenizer.pipeline.pattern}, "behavior": "Isolated"}
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": vocabulary[token], "content": token, **flags, "special": True}
            for token in specials
        ],
        "normalizer": _describe_normalizer(tokenizer.pipeline.normalizer),
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "Split", **split, "invert": False}, _BYTE_LEVEL],
        },
        "post_processor": None,
        "decoder": _BYTE_LEVEL,
        "model": {
            "type": "BPE",
            "vocab": vocabulary,
            "merges": [[pieces[a], pieces[b]] for a, b, _ in tokenizer.merge_ids.tolist()],
        },
    }


def _describe_normalizer(normalizer: Normalizer) -> dict[str, Any] | None:
    steps = [_NORMALIZER_STEPS.get(step, {"type": step}) for step in normalizer.steps]
    return {"type": "Sequence", "normalizers": steps} if steps else None
