"""GPT-2's vocab.json and merges.txt hold a byte-level BPE, without its split."""

import json
from pathlib import Path

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.families.bpe.model import Bpe
from workbench.formats import source, spelling
from workbench.formats.catalogue import FORMATS
from workbench.formats.huggingface import documents
from workbench.formats.huggingface.config import SideFiles
from workbench.formats.huggingface.library import reload, usage
from workbench.formats.huggingface.reading import read_model
from workbench.formats.huggingface.steps import BYTE_LEVEL
from workbench.formats.source import FileStart, LoadOptions
from workbench.formats.spelling import markers
from workbench.text.blocks import join_documents
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.alphabets import BYTE_PIECES, bytes_of_piece
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["markers", "reload", "usage"]

_PARTNERS = [FORMATS["gpt2"].file_names, *FORMATS["gpt2"].other_names]


def holds(spec: Spec) -> bool:
    """Return whether the model is a byte-level BPE."""
    return (
        isinstance(spec.model, Bpe)
        and spec.model.alphabet.of_bytes
        and spec.model.alphabet.marking == "none"
    )


def refusal(spec: Spec) -> str | None:
    """Refuse tokens that no merge makes, merges that look like a heading, and like spellings."""
    if getattr(spec.model, "whole", None):
        return "It has only merges, and this tokenizer also has tokens that no merge makes."
    if any(left.startswith("#version") for left, _ in spec.model.merges):
        return (
            "Its readers skip each merge that begins with “#version”, and this tokenizer has one."
        )
    return spelling.why_ambiguous(spec)


def write(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return the vocabulary and the merges."""
    spec = tokenizer.spec
    merges = "".join(f"{left} {right}\n" for left, right in spec.model.merges)
    vocabulary = json.dumps(spelling.ids_by_piece(spec), ensure_ascii=False)
    return vocabulary + "\n", "#version: 0.2\n" + merges


def recognize(start: FileStart) -> Path | None:
    """Return the file if it maps byte-level pieces to ids, or has its companion beside it."""
    path, ids = start.path, start.json
    if start.is_json:
        is_mapping = ids and all(type(value) is int for value in ids.values())
        return path if is_mapping and ("Ġ" in ids or companions(path)) else None
    return path if any(file.is_file() for file in companions(path)) else None


def companions(path: Path) -> list[Path]:
    """Return the other file of the two, if `path` is named like either."""
    for one, other in (*_PARTNERS, *map(reversed, _PARTNERS)):
        if path.name.lower().endswith(one):
            wanted = path.name.lower().removesuffix(one) + other
            alike = (file for file in path.parent.iterdir() if file.name.lower() == wanted)
            return [next(alike, path.with_name(wanted))]
    return []


def read(path: Path, options: LoadOptions) -> Job[Spec]:
    """Read both files. A token that no merge makes must look special, or be stated."""
    partner = next(iter(companions(path)), None)
    if partner is None or not partner.is_file():
        raise WorkbenchError("GPT-2's files are vocab.json and merges.txt, and one is not there.")
    is_vocabulary = path.suffix.lower() == ".json"
    vocabulary_path, merges_path = (path, partner) if is_vocabulary else (partner, path)
    vocabulary, merges = source.read_json(vocabulary_path), read_merges(merges_path)[1]
    beside = SideFiles(path)
    if not all(type(token_id) is int for token_id in vocabulary.values()):
        raise WorkbenchError(f"{vocabulary_path.name} does not map tokens to ids.")
    if "Ġ" not in vocabulary:
        raise WorkbenchError("It is not byte-level BPE, which GPT-2's files are.")
    added = {entry["content"]: entry for entry in beside.with_added([])}
    made = {*BYTE_PIECES, *(left + right for left, right in merges)}
    unexplained = [piece for piece in vocabulary if piece not in made]
    specials = [piece for piece in unexplained if piece in added or options.is_special(piece)]
    for piece in set(unexplained).difference(specials):
        cuts = range(1, min(len(piece), 99))
        if any(piece[:cut] in made and piece[cut:] in made for cut in cuts):
            raise WorkbenchError(
                f"No merge makes the token “{piece}”, so {merges_path.name} seems to be cut short. "
                "If that is a special token, state it."
            )
    pipeline = options.pipeline("gpt2", specials, "kept")
    if not options.has_split:
        _require_gpt2_split(pipeline, made)
    stages = documents.text_stages(pipeline, is_byte_level=True)
    if not options.has_split and beside.config.get("add_prefix_space"):
        stages["pre_tokenizer"] = BYTE_LEVEL | {"add_prefix_space": True, "use_regex": True}
    if beside.class_name == "RobertaTokenizer":
        start, end = ([text, vocabulary[text]] for text in ("<s>", "</s>"))
        flags = {
            "trim_offsets": True,
            "add_prefix_space": bool(beside.config.get("add_prefix_space")),
        }
        stages["post_processor"] = {"type": "RobertaProcessing", "cls": start, "sep": end, **flags}
    model = {"type": "BPE", "vocab": vocabulary, "merges": merges}
    spec = yield from read_model(model, specials, stages | {"decoder": BYTE_LEVEL}, beside, options)
    return spec.with_remark(source.described(pipeline))


def read_merges(path: Path) -> tuple[str, list[list[str]]]:
    """Return the version that the first line may name, and the pairs."""
    lines = source.read_lines(path)
    has_version = lines[0].startswith("#version:")
    version = lines[0].removeprefix("#version:").split()[:1] if has_version else []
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
    """Refuse pieces that GPT-2's split would cut. It cuts none of its own but contractions."""
    texts = [bytes_of_piece(piece).decode(errors="replace") for piece in sorted(pieces)]
    texts = [text for text in texts if "\ufffd" not in text and not text.startswith("'")]
    words = pipeline.run(join_documents(texts), specials_as_text=True).words
    ends = np.flatnonzero(words.values[words.bounds[:-1]] == 0xFF)
    cut = np.flatnonzero(np.diff(ends, prepend=-1) > 2)
    # Other versions of Unicode may explain a few.
    if len(cut) > len(texts) // 10_000:
        raise WorkbenchError(
            "These files do not name their pre-tokenizer, and it is not GPT-2's, which "
            "would cut the "
            f"token {texts[cut[0]]!r}. Give it, such as --split default."
        )
