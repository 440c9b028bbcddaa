"""BERT's vocab.txt has a token on each line."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import msgspec
import regex

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.families.wordpiece.model import WordPiece
from workbench.formats import source, spelling
from workbench.formats.huggingface import documents
from workbench.formats.huggingface.library import library_encoder, usage
from workbench.formats.huggingface.reading import read_document
from workbench.formats.models import Listing
from workbench.formats.source import FileStart, Json, LoadOptions
from workbench.formats.spelling import markers
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["library_encoder", "markers", "usage"]

_TRAILING_SPACE = regex.compile(r"\s+\Z", regex.REVERSE)
_SPECIAL_TOKENS = ("[PAD]", "[CLS]", "[SEP]", "[MASK]", "<pad>", "<s>", "</s>", "<mask>")


def holds(spec: Spec) -> bool:
    """Return whether the model is a WordPiece."""
    return isinstance(spec.model, WordPiece)


def refusal(spec: Spec) -> str | None:
    """Refuse a token that a line cannot hold, and two tokens that are spelled alike."""
    for token in (added.text for added in spec.added_tokens):
        if token != token.rstrip() or "\n" in token or "\r" in token:
            return f"A line cannot hold the whitespace of the special token {token!r}."
    return spelling.why_ambiguous(spec)


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the pieces in the order of their ids."""
    return ("".join(f"{piece}\n" for piece in spelling.pieces_of(tokenizer.spec)),)


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell a vocabulary from a corpus, whose lines repeat or have spaces."""
    lines = source.first_lines(file)
    tokens = {line for line in lines if len(line.split()) == 1}
    return len(tokens) > 0.9 * len(lines) and _unknown_in(source.read_lines(file)) is not None


def recognize(start: FileStart) -> Path | None:
    """Return the file if one of its lines is an unknown token."""
    return start.path if start.is_lines and _unknown_in(source.read_lines(start.path)) else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the pieces, and take the casing from the options, the config or the pieces."""
    pieces = [_TRAILING_SPACE.sub("", line) for line in source.read_lines(path)]
    config = source.json_beside(path, "tokenizer_config.json")
    added = source.json_beside(path, "added_tokens.json")
    if (unknown := _unknown_in(pieces)) is None:
        raise WorkbenchError("A BERT vocabulary has [UNK] on a line, and this has none.")
    if options.lowercase is None:
        options = replace(options, lowercase=_is_uncased(config, pieces, options))
    ids = {piece: at for at, piece in enumerate(pieces)} | added
    model = documents.wordpiece_model(ids, unknown)
    with suppress(ValueError, LookupError):
        if not added:
            return _in_our_order(pieces, unknown, options)

    named = (unknown, *_SPECIAL_TOKENS, *options.special_tokens, *added)
    specials = [token for token in dict.fromkeys(named) if token in ids]
    pipeline = options.pipeline("bert", specials, "dropped")
    stages = documents.text_stages(pipeline)
    if not (options.has_split or options.normalize):
        stages = _berts_stages(options, config)
        model["max_input_chars_per_word"] = 100
    document = documents.document_of(pipeline, ids, stages)
    document |= {"model": model, "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True}}
    spec = yield from read_document(document)
    usual = spec.roles
    # With such a file, BERT's own class adds the start and end tokens.
    roles = msgspec.structs.replace(usual, add_start=bool(usual.start), add_end=bool(usual.end))
    return spec.configured(roles=roles).with_remark(source.described(pipeline))


def _unknown_in(pieces: list[str]) -> str | None:
    return next((token for token in ("[UNK]", "<unk>") if token in pieces), None)


def _is_uncased(config: Json, pieces: list[str], options: LoadOptions) -> bool:
    if isinstance(stated := config.get("do_lower_case"), bool):
        return stated
    return all(piece == piece.lower() or options.is_special(piece) for piece in pieces)


def _in_our_order(pieces: list[str], unknown: str, options: LoadOptions) -> Spec:
    """Read one of our own exports, whose special tokens precede the characters or come last."""
    leading = list(takewhile(lambda piece: len(piece) > 1, pieces))
    added = leading or list(takewhile(options.is_special, reversed(pieces)))[::-1]
    added.remove(unknown)
    pipeline = options.pipeline("bert", added, "dropped")
    return Listing(pieces, pipeline, unknown).wordpiece().with_remark(source.described(pipeline))


def _berts_stages(options: LoadOptions, config: Json) -> Json:
    stated = options.strip_accents
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents") if stated is None else stated,
            "lowercase": options.lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
    }
