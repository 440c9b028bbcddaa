"""Reading the vocabulary of a GGUF file. Its tensors are never touched."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import structs

from workbench.base.errors import UnsupportedError, WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.formats.gguf import metadata
from workbench.formats.gguf.splits import PRES, Pre
from workbench.formats.listing import Listing, merged_among
from workbench.formats.sentencepiece.library import KINDS, SPACE, Piece
from workbench.formats.sentencepiece.reading import spec_of
from workbench.formats.source import FileStart, Json, LoadOptions
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import BertNormalizer, SentencePieceRules
from workbench.text.pipeline import Pipeline
from workbench.text.splitters import BertPreTokenizer
from workbench.tokenizer.decoders import ByPieces
from workbench.tokenizer.piece_steps import ByteFallback, Fuse, Replace, Strip, WordPiece
from workbench.tokenizer.roles import Roles
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.template import Template
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken

ROLE_KEYS = {
    "unknown": ("unknown",),
    "padding": ("padding",),
    "start": ("bos", "cls"),
    "end": ("eos", "seperator"),
    "mask": ("mask",),
}
"""For each role, the beginnings of the keys that give its id. llama.cpp spells the last one so."""

END_TOKENS = frozenset(
    [
        "</s>",
        "<eos>",
        "<EOT>",
        "<end_of_turn>",
        "<|end|>",
        "<|endoftext|>",
        "<|end_of_text|>",
        "<|eot_id|>",
        "<|im_end|>",
    ]
)
"""llama.cpp takes a token with one of these spellings for a control token, whatever its type."""

_USUAL_IDS = {"llama": {"unknown": 0, "start": 1, "end": 2}, "t5": {"unknown": 2, "end": 1}}
_NEARLY = "It is split as its makers' tokenizer does, which llama.cpp follows only roughly."


def recognize(start: FileStart) -> Path | None:
    """Return the file if it starts with GGUF's mark."""
    return start.path if start.data.startswith(metadata.MAGIC) else None


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read the tokens and the name of the split. Only one that we do not know must be stated."""
    yield Progress("Reading the vocabulary")
    found = metadata.read(path)
    keys = {key.removeprefix("ggml."): value for key, value in found.items()}
    if not isinstance(tokens := keys.get("tokens"), list) or not tokens:
        raise WorkbenchError(
            "It is a GGUF file without a vocabulary, such as a later part of a model."
        )
    types = np.asarray(keys.get("token_type", np.full(len(tokens), Piece.NORMAL))).tolist()
    scores = np.asarray(keys.get("scores", np.zeros(len(tokens))), np.float32).tolist()
    if not len(tokens) == len(types) == len(scores):
        raise WorkbenchError("Its lists of tokens, types and scores have different lengths.")
    kind, named = keys["model"], _role_ids(keys, len(tokens))
    for at, text in enumerate(tokens):
        if (
            types[at] == Piece.NORMAL
            and len(text) > 1
            and (text in END_TOKENS or at in named.values())
        ):
            types[at] = Piece.CONTROL
    if "unknown" in named and kind != "gpt2":
        types[named["unknown"]] = Piece.UNKNOWN
    yield Progress("Reading the steps")
    try:
        spec, adds = _spec(keys, [*zip(tokens, scores, types, strict=True)], options)
    except UnsupportedError as reason:
        raise WorkbenchError(f"We cannot run this GGUF vocabulary: {reason}.") from reason
    text_of = {token.id: token.text for token in spec.added_tokens}
    roles = Roles(**{role: text_of.get(at) for role, at in named.items()})
    start = roles.start if keys.get("add_bos_token", adds[0]) else None
    end = roles.end if keys.get("add_eos_token", adds[1]) or (kind == "bert" and adds[1]) else None
    handed_on = {"chat_template": keys["chat_template"]} if "chat_template" in keys else {}
    spec = structs.replace(spec, template=Template().with_ends(start, end))
    return spec.configured(roles=roles, handed_on=handed_on)


def _role_ids(keys: Json, size: int) -> dict[str, int]:
    ids = dict(_USUAL_IDS.get(keys["model"], {}))
    for role, names in ROLE_KEYS.items():
        # BERT's files may have unused ids for bos and eos, beside those of [CLS] and [SEP].
        for name in names if keys["model"] == "bert" else names[::-1]:
            ids |= {role: keys[f"{name}_token_id"]} if f"{name}_token_id" in keys else {}
    return {role: at for role, at in ids.items() if 0 <= at < size}


def _spec(
    keys: Json, pieces: Sequence[tuple[str, float, int]], options: LoadOptions
) -> tuple[Spec, tuple[bool, bool]]:
    """Return the spec, and whether the start and end tokens are added unless the file says."""
    kind = keys["model"]
    if kind == "gpt2":
        pre = _pre(keys, options)
        added, merges = _added(pieces), [merge.split(" ") for merge in keys["merges"]]
        listing = Listing(_ids(pieces), added, shared=merged_among(added, merges), of_bytes=True)
        model = listing.bpe(merges, takes_whole_words=pre.takes_whole_words)
        spec = listing.spec(model, Pipeline(splitters=pre.splitters))
        return spec.with_remark(_NEARLY * (not pre.is_exact)), (pre.adds_start, False)
    options.require_none()
    if kind == "bert":
        return _wordpiece(pieces).with_remark(_NEARLY), (True, True)
    if kind not in ("llama", "t5"):
        raise UnsupportedError(f"we lack its model “{kind}”")
    table = b64encode(np.asarray(keys.get("precompiled_charsmap", np.zeros(0))).tobytes()).decode()
    trims = kind == "t5" and bool(keys.get("remove_extra_whitespaces"))
    rules = SentencePieceRules(table, bool(keys.get("add_space_prefix", kind == "llama")), trims)
    spec = spec_of(pieces, rules, is_unigram=kind == "t5", precision=np.float64)
    # Unlike SentencePiece, llama.cpp finds all such tokens in text before it does anything else.
    found = (
        structs.replace(it, is_found=it.kind is not Kind.UNUSED, normalized=False)
        for it in spec.added_tokens
    )
    strip = Strip(" ", int(rules.add_dummy_prefix), 0)
    decoder = ByPieces((Replace(SPACE, " "), ByteFallback(), Fuse(), strip))
    return structs.replace(spec, added_tokens=tuple(found), decoder=decoder), (
        kind == "llama",
        kind == "t5",
    )


def _pre(keys: Json, options: LoadOptions) -> Pre:
    if options.has_split:
        return Pre(options.pipeline("gpt2", (), "kept").splitters)
    options.require_none()
    if (name := keys.get("pre", "default")) not in PRES:
        raise WorkbenchError(
            f"It only names its pre-tokenizer, “{name}”, and we do not know that one. "
            "State it, such as "
            "with --split llama3 or --pattern."
        )
    return PRES[name]


def _ids(pieces: Sequence[tuple[str, float, int]]) -> dict[str, int]:
    return {text: at for at, (text, _, _) in enumerate(pieces)}


def _added(pieces: Sequence[tuple[str, float, int]]) -> list[AddedToken]:
    return [
        AddedToken(at, text, KINDS[kind], kind != Piece.UNUSED, is_plain=kind == Piece.USER_DEFINED)
        for at, (text, _, kind) in enumerate(pieces)
        if kind in KINDS and text
    ]


def _wordpiece(pieces: Sequence[tuple[str, float, int]]) -> Spec:
    """Read a WordPiece, which has ▁ before each piece that starts a word, and never has ##."""

    def usual(text: str, kind: int) -> str:
        if kind in KINDS or (text.startswith("[") and text.endswith("]")):
            return text
        return text[1:] if text.startswith(SPACE) and text[1:] else f"##{text}"

    pieces = [(usual(text, kind), score, kind) for text, score, kind in pieces]
    listing = Listing(_ids(pieces), _added(pieces), marking="continuing")
    pipeline = Pipeline(Normalizer((BertNormalizer(),)), (BertPreTokenizer(),), (), "tokenizers")
    spec = listing.spec(listing.wordpiece(longest_word=100), pipeline)
    if spec.vocabulary.unknown_id is None:
        raise UnsupportedError("its model lacks an unknown token")
    return structs.replace(spec, decoder=ByPieces((WordPiece("##", cleanup=True),)))
