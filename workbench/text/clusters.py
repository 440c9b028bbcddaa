"""A cluster is a character with those that attach to it, such as a letter and its accents.

Most normalizers change each cluster by itself, and a text has few distinct ones. So a kernel finds
the clusters that may change, and plain Python changes each distinct one once.
"""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.base.kernels import Bytes, Int64s, kernel
from workbench.text import scanner
from workbench.text.blocks import LOWEST_MARKER
from workbench.text.ragged import Ragged, bounds_of, ragged_bytes
from workbench.text.traced import Text
from workbench.text.word_set import WordSet

WANTED, FOLLOWS, LEADS = 1, 2, 4
"""The bits of a character's class: it is wanted even alone, joins the one before, or the next."""

Changed = tuple[str, Sequence[int]]
"""A cluster's new text, and for each new character the index of the old one that it comes from."""


def find(data: bytes, classes: Bytes) -> tuple[Int64s, Int64s]:
    """Return the starts and ends of the clusters that have a wanted character, or several.

    `classes` has the bits of each code point.
    """
    starts, ends = np.empty((2, len(data)), np.int64)
    count = _find(np.frombuffer(data, np.uint8), classes, starts, ends)
    return starts[:count], ends[:count]


def rewrite(text: Text, classes: Bytes, change: Callable[[str], Changed]) -> Text:
    """Replace each cluster that `find` finds by what `change` makes of it."""
    starts, ends = find(text.data, classes)
    if not len(starts):
        return text
    spans = Ragged(text.array, np.column_stack([starts, ends]).ravel())
    found, distinct = spans.take(np.arange(0, len(spans), 2)), WordSet()
    rows = distinct.add(Ragged(scanner.padded(found.values.tobytes()), found.bounds))
    old = distinct.words.compact().texts()
    changes = [change(cluster) for cluster in old]
    new = ragged_bytes(result for result, _ in changes)

    def sources(present: Int64s) -> Int64s:
        places = [place for pair in zip(old, changes, strict=True) for place in _places(*pair)]
        inside = Ragged(np.array(places, np.int64), new.bounds).take(rows)
        return np.asarray(present[inside.values + starts.repeat(inside.lengths)])

    return text.rewritten(starts, ends, new.take(rows), sources)


def _places(cluster: str, changed: Changed) -> list[int]:
    """Return, for each new byte, the place in the cluster's bytes that it comes from."""
    places = bounds_of(np.array([len(it.encode()) for it in cluster])).tolist()
    return [places[old] for new, old in zip(*changed, strict=True) for _ in new.encode()]


@kernel
def _find(text: Bytes, classes: Bytes, starts: Int64s, ends: Int64s) -> int:
    count = start = at = 0
    before = -1
    while at < len(text):
        code, after = int(np.int64(text[np.uint64(at)])), at + 1
        if code >= LOWEST_MARKER:
            before, at = -1, after
            continue
        if code >= 0x80:
            after = min(at + 2 + (code >= 0xE0) + (code >= 0xF0), len(text))
            code &= 0x7F >> (after - at)
            for inside in range(at + 1, after):
                code = code << 6 | text[inside] & 0x3F
        kind = int(np.int64(classes[np.uint64(min(code, len(classes) - 1))]))
        joins = before >= 0 and (kind & FOLLOWS or before & LEADS)
        start = start if joins else at
        if joins or kind & WANTED:
            count += count == 0 or starts[count - 1] != start
            starts[count - 1], ends[count - 1] = start, after
        before, at = kind, after
    return count
