"""The merge engine's arrays.

All distinct words lie in one array of cells, with a gap before and after each. A token's symbol
stands at both ends of its span, so either neighbour is one step away. Each pair owns a run of the
places where it arose. Places go stale as other merges take their tokens, and are checked on use.

Words may be in groups, such as languages. Then each group has its own pairs and its own heap: the
costliest group chooses a merge, and all of them apply it.
"""

from typing import NamedTuple

import numpy as np

from workbench.base.kernels import Int32s, Int64s, Records

CELL = np.dtype([("symbol", np.int32), ("word", np.int32)], align=True)
PAIR = np.dtype(
    [("key", "i8"), ("count", "i8"), ("bound", "f8"), ("start", "u4"), ("stop", "u4")], align=True
)
"""A slot of the hash table, free while its key is 0. Its run is `places[start:stop]`."""
SYMBOL = np.dtype([(name, "i8") for name in ("size", "count", "least", "link")], align=True)
"""`least` is a little below `count`. `link` starts the list of the symbol's pairs."""
LINK = np.dtype([("key", "i8"), ("next", "i8")], align=True)
ENTRY = np.dtype([("negated", "f8"), ("place", "i8"), ("key", "i8")], align=True)
"""Of the heap, whose least entry is the best: a negated score, and then what breaks ties."""
NEIGHBOUR = np.dtype([(name, "i8") for name in ("weight", "places", "next", "slot")], align=True)
"""What one merge found on one side of itself; row `2 * symbol + side`."""
SIGHTING = np.dtype([("neighbour", np.int32), ("place", np.int32)], align=True)
CONTENDER = np.dtype(
    [("left", "i4"), ("right", "i4"), ("count", "i8"), ("score", "f8")], align=True
)
MERGE = np.dtype(
    [(name, "i8") for name in ("in_training", "in_held_out", "left_count", "right_count", "group")],
    align=True,
)
"""How many tokens a merge saved, how often its two symbols occurred before it, and who chose it."""
GROUP = np.dtype(
    [(name, "i8") for name in ("start", "stop", "entries", "wanted", "slot", "is_spent")],
    align=True,
)
"""It has so many entries in `heap[start:stop]`. The next merge is at `slot`, and wants room."""
USED = np.dtype(
    [(name, "i8") for name in ("pairs", "places", "links", "merges", "tokens")], align=True
)


class State(NamedTuple):
    cells: Records
    weights: Int64s
    """Each word's count in the training text and in the held-out text."""
    word_groups: Int32s
    word_costs: Int64s
    """Each word's group, and what each of its tokens costs that group. Empty without groups."""
    costs: Int64s
    groups: Records
    """Only one while the groups choose together."""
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
    """One record: how much of the arrays is filled, and how many tokens the text has."""
    neighbours: Records
    sightings: Records
    touched: Int32s
    leaders: Records
    """The last four are scratch space for one merge."""
    floor: int
    """Rarer pairs cannot win, and are forgotten unless another group may choose them."""
    largest: int
    score: int
    ties_by_place: bool
