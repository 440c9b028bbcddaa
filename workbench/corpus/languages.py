"""This module recognises languages in names such as eng_Latn, en or newstest2019-ref.deu."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache

import regex

_CODES = (
    regex.compile(r"(?:.*\.)?([^\W\d_]+)(?:[_-](\w{2,4}))?"),
    # After other words, three letters need a script too, or they are more likely a word.
    regex.compile(r".*[_-]([a-z]{3})_([A-Z][a-z]{3})"),
    regex.compile(r".*[_-]([a-z]{2})()"),
    regex.compile(r"([^\W\d_]{4,}) \((\w+)\)"),
)
_EVERYDAY_NAMES = {
    "greek": "ell",
    "farsi": "fas",
    "swahili": "swa",
    "malay": "msa",
    "nepali": "nep",
}
"""The codes of languages whose everyday names differ from those in ISO 639."""
_PARENTHESES = regex.compile(r" \(.*\)")


def language_name(key: str) -> str:
    """Return the English name of the language in `key`, or `key` itself if it names none.

    >>> language_name("deu_Latn"), language_name("my notes")
    ('German', 'my notes')
    """
    return _identify(key)[0] or key


def is_language(key: str) -> bool:
    """Return whether `key` names a language."""
    return bool(_identify(key)[0])


def language_names(keys: Collection[str]) -> dict[str, str]:
    """Return a distinct name for each key, adding a script or region where two share a language."""
    identities = {key: (language_name(key), _identify(key)[1]) for key in keys}
    languages = Counter(name for name, _ in identities.values())
    twins = Counter(identities.values())
    names = {}
    for key, (name, variant) in identities.items():
        mark = key if twins[name, variant] > 1 else variant * (languages[name] > 1)
        names[key] = f"{name} ({mark})" if mark else name
    return names if len(set(names.values())) == len(names) else {key: key for key in keys}


def find_language(wanted: str, keys: Collection[str]) -> str | None:
    """Return the one key that is spelled like `wanted` or names the same language, or else None.

    >>> find_language("de", ["eng_Latn", "deu_Latn"])
    'deu_Latn'
    """
    name, variant = _identify(wanted)
    variants = {key: _identify(key)[1] for key in keys if name and _identify(key)[0] == name}
    for found in (
        [key for key in keys if key == wanted],
        [key for key in keys if key.casefold() == wanted.casefold()],
        [key for key, own in variants.items() if own == variant],
        [key for key, own in variants.items() if not (variant and own)],
    ):
        if len(found) == 1:
            return found[0]
    return None


@lru_cache(maxsize=4096)
def _identify(key: str) -> tuple[str, str]:
    """Return the language's name and its script or region, either of which may be empty."""
    import iso639

    for match in filter(None, (pattern.fullmatch(key) for pattern in _CODES)):
        code = match[1].lower()
        for spelling in (_EVERYDAY_NAMES.get(code, code), match[1].title()):
            if iso639.is_language(spelling):
                variant = (match[2] or "").title()
                variant = variant.upper() if len(variant) == 2 else variant
                return _PARENTHESES.sub("", iso639.Lang(spelling).name), variant
    return "", ""
