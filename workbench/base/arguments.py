"""These checks refuse arguments that Python would otherwise read as something else."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral

from workbench.base.errors import WorkbenchError

_BRACKETED = r"""["']?(?:<[^<>\s]+>|\[[^\[\]\s]+\])["']?"""
_LIST_OF_TOKENS = re.compile(rf"[\[(]?{_BRACKETED}(?:[,; ]+{_BRACKETED})+[, ]*[\])]?")


def require_type(what: str, value: object, wanted: type, way_out: str = "") -> None:
    """Refuse a value that is not of the wanted type."""
    if not isinstance(value, wanted):
        cause = f"The {what} must be a {wanted.__name__}, not a {type(value).__name__}."
        raise WorkbenchError(f"{cause} {way_out}".strip())


def require_single_tokens(special_tokens: Iterable[str]) -> None:
    """Refuse several special tokens that were typed as one, such as “<s>,</s>”."""
    for token in special_tokens:
        if isinstance(token, str) and _LIST_OF_TOKENS.fullmatch(token.strip()):
            raise WorkbenchError(
                f"“{token}” is a list, not one special token. Give each by itself: repeat "
                "--special-token, pass a list in Python, or put each on its own line in the window."
            )


def special_tokens_in(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return one token or several as a tuple, and refuse collections that have no order."""
    if isinstance(given, Mapping | set | frozenset):
        raise WorkbenchError(
            f"Give the special tokens as a list, not a {type(given).__name__}: their order decides "
            "their ids."
        )
    return (given,) if isinstance(given, str) else tuple(given)


def require_row_count(top: object) -> None:
    """Refuse a number of rows to list that is not a whole number from 0 on."""
    if not (isinstance(top, Integral) and int(top) >= 0):
        raise WorkbenchError(f"“top” is a number of rows, not {top!r}.")
