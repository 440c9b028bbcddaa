"""The CSV format lists the vocabulary for spreadsheets. It cannot be loaded again."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.analysis.vocabulary.listing import KINDS, SCRIPT_NAMES, describe
from workbench.base.jobs import finish
from workbench.formats.source import first_lines
from workbench.reports.renderers import as_csv
from workbench.tokenizer.spec import Spec
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token

_HEADING = ("id", "token", "bytes", "kind", "score", "script")


def write(tokenizer: Tokenizer) -> tuple[bytes]:
    """Return a row for each id that has a token."""
    return (as_csv(_rows(tokenizer)),)


def usage(files: Sequence[Path], spec: Spec) -> str:
    """Return the lines that read the table in Python."""
    return (
        "import csv\n"
        f"with open({str(files[0])!r}, encoding='utf-8-sig', newline='') as table:\n"
        "    tokens = list(csv.DictReader(table))"
    )


def is_own_file(file: Path, usual_name: str) -> bool:
    """Tell such a table by its heading."""
    return first_lines(file)[0].replace('"', "") == ",".join(_HEADING)


def _rows(tokenizer: Tokenizer) -> Iterator[Sequence[object]]:
    ids = tokenizer.vocabulary.listed_ids
    listing = finish(describe(tokenizer, None, ids))
    yield _HEADING
    for at, data in enumerate(tokenizer.vocabulary.token_bytes(ids)):
        kind, script = KINDS[listing.kinds[at]], SCRIPT_NAMES[listing.scripts[at]]
        token = Token(Kind(kind), data, *listing.marks[:, at].tolist())
        score = "" if math.isnan(listing.scores[at]) else float(listing.scores[at])
        yield int(ids[at]), token.readable(), f"0x{data.hex().upper()}", kind, score, script
