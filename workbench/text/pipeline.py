"""The one path from text to words, shared by training and encoding."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import regex
from msgspec import Struct

from workbench.base.errors import WorkbenchError
from workbench.base.kernels import Bytes, Int64s
from workbench.text import custom_pattern, neighbours, scanner, unicode
from workbench.text.blocks import (
    LOWEST_MARKER,
    SPECIAL_TOKEN,
    character_start,
    find_safe_cut,
    from_marked_text,
    to_marked_text,
    to_utf8,
)
from workbench.text.normalizer import Normalizer, NormalizerStep
from workbench.text.ragged import Ragged, bounds_of
from workbench.text.splits import NAMED_PATTERNS, Neighbours, pattern_for, rules_for

# Every other named split than `whitespace` cuts between a letter and one of these, and no
# normaliser changes them.
_WORD_ENDINGS = " \n,.。、།"
_NEAR_BYTES = 1000


class DropWhitespace(Struct, frozen=True, tag="drop-whitespace"):
    """Cut text at whitespace, and drop the whitespace."""


class PrefixSpace(Struct, frozen=True, tag="prefix-space"):
    """Put a space before a document, and after each special token."""


class Pattern(Struct, frozen=True, tag="pattern"):
    """Cut text into the matches of a regular expression, and the text between them."""

    pattern: str


SplitterStep = DropWhitespace | PrefixSpace | Pattern

_SPACE_STEPS: dict[str, tuple[SplitterStep, ...]] = {
    "kept": (),
    "dropped": (DropWhitespace(),),
    "prefixed": (PrefixSpace(),),
}


@dataclass(frozen=True)
class Pipeline:
    """Cuts out special tokens, normalizes the rest and splits it into words.

    >>> Pipeline(pattern_for("gpt2"), Normalizer.of(lowercase=True)).split(b"It's two").texts()
    ['it', "'s", ' two']
    """

    pattern: str
    normalizer: Normalizer = field(default_factory=Normalizer)
    special_tokens: tuple[str, ...] = ()
    spaces: str = "kept"
    """What becomes of spaces: `kept`, `dropped` with all whitespace, or `prefixed` by one more."""

    def __post_init__(self) -> None:
        if rules_for(self.pattern) is None:
            custom_pattern.compile_pattern(self.pattern)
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
        normalizers: tuple[NormalizerStep, ...],
        splitters: tuple[SplitterStep, ...],
        special_tokens: tuple[str, ...] = (),
    ) -> Self:
        """Return the pipeline that runs these steps. The splitters must end in one pattern."""
        for spaces, steps in _SPACE_STEPS.items():
            if splitters and splitters[:-1] == steps and isinstance(splitters[-1], Pattern):
                return cls(splitters[-1].pattern, Normalizer(normalizers), special_tokens, spaces)
        raise WorkbenchError("Our engine cannot run this sequence of splitters.")

    @property
    def splitters(self) -> tuple[SplitterStep, ...]:
        """The steps that cut normalized text into words."""
        return (*_SPACE_STEPS[self.spaces], Pattern(self.pattern))

    @property
    def split_name(self) -> str | None:
        """The name of the split, or None for a pattern of one's own."""
        return NAMED_PATTERNS.get(self.pattern, (None,))[0]

    @property
    def is_compiled(self) -> bool:
        """Whether kernels do all the work, so that threads can share it."""
        return rules_for(self.pattern) is not None and not self.normalizer.steps

    def cut_special_tokens(self, data: bytes) -> tuple[bytes, list[bytes]]:
        """Put a marker in place of each special token; also return the tokens found."""
        if not self.special_tokens:
            return data, []
        parts = self._special_pattern.split(data)
        return SPECIAL_TOKEN.join(parts[::2]), parts[1::2]

    def split(self, marked: bytes, *, continued: bool = False) -> Ragged:
        """Return the normalized words and the markers of text whose special tokens are cut out.

        With `continued`, the text goes on with a document that has begun elsewhere.
        """
        data = self._normalize(marked)
        if self.spaces == "dropped":
            data = scanner.drop_whitespace(data)
        elif self.spaces == "prefixed":
            text = np.frombuffer(data, np.uint8)
            data = np.insert(text, _stretch_starts(text, continued), ord(" ")).tobytes()
        rules = rules_for(self.pattern)
        if rules is None:
            return custom_pattern.split(data, self.pattern)
        if isinstance(rules, Neighbours):
            return neighbours.split(data, rules)
        return scanner.split(data, rules)

    def source_spans(self, marked: bytes, found: list[bytes], byte_spans: Int64s) -> Int64s:
        """Turn (start, end) in the bytes that `split` returned into original code points."""
        text = to_marked_text(marked)
        normalized = np.frombuffer(self._normalize(marked), np.uint8)
        if self.spaces == "prefixed":
            prefixes = _stretch_starts(normalized, continued=False)
            byte_spans = byte_spans - (prefixes + np.arange(len(prefixes))).searchsorted(byte_spans)
        character_at = (normalized & 0xC0 != 0x80).cumsum() - 1
        first, after = byte_spans.T
        starts = character_at.take(first, mode="clip")
        ends = character_at.take(after - 1, mode="clip") + 1
        if self.normalizer.steps:
            sources = self.normalizer.sources(text)
            starts, ends = sources[starts, 0], sources[ends - 1, 1]
        # A token with no text is the space before a stretch, or the mark after a word.
        if self.spaces == "prefixed":
            ends = np.where(first == after, starts, ends)
        else:
            starts = np.where(first == after, ends, starts)
        spans = np.column_stack([starts, ends])
        if not found:
            return spans
        widths = np.ones(len(text), np.int64)
        is_special = unicode.code_points(text) == ord(to_marked_text(SPECIAL_TOKEN))
        widths[is_special] = [len(token.decode()) for token in found]
        return np.take(bounds_of(widths), spans)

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
        def lengths(data: bytes, *, continued: bool = False) -> list[int]:
            marked, _ = self.cut_special_tokens(data)
            return list(self.split(marked, continued=continued).lengths.tolist())

        return lengths(before + after) == lengths(before) + lengths(after, continued=True)

    def _normalize(self, marked: bytes) -> bytes:
        if not self.normalizer.steps:
            return marked
        return from_marked_text(self.normalizer.apply(to_marked_text(marked)))

    @cached_property
    def _special_pattern(self) -> regex.Pattern[bytes]:
        longest_first = sorted(map(str.encode, self.special_tokens), key=len, reverse=True)
        return regex.compile(b"(" + b"|".join(map(regex.escape, longest_first)) + b")")

    @cached_property
    def _cut_pattern(self) -> regex.Pattern[str] | None:
        is_whitespace = self.pattern == pattern_for("whitespace")
        endings = set(" \n" if is_whitespace else _WORD_ENDINGS).difference(*self.special_tokens)
        if rules_for(self.pattern) is None or not endings:
            return None
        return regex.compile(rf"(\p{{L}})[{''.join(endings)}]", regex.REVERSE)


def _stretch_starts(text: Bytes, continued: bool) -> Int64s:
    """Return the places where text begins: at the start, or after a marker."""
    is_start = text < LOWEST_MARKER
    is_start[1:] &= text[:-1] >= LOWEST_MARKER
    if continued:
        is_start[:1] = False
    return is_start.nonzero()[0]
