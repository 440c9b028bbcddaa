"""This module turns spans of a pipeline's text into offsets in the original.

The libraries differ in this, so a pipeline follows one of three conventions:

- `whole` is ours. A token covers all of a changed cluster, and a prefix covers nothing.
- `tokenizers` gives each character one origin, and a prefix that of the character after it.
- `sentencepiece` lets each token end where the next one starts.
"""

from typing import Literal

import numpy as np

from workbench.base.kernels import Int64s
from workbench.text.normalizer import Normalizer
from workbench.text.traced import Text

Convention = Literal["whole", "tokenizers", "sentencepiece"]


def in_original(text: Text, first: Int64s, after: Int64s, convention: Convention) -> Int64s:
    """Return (start, end) in code points of the original, for spans of a traced text's bytes."""
    assert text.sources is not None
    places = np.maximum(text.sources, ~text.sources)
    if convention == "sentencepiece":
        places = np.append(places, len(text.original.decode(errors="surrogateescape")))
        return np.column_stack([places[first], places[after]])
    ends = places[after - 1] + ((text.sources[after - 1] >= 0) | (convention != "whole"))
    # A token with no text is the mark after a word.
    return np.column_stack([np.where(first == after, ends, places.take(first, mode="clip")), ends])


def widened(spans: Int64s, before: Text, normalizer: Normalizer) -> Int64s:
    """Let offsets cover whole clusters, where the normalizer changed those of `before`."""
    first, after = normalizer.changed_clusters(before.data)
    if not len(first):
        return spans
    low, high = in_original(before, first, after, "whole").T
    starts, ends = spans.T
    row = np.maximum(low.searchsorted(starts, "right") - 1, 0)
    wide_starts = np.where((low[row] < starts) & (starts < high[row]), low[row], starts)
    row = np.maximum(low.searchsorted(ends) - 1, 0)
    wide_ends = np.where((low[row] < ends) & (ends < high[row]), high[row], ends)
    return np.column_stack([np.where(starts == ends, wide_ends, wide_starts), wide_ends])
