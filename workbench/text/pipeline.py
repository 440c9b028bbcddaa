"""The one path from text to words, shared by training and encoding."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import regex

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Int64s
from workbench.text import offsets, patterns, unicode
from workbench.text.added import AddedText, Matcher
from workbench.text.automaton import automaton_for
from workbench.text.blocks import (
    DROPPED,
    SPECIAL_TOKEN,
    character_start,
    find_safe_cut,
    from_marked_text,
    to_marked_text,
    to_utf8,
)
from workbench.text.normalizer import Normalizer
from workbench.text.normalizer_steps import Prepend, Replace, SentencePieceRules
from workbench.text.offsets import Convention
from workbench.text.ragged import Ragged
from workbench.text.splits import NAMED_PATTERNS, pattern_for
from workbench.text.splitters import (
    ByteLevel,
    Metaspace,
    PrefixSpace,
    Split,
    SplitterStep,
    WhitespaceSplit,
    whole_stretches,
)
from workbench.text.traced import Text

# Every other named split than `whitespace` cuts between a letter and one of these, and no
# normalizer of our options changes them.
_WORD_ENDINGS = " \n,.。、།"
_NEAR_BYTES = 1000
_SPACE_STEPS: dict[str, tuple[SplitterStep, ...]] = {
    "kept": (),
    "dropped": (WhitespaceSplit(),),
    "prefixed": (PrefixSpace(),),
}


class Found(NamedTuple):
    """The added tokens in a text, in order."""

    tokens: Int64s
    """The index of each in the pipeline's `added`."""
    spans: Int64s
    """Their offsets, if the text is traced."""


_NONE_FOUND = Found(np.zeros(0, np.int64), np.zeros((0, 2), np.int64))


class Stages(NamedTuple):
    """A text after each part of a pipeline. Markers stand where the added tokens were."""

    marked: Text
    normalized: Text
    split: Text
    words: Ragged
    """The words and the markers of `split`."""
    found: Found


@dataclass(frozen=True)
class Pipeline:
    """Cuts out added tokens, normalizes the rest and splits it into words.

    >>> pipeline = Pipeline.of(pattern_for("gpt2"), Normalizer.of(lowercase=True))
    >>> pipeline.run(b"It's two").words.texts()
    ['it', "'s", ' two']
    """

    normalizer: Normalizer = field(default_factory=Normalizer)
    splitters: tuple[SplitterStep, ...] = ()
    added: tuple[AddedText, ...] = ()
    convention: Convention = "whole"
    """Whose rules the offsets of `encode` follow."""

    def __post_init__(self) -> None:
        for pattern in self._patterns:
            patterns.compile_pattern(pattern)
        seen = set()
        for token in self.special_tokens:
            if not to_utf8(token):
                raise WorkbenchError("A special token cannot be empty.")
            if token in seen:
                raise WorkbenchError(f"The special token “{token}” is given twice.")
            seen.add(token)

    @classmethod
    def of(
        cls,
        pattern: str,
        normalizer: Normalizer = Normalizer(),  # noqa: B008 (it is frozen)
        special_tokens: tuple[str, ...] = (),
        spaces: str = "kept",
    ) -> Self:
        """Return the pipeline that the training options ask for."""
        added = tuple(map(AddedText, special_tokens))
        return cls(normalizer, (*_SPACE_STEPS[spaces], Split(pattern)), added)

    @cached_property
    def special_tokens(self) -> tuple[str, ...]:
        """The texts of the added tokens that are found in text."""
        return tuple(token.text for token in self.added)

    @cached_property
    def spaces(self) -> str:
        """What becomes of spaces: `kept`, `dropped` with all whitespace, or `prefixed` by one."""
        if any(map(_adds_prefix, (*self.normalizer.steps, *self.splitters))):
            return "prefixed"
        return "dropped" if any(step.drops_spaces for step in self.splitters) else "kept"

    @cached_property
    def pattern(self) -> str | None:
        """The one pattern that splits text after `spaces` are seen to, if there is such a one."""
        if self.splitters == (ByteLevel(add_prefix_space=False),):
            return pattern_for("gpt2")
        if self.splitters == (WhitespaceSplit(),):
            return pattern_for("whitespace")
        for last in self.splitters[-1:]:
            if isinstance(last, Split) and self.splitters == (
                *_SPACE_STEPS[self.spaces],
                Split(last.pattern),
            ):
                return last.pattern
        return None

    @property
    def split_name(self) -> str | None:
        """The name of the split, or None if it has none."""
        return NAMED_PATTERNS.get(self.pattern or "", (None,))[0]

    @cached_property
    def splits_words(self) -> bool:
        """Whether any step cuts text. Otherwise a model takes each stretch whole."""
        whole = (
            it for it in self.splitters if it == PrefixSpace() or not getattr(it, "splits", True)
        )
        return len([*whole]) < len(self.splitters)

    @cached_property
    def is_compiled(self) -> bool:
        """Whether kernels do nearly all the work, so that threads can share it."""
        return all(automaton_for(it) is not None for it in self._patterns)

    def run(
        self,
        data: bytes,
        *,
        specials_as_text: bool = False,
        continued: bool = False,
        traced: Convention | None = None,
    ) -> Stages:
        """Take documents through all steps. Stages that are `traced` by a convention give offsets.

        With `continued`, the text goes on with a document that has begun elsewhere.
        """
        if traced or self._needs_tracing:
            text = Text.traced(data, continued=continued)
        else:
            text = Text(data, None, continued)
        before, after = self._matchers
        marked, found = _cut_out(before, text, _NONE_FOUND, specials_as_text, traced)
        normalized = self.normalizer.run(marked)
        text, found = _cut_out(after, normalized, found, specials_as_text, traced)
        normalized, words = text, None
        for step in self.splitters:
            text, words = step.split(text if words is None else text.cut(words.bounds))
        return Stages(
            marked, normalized, text, whole_stretches(text) if words is None else words, found
        )

    def offsets(
        self, stages: Stages, first: Int64s, after: Int64s, convention: Convention
    ) -> Int64s:
        """Turn spans of the bytes of traced words into (start, end) in the original code points."""
        spans = offsets.in_original(stages.split, first, after, convention)
        if convention == "whole" and self.normalizer.steps:
            spans = offsets.widened(spans, stages.marked, self.normalizer)
        if len(stages.found.tokens):
            is_added = (stages.words.values[first] == SPECIAL_TOKEN[0]) & (first < after)
            markers = np.flatnonzero(stages.split.array == SPECIAL_TOKEN[0])
            spans[is_added] = stages.found.spans[markers.searchsorted(first[is_added])]
        return spans

    def last_safe_cut(self, data: bytes) -> int:
        """Return the last place inside `data` where cutting a document changes no word, or 0."""
        if self._cut_pattern is None:
            return find_safe_cut(data, self._splits_alike)
        # There is nearly always one near the end.
        for start in (character_start(data, max(len(data) - _NEAR_BYTES, 0)), 0):
            text = to_marked_text(data[start:])
            for cut in self._cut_pattern.finditer(unicode.as_unicode_16(text)):
                if regex.fullmatch(r"\p{L}+", self.normalizer.apply(cut[1])):
                    return start + len(from_marked_text(text[: cut.end(1)]))
        return 0

    def _splits_alike(self, before: bytes, after: bytes) -> bool:
        def words(data: bytes, *, continued: bool = False) -> list[bytes]:
            split = self.run(data, continued=continued).words
            return [word for word in split.as_bytes() if word != DROPPED]

        return words(before + after) == words(before) + words(after, continued=True)

    @cached_property
    def _matchers(self) -> list[Matcher | None]:
        """Those for the tokens that are looked for before normalizing, and after it."""
        # SentencePiece looks for its tokens as they are spelled, and `tokenizers` normalizes them.
        spell = str if self.convention == "sentencepiece" else self.normalizer.apply
        before = ["" if it.normalized else it.text for it in self.added]
        after = [spell(it.text) if it.normalized else "" for it in self.added]
        return [Matcher(self.added, texts) if any(texts) else None for texts in (before, after)]

    @cached_property
    def _needs_tracing(self) -> bool:
        return any(getattr(step, "prepend_scheme", "") == "first" for step in self.splitters)

    @cached_property
    def _patterns(self) -> list[str]:
        """The steps' patterns, without the named ones, which are known to be valid and fast."""
        return [
            step.pattern
            for step in (*self.normalizer.steps, *self.splitters)
            if isinstance(step, Split | Replace)
            and not step.is_literal
            and not (step == Split(step.pattern) and step.pattern in NAMED_PATTERNS)
        ]

    @cached_property
    def _cut_pattern(self) -> regex.Pattern[str] | None:
        is_whitespace = self.split_name == "whitespace"
        endings = set(" \n" if is_whitespace else _WORD_ENDINGS).difference(*self.special_tokens)
        is_plain = self.normalizer.is_of_options and not any(
            it.lstrip or it.rstrip or it.single_word for it in self.added
        )
        if not (self.split_name and endings and is_plain):
            return None
        return regex.compile(rf"(\p{{L}})[{''.join(endings)}]", regex.REVERSE)


def _cut_out(
    matcher: Matcher | None,
    text: Text,
    earlier: Found,
    specials_as_text: bool,
    traced: Convention | None,
) -> tuple[Text, Found]:
    """Put a marker in place of each token that is found, and add those to the earlier ones."""
    if matcher is None:
        return text, earlier
    starts, ends, tokens = matcher.find(text.data, specials_as_text=specials_as_text)
    if not len(tokens):
        return text, earlier
    spans, reach = np.zeros((len(tokens), 2), np.int64), ends
    ends = np.minimum(reach, np.append(starts[1:], len(text.data)))
    if traced:
        spans = offsets.in_original(text, starts, ends if traced == "whole" else reach, traced)
    order = np.append(np.flatnonzero(text.array == SPECIAL_TOKEN[0]), starts).argsort()
    found = (np.concatenate(it)[order] for it in zip(earlier, (tokens, spans), strict=True))
    markers = Ragged(np.full(len(tokens), SPECIAL_TOKEN[0], np.uint8), np.arange(len(tokens) + 1))
    return text.rewritten(starts, ends, markers, lambda it: it[starts]), Found(*found)


def _adds_prefix(step: object) -> bool:
    match step:
        case PrefixSpace() | Prepend(" " | "▁") | Metaspace(_, "always" | "first"):
            return True
        case ByteLevel(add_prefix_space=True) | SentencePieceRules(add_dummy_prefix=True):
            return True
    return False
