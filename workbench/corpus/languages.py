"""The languages that file names such as eng_Latn, en or newstest2019-ref.deu stand for."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import regex

_CODE = regex.compile(r"(?:.*\.)?([^\W\d_]+)(?:[_-](\w+))?")
_ASIDE = regex.compile(r" \(.*\)")


def language_name(key: str) -> str:
    """In English, or else the key itself."""
    return _identify(key)[0] or key


def language_names(keys: Collection[str]) -> dict[str, str]:
    """Where two keys have one language, their scripts or regions tell them apart."""
    times = Counter(map(language_name, keys))
    names = {}
    for key in keys:
        name, variant = language_name(key), _identify(key)[1]
        names[key] = name if times[name] == 1 else f"{name} ({variant or key})"
    return names if len(set(names.values())) == len(names) else {key: key for key in keys}


def find_language(wanted: str, keys: Collection[str]) -> str | None:
    """The one key that is spelled so, or failing that, that names the same language."""
    name, variant = _identify(wanted)
    for found in (
        [key for key in keys if key == wanted],
        [key for key in keys if key.casefold() == wanted.casefold()],
        [key for key in keys if name and _identify(key) == (name, variant)],
        [
            key
            for key in keys
            if name and _identify(key)[0] == name and not (variant and _identify(key)[1])
        ],
    ):
        if len(found) == 1:
            return found[0]
    return None


@lru_cache(maxsize=4096)
def _identify(key: str) -> tuple[str, str]:
    """The language's name and its script or region, either of which may be empty."""
    from iso639 import Lang, is_language

    if match := _CODE.fullmatch(key):
        for spelling in (match[1].lower(), match[1].title()):
            if is_language(spelling):
                return _ASIDE.sub("", Lang(spelling).name), (match[2] or "").title()
    return "", ""
