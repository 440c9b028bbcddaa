"""This module describes the merge engine's arrays.

All distinct words lie in one array of cells, with a gap before and after each. A token's symbol
stands at both ends of its span, so either neighbour is one step away. Each pair owns a run of the
places (cell indexes) where it arose. Places go stale as other merges take their tokens, so they are
checked on use.

Words may be in groups, such as languages. Then each group has its own pairs and its own heap: the
costliest group chooses a merge, and all of them apply it.
"""

from typing import NamedTuple

import numpy as np

from workbench.base.kernels import Int32s, Int64s, Records

BLOCK_BITS = 8
"""A block has 2^8 cells. A cell holds its symbol above 8 bits that count words within its block."""
PAIR = np.dtype(
    [("key", "i8"), ("count", "i8"), ("bound", "f8"), ("start", "u4"), ("stop", "u4")], align=True
)
"""A slot of the hash table, free while its key is 0. Its run is `places[start:stop]`."""
SYMBOL = np.dtype([(name, "i8") for name in ("size", "count", "least", "link")], align=True)
"""A symbol's record. `least` is a little below `count`, and `link` starts its list of pairs."""
LINK = np.dtype([("key", "i8"), ("next", "i8")], align=True)
ENTRY = np.dtype([("negated", "f8"), ("place", "i8"), ("key", "i8")], align=True)
"""A heap entry: a negated score, and then the tie-breakers. The smallest entry is the best."""
NEIGHBOUR = np.dtype([(name, "i8") for name in ("weight", "places", "next", "slot")], align=True)
"""A symbol that the current merge found beside itself. Its row is `2 * symbol + side`."""
SIGHTING = np.dtype([("neighbour", np.int32), ("place", np.int32)], align=True)
"""One occurrence of a neighbour, with the place where the new pair starts."""
CONTENDER = np.dtype(
    [("left", "i4"), ("right", "i4"), ("count", "i8"), ("score", "f8")], align=True
)
MERGE = np.dtype(
    [(name, "i8") for name in ("in_training", "in_held_out", "left_count", "right_count", "group")],
    align=True,
)
"""A merge's record: the tokens it saved, its symbols' earlier counts, and its choosing group."""
GROUP = np.dtype(
    [(name, "i8") for name in ("start", "stop", "entries", "wanted", "slot", "is_spent")],
    align=True,
)
"""A group's record.

Its heap is the first `entries` rows of `heap[start:stop]`. The pair to merge next is at `slot`, and
makes at most `wanted` new pairs.
"""
USED = np.dtype(
    [(name, "i8") for name in ("pairs", "places", "links", "merges", "tokens", "approved")],
    align=True,
)
"""`approved` is the key of the pair that may be merged next, or -1 if any pair may."""


class State(NamedTuple):
    """This holds all of the engine's arrays and settings, to pass to a kernel as one argument."""

    cells: Int32s
    first_words: Int32s
    """The word that each block of cells begins in."""
    weights: Int64s
    """Each word's count in the training text and in the held-out text."""
    word_groups: Int32s
    """Each word's group. It is empty if there are no groups."""
    word_costs: Int64s
    """The cost to its group of each of a word's tokens. It is empty if there are no groups."""
    costs: Int64s
    groups: Records
    """The groups' records. There is only one while the groups choose together."""
    lengths: Int64s
    """Each symbol's span, in cells."""
    symbols: Records
    pairs: Records
    places: Int32s
    heap: Records
    links: Records
    merges: Records
    contenders: Records
    """For each merge, the pair that won and the next best."""
    used: Records
    """A single record of how full the arrays are, and how many tokens the text has."""
    neighbours: Records
    sightings: Records
    touched: Int32s
    leaders: Records
    """The best pairs for the next merge. This and the three arrays above are scratch space."""
    floor: int
    """The lowest count that can win.

    Rarer pairs are dropped unless another group may choose them.
    """
    fewest_leaders: int
    """With fewer leaders than this, a runner-up may lie below the floor."""
    largest: int
    score: int
    first_seen_wins: bool
