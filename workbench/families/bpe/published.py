"""Making our BPE from a published list, which may have several merges for a token, in any order.

Inside a token, merges apply in the same order whatever surrounds it. So only one merge ever makes
each token: the last one that its own text takes. Our model keeps that one, and drops the others.
"""

import numpy as np

from workbench.base.errors import UnsupportedError
from workbench.base.kernels import Int32s, Int64s
from workbench.families.bpe.model import Bpe
from workbench.families.merging.rules import last_parts
from workbench.families.pieces import Pieces
from workbench.text.ragged import Ragged
from workbench.tokenizer.alphabets import Alphabet

_LEFT, _RIGHT, _RESULT, _RANK = range(4)


def from_merges(
    alphabet: Alphabet, longer: Ragged, merges: Int32s, *, takes_whole_words: bool
) -> tuple[Bpe, Int64s]:
    """Return the model, and which of the given tokens each of its own is.

    The tokens are the alphabet's symbols and then the `longer` rows of them. A row of `merges` has
    two tokens, their result and its rank. A token that no merge makes is left out, unless the model
    `takes_whole_words`.
    """
    tokens, first = Pieces.after_alphabet(longer, alphabet.size).rows, alphabet.size
    left, right, result = tokens.lengths[merges[:, :_RANK]].T
    if (left + right != result).any():
        raise UnsupportedError("it merges text that spells one of its own markers")
    if takes_whole_words or not _is_plain(merges, len(tokens), first):
        merges = _parts_first(_effective(tokens, merges), tokens.lengths)
    numbers: Int64s = np.append(np.arange(first), merges[:, _RESULT])
    symbol_of = np.full(len(tokens), -1, np.int32)
    symbol_of[numbers] = np.arange(len(numbers))
    pairs, ranks = symbol_of[merges[:, :_RESULT]], merges[:, _RANK].copy()
    (unmade,) = (symbol_of < 0).nonzero() if takes_whole_words else (numbers[:0],)
    whole = tokens.take(unmade)
    model = Bpe(
        alphabet,
        pairs,
        ranks=None if (np.diff(ranks) > 0).all() else ranks,
        whole=whole.values if len(whole) else None,
        whole_bounds=whole.bounds,
    )
    return model, np.append(numbers, unmade)


def _is_plain(merges: Int32s, tokens: int, first: int) -> bool:
    """Return whether the merges are in order, and each makes a new token from earlier ones."""
    order = np.arange(len(merges))
    made_at = np.where(np.arange(tokens) < first, -1, len(merges))
    made_at[merges[:, _RESULT]] = order
    is_in_order = (np.diff(merges[:, _RANK]) > 0).all()
    is_only = (made_at[merges[:, _RESULT]] == order).all()
    return bool(is_in_order and is_only and (made_at[merges[:, :_RESULT]] < order[:, None]).all())


def _effective(tokens: Ragged, merges: Int32s) -> Int32s:
    """Return the merges that ever apply."""
    parts = last_parts(tokens, merges)
    starts = parts.bounds[merges[:, _RESULT]]
    is_last = parts.lengths[merges[:, _RESULT]] == 2
    for side in (_LEFT, _RIGHT):
        is_last &= parts.values.take(starts + side, mode="clip") == merges[:, side]
    # A pair that is listed twice takes its later rank.
    backwards = merges[is_last][::-1]
    return np.take(backwards, np.unique(backwards[:, _RESULT], return_index=True)[1], axis=0)


def _parts_first(merges: Int32s, lengths: Int64s) -> Int32s:
    """Sort merges by rank, except that each comes after those that make its parts."""
    merges = merges[lengths[merges[:, _RESULT]].argsort(kind="stable")]
    latest = [-1] * len(lengths)
    for left, right, result, rank in merges.tolist():
        latest[result] = max(rank, latest[left], latest[right])
    return np.take(merges, np.take(latest, merges[:, _RESULT]).argsort(kind="stable"), axis=0)
