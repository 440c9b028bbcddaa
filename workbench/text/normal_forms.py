"""Unicode's normal forms, cluster by cluster, with the origins that `tokenizers` would give."""

import unicodedata
from functools import cache
from itertools import accumulate, groupby

import numpy as np

from workbench.base.kernels import Bytes
from workbench.text import clusters, unicode
from workbench.text.clusters import Changed
from workbench.text.unicode import Form


@cache
def classes(form: Form) -> Bytes:
    """Return the classes of the clusters that normalize independently of each other."""
    # These are the marks, and the vowels and final consonants of Hangul syllables.
    follows = unicode.table_of_class(r"\p{M}\u1160-\u11ff")
    _, characters = unicode.assigned_characters()
    candidates = [it for it in characters[: characters.index("\U00030000")] if _decomposes(it)]
    for character in candidates:
        follows[ord(character)] |= follows[ord(unicode.normal_form(_parts(form), character)[0])]
    changing = (it for it in candidates if not unicodedata.is_normalized(form, it))
    return unicode.table_of(changing) | follows * np.uint8(clusters.FOLLOWS)


def changed(form: Form, cluster: str) -> Changed:
    """Return a cluster in a normal form.

    >>> changed("NFKC", "ﬁ")
    ('fi', [0, 0])
    """
    result = unicode.normal_form(form, cluster)
    if result == cluster:
        return result, range(len(result))
    if len(cluster) == 1 or len(result) == 1:
        return result, [0] * len(result)
    # Each new character uses up some of the old ones, and takes that count with it when it moves.
    parts = [
        (part, int(at == 0))
        for character in cluster
        for at, part in enumerate(unicode.normal_form(_parts(form), character))
    ]
    runs = groupby(parts, lambda it: unicode.combining_class(it[0]) > 0)
    parts = [it for _, run in runs for it in sorted(run, key=_class_of)]
    counts = [count for _, count in (_composed(parts) if form.endswith("C") else parts)]
    used = accumulate(counts, initial=0)
    return result, [max(at - (not count), 0) for at, count in zip(used, counts, strict=False)]


def _decomposes(character: str) -> bool:
    return not unicodedata.is_normalized("NFKD", character)


def _parts(form: Form) -> Form:
    return "NFKD" if "K" in form else "NFD"


def _class_of(part: tuple[str, int]) -> int:
    return unicode.combining_class(part[0])


def _composed(parts: list[tuple[str, int]]) -> list[tuple[str, int]]:
    result: list[tuple[str, int]] = []
    starter = -1
    for part in parts:
        is_open = starter == len(result) - 1 or _class_of(result[-1]) < _class_of(part)
        if starter >= 0 and is_open:
            joined = unicode.normal_form("NFC", result[starter][0] + part[0])
            if len(joined) == 1:
                result[starter] = joined, result[starter][1] + part[1]
                continue
        starter = starter if _class_of(part) else len(result)
        result.append(part)
    return result
