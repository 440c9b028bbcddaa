"""Writing tiktoken's ranks, and the JSON file with the pattern and the special tokens."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from workbench.families.bpe.model import Bpe
from workbench.formats import source
from workbench.formats.catalogue import Reloaded
from workbench.formats.gpt2 import holds
from workbench.formats.source import RANK
from workbench.formats.tiktoken.library import ids_in, load, options_file, ranks_in
from workbench.text.splits import KNOWN_PATTERNS
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

__all__ = ["holds"]


def refusal(spec: Spec) -> str | None:
    """Refuse the steps that tiktoken lacks, and ids that are not in the order of the merges."""
    model, pipeline = cast(Bpe, spec.model), spec.pipeline
    if pipeline.normalizer.steps:
        return "tiktoken does not normalize or lowercase text."
    if model.alphabet.size < 256:
        return f"tiktoken needs all 256 bytes, and this tokenizer has {model.alphabet.size}."
    if pipeline.pattern is None or pipeline.spaces != "kept":
        return "tiktoken splits text by one pattern, and this tokenizer does more."
    if (np.diff(spec.vocabulary.ordinary_ids[model.alphabet.size + model.merge_order]) < 0).any():
        return "In tiktoken, ids must follow the order of the merges."
    if any(token.lstrip or token.rstrip or token.single_word for token in pipeline.added):
        return "In tiktoken, a special token matches its own text and nothing else."
    return None


def write(tokenizer: Tokenizer) -> tuple[str | bytes, ...]:
    """Return the ranks and the JSON file."""
    spec = tokenizer.spec
    if isinstance(spec.model, LibraryModel):
        return spec.model.files
    ids = np.sort(spec.vocabulary.ordinary_ids)
    tokens = zip(spec.vocabulary.token_bytes(ids), ids.tolist(), strict=True)
    ranks = b"".join(b"%b %d\n" % (b64encode(data), rank) for data, rank in tokens)
    specials = {text: spec.vocabulary.added_ids[text] for text in spec.pipeline.special_tokens}
    # The library checks a size only if no id is left out.
    size = spec.vocabulary.size if len(ids) + len(specials) == spec.vocabulary.size else None
    return ranks, options_file(spec.pipeline.pattern or "", specials, size)


def markers(spec: Spec) -> list[str]:
    """Return nothing, because ranks spell tokens as bytes."""
    return []


def reload(files: Sequence[Path], spec: Spec) -> Reloaded:
    """Load both files into tiktoken."""
    theirs = load(ranks_in(source.read_lines(files[0])), source.read_json(files[1]))
    return Reloaded(partial(ids_in, theirs), decode=theirs.decode)


def cause(tokenizer: Tokenizer, text: str, near: list[int]) -> str | None:
    """Name the two ways in which tiktoken differs from a list of merges with a known pattern."""
    pipeline = tokenizer.spec.pipeline
    present = [token for token in pipeline.special_tokens if token in text]
    if any(
        it != other and other.startswith(it) for it in pipeline.special_tokens for other in present
    ):
        return "One special token begins another, and it does not always take the longer."
    if pipeline.pattern in KNOWN_PATTERNS:
        return "Ranks cannot hold these merges: it joins any neighbours that spell a token."
    return None


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that load both files into tiktoken."""
    return (
        "import json, os, pathlib, tiktoken, tiktoken.load\n"
        "os.environ['TIKTOKEN_CACHE_DIR'] = ''  # or it may return an older file of this path\n"
        f"ranks = tiktoken.load.load_tiktoken_bpe({str(files[0])!r})\n"
        f"options = json.loads(pathlib.Path({str(files[1])!r}).read_bytes())\n"
        f"tokenizer = tiktoken.Encoding({files[0].stem!r}, mergeable_ranks=ranks, **options)"
    )


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell ranks from word counts: base64 comes in fours, and ranks do not repeat."""
    if usual_name.endswith(".json"):
        return "pat_str" in source.read_json(file)
    lines = source.first_lines(file)
    ranks = {line.split()[1] for line in lines if RANK.fullmatch(line) and line.index(" ") % 4 == 0}
    return len(ranks) == len(lines)
