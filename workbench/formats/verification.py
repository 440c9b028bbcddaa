"""Comparing a tokenizer with what its files give in their own library."""

from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np

from workbench.base.errors import UnsupportedError, WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.formats.catalogue import Encoder, Reloaded
from workbench.formats.hard_strings import HARD_STRINGS
from workbench.text.splits import KNOWN_PATTERNS
from workbench.tokenizer.alphabets import END_OF_WORD
from workbench.tokenizer.decoders import JoinWords
from workbench.tokenizer.library import LibraryModel
from workbench.tokenizer.roles import USUAL_NAMES
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer

Cause = Callable[[Tokenizer, str, list[int]], str | None]

_TOKENS_PER_TEXT = 64
_MOST_TOKENS, _MOST_TOKENS_OF_IMPORT, _MOST_ADDED = 64_000, 2_000, 200
"""Of more than so many, an even share is tried."""
_PAIRS = 8


class Verdict(NamedTuple):
    """The outcome of comparing on a number of texts."""

    texts: int
    difference: str | None
    """The first difference, with its likely cause."""
    markers: tuple[str, ...]
    """The markers that explain other differences. A text that spells one out is excused."""


def texts_to_check(
    tokenizer: Tokenizer, corpus_sample: Sequence[str], most_tokens: int = _MOST_TOKENS
) -> list[str]:
    """Return hard strings, the special tokens, the corpus sample, and texts of the vocabulary."""
    tokens, pipeline = tokenizer.vocabulary, tokenizer.spec.pipeline
    named = [*tokens.special_ids, *filter(None, [tokens.unknown_token])]
    specials = [f"a{it} b {it}{it}\n" for it in named[:: 1 + len(named) // _MOST_ADDED]]
    ids = tokens.listed_ids
    data, continues_word, _ = tokens.spell(ids[:: 1 + len(ids) // most_tokens])
    is_spaced = (~continues_word & (pipeline.spaces == "dropped")).tolist()
    spelled = [
        b" " * space + it[:1024] for space, it in zip(is_spaced, data.as_bytes(), strict=True)
    ]
    cuts = np.linspace(0, len(spelled), 2 + len(spelled) // _TOKENS_PER_TEXT, dtype=int).tolist()
    joined = [b"".join(spelled[start:end]).decode(errors="ignore") for start, end in pairwise(cuts)]
    if pipeline.normalizer.is_of_options:
        # Joining tokens makes runs of marks that no real text has; those are normalized away first.
        joined = [*map(pipeline.normalizer.apply, joined)]
    return list(dict.fromkeys([*HARD_STRINGS, *specials, *corpus_sample, *joined]))


def compare(
    tokenizer: Tokenizer,
    library: str,
    theirs: Reloaded,
    texts: Sequence[str],
    markers: list[str],
    cause: Cause = lambda *_: None,
) -> Job[Verdict]:
    """Compare what a program would see of a tokenizer and of its export, up to a difference."""
    excusing: set[str] = set()
    alike: list[str] = []

    def verdict(difference: str | None) -> Verdict:
        return Verdict(len(texts), difference, tuple(sorted(excusing)))

    for done, text in enumerate(texts):
        ours, ids = tokenizer.encode(text), theirs.encode(text)
        if ours.ids != ids and (spelled := _spelled_in(text, markers, tokenizer)):
            excusing |= spelled
            # The marker must not hide another difference in the same text.
            for marker in spelled:
                text = text.replace(marker, " ")
            ours, ids = tokenizer.encode(text), theirs.encode(text)
        if not _spelled_in(text, markers, tokenizer):
            if ours.ids != ids:
                at = _first_difference(ours.ids, ids)
                start = ours.span_array[at, 0] if at < len(ours) else max(len(text) - 30, 0)
                why = cause(tokenizer, text, ours.ids[max(at - 1, 0) : at + 1])
                return verdict(
                    f"For {text[start : start + 30]!r}, {library} gives the ids {ids[at : at + 5]} "
                    f"where this program gives {ours.ids[at : at + 5]}. {why or _cause(tokenizer)}"
                )
            if theirs.decode and (difference := _in_decoding(tokenizer, ids, theirs.decode)):
                return verdict(f"Decoding in {library} gives {difference}.")
            alike.append(text)
        yield Progress(f"Checking with {library}", done / len(texts))
    return verdict(_in_template(tokenizer, library, theirs, alike) or _in_roles(tokenizer, theirs))


def gives_same_ids(ours: Tokenizer, other: Tokenizer, name: str, markers: list[str]) -> Job[bool]:
    """Return whether two tokenizers agree on the usual texts. Progress calls the other `name`."""
    theirs = Reloaded(lambda text: other.encode(text).ids)
    verdict = yield from compare(ours, name, theirs, texts_to_check(ours, ()), markers)
    return verdict.difference is None


def own_if_exact(
    build: Callable[[], Spec],
    encode: Encoder,
    library: Callable[[], LibraryModel],
    stand_in: Callable[[], Spec] | None = None,
) -> Job[Spec]:
    """Return our own spec of a published tokenizer, or the library's if we lack one of its steps.

    A few texts are tried with the library's `encode`, since patterns can differ in rare ways. If
    the library was given a smaller model with the same steps, `stand_in` builds that one.
    """
    try:
        ours = Tokenizer((stand_in or build)())
        texts = texts_to_check(ours, (), _MOST_TOKENS_OF_IMPORT)
        # Our models never give the id of a token that is listed apart from them.
        markers = [END_OF_WORD, *filter(None, [ours.vocabulary.unknown_token])]
        verdict = yield from compare(ours, "its library", Reloaded(encode), texts, markers)
        if verdict.difference:
            raise UnsupportedError("our own model of it gives other ids")
        return build() if stand_in else ours.spec
    except UnsupportedError as reason:
        return library().spec(str(reason))
    except WorkbenchError as error:
        return library().spec(f"our engine fails on it ({str(error).removesuffix('.')})")


def _first_difference(ours: Sequence[Any], theirs: Sequence[Any]) -> int:
    return next(at for at, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)


def _in_decoding(
    tokenizer: Tokenizer, ids: list[int], decode: Callable[[list[int]], str | None]
) -> str:
    """Return how decoding differs. Where words are only joined again, their spacing may."""
    if not ids or tokenizer.vocabulary.unknown_id in ids or (theirs := decode(ids)) is None:
        return ""
    ours = tokenizer.decode(ids)
    if isinstance(tokenizer.spec.decoder, JoinWords):
        ours, theirs = ours.replace(" ", ""), theirs.replace(" ", "")
    if ours == theirs:
        return ""
    near = slice(start := max(_first_difference(ours, theirs) - 10, 0), start + 30)
    return f"{theirs[near]!r} where this program gives {ours[near]!r}"


def _in_template(
    tokenizer: Tokenizer, library: str, theirs: Reloaded, texts: list[str]
) -> str | None:
    for text, other in pairwise(texts[:_PAIRS] if theirs.encode_whole else ()):
        for pair in (None, other):
            encoding = tokenizer.encode(text, pair=pair, add_special_tokens=True)
            whole = theirs.encode_whole(text, pair) if theirs.encode_whole else ()
            for name, own, given in zip(
                ("ids", "type ids"), (encoding.ids, encoding.type_ids), whole, strict=False
            ):
                if own != given:
                    subject = repr(text) if pair is None else f"the pair {text!r} and {pair!r}"
                    return (
                        f"With special tokens added to {subject}, {library} gives the {name} "
                        f"{given} where this program gives {own}. The files have another template."
                    )
    return None


def _in_roles(tokenizer: Tokenizer, theirs: Reloaded) -> str | None:
    for role in USUAL_NAMES if theirs.roles else ():
        own, given = getattr(tokenizer.spec.roles, role), getattr(theirs.roles, role)
        if own != given:
            return f"The files' {role} token is {given or 'unset'}, and ours is {own or 'unset'}."
    return None


def _cause(tokenizer: Tokenizer) -> str:
    pattern = tokenizer.spec.pipeline.pattern
    if tokenizer.spec.offsets == "sentencepiece":
        return "SentencePiece applies its character map in a way of its own."
    if pattern and pattern not in KNOWN_PATTERNS:
        return "Its engine for regular expressions reads the pattern differently."
    return "The file does not hold this model, which is a fault of this program."


def _spelled_in(text: str, markers: list[str], tokenizer: Tokenizer) -> set[str]:
    # A normalizer may itself write the sign for a space, which then is not typed.
    normalizer = tokenizer.spec.pipeline.normalizer
    normalized = normalizer.apply(text) if markers and normalizer.is_of_options else ""
    return {marker for marker in markers if marker in text or marker in normalized}
