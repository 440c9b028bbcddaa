"""GPT-2's vocab.json and merges.txt."""

import json
from pathlib import Path

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.formats import huggingface_document, huggingface_reading, spelling
from workbench.formats.bare_models import library_encoder, usage
from workbench.formats.huggingface import objection
from workbench.formats.source import Statement, described, json_beside, read_json, read_lines
from workbench.formats.spelling import markers
from workbench.text.blocks import join_documents
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import BYTE_PIECES, bytes_of_piece
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["library_encoder", "markers", "objection", "read", "usage", "write"]

_PARTNERS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    merges = "".join(f"{left} {right}\n" for left, right in tokenizer.merges)
    vocabulary = json.dumps(spelling.vocabulary_of(tokenizer), ensure_ascii=False)
    return vocabulary + "\n", "#version: 0.2\n" + merges


def partner_of(path: Path) -> Path | None:
    """The other file of the two, if `path` is named like either."""
    for one, other in (*_PARTNERS.items(), *map(reversed, _PARTNERS.items())):
        if path.name.lower().endswith(one):
            wanted = path.name.lower().removesuffix(one) + other
            alike = (file for file in path.parent.iterdir() if file.name.lower() == wanted)
            return next(alike, path.with_name(wanted))
    return None


def read(path: Path, statement: Statement) -> Job[Tokenizer]:
    partner = partner_of(path)
    if partner is None or not partner.is_file():
        raise WorkbenchError("GPT-2's files are vocab.json and merges.txt, and one is not there.")
    vocabulary_path, merges_path = sorted(
        (path, partner), key=lambda it: it.suffix.lower() != ".json"
    )
    vocabulary, merges = read_json(vocabulary_path), read_merges(merges_path)[1]
    added = json_beside(path, "added_tokens.json")
    vocabulary |= added
    if not all(type(token_id) is int for token_id in vocabulary.values()):
        raise WorkbenchError(f"{vocabulary_path.name} does not map tokens to ids.")
    if "Ġ" not in vocabulary:
        raise WorkbenchError("It is not byte-level BPE, which GPT-2's files are.")
    made = {*BYTE_PIECES, *(left + right for left, right in merges)}
    unexplained = [piece for piece in vocabulary if piece not in made]
    specials = [piece for piece in unexplained if piece in added or statement.is_special(piece)]
    for piece in set(unexplained).difference(specials):
        if any(
            piece[:cut] in made and piece[cut:] in made for cut in range(1, min(len(piece), 99))
        ):
            raise WorkbenchError(
                f"No merge makes the token “{piece}”, so {merges_path.name} seems to be cut short. "
                "If that is a special token, state it."
            )
    pipeline = statement.pipeline("gpt2", specials, "kept")
    if not statement.has_split:
        _require_gpt2_split(pipeline, made)
    document = huggingface_document.byte_level_document(pipeline, vocabulary, merges)
    tokenizer = yield from huggingface_reading.read_document(document)
    return tokenizer.with_remark(described(pipeline))


def read_merges(path: Path) -> tuple[str, list[list[str]]]:
    """The version that the first line may name, and the pairs."""
    lines = read_lines(path)
    version = (
        lines[0].removeprefix("#version:").split()[:1] if lines[0].startswith("#version:") else []
    )
    pairs = []
    for number, line in enumerate(lines[len(version) :], start=1 + len(version)):
        parts = line.strip(" ").split(" ")
        # fastBPE adds each merge's count.
        if len(parts) == 2 or (len(parts) == 3 and parts[2].isdecimal()):
            pairs.append(parts[:2])
        elif parts != [""]:
            raise WorkbenchError(
                f"Line {number:,} of {path.name} is not two tokens: {line[:60]!r}."
            )
    return "".join(version), pairs


def _require_gpt2_split(pipeline: Pipeline, pieces: set[str]) -> None:
    """That split cuts no part of a word that it made, apart from the start of a contraction."""
    texts = [bytes_of_piece(piece).decode(errors="replace") for piece in sorted(pieces)]
    texts = [text for text in texts if "\ufffd" not in text and not text.startswith("'")]
    words = pipeline.split(join_documents(texts))
    ends = np.flatnonzero(words.values[words.bounds[:-1]] == 0xFF)
    cut = np.flatnonzero(np.diff(ends, prepend=-1) > 2)
    # Other versions of Unicode may explain a few.
    if len(cut) > len(texts) // 10_000:
        raise WorkbenchError(
            f"These files do not hold their split, and it is not GPT-2's, which would cut the "
            f"token {texts[cut[0]]!r}. State the split, such as --split default."
        )
