"""A character map is SentencePiece's compiled table of replacements.

Its bytes are the size of a trie, the trie as a double array, and the replacements, each ending in
NUL. SentencePiece replaces the longest match at each place. `tokenizers` looks up each grapheme.
"""

from base64 import b64decode
from collections import defaultdict
from functools import cached_property, lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from workbench.base.kernels import Bytes, Int64s, inner_kernel, kernel
from workbench.text import clusters, unicode
from workbench.text.blocks import DROPPED, LOWEST_MARKER
from workbench.text.clusters import Changed
from workbench.text.traced import Text

Units = NDArray[np.uint32]

_IS_VALUE, _HAS_VALUE = 1 << 31, 1 << 8
_LABEL = _IS_VALUE | 0xFF
_LONGEST_GRAPHEME = 5
"""`tokenizers` looks up the characters of a grapheme one by one if it has more bytes than this."""
_SPACE, _DROPPED = b" " + DROPPED
_SIGN = tuple("▁".encode())


@lru_cache(maxsize=8)
def compiled_map(encoded: str) -> "CompiledMap":
    """Return the map with these bytes in base64."""
    return CompiledMap(b64decode(encoded))


class CompiledMap:
    """A compiled table. A damaged one gives wrong text, but never reads outside its bytes."""

    def __init__(self, data: bytes) -> None:
        start = 4 + int.from_bytes(data[:4], "little")
        trie, self._texts = data[4:start], data[start:] + b"\0"
        self._array = np.frombuffer(trie, "<u4", len(trie) // 4)
        self._replacements_from: dict[str, set[str]] = {}

    @cached_property
    def replacements(self) -> set[str]:
        """All texts that the map can put in place of others."""
        return set(self._texts.decode(errors="replace").split("\0"))

    def replacements_from(self, character: str) -> set[str]:
        """Return what may replace this character, or a run of characters that begins with it."""
        if character not in self._replacements_from:
            self._replacements_from[character] = self._search_from(character)
        return self._replacements_from[character]

    def _search_from(self, character: str) -> set[str]:
        found, nodes = set(), [self._base(0)] if self._units else []
        for byte in character.encode():
            places = [node ^ byte for node in nodes if node ^ byte in self._children.get(node, ())]
            found.update(places)
            nodes = [self._base(place) for place in places]
        while nodes:
            places = [it for it in self._children.get(nodes.pop(), ()) if it not in found]
            found.update(places)
            nodes += map(self._base, places)
        return {self._text(place) for place in found if self._units[place] & _HAS_VALUE}

    @cached_property
    def grapheme_classes(self) -> Bytes:
        """The classes of clusters that hold whole graphemes, or a character with a replacement."""
        classes = np.zeros(unicode.CODE_POINTS, np.uint8)
        _mark_replaced(self._array, classes)
        follows = r"\n\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}"
        leads = r"\p{GCB=Prepend}\p{GCB=ZWJ}\p{GCB=L}\p{InCB=Linker}"
        classes |= unicode.table_of_class(follows) * np.uint8(clusters.FOLLOWS)
        return classes | unicode.table_of_class(leads) * np.uint8(clusters.LEADS)

    def by_graphemes(self, cluster: str) -> Changed:
        """Replace as `tokenizers` does: a short grapheme by the rule for its shortest beginning."""
        result, origins = "", list[int]()
        for grapheme in regex.finditer(r"\X", unicode.as_unicode_16(cluster)):
            start, whole = grapheme.start(), cluster[grapheme.start() : grapheme.end()]
            is_short = len(whole.encode()) <= _LONGEST_GRAPHEME
            for old in [whole] if is_short and self._shortest(whole) is not None else whole:
                new = old if (found := self._shortest(old)) is None else found
                origins += [start + min(at, len(old) - 1) for at in range(len(new))]
                result, start = result + new, start + len(old)
        return result, origins

    def by_longest_match(self, text: Text, *, adds_prefix: bool, trims_spaces: bool) -> Text:
        """Normalize as SentencePiece does, which also writes each space as ▁."""
        table = (self._array, np.frombuffer(self._texts, np.uint8))
        options, room = (adds_prefix, trims_spaces, text.continued), 2 * len(text.data) + 16
        while True:
            data = np.empty(room, np.uint8)
            origins = np.empty(0 if text.sources is None else room, np.int64)
            if (size := _replace_longest(text.array, table, options, (data, origins))) >= 0:
                sources = None if text.sources is None else text.sources[origins[:size]]
                return text._replace(data=data[:size].tobytes(), sources=sources)
            room *= 4

    def _shortest(self, text: str) -> str | None:
        units, node = self._units, self._base(0) if self._units else 0
        for byte in text.encode():
            place = node ^ byte
            if not byte or place >= len(units) or units[place] & _LABEL != byte:
                return None
            if units[place] & _HAS_VALUE:
                return self._text(place)
            node = self._base(place)
        return None

    @cached_property
    def _units(self) -> list[int]:
        return list(self._array.tolist())

    @cached_property
    def _children(self) -> dict[int, set[int]]:
        """A child's place is its parent's base XOR its byte, which its unit holds."""
        children = defaultdict(set)
        for place, unit in enumerate(self._units):
            if unit & 0xFF and not unit & _IS_VALUE:
                children[place ^ (unit & 0xFF)].add(place)
        return children

    def _base(self, place: int) -> int:
        unit = self._units[place]
        return place ^ ((unit >> 10) << ((unit & 512) >> 6))

    def _text(self, place: int) -> str:
        start = self._units[self._base(place)] & ~_IS_VALUE
        return self._texts[start : self._texts.index(0, start)].decode(errors="replace")


@inner_kernel
def _child(units: Units, place: int, byte: int) -> int:
    """Return the place that a byte leads to from another place, or -1."""
    unit = np.int64(units[place])
    child = place ^ ((unit >> 10) << ((unit & 512) >> 6)) ^ byte
    is_there = child < len(units) and (byte == 0 or units[child] & _LABEL == byte)
    return int(child) if is_there else -1


@kernel
def _mark_replaced(units: Units, classes: Bytes) -> None:
    for code in range(1, len(classes) if len(units) else 0):
        tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
        place = _child(units, 0, (0xFF80 >> tail & 0xFF | code >> 6 * tail) if tail else code)
        while tail and place >= 0:
            tail -= 1
            place = _child(units, place, 0x80 | code >> 6 * tail & 0x3F)
        classes[code] = place >= 0 and units[place] & _HAS_VALUE != 0


@inner_kernel
def _longest(text: Bytes, start: int, units: Units, texts: Bytes) -> tuple[Bytes, int]:
    """Return what replaces the longest match at `start`, or else one character, and its end."""
    value, end, place = -1, start + 1, 0 if len(units) else -1
    for at in range(start, len(text)):
        place = (
            _child(units, place, text[at]) if place >= 0 and 0 < text[at] < LOWEST_MARKER else -1
        )
        if place < 0:
            break
        leaf = _child(units, place, 0)
        if units[place] & _HAS_VALUE and leaf >= 0:
            value, end = min(units[leaf] & ~_IS_VALUE, len(texts) - 1), at + 1
    if value < 0:
        while end < len(text) and text[end] & 0xC0 == 0x80:
            end += 1
        return text[start:end], end
    after = value
    while texts[after]:
        after += 1
    return texts[value:after], end


@inner_kernel
def _write(result: tuple[Bytes, Int64s], written: int, byte: int, origin: int) -> int:
    """Write one byte, or the sign for a space, and return how many bytes there are now."""
    data, origins = result
    for at in range(len(_SIGN) if byte == _SPACE else 1):
        data[written] = _SIGN[at] if byte == _SPACE else byte
        if len(origins):
            origins[written] = origin
        written += 1
    return written


@inner_kernel
def _trim_end(result: tuple[Bytes, Int64s], written: int) -> int:
    """Put one marker in place of the last spaces. Its origin says where the text before it ends."""
    data, end = result[0], written
    while end >= len(_SIGN) and (data[end - 3], data[end - 2], data[end - 1]) == _SIGN:
        end -= len(_SIGN)
    if end < written:
        data[end] = _DROPPED
    return end + (end < written)


@kernel
def _replace_longest(
    text: Bytes,
    table: tuple[Units, Bytes],
    options: tuple[bool, bool, bool],
    result: tuple[Bytes, Int64s],
) -> int:
    """Fill `result` and return its size, or -1 if it has too little room."""
    adds_prefix, trims, has_begun = options
    written = at = 0
    follows_space = False
    while at < len(text):
        new, after = _longest(text, at, table[0], table[1])
        if written + len(_SIGN) * (len(new) + 1) > len(result[0]):
            return -1
        if text[at] >= LOWEST_MARKER:
            written = _trim_end(result, written) if trims else written
            written, has_begun = _write(result, written, text[at], at), False
        elif has_begun or not (trims and len(new) == 1 and new[0] == _SPACE):
            if not has_begun:
                written = _write(result, written, _SPACE, at) if adds_prefix else written
                has_begun = follows_space = True
            is_leading = trims and follows_space
            for byte in new:
                is_leading = is_leading and byte == _SPACE
                if not is_leading:
                    written, follows_space = _write(result, written, byte, at), byte == _SPACE
        at = after
    return _trim_end(result, written) if trims else written
