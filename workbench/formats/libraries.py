"""Calls into other libraries, whose refusals come in no one class."""

from collections.abc import Iterator
from contextlib import contextmanager

from workbench.base.errors import WorkbenchError


@contextmanager
def library_errors(lead: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except WorkbenchError:
        raise
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = str(error).strip().removesuffix(".")[:300]
        raise WorkbenchError(f"{lead}: {reason}. {advice}".strip()) from error
