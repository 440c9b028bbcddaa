"""Numbers and lists as people write them."""

import re
from collections.abc import Collection
from itertools import islice

from workbench.base.errors import WorkbenchError

_UNITS = {"GB": 10**9, "MB": 10**6, "kB": 10**3}
_SIZE = re.compile(
    r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,13}(?:[.,]\d{1,9})?)\s*(?:([kmg])(i?))?b?", re.IGNORECASE
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Collection[str], *, most: int = 20) -> str:
    shown = list(islice(items, most))
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def as_size(count: int) -> str:
    for unit, size in _UNITS.items():
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} B"


def parse_bytes(text: str) -> int:
    """Takes 10MB, 1.5 GB, 1,5 GB, 500k, 64 MiB and 20,000."""
    match = _SIZE.fullmatch(text.strip())
    if match is None:
        raise WorkbenchError(f"“{text}” is not a size such as 500 kB, 10 MB or 1.5 GB.")
    number, prefix, is_binary = match.groups()
    number = re.sub(r",(?=\d{3}(?!\d))", "", number).replace(",", ".")
    power = " kmg".index((prefix or " ").lower())
    return round(float(number) * (1024.0 if is_binary else 1000.0) ** power)


def percentage(share: float) -> str:
    """Only none and all are shown as 0% and 100%."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}"
