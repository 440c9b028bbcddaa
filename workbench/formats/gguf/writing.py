"""Writing a vocabulary as a GGUF file with no tensors."""

from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
from msgspec import structs

from workbench.base.jobs import finish
from workbench.families.bpe.model import Bpe
from workbench.families.unigram.model import Unigram
from workbench.formats import gpt2, spelling
from workbench.formats.catalogue import Reloaded
from workbench.formats.gguf import metadata, reading
from workbench.formats.gguf.splits import NEAREST, PRES
from workbench.formats.sentencepiece import writing as sentencepiece
from workbench.formats.source import Json, LoadOptions, read_bytes
from workbench.text.blocks import DOCUMENT_END, join_documents
from workbench.text.pipeline import Pipeline
from workbench.text.splitters import ByteLevel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind

_SETTING = "It takes --split llama3 or gpt2 exactly, and most vocabularies of --digits single."


def holds(spec: Spec) -> bool:
    """Return whether the model is a byte-level BPE, or one that SentencePiece could hold."""
    return gpt2.holds(spec) or sentencepiece.holds(spec)


def refusal(spec: Spec) -> str | None:
    """Refuse what llama.cpp would split differently, and name a setting that it can take."""
    if gpt2.holds(spec):
        if (name := _pre(spec)) is None:
            return (
                "llama.cpp has a fixed list of pre-tokenizers, and this one is not on it. "
                f"{_SETTING}"
            )
        if token := _cut_by(name, spec):
            return (
                f"The nearest of llama.cpp's pre-tokenizers would cut the token {token!r}. "
                f"{_SETTING}"
            )
        return spelling.why_ambiguous(spec)
    has_bytes = bool(len(spec.vocabulary.byte_ids))
    if isinstance(spec.model, Unigram) and has_bytes:
        return "llama.cpp's Unigram has no byte fallback. It takes --no-byte-fallback."
    if isinstance(spec.model, Bpe) and not has_bytes:
        return "llama.cpp's BPE on characters needs byte fallback. It takes --byte-fallback."
    return sentencepiece.refusal(spec)


def _pre(spec: Spec) -> str | None:
    """Return the name of the split that is ours, or that is nearest to it."""
    plain = ByteLevel(add_prefix_space=False)
    own = (PRES["gpt-2"].splitters[0] if step == plain else step for step in spec.splitters)
    splitters, takes_whole = (
        tuple(NEAREST.get(it, it) for it in own),
        bool(cast(Bpe, spec.model).whole),
    )
    fitting = (name for name, pre in PRES.items() if pre.splitters == splitters and pre.is_exact)
    return next((name for name in fitting if PRES[name].takes_whole_words >= takes_whole), None)


def _cut_by(name: str, spec: Spec) -> str | None:
    """Return a token that our split keeps whole, and that llama.cpp's would cut."""
    if not NEAREST.keys() & {*spec.splitters}:
        return None
    tokens = spec.vocabulary.token_bytes(spec.vocabulary.ordinary_ids)
    texts = [it for it in (data.decode(errors="replace") for data in tokens) if "\ufffd" not in it]

    def word_counts(pipeline: Pipeline) -> np.ndarray:
        words = pipeline.run(join_documents(texts)).words
        return np.diff(
            np.flatnonzero(words.values[words.bounds[:-1]] == DOCUMENT_END[0]), prepend=-1
        )

    ours, theirs = (
        word_counts(Pipeline(splitters=it)) for it in (spec.splitters, PRES[name].splitters)
    )
    return next((texts[at] for at in np.flatnonzero(theirs > ours)), None)


def write(tokenizer: Tokenizer) -> tuple[bytes]:
    """Return the file. llama.cpp loads it only with an architecture that it knows."""
    spec = tokenizer.spec
    pieces, scores, types = zip(*sentencepiece.typed_pieces(spec), strict=True)
    keys: Json
    if gpt2.holds(spec):
        merges = [f"{left} {right}" for left, right in spec.model.merges]
        keys = {
            "model": "gpt2",
            "pre": _pre(spec),
            "tokens": spelling.pieces_of(spec),
            "merges": merges,
        }
    else:
        rules, is_unigram = sentencepiece.rules_of(spec), isinstance(spec.model, Unigram)
        keys = {"model": "t5" if is_unigram else "llama", "pre": "default", "tokens": list(pieces)}
        keys |= {"scores": np.array(scores), "add_space_prefix": rules.add_dummy_prefix}
        keys["remove_extra_whitespaces"] = rules.remove_extra_whitespaces
        if is_unigram and rules.precompiled_charsmap:
            keys["precompiled_charsmap"] = np.frombuffer(
                b64decode(rules.precompiled_charsmap), np.uint8
            )
    start, end = spec.template.ends
    keys |= {
        "token_type": np.array(types),
        "add_bos_token": bool(start),
        "add_eos_token": bool(end),
    }
    # Without a start token llama.cpp takes a fixed id for it, which is some ordinary token.
    roles = structs.replace(spec.roles, start=spec.roles.start or spec.roles.end)
    for role, (name, *_) in reading.ROLE_KEYS.items():
        if token := getattr(roles, role):
            keys[f"{name}_token_id"] = spec.vocabulary.added_ids[token]
    entries = {"general.architecture": "llama"} | {
        f"tokenizer.ggml.{key}": it for key, it in keys.items()
    }
    if isinstance(template := spec.config.handed_on.get("chat_template"), str):
        entries["tokenizer.chat_template"] = template
    return (metadata.written(entries),)


def markers(spec: Spec) -> list[str]:
    """Return the sign for a space, and the tokens that llama.cpp finds in text in another way."""
    flagged = [it.text for it in spec.pipeline.added if it.lstrip or it.rstrip or it.single_word]
    unfound = [
        it.text for it in spec.vocabulary.added if not it.is_found and it.kind is not Kind.UNUSED
    ]
    signs = [] if gpt2.holds(spec) else sentencepiece.markers(spec)
    ends = sorted(
        reading.END_TOKENS.intersection(spelling.pieces_of(spec)) - {*spec.pipeline.special_tokens}
    )
    return [*signs, *ends, *flagged, *unfound, *spelling.never_typed(spec)]


def reload(files: Sequence[Path], spec: Spec) -> Reloaded:
    """Read the file as we read any other. The tests hold that to llama.cpp's results."""
    theirs = Tokenizer(finish(reading.read(files[0], LoadOptions())))

    def encode_whole(text: str, pair: str | None) -> tuple[list[int], ...]:
        return () if pair is not None else (theirs.encode(text, add_special_tokens=True).ids,)

    return Reloaded(lambda text: theirs.encode(text).ids, encode_whole)


def cause(tokenizer: Tokenizer, text: str, near: list[int]) -> str | None:
    """Name the ways in which llama.cpp differs."""
    spec = tokenizer.spec
    if (
        isinstance(spec.model, Bpe)
        and spec.normalizers
        and not spec.pipeline.normalizer.apply(text).replace("▁", " ").endswith(text)
    ):
        return (
            "llama.cpp's BPE does not normalize or lowercase. "
            "It takes --normalize none and --no-lowercase."
        )
    if gpt2.holds(spec):
        return f"The nearest of llama.cpp's pre-tokenizers cuts this text elsewhere. {_SETTING}"
    return None if spec.offsets == "sentencepiece" else sentencepiece.cause(tokenizer, text, near)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load the file in llama.cpp's Python binding."""
    return f"from llama_cpp import Llama\ntokenizer = Llama({str(files[0])!r}, vocab_only=True)"


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell a GGUF file that has no tensors, so that an export never replaces a model."""
    start = read_bytes(file, 16)
    return start.startswith(metadata.MAGIC) and start[8:] == bytes(8)
