"""Finding the merges behind a vocabulary that has only its tokens, in order."""

from collections.abc import Sequence

from workbench.base.jobs import Job, Progress
from workbench.formats.source import UnsupportedError

_TOKENS_PER_STEP = 2000


def recover_merges(alphabet: Sequence[str], learned: Sequence[str]) -> Job[list[tuple[str, str]]]:
    """Find each learned token's merge: the two parts that the earlier merges make of its text.

    >>> from workbench.base.jobs import finish
    >>> finish(recover_merges("abc", ["bc", "abc"]))
    [('b', 'c'), ('a', 'bc')]
    """
    tokens = [*alphabet, *learned]
    symbol_of = {token: symbol for symbol, token in enumerate(alphabet)}
    lengths = set(map(len, alphabet))
    parts_of: dict[int, tuple[int, int]] = {}
    result_of: dict[tuple[int, int], int] = {}

    def stay_apart(left: int, right: int) -> bool:
        """Undo the two tokens' merges, latest first, and see whether any would have lost."""
        before = len(tokens)
        while result_of.get((left, right), before) >= before:
            if max(left, right) < len(alphabet):
                return True
            # Between equal merges the leftmost wins, which is the one across the boundary.
            if left > right:
                before, left = left, parts_of[left][1]
            else:
                before, right = right + 1, parts_of[right][0]
        return False

    for symbol, token in enumerate(learned, start=len(alphabet)):
        size = len(token)
        cuts = (cut for cut in range(1, size) if cut in lengths and size - cut in lengths)
        for cut in cuts:
            left, right = symbol_of.get(token[:cut], -1), symbol_of.get(token[cut:], -1)
            if min(left, right) >= 0 and stay_apart(left, right):
                break
        else:
            raise UnsupportedError(f"no merge of earlier tokens gives its token {token[:40]!r}")
        symbol_of[token], parts_of[symbol], result_of[left, right] = symbol, (left, right), symbol
        lengths.add(size)
        if symbol % _TOKENS_PER_STEP == 0:
            yield Progress("Recovering the merges", symbol / len(tokens))
    return [(tokens[left], tokens[right]) for left, right in parts_of.values()]
