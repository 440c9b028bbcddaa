"""The CSV format lists the vocabulary for spreadsheets. It cannot be loaded again."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.analysis.vocabulary.listing import KINDS, SCRIPT_NAMES, describe
from workbench.base.jobs import finish
from workbench.formats.source import first_lines
from workbench.reports.spreadsheet import as_csv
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
    vocabulary = finish(describe(tokenizer, None, tokenizer.vocabulary.listed_ids))
    ids = tokenizer.vocabulary.listed_ids.tolist()
    text, bounds = vocabulary.data.values.tobytes(), vocabulary.data.bounds.tolist()
    yield _HEADING
    for at, score in enumerate(vocabulary.scores.tolist()):
        data, kind = text[bounds[at] : bounds[at + 1]], KINDS[vocabulary.kinds[at]]
        token = Token(Kind(kind), data, *vocabulary.marks[:, at].tolist())
        script = SCRIPT_NAMES[vocabulary.scripts[at]]
        yield (
            ids[at],
            token.readable(),
            f"0x{data.hex().upper()}",
            kind,
            "" if math.isnan(score) else score,
            script,
        )
