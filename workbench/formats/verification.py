"""Comparing our ids with those that an exported file gives in its own library."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.formats.catalogue import Encoder
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.formats.source import UnsupportedError
from workbench.text.splits import rules_for
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Token

_TOKENS_PER_TEXT = 64
_MOST_TOKENS = 64_000
"""Of a larger vocabulary, an even share is tried."""


class Verdict(NamedTuple):
    """The outcome of comparing ids on a number of texts."""

    texts: int
    difference: str | None
    """The first difference, with its likely cause."""
    markers: tuple[str, ...]
    """The markers that explain other differences. A text that spells one out is excused."""


def texts_to_check(tokenizer: Tokenizer, corpus_sample: Sequence[str]) -> list[str]:
    """Return hard strings, the special tokens, the corpus sample, and texts of the vocabulary."""
    tokens, pipeline = tokenizer.vocabulary, tokenizer.spec.pipeline
    named = [*tokens.special_ids, *filter(None, [tokens.unknown_token])]
    specials = [f"a{token} b {token}{token}\n" for token in named]
    ids = tokens.listed_ids
    ids = ids[:: 1 + len(ids) // _MOST_TOKENS]
    has_marks = pipeline.spaces == "dropped"

    def spelled(token: Token) -> bytes:
        return b" " * (has_marks and not token.continues_word) + token.data

    vocabulary = [
        b"".join(spelled(tokens.token(token_id)) for token_id in some).decode(errors="ignore")
        for some in np.array_split(ids, 1 + len(ids) // _TOKENS_PER_TEXT)
    ]
    # Joining tokens makes runs of marks that no real text has; those are normalised away first.
    joined = map(pipeline.normalizer.apply, vocabulary)
    return list(dict.fromkeys([*HARD_STRINGS, *specials, *corpus_sample, *joined]))


def compare(
    tokenizer: Tokenizer, library: str, encode: Encoder, texts: Sequence[str], markers: list[str]
) -> Job[Verdict]:
    """Encode each text with the tokenizer and with `encode`, up to the first difference."""
    excusing: set[str] = set()
    for done, text in enumerate(texts):
        ours, theirs = tokenizer.encode(text), encode(text)
        if ours.ids != theirs and (spelled := _spelled_in(text, markers, tokenizer)):
            excusing |= spelled
            # The marker must not hide another difference in the same text.
            for marker in spelled:
                text = text.replace(marker, " ")
            ours, theirs = tokenizer.encode(text), encode(text)
        if ours.ids != theirs and not _spelled_in(text, markers, tokenizer):
            at = next(at for at, (a, b) in enumerate(zip_longest(ours.ids, theirs)) if a != b)
            start = ours.offsets[at][0] if at < len(ours) else max(len(text) - 30, 0)
            difference = (
                f"For {text[start : start + 30]!r}, {library} gives the ids {theirs[at : at + 5]} "
                f"where this program gives {ours.ids[at : at + 5]}. "
                + _cause(tokenizer, library, text, ours.ids[max(at - 1, 0) : at + 1])
            )
            return Verdict(len(texts), difference, tuple(sorted(excusing)))
        yield Progress(f"Checking with {library}", done / len(texts))
    return Verdict(len(texts), None, tuple(sorted(excusing)))


def gives_same_ids(ours: Tokenizer, other: Tokenizer, name: str, markers: list[str]) -> Job[bool]:
    """Return whether two tokenizers agree on the usual texts. Progress calls the other `name`."""
    texts = texts_to_check(ours, ())
    verdict = yield from compare(ours, name, lambda text: other.encode(text).ids, texts, markers)
    return verdict.difference is None


def own_if_exact(library: LibraryModel, build: Callable[[], Spec]) -> Job[Spec]:
    """Return our own spec of a published tokenizer, or the library's if ours gives other ids."""
    try:
        ours = Tokenizer(build())
        is_exact = yield from gives_same_ids(ours, Tokenizer(library.spec()), library.library, [])
    except UnsupportedError as reason:
        return library.spec(str(reason))
    except WorkbenchError:
        return library.spec("our engine cannot read its pattern")
    return ours.spec if is_exact else library.spec("our own model of it gives other ids")


def _cause(tokenizer: Tokenizer, library: str, text: str, near: list[int]) -> str:
    pipeline, specials = tokenizer.spec.pipeline, tokenizer.spec.pipeline.special_tokens
    if library == "sentencepiece" and near.count(tokenizer.vocabulary.unknown_id or 0) == 2:
        return "Without byte fallback, it gives one id to unknown characters even across words."
    if library == "sentencepiece" and pipeline.normalizer.apply(text) != text:
        return "It normalises by a table, which cannot hold every run of combining marks."
    present = [token for token in specials if token in text]
    if any(one != other and other.startswith(one) for one in specials for other in present):
        return "One special token begins another, and it does not always take the longer."
    if rules_for(pipeline.pattern) is None:
        return r"Its regular expressions read \w, $ and {1,3}+ differently; spell those out."
    return "The file does not hold this model, which is a fault of this program."


def _spelled_in(text: str, markers: list[str], tokenizer: Tokenizer) -> set[str]:
    normalized = tokenizer.spec.pipeline.normalizer.apply(text)
    return {marker for marker in markers if marker in text or marker in normalized}
