"""Train, inspect and export subword tokenizers. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from workbench.api.functions import (
        audit,
        compare,
        edit,
        encode,
        evaluate,
        export,
        list_files,
        load,
        tax,
        tokenize,
        train,
        trim,
    )
    from workbench.api.studying import concordance, deduplicate, lesson, study
    from workbench.project.project import Project
    from workbench.tokenizer.encoding import Encoding
    from workbench.tokenizer.tokenizer import Tokenizer

__all__ = [
    "Encoding",
    "Project",
    "Tokenizer",
    "WorkbenchError",
    "__version__",
    "audit",
    "compare",
    "concordance",
    "deduplicate",
    "edit",
    "encode",
    "evaluate",
    "export",
    "lesson",
    "list_files",
    "load",
    "study",
    "tax",
    "tokenize",
    "train",
    "trim",
]

_HOMES = {
    "Encoding": "tokenizer.encoding",
    "Tokenizer": "tokenizer.tokenizer",
    "Project": "project.project",
    **dict.fromkeys(("concordance", "deduplicate", "lesson", "study"), "api.studying"),
}


def __getattr__(name: str) -> object:
    """Import on first use: NumPy and Numba would slow down even `workbench --help`."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.functions')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
