"""Exporting for Hugging Face."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.formats.catalogue import Encoder
from workbench.formats.huggingface_document import describe
from workbench.formats.huggingface_extras import settings_of, with_plain_tokens
from workbench.formats.huggingface_roles import config_of, with_roles
from workbench.formats.libraries import library_errors
from workbench.formats.spelling import markers, marking_of, pieces_of
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["library_encoder", "markers", "objection", "usage", "write"]

CANNOT_LOAD = "The tokenizers library cannot load this tokenizer"
PATTERN_ADVICE = "If it has a pattern of your own, write that in syntax which Oniguruma shares."


def objection(tokenizer: Tokenizer) -> str | None:
    if marking_of(tokenizer) == "separate" and tokenizer.pipeline.split_name != "whitespace":
        return (
            "It can hold an end-of-word symbol of its own only with the whitespace split. Train "
            "with that split, or with the end of word fused to the last character."
        )
    pieces = pieces_of(tokenizer)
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
    if isinstance(tokenizer, ForeignTokenizer):
        document = json.loads(tokenizer.files[0])
    else:
        document = with_plain_tokens(describe(tokenizer), tokenizer)
    parts = (with_roles(document, tokenizer), settings_of(tokenizer) | config_of(tokenizer.roles))
    return tuple(json.dumps(part, ensure_ascii=False) + "\n" for part in parts)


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
