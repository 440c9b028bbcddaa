"""Added tokens are found in a text before it is split, and each leaves a marker in its place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.base.kernels import Bytes, Int64s
from workbench.text import unicode
from workbench.text.blocks import LOWEST_MARKER, character_start
from workbench.text.literals import Literals


class AddedText(NamedTuple):
    """The text of an added token, and how it is matched. The flags are those of `tokenizers`."""

    text: str
    is_special: bool = True
    """Whether `specials_as_text` applies to it."""
    normalized: bool = False
    """Whether it is looked for after normalizing, and not before."""
    lstrip: bool = False
    rstrip: bool = False
    """Whether it takes the whitespace on that side with it."""
    single_word: bool = False


class Matches(NamedTuple):
    """Where added tokens were found, in bytes, and the index of each in the pipeline's list."""

    starts: Int64s
    ends: Int64s
    tokens: Int64s


class Matcher:
    """Finds some of a pipeline's added tokens."""

    def __init__(self, tokens: Sequence[AddedText], spellings: Sequence[str]) -> None:
        """A token whose spelling is empty is not looked for."""
        self._tokens, self._literals = tokens, Literals(spellings)
        self._is_special = np.array([it.is_special for it in tokens], np.bool)
        self._has_flags = np.array([it.lstrip or it.rstrip or it.single_word for it in tokens])

    def find(self, data: bytes, *, specials_as_text: bool) -> Matches:
        """Return the tokens in `data`, with the whitespace that they take.

        As in `tokenizers`, whitespace on the right may reach over a token that is whitespace.
        """
        starts, ends, tokens = self._literals.find(data)
        if not len(tokens):
            return Matches(starts, ends, tokens)
        is_kept = ~(self._is_special[tokens] & specials_as_text)
        spaces, own_starts = unicode.members("whitespace"), starts.copy()
        for at in np.flatnonzero(self._has_flags[tokens] & is_kept).tolist():
            token, start, end = self._tokens[tokens[at]], int(starts[at]), int(ends[at])
            is_kept[at] = not token.single_word or _stands_alone(data, start, end)
            while token.lstrip and _is_in(spaces, data, start - 1):
                start -= 1
            while token.rstrip and _is_in(spaces, data, end):
                end += 1
            starts[at], ends[at] = start, end
        starts, ends = starts[is_kept], ends[is_kept]
        starts[1:] = np.maximum(starts[1:], np.minimum(ends[:-1], own_starts[is_kept][1:]))
        return Matches(starts, ends, tokens[is_kept])


def _stands_alone(data: bytes, start: int, end: int) -> bool:
    return not any(_is_in(unicode.members("word"), data, at) for at in (start - 1, end))


def _is_in(members: Bytes, data: bytes, at: int) -> bool:
    """Return whether the character that has the byte at this place is a member."""
    if not 0 <= at < len(data) or data[at] >= LOWEST_MARKER:
        return False
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return bool(members[ord(data[at : character_start(data, at + 1)].decode())])
