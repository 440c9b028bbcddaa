"""The steps that cut normalized text into pre-tokens, which this code calls words.

Those that `tokenizers` has too keep its names and fields, and give its results.
"""

from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np
from msgspec import Struct

from workbench.base.kernels import Bytes, Int64s
from workbench.text import clusters, neighbours, patterns, scanner, unicode
from workbench.text.blocks import DROPPED, LOWEST_MARKER
from workbench.text.normalizer_steps import Replace, matches
from workbench.text.ragged import Ragged
from workbench.text.splits import pattern_for
from workbench.text.traced import Text

Behavior = Literal["Isolated", "Removed", "Contiguous", "MergedWithPrevious", "MergedWithNext"]
"""What becomes of the matches that a text is split at."""

Cut = tuple[Text, Ragged | None]
"""A text and its words, or None for words if only its markers cut it."""

_GPT2 = pattern_for("gpt2")


class Step(Struct, frozen=True, tag=True):
    """A step treats each word of the step before it by itself."""

    drops_spaces: ClassVar[bool] = False

    def split(self, text: Text) -> Cut:
        """Return the text as this step leaves it, and its words. Each marker is a word."""
        raise NotImplementedError


class WhitespaceSplit(Step, frozen=True):
    """Cut text at whitespace, and drop the whitespace."""

    drops_spaces = True

    def split(self, text: Text) -> Cut:
        return text._replace(data=scanner.drop_whitespace(text.data)), None


class PrefixSpace(Step, frozen=True):
    """Put a space before a document, and after each special token."""

    def split(self, text: Text) -> Cut:
        return text.prefixed(text.beginnings(), b" "), None


class Split(Step, frozen=True, omit_defaults=True):
    """Cut text at a pattern's matches. With `invert`, the rest counts as the matches."""

    pattern: str
    behavior: Behavior = "Isolated"
    invert: bool = False
    is_literal: bool = False

    def split(self, text: Text) -> Cut:
        if self.behavior == "Isolated" and not self.is_literal:
            if self.pattern in neighbours.SPLIT_OF:
                return text, neighbours.split(text.data, self.pattern)
            if words := patterns.scan(text.data, self.pattern):
                return text, words[0]
        found = matches(text, self.pattern, self.is_literal, may_scan=True)
        return split_at(text, *found, self.behavior, invert=self.invert)


class Digits(Step, frozen=True):
    """Cut out each run of digits, or each digit."""

    individual_digits: bool

    def split(self, text: Text) -> Cut:
        found = clusters.find(text.data, unicode.members("digits"))
        return split_at(text, *found, "Isolated" if self.individual_digits else "Contiguous")


class Punctuation(Step, frozen=True):
    """Cut at ASCII's symbols, and at the punctuation that an old version of Unicode knows."""

    behavior: Behavior = "Isolated"

    def split(self, text: Text) -> Cut:
        found = clusters.find(text.data, unicode.members("punctuation"))
        return split_at(text, *found, self.behavior)


class BertPreTokenizer(Step, frozen=True):
    """Drop whitespace, and make each mark of punctuation a word."""

    drops_spaces = True

    def split(self, text: Text) -> Cut:
        return Punctuation().split(WhitespaceSplit().split(text)[0])


class Whitespace(Step, frozen=True):
    """Drop whitespace, and cut between word characters and others."""

    drops_spaces = True

    def split(self, text: Text) -> Cut:
        text, _ = WhitespaceSplit().split(text)
        return split_at(text, *clusters.find(text.data, unicode.members("word")), "Contiguous")


class ByteLevel(Step, frozen=True):
    """Cut by GPT-2's pattern, perhaps after putting a space before words that lack one."""

    add_prefix_space: bool
    use_regex: bool = True

    def split(self, text: Text) -> Cut:
        if self.add_prefix_space:
            text = text.prefixed(_lacking(text, " "), b" ")
        return Split(_GPT2).split(text) if self.use_regex else (text, None)


class Metaspace(Step, frozen=True, rename={"splits": "split"}):
    """Write spaces as a sign, put one before words that lack it, and cut before each."""

    replacement: str
    prepend_scheme: Literal["always", "first", "never"] = "always"
    """With `first`, only a word that starts at a document's first character gets the sign."""
    splits: bool = True

    def split(self, text: Text) -> Cut:
        text = Replace(" ", self.replacement).apply(text)
        if self.prepend_scheme != "never":
            places = _lacking(text, self.replacement)
            if self.prepend_scheme == "first":
                places = places[text.begins_document(places)]
            text = text.prefixed(places, self.replacement.encode())
        if not self.splits:
            return text, None
        return _cut_at(text, matches(text, self.replacement, True)[0])


class WordStarts(Step, frozen=True):
    """Cut before each sign for a space, except after the characters that some token joins it to.

    This changes no token, so files do not hold it. It lets a tokenizer that takes each text whole
    split each distinct word only once.
    """

    sign: str
    except_after: str

    def split(self, text: Text) -> Cut:
        starts, _ = matches(text, self.sign, True)
        is_joined = np.zeros(len(text.data) + 1, np.bool)
        is_joined[clusters.find(text.data, _table_of(self.except_after))[1]] = True
        return _cut_at(text, starts[~is_joined[starts]])


SplitterStep = (
    WhitespaceSplit
    | PrefixSpace
    | Split
    | Digits
    | Punctuation
    | BertPreTokenizer
    | Whitespace
    | ByteLevel
    | Metaspace
    | WordStarts
)


def split_at(
    text: Text, starts: Int64s, ends: Int64s, behavior: Behavior, *, invert: bool = False
) -> Cut:
    """Cut a text at some matches, which are given by their starts and ends.

    >>> text, starts = Text(b"a--b"), np.array([1, 2])
    >>> split_at(text, starts, starts + 1, "MergedWithNext")[1].compact().texts()
    ['a', '-', '-b']
    """
    _, words = _cut_at(text, starts, ends)
    if behavior == "Isolated":
        return text, words
    begins_match = np.zeros(len(text.data) + 1, np.bool)
    begins_match[starts[starts < ends]] = True
    is_marker = words.values[words.bounds[:-1]] >= LOWEST_MARKER
    is_match = (begins_match[words.bounds[:-1]] != invert) & ~is_marker
    if behavior == "Removed":
        data = np.where(is_match.repeat(words.lengths), DROPPED[0], text.array)
        return _cut_at(text._replace(data=data.tobytes()), words.bounds)
    before, after = is_match[:-1], is_match[1:]
    joins = {
        "Contiguous": before == after,
        "MergedWithPrevious": after & ~before,
        "MergedWithNext": before & ~after,
    }
    return _cut_at(text, words.bounds[1:-1][~joins[behavior]])


def whole_stretches(text: Text) -> Ragged:
    """Return each stretch and each marker as a word."""
    return _cut_at(text)[1]


def _cut_at(text: Text, *places: Int64s) -> tuple[Text, Ragged]:
    """Cut at these places, and around each marker."""
    padded = scanner.padded(text.data)
    is_cut = padded[: len(text.data) + 1] >= LOWEST_MARKER
    is_cut[1:] |= text.array >= LOWEST_MARKER
    is_cut[0] = True
    for some in places:
        is_cut[some] = True
    return text, Ragged(padded, np.flatnonzero(is_cut))


def _lacking(text: Text, prefix: str) -> Int64s:
    """Return the beginnings of the stretches that do not start with a prefix."""
    has_prefix = np.zeros(len(text.data), np.bool)
    has_prefix[matches(text, prefix, True)[0]] = True
    places = text.beginnings()
    return places[~has_prefix[places]]


@lru_cache(maxsize=8)
def _table_of(characters: str) -> Bytes:
    return unicode.table_of(characters)
