"""Reading SentencePiece's compiled character map, which tokenizer.json may hold too.

It has the size of a trie, the trie as a double array, and the replacements, each ending in NUL.
"""

from collections import defaultdict
from functools import cached_property

import numpy as np

_IS_VALUE, _HAS_VALUE = 1 << 31, 1 << 8


class CompiledMap:
    """A character map, read only as far as is needed to tell what it can write."""

    def __init__(self, data: bytes) -> None:
        start = 4 + int.from_bytes(data[:4], "little")
        self._trie, self._texts = data[4:start], data[start:]

    @property
    def replacements(self) -> set[str]:
        """All texts that the map can put in place of others."""
        return set(self._texts.decode(errors="replace").split("\0"))

    def replacements_from(self, character: str) -> set[str]:
        """Return what may replace this character, or a run of characters that begins with it."""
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
    def _units(self) -> list[int]:
        units: list[int] = np.frombuffer(self._trie, "<u4", len(self._trie) // 4).tolist()
        return units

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
