"""These functions write numbers, sizes and lists as people do, and read sizes back."""

import re
from collections.abc import Collection
from itertools import islice

from workbench.base.errors import WorkbenchError

_UNITS = {"GB": 10**9, "MB": 10**6, "kB": 10**3}
_SIZE = re.compile(
    r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,13}(?:[.,]\d{1,9})?)\s*(?:([kmg])(i?))?b?", re.IGNORECASE
)


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, which takes an "s" unless the count is 1.

    >>> counted(1, "merge"), counted(1200, "merge")
    ('1 merge', '1,200 merges')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Collection[str], *, most: int = 20) -> str:
    """Join items into an English list, naming at most `most` of them.

    >>> listed(["en", "de", "hi"])
    'en, de and hi'
    >>> listed(["en", "de", "hi"], most=1)
    'en and 2 more'
    """
    shown = list(islice(items, most))
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def as_size(count: int) -> str:
    """Format a number of bytes in decimal units.

    >>> as_size(999), as_size(1_500_000)
    ('999 B', '1.5 MB')
    """
    for unit, size in _UNITS.items():
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} B"


def parse_bytes(text: str) -> int:
    """Return the number of bytes in a size that a user typed, or raise a `WorkbenchError`.

    >>> [parse_bytes(size) for size in ("10MB", "500k", "1,5 kB", "2 KiB", "20,000")]
    [10000000, 500000, 1500, 2048, 20000]
    """
    match = _SIZE.fullmatch(text.strip())
    if match is None:
        raise WorkbenchError(f"“{text}” is not a size such as 500 kB, 10 MB or 1.5 GB.")
    number, prefix, is_binary = match.groups()
    number = re.sub(r",(?=\d{3}(?!\d))", "", number).replace(",", ".")
    power = " kmg".index((prefix or " ").lower())
    return round(float(number) * (1024.0 if is_binary else 1000.0) ** power)


def percentage(share: float, decimals: int = 1) -> str:
    """Format a share as a percentage, without ever rounding it to 0% or 100%.

    >>> percentage(0.25), percentage(0.0001), percentage(1)
    ('25.0%', '<0.1%', '100.0%')
    """
    text, step = f"{share:.{decimals}%}", 10**-decimals
    if 0 < share < 1 and float(text[:-1]) in (0, 100):
        return f"<{step}%" if share < 0.5 else f">{100 - step}%"
    return text
