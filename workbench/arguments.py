"""Refusing arguments that Python would otherwise read as something else."""

from collections.abc import Iterable, Mapping

from workbench.errors import WorkbenchError


def require_type(what: str, value: object, wanted: type, way_out: str = "") -> None:
    if not isinstance(value, wanted):
        cause = f"The {what} must be a {wanted.__name__}, not a {type(value).__name__}."
        raise WorkbenchError(f"{cause} {way_out}".strip())


def special_tokens_in(given: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, Mapping | set | frozenset):
        raise WorkbenchError(
            f"Give the special tokens as a list, not a {type(given).__name__}: their order decides "
            "their ids."
        )
    return (given,) if isinstance(given, str) else tuple(given)
