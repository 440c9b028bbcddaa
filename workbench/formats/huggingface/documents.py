"""Turning a spec into the contents of tokenizer.json."""

from typing import Any

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.families.baselines.model import Characters, Words
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.families.wordpiece.model import WordPiece
from workbench.formats.huggingface import steps
from workbench.formats.huggingface.steps import stage_of, written
from workbench.formats.source import Json
from workbench.formats.spelling import alphabet_of, ids_by_piece
from workbench.text.pipeline import Pipeline
from workbench.text.splitters import ByteLevel, PrefixSpace
from workbench.tokenizer.alphabets import END_OF_WORD
from workbench.tokenizer.decoders import ByPieces, JoinWords, StripPrefix
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokens import Kind
from workbench.tokenizer.vocabulary import AddedToken, unused_name

NEVER_MATCHED = -1000.0
"""The score of bytes and special tokens. It keeps the library from matching them in text."""
ANY_LENGTH = 1_000_000_000
FLAGS = ("single_word", "lstrip", "rstrip", "normalized")


def listed_merges(model: Json) -> list[list[str]]:
    """Return a model's merges as pairs, whichever way the file spells them."""
    return [it.split(" ") if isinstance(it, str) else it for it in model.get("merges", [])]


def describe(spec: Spec) -> Json:
    """Return the contents of tokenizer.json for a spec that our engine runs."""
    alphabet, pipeline = alphabet_of(spec), spec.pipeline
    is_byte_level = alphabet.of_bytes and not isinstance(spec.model, Words)
    # No piece spans a cut of this split, so it matters only to runs of unknown characters.
    is_implied = alphabet.first_mergeable and pipeline.split_name == "sentencepiece"
    splits = not (is_implied or (isinstance(spec.model, Characters) and spec.offsets == "whole"))
    stages = text_stages(pipeline, is_byte_level, alphabet.marking == "separate", splits=splits)
    # SentencePiece's control tokens are added ones too, or else programs could not name them.
    added = [it for it in spec.added_tokens if it.is_found or it.kind is Kind.SPECIAL]
    return {
        "version": "1.0",
        **_batching(spec),
        "added_tokens": [*map(entry_of, added)],
        "post_processor": steps.post_processor(spec.template, spec.vocabulary),
        **stages,
        "decoder": _decoder(spec, is_byte_level),
        "model": _model(spec),
    }


def entry_of(token: AddedToken) -> Json:
    """Return an added token as the files list it."""
    flags = {name: getattr(token, name) for name in FLAGS}
    return {"id": token.id, "content": token.text, **flags, "special": not token.is_plain}


def text_stages(
    pipeline: Pipeline,
    is_byte_level: bool = False,
    marks_ends: bool = False,
    *,
    splits: bool = True,
) -> Json:
    """Return a pipeline's normalizer and pre-tokenizer. Its pattern is there only if `splits`."""
    normalizers, splitters = [*pipeline.normalizer.steps], [*pipeline.splitters]
    normalizers += [steps.PREPEND_SPACE] * (PrefixSpace() in splitters)
    normalizers += [steps.APPEND_END_OF_WORD] * marks_ends
    is_repeated = pipeline.spaces == "dropped" and pipeline.split_name == "whitespace"
    if not splits or (is_repeated and len(splitters) > 1):
        splitters.pop()
    if is_byte_level and not any(isinstance(step, ByteLevel) for step in splitters):
        splitters.append(ByteLevel(add_prefix_space=False, use_regex=False))
    stages: dict[str, list[Any]] = {"normalizer": normalizers, "pre_tokenizer": splitters}
    return {
        name: stage_of(name, [it for step in ours for it in written(step)])
        for name, ours in stages.items()
    }


def _batching(spec: Spec) -> Json:
    batching = dict(spec.config.batching)
    if (padding := batching.get("padding")) and padding["pad_token"] in spec.vocabulary.added_ids:
        batching["padding"] = padding | {"pad_id": spec.vocabulary.added_ids[padding["pad_token"]]}
    return batching


def _decoder(spec: Spec, is_byte_level: bool) -> Json | None:
    match spec.decoder, spec.model:
        case ByPieces(listed), _:
            ours: list[Any] = list(listed or ())
            if listed == ():
                return {"type": "Sequence", "decoders": []}
        case StripPrefix(), _:
            unprefix = [
                {"type": "Replace", "pattern": {"String": f"{token} "}, "content": token}
                for token in spec.pipeline.special_tokens
            ]
            strip = {"type": "Strip", "content": " ", "start": 1, "stop": 0}
            return stage_of(
                "decoder", [{"type": "ByteFallback"}, {"type": "Fuse"}, *unprefix, strip]
            )
        case JoinWords(), Bpe(alphabet=alphabet):
            suffix = END_OF_WORD if alphabet.marking == "separate" else "</w>"
            return {"type": "BPEDecoder", "suffix": suffix}
        case JoinWords(), WordPiece():
            return {"type": "WordPiece", "prefix": "##", "cleanup": False}
        case JoinWords(), _:
            return None
        case _ if is_byte_level:
            ours = [*steps.byte_level_repairs(spec.added_tokens), ByteLevel(False, use_regex=False)]
        case _:
            return {"type": "Fuse"}
    return stage_of("decoder", [it for step in ours for it in written(step)])


def _model(spec: Spec) -> Json:
    ids, unknown = ids_by_piece(spec), spec.vocabulary.unknown_token
    pieces = list(ids)
    # The library gives the next free ids to added tokens that the model does not list.
    for token in reversed(spec.added_tokens):
        if not token.is_in_model and token.id == len(ids) - 1:
            del ids[token.text]
    match spec.model:
        case Bpe() as model:
            return _bpe(spec, model, ids, pieces)
        case Unigram(alphabet=alphabet, scores=scores):
            by_id = spec.vocabulary.by_id(scores)
            for token in spec.added_tokens:
                by_id[token.id] = by_id[token.id] if token.score is None else token.score
            listed = zip(ids, np.nan_to_num(by_id, nan=NEVER_MATCHED).tolist(), strict=False)
            return {
                "type": "Unigram",
                "unk_id": spec.vocabulary.unknown_id,
                "byte_fallback": bool(alphabet.first_mergeable),
                "vocab": [list(entry) for entry in listed],
            }
        case WordPiece(longest_word=longest):
            return wordpiece_model(ids, unknown, longest or ANY_LENGTH)
        case Characters():
            return {"type": "BPE", "vocab": ids, "merges": [], "unk_token": unknown}
        case Words():
            return {"type": "WordLevel", "vocab": ids, "unk_token": unknown}
    raise WorkbenchError(f"tokenizer.json has no model for {spec.algorithm}.")


def wordpiece_model(ids: dict[str, int], unknown: str | None, longest_word: int) -> Json:
    """Return the model of a WordPiece."""
    return {
        "type": "WordPiece",
        "vocab": ids,
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": longest_word,
    }


def _bpe(spec: Spec, model: Bpe, ids: dict[str, int], pieces: list[str]) -> Json:
    alphabet, order, id_of = model.alphabet, model.merge_order, spec.vocabulary.ordinary_ids
    made = zip(
        id_of[model.pairs[order]].tolist(), id_of[alphabet.size + order].tolist(), strict=True
    )
    merges = [[pieces[a], pieces[b]] for (a, b), it in made if pieces[it] != unused_name(it)]
    fuses = getattr(alphabet, "fuses_unknown", False)
    options = {
        "unk_token": spec.vocabulary.unknown_token,
        "continuing_subword_prefix": "##" if alphabet.marking == "continuing" else None,
        "end_of_word_suffix": "</w>" if alphabet.marking == "fused" else None,
        "byte_fallback": bool(alphabet.first_mergeable)
        if fuses or alphabet.first_mergeable
        else None,
        "fuse_unk": fuses or None,
        "ignore_merges": True if model.whole else None,
    }
    stated = {name: value for name, value in options.items() if value is not None}
    return {"type": "BPE", "vocab": ids, "merges": merges, **stated}
