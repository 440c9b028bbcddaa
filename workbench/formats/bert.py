"""BERT's vocab.txt has a token on each line."""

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
from workbench.formats.huggingface.config import SideFiles
from workbench.formats.huggingface.library import reload, usage
from workbench.formats.huggingface.reading import read_model
from workbench.formats.listing import Listing
from workbench.formats.source import FileStart, Json, LoadOptions
from workbench.formats.spelling import markers
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.vocabulary import added_tokens

__all__ = ["markers", "reload", "usage"]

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
    beside = SideFiles(path)
    if (unknown := _unknown_in(pieces)) is None:
        raise WorkbenchError("A BERT vocabulary has [UNK] on a line, and this has none.")
    stated = options
    if options.lowercase is None:
        options = replace(options, lowercase=_is_uncased(beside.config, pieces, options))
    ids = {piece: at for at, piece in enumerate(pieces)}
    if not beside.with_added([]) and (added := _added_in_our_order(pieces, unknown, options)):
        pipeline = options.pipeline("bert", [it for it in added if it != unknown], "dropped")
        listing = Listing(
            ids, added_tokens({it: ids[it] for it in added}, unknown), marking="continuing"
        )
        spec = beside.configured(listing.spec(listing.wordpiece(), pipeline), keeps_class=False)
    else:
        named = (unknown, *_SPECIAL_TOKENS, *options.special_tokens)
        pipeline = options.pipeline(
            "bert", [it for it in dict.fromkeys(named) if it in ids], "dropped"
        )
        is_berts = not (options.has_split or options.normalize)
        stages = (
            _berts_stages(options, beside.config) if is_berts else documents.text_stages(pipeline)
        )
        stages["decoder"] = {"type": "WordPiece", "prefix": "##", "cleanup": True}
        model = documents.wordpiece_model(ids, unknown, 100 if is_berts else documents.ANY_LENGTH)
        spec = yield from read_model(model, pipeline.special_tokens, stages, beside, stated)
    # With such a file, BERT's own class adds the start and end tokens.
    ends = (spec.roles.start, spec.roles.end)
    template = spec.template.with_ends(*ends) if all(ends) else spec.template
    spec = msgspec.structs.replace(spec, template=template).with_remark(source.described(pipeline))
    return spec.with_remark(_repeated(pieces, ids))


def _repeated(pieces: list[str], ids: dict[str, int]) -> str:
    """Return a sentence on the lines that come again, or nothing."""
    earlier = [at for at, piece in enumerate(pieces) if ids[piece] != at]
    if not earlier:
        return ""
    piece, more = pieces[earlier[0]], f", as do {len(earlier) - 1:,} more" * (len(earlier) > 1)
    return (
        f"Line {earlier[0] + 1:,}, {piece!r}, comes again on line {ids[piece] + 1:,}{more}. "
        "As in BERT, the later id counts, and the earlier one is unused."
    )


def _unknown_in(pieces: list[str]) -> str | None:
    return next((token for token in ("[UNK]", "<unk>") if token in pieces), None)


def _is_uncased(config: Json, pieces: list[str], options: LoadOptions) -> bool:
    if isinstance(stated := config.get("do_lower_case"), bool):
        return stated
    return all(piece == piece.lower() or options.is_special(piece) for piece in pieces)


def _added_in_our_order(pieces: list[str], unknown: str, options: LoadOptions) -> list[str]:
    """Return the added tokens if this is one of our own exports, which has our split.

    Its characters are sorted, and each has a ## twin. The added tokens precede them or come last.
    """
    leading = list(takewhile(lambda piece: len(piece) > 1, pieces))
    added = leading or list(takewhile(options.is_special, reversed(pieces)))[::-1]
    characters = list(takewhile(lambda piece: len(piece) == 1, pieces[len(leading) :]))
    symbols = [*sorted(characters), *(f"##{it}" for it in sorted(characters))]
    is_ours = pieces[len(leading) :][: len(symbols)] == symbols and len({*pieces}) == len(pieces)
    return added if is_ours and unknown in added else []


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
