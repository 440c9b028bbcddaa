"""Comparing our ids with those that an exported file gives in its own library."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from workbench.formats.catalogue import Format
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.jobs import Job, Progress
from workbench.models.tokenizer import Tokenizer
from workbench.text.splits import rules_for

_TOKENS_PER_TEXT = 64
_VOCABULARY_TEXTS = 500


def texts_to_check(tokenizer: Tokenizer, corpus_sample: Sequence[str]) -> list[str]:
    """Hard strings, the special tokens, the corpus sample, and texts made of the vocabulary."""
    specials = [f"a{token} b {token}{token}\n" for token in tokenizer.pipeline.special_tokens]
    ids = np.arange(tokenizer.vocab_size)
    ids = ids[:: 1 + len(ids) // (_TOKENS_PER_TEXT * _VOCABULARY_TEXTS)]
    vocabulary = [
        b"".join(tokenizer.token(token_id).data for token_id in some).decode(errors="ignore")
        for some in np.array_split(ids, 1 + len(ids) // _TOKENS_PER_TEXT)
    ]
    return list(dict.fromkeys([*HARD_STRINGS, *specials, *corpus_sample, *vocabulary]))


def first_difference(
    tokenizer: Tokenizer, file_format: Format, folder: Path, texts: Sequence[str]
) -> Job[tuple[str | None, list[str]]]:
    """Also the markers that explain other differences: texts that spell one out are excused."""
    markers, excusing = file_format.module.markers(tokenizer), set()
    stage = f"Checking with {file_format.library}"
    yield Progress(stage, 0)
    all_theirs = file_format.module.encode_with_library(folder, texts)
    for done, (text, theirs) in enumerate(zip(texts, all_theirs, strict=True)):
        ours = tokenizer.encode(text)
        if ours.ids != theirs and (spelled := _spelled_in(text, markers, tokenizer)):
            excusing |= spelled
        elif ours.ids != theirs:
            at = next(at for at, (a, b) in enumerate(zip_longest(ours.ids, theirs)) if a != b)
            start = ours.offsets[at][0] if at < len(ours) else max(len(text) - 30, 0)
            difference = (
                f"For {text[start : start + 30]!r}, {file_format.library} gives the ids "
                f"{theirs[at : at + 5]} where this program gives {ours.ids[at : at + 5]}."
            )
            if rules_for(tokenizer.pipeline.pattern) is None:
                difference += (
                    r" Its regular expressions read \w, $ and {1,3}+ differently; "
                    "spell those out in the pattern."
                )
            return difference, sorted(excusing)
        yield Progress(stage, done / len(texts))
    return None, sorted(excusing)


def _spelled_in(text: str, markers: list[str], tokenizer: Tokenizer) -> set[str]:
    normalized = tokenizer.pipeline.normalizer.apply(text)
    return {marker for marker in markers if marker in normalized}
