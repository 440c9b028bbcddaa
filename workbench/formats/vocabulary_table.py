"""The vocabulary as a table for spreadsheets."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.analysis.vocabulary.listing import KINDS, SCRIPT_NAMES, describe
from workbench.base.jobs import finish
from workbench.reports.spreadsheet import as_csv
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.tokenizer.tokens import Kind, Token


def objection(tokenizer: Tokenizer) -> None:
    return None


def write(tokenizer: Tokenizer) -> tuple[bytes]:
    return (as_csv(_rows(tokenizer)),)


def usage(files: Sequence[Path], tokenizer: Tokenizer) -> str:
    return (
        "import csv\n"
        f"with open({str(files[0])!r}, encoding='utf-8-sig', newline='') as table:\n"
        "    tokens = list(csv.DictReader(table))"
    )


def _rows(tokenizer: Tokenizer) -> Iterator[Sequence[object]]:
    ids: Sequence[int] = range(tokenizer.vocab_size)
    if isinstance(tokenizer, ForeignTokenizer):
        ids, tokenizer = tokenizer.token_ids.tolist(), tokenizer.without_gaps()
    vocabulary = finish(describe(tokenizer, None))
    text, bounds = vocabulary.data.values.tobytes(), vocabulary.data.bounds.tolist()
    yield "id", "token", "bytes", "kind", "score", "script"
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
