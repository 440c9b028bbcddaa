"""BERT's vocab.txt: a token on each line."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import regex

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.formats import (
    huggingface,
    huggingface_document,
    huggingface_reading,
    own_models,
    spelling,
)
from workbench.formats.bare_models import library_encoder, usage
from workbench.formats.source import Json, Statement, described, json_beside, read_lines
from workbench.formats.spelling import markers
from workbench.tokenizer.reserved import Reserved
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["library_encoder", "markers", "objection", "read", "usage", "write"]

_TRAILING_SPACE = regex.compile(r"\s+\Z", regex.REVERSE)
UNKNOWN_TOKENS = ("[UNK]", "<unk>")
_SPECIAL_TOKENS = ("[PAD]", "[CLS]", "[SEP]", "[MASK]", "<pad>", "<s>", "</s>", "<mask>")


def objection(tokenizer: Tokenizer) -> str | None:
    for token in tokenizer.reserved.tokens:
        if token != token.rstrip() or "\n" in token or "\r" in token:
            return f"A line cannot hold the whitespace of the special token {token!r}."
    return huggingface.objection(tokenizer)


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    return ("".join(f"{piece}\n" for piece in spelling.vocabulary_of(tokenizer)),)


def read(path: Path, statement: Statement) -> Job[Tokenizer]:
    pieces = [_TRAILING_SPACE.sub("", line) for line in read_lines(path)]
    config, added = (json_beside(path, f"{it}.json") for it in ("tokenizer_config", "added_tokens"))
    unknown = next((token for token in UNKNOWN_TOKENS if token in pieces), None)
    if unknown is None:
        raise WorkbenchError("A BERT vocabulary has [UNK] on a line, and this has none.")
    if statement.lowercase is None:
        statement = replace(statement, lowercase=_is_uncased(config, pieces, statement))
    model = huggingface_document.wordpiece_model(
        {piece: at for at, piece in enumerate(pieces)} | added, unknown
    )
    with suppress(ValueError, LookupError):
        if not added:
            return _our_export(pieces, model, statement)

    named = (unknown, *_SPECIAL_TOKENS, *statement.special_tokens, *added)
    specials = [token for token in dict.fromkeys(named) if token in model["vocab"]]
    pipeline = statement.pipeline("bert", specials, "dropped")
    stages = huggingface_document.text_stages(pipeline)
    if not (statement.has_split or statement.normalize):
        stages = _berts_stages(statement, config)
        model["max_input_chars_per_word"] = 100
    document = huggingface_document.document_of(pipeline, model["vocab"], stages)
    document |= {"model": model, "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True}}
    tokenizer = yield from huggingface_reading.read_document(document)
    usual = tokenizer.roles
    # As BERT's own class does with such a file.
    roles = replace(usual, add_start=bool(usual.start), add_end=bool(usual.end))
    return tokenizer.with_basis(roles=roles).with_remark(described(pipeline))


def _is_uncased(config: Json, pieces: list[str], statement: Statement) -> bool:
    if isinstance(stated := config.get("do_lower_case"), bool):
        return stated
    return all(piece == piece.lower() or statement.is_special(piece) for piece in pieces)


def _our_export(pieces: list[str], model: Json, statement: Statement) -> Tokenizer:
    leading = list(takewhile(lambda piece: len(piece) > 1, pieces))
    trailing = list(takewhile(statement.is_special, reversed(pieces)))[::-1]
    reserved = Reserved(leading or trailing, model["unk_token"], first=bool(leading))
    pipeline = statement.pipeline("bert", reserved.special_tokens, "dropped")
    tokenizer = own_models.rebuild("wordpiece", pipeline, reserved, model)
    return tokenizer.with_remark(described(pipeline))


def _berts_stages(statement: Statement, config: Json) -> Json:
    stated = statement.strip_accents
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents") if stated is None else stated,
            "lowercase": statement.lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
    }
