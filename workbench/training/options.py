"""The options that are not settings are grouped here. This module is light to import."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.corpus.reading import DEFAULT_READING, DOCUMENT_KINDS, FILE_TYPES, Reading
from workbench.families.catalogue import OPTIONS, ROLE_OPTIONS
from workbench.families.options import read_rows

TABLE_OPTIONS = read_rows("table", file_type=FILE_TYPES)
"""The reading options that also apply where text is read line by line."""
READING_OPTIONS = TABLE_OPTIONS | read_rows("reading", document=DOCUMENT_KINDS)
PLAN_OPTIONS = OPTIONS | read_rows("plan")
"""The settings, and the options that name other texts and tokenizers."""
RUN_OPTIONS = read_rows("run")
TOKENIZE_OPTIONS = read_rows("tokenize")
EDIT_OPTIONS = read_rows("edit") | ROLE_OPTIONS
EDIT_OPTIONS |= {
    name: replace(OPTIONS[name], shown_default="")
    for name in ("chat_template", "max_length", "multiple_of")
}
TRAIN_OPTIONS = {
    name: it for name, it in (PLAN_OPTIONS | READING_OPTIONS | RUN_OPTIONS).items() if it.is_public
}
"""All that the command `train` and the function `train` share."""
_UNSTATED = "State this if the tokenizer's files do not"
STATED_OPTIONS = {
    name: replace(it, help=f"{_UNSTATED}: {it.label.lower()}.", default=None, shown_default="")
    for name, it in OPTIONS.items()
    if it.can_be_stated
}
"""The options that state what a tokenizer's files do not hold."""


def reading_from(options: Mapping[str, Any], usual: Reading = DEFAULT_READING) -> Reading:
    """Return `usual` with the reading options that are among `options` and not `None`."""
    changes: dict[str, Any] = {}
    for name, row in READING_OPTIONS.items():
        if (value := options.get(name)) is not None:
            if row.kind is tuple:
                value = tuple(map(str, [value] if isinstance(value, str | int) else value))
            changes["columns" if name == "column" else name] = value
    return replace(usual, **changes)


def options_of(reading: Reading) -> dict[str, Any]:
    """Return the options from which `reading_from` makes this reading."""
    changed = {name: v for name, v in vars(reading).items() if v != getattr(DEFAULT_READING, name)}
    changed |= {"column": reading.columns or None}
    changed |= {"document": reading.document and reading.document_kind}
    return {name: changed[name] for name in READING_OPTIONS if changed.get(name) is not None}


def roles_from(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of `ROLE_OPTIONS` under the names that `Roles` has for them."""
    return {
        name.removesuffix("_token"): value
        for name, value in options.items()
        if name in ROLE_OPTIONS
    }
