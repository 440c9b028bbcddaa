"""Running files in the `tokenizers` library: a whole tokenizer.json, or only a model's files."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from workbench.families.baselines.model import Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import WordPiece
from workbench.formats import growth
from workbench.formats.catalogue import Reloaded
from workbench.formats.huggingface.documents import FLAGS, describe, listed_merges
from workbench.formats.huggingface.steps import steps_of
from workbench.formats.source import Json, as_json
from workbench.tokenizer.alphabets import bytes_of_piece
from workbench.tokenizer.library import Encoded, Entry, LibraryModel, library_errors
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind, Token

_BYTE = regex.compile(r"<0x([0-9A-F]{2})>")
_CANNOT_LOAD = "The tokenizers library cannot load it"
_FAILED = "The tokenizers library fails on this text"


CANNOT_LOAD = "The tokenizers library cannot load this tokenizer"
PATTERN_ADVICE = "If it has a pattern of your own, write that in syntax which Oniguruma shares."
_STAGES = ("normalizer", "pre_tokenizer", "decoder")
_MODELS: Json = {"WordPiece": WordPiece, "Unigram": Unigram, "WordLevel": Words}


def reloaded(theirs: Any, *, is_whole: bool) -> Reloaded:
    """Return one of the library's tokenizers for checking. A `whole` one has all its stages."""

    def encode(text: str, pair: str | None, add_special_tokens: bool) -> Any:
        with library_errors("The tokenizers library fails with this tokenizer", PATTERN_ADVICE):
            return theirs.encode(text, pair, add_special_tokens=add_special_tokens)

    def encode_whole(text: str, pair: str | None) -> tuple[list[int], list[int]]:
        encoding = encode(text, pair, add_special_tokens=True)
        return encoding.ids, encoding.type_ids

    def decode(ids: list[int]) -> str:
        with library_errors("The tokenizers library cannot decode these ids"):
            return str(theirs.decode(ids, skip_special_tokens=False))

    theirs.no_truncation()
    theirs.no_padding()
    plain = Reloaded(lambda text: list(encode(text, None, add_special_tokens=False).ids))
    return plain._replace(encode_whole=encode_whole, decode=decode) if is_whole else plain


class Loaded:
    """A tokenizer.json in the library, which has thereby checked it."""

    def __init__(self, document: Json, data: bytes | None = None) -> None:
        """Refuse steps that could inflate a text, since loading runs them on the added tokens."""
        import tokenizers

        stages = {name: document.get(name) for name in (*_STAGES, "post_processor")}
        empty = {"model": {"type": "WordLevel", "vocab": {}, "unk_token": ""}}
        with library_errors(_CANNOT_LOAD):
            stages = json.loads(tokenizers.Tokenizer.from_str(json.dumps(stages | empty)).to_str())
        self.stages: Json = stages
        """The steps as the library spells them today."""
        encoding = steps_of(stages, "normalizer") + steps_of(stages, "pre_tokenizer")
        growth.require_limited("normalizer and pre-tokenizer", growth.of_encoding(encoding))
        growth.require_limited("decoder", growth.of_decoding(steps_of(stages, "decoder")))
        self.theirs = _load(data or as_json(document))
        self.kind = type(self.theirs.model).__name__

    def ids(self, text: str) -> list[int]:
        """Return the ids of a text."""
        with library_errors(_FAILED):
            return list(self.theirs.encode(text).ids)


def _load(data: bytes) -> Any:
    import tokenizers

    with library_errors(_CANNOT_LOAD):
        theirs = tokenizers.Tokenizer.from_buffer(data)
        theirs.no_truncation()
        theirs.no_padding()
        # Our template does its work.
        theirs.post_processor = None
        if isinstance(theirs.model, tokenizers.models.BPE):
            theirs.model.dropout = None
    return theirs


class TokenizersModel(LibraryModel):
    """A tokenizer.json that the library runs."""

    library, format_name = "tokenizers", "huggingface"

    def __init__(self, files: Sequence[bytes]) -> None:
        self.files = tuple(files)
        document = json.loads(files[0])
        self._theirs = Loaded(document, files[0]).theirs
        model = document["model"]
        stages = steps_of(document, "pre_tokenizer") + steps_of(document, "decoder")
        self._is_byte_level = any(step["type"] == "ByteLevel" for step in stages)
        self._joins_bytes = [it["type"] for it in steps_of(document, "decoder")] == ["ByteLevel"]
        self._prefix = model.get("continuing_subword_prefix")
        self._suffix = model.get("end_of_word_suffix")
        self._has_bytes = bool(model.get("byte_fallback"))
        signs = (
            step.get("replacement") or step.get("pattern", {}).get("String") for step in stages
        )
        self._space = next((sign for sign in signs if sign in ("▁", "_")), None)

        ids = self._theirs.get_vocab()
        is_scored = isinstance(model["vocab"], list)
        scores = dict(model["vocab"]) if is_scored else {}
        unknown = model.get("unk_id") if is_scored else ids.get(model.get("unk_token"))
        kinds = dict.fromkeys(self._theirs.get_added_tokens_decoder(), Kind.SPECIAL)
        kinds[unknown] = Kind.UNKNOWN
        entries = {
            at: Entry(piece, Token(kinds[at], piece.encode()))
            if at in kinds
            else Entry(piece, self._ordinary(piece), scores.get(piece, float("nan")))
            for piece, at in ids.items()
        }
        merges = [
            (ids[left], ids[right], ids[left + right[len(self._prefix or "") :]])
            for left, right in listed_merges(model)
        ]
        super().__init__(self._nearest_algorithm(), entries, merges, files)

    @cached_property
    def _literal(self) -> Any:
        """A second copy that reads special tokens as text. Switching would race between threads."""
        theirs = _load(self.files[0])
        theirs.encode_special_tokens = True
        return theirs

    def _nearest_algorithm(self) -> str:
        other = _MODELS.get(type(self._theirs.model).__name__)
        return other.algorithm if other else Bpe.flavour(self._is_byte_level, bool(self._space))

    def _ordinary(self, piece: str) -> Token:
        if self._has_bytes and (byte := _BYTE.fullmatch(piece)):
            return Token(Kind.BYTE, bytes.fromhex(byte[1]))
        body = piece.removeprefix(self._prefix or "") or piece
        text = body.removesuffix(self._suffix or "") or body
        if self._is_byte_level:
            data = bytes_of_piece(text)
        else:
            data = (text.replace(self._space, " ") if self._space else text).encode()
        return Token(Kind.ORDINARY, data, body != piece, text != body)

    def encode_one(self, text: str, specials_as_text: bool) -> Encoded:
        theirs = self._literal if specials_as_text else self._theirs
        with library_errors(_FAILED):
            # Unlike `encode`, this lets go of the GIL.
            (encoding,) = theirs.encode_batch([text], add_special_tokens=False)
        return Encoded(encoding.ids, encoding.offsets, len(set(encoding.word_ids)))

    def encode_all(self, texts: list[str], specials_as_text: bool) -> Sequence[Sequence[int]]:
        theirs = self._literal if specials_as_text else self._theirs
        with library_errors(_FAILED):
            return [each.ids for each in theirs.encode_batch_fast(texts, add_special_tokens=False)]

    def decode(self, ids: list[int]) -> bytes:
        if self._joins_bytes and not self._suffix:
            return super().decode(ids)
        with library_errors("The tokenizers library cannot decode these ids"):
            return str(self._theirs.decode(ids, skip_special_tokens=False)).encode() if ids else b""


def reload(files: Sequence[Path], spec: Spec) -> Reloaded:
    """Load files that hold only a model into `tokenizers`, and add the spec's other steps."""
    import tokenizers

    document = describe(spec)
    kind, options = _model(document)
    with library_errors(CANNOT_LOAD, PATTERN_ADVICE):
        stages = tokenizers.Tokenizer.from_str(json.dumps(document))
        model = getattr(tokenizers.models, kind).from_file(*map(str, files), **options)
        theirs = tokenizers.Tokenizer(model)
        theirs.normalizer, theirs.pre_tokenizer = stages.normalizer, stages.pre_tokenizer
        theirs.add_tokens([it for _, it in sorted(stages.get_added_tokens_decoder().items())])
    return reloaded(theirs, is_whole=False)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines of Python that do what `reload` does."""
    document = describe(spec)
    kind, options = _model(document)
    arguments = [*(repr(str(file)) for file in files), *_keywords(options)]
    lines = [
        "from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers",
        f"tokenizer = Tokenizer(models.{kind}.from_file({', '.join(arguments)}))",
    ]
    for stage in _STAGES:
        if calls := [f"{stage}s.{_call(step)}" for step in steps_of(document, stage)]:
            whole = calls[0] if len(calls) == 1 else f"{stage}s.Sequence([{', '.join(calls)}])"
            lines.append(f"tokenizer.{stage} = {whole}")
    tokens = [_added_call(entry) for entry in document["added_tokens"]]
    if any(call.startswith("AddedToken") for call in tokens):
        lines[1:1] = ["from tokenizers import AddedToken"]
    lines += [f"tokenizer.add_special_tokens([{', '.join(tokens)}])"] * bool(tokens)
    return "\n".join(lines)


def _model(document: Json) -> tuple[str, Json]:
    model = document["model"]
    options = {
        key: model[key]
        for key in ("unk_token", "max_input_chars_per_word", "fuse_unk")
        if key in model
    }
    return model["type"], options


def _call(step: Json) -> str:
    """Return a step of tokenizer.json as the call that makes it."""
    options = {
        key: value for key, value in step.items() if key not in ("type", "pattern", "invert")
    }
    if "behavior" in options:
        options["behavior"] = options["behavior"].lower()
    kinds = step.get("pattern", {}).items()
    pattern = [f"Regex({text!r})" if kind == "Regex" else repr(text) for kind, text in kinds]
    return f"{step['type']}({', '.join([*pattern, *_keywords(options)])})"


def _added_call(entry: Json) -> str:
    flags = {name: True for name in FLAGS if entry[name]}
    arguments = ", ".join([repr(entry["content"]), *_keywords({"normalized": False} | flags)])
    return f"AddedToken({arguments})" if flags else repr(entry["content"])


def _keywords(options: Json) -> list[str]:
    return [f"{name}={value!r}" for name, value in options.items()]
