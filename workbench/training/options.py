"""These rows declare the options that are not settings. This module is light to import."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.corpus.reading import DEFAULT_READING, DOCUMENT_KINDS, FILE_TYPES, Reading
from workbench.families.catalogue import OPTIONS
from workbench.families.options import Option


def _named(*rows: Option) -> dict[str, Option]:
    return {row.name: row for row in rows}


def _text(name: str, metavar: str, help: str, **more: Any) -> Option:
    return Option(name, str, help, metavar=metavar, **more)


TABLE_OPTIONS = _named(
    _text(
        "encoding",
        "NAME",
        "The encoding of files without a byte order mark, as a web label such as windows-1252.",
        default="utf-8",
    ),
    Option("column", tuple, "A column of text, by its name or a number from 1.", metavar="NAME"),
    Option("header", bool, "Whether a table has a header.", shown_default="as it seems"),
    _text(
        "file_type",
        "TYPE",
        "The type of the files.",
        choices={name: it.label for name, it in FILE_TYPES.items()},
        shown_default="by the name or the contents",
    ),
    Option("skip_bad_rows", bool, "Count rows that cannot be read, and go on.", default=False),
)
"""The reading options that also apply where text is read line by line."""
READING_OPTIONS = TABLE_OPTIONS | _named(
    _text("document", "KIND", "What one document is.", choices=DOCUMENT_KINDS, default="file"),
    Option("include", tuple, "In folders, read only names such as *.txt.", metavar="PATTERN"),
    Option("exclude", tuple, "In folders, pass over these files and folders.", metavar="PATTERN"),
    Option("keep_line_ends", bool, "Do not turn CRLF into LF.", default=False),
    _text("sample", "SIZE", "Use a random sample, such as 10MB.", shown_default="all the text"),
    Option("seed", int, "The number that chooses the sample.", default=0),
)
PLAN_OPTIONS = OPTIONS | _named(
    _text("seed_from", "TOKENIZER", "Start Unigram from this one's tokens."),
    _text("extend", "TOKENIZER", "Add to this byte-level BPE, keeping all its ids."),
    Option("add", int, "How many tokens an extension adds.", limits={"at least": 1}),
    _text("check_on", "FILE", "Report what an extension changes in this file or project's corpus."),
    _text(
        "parity",
        "FOLDER",
        "For BPE: let the language that costs most on this parallel text choose each merge. Each "
        "training file is named after its language.",
    ),
)
"""The settings, and the options that name other texts and tokenizers."""
RUN_OPTIONS = _named(
    _text("config", "PLAN", "Follow this TOML plan file. Other options override it."),
    _text("save_config", "PLAN", "Write the run's plan to this TOML file, and then train."),
    Option(
        "threads",
        int,
        "How many threads count the words. It never changes the result.",
        shown_default="every core, up to 8",
    ),
    _text("scheduler", "ADDRESS", "Count the words on this Dask cluster."),
)
TRAIN_OPTIONS = {
    name: it for name, it in (PLAN_OPTIONS | READING_OPTIONS | RUN_OPTIONS).items() if it.is_public
}
"""All that the command `train` and the function `train` share."""
STATED_OPTIONS = {
    name: replace(
        OPTIONS[name],
        help=f"State this if the tokenizer's files do not: {OPTIONS[name].label.lower()}.",
        default=None,
        shown_default="",
    )
    for name in "split pattern digits normalize lowercase strip_accents special_tokens".split()  # noqa: SIM905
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
