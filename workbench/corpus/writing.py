"""A corpus is written to one file here, as plain text or as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.base.errors import (
    WorkbenchError,
    file_errors,
    require_no_project,
    require_replaceable,
)
from workbench.base.jobs import Job, Progress
from workbench.base.staging import move_into_place, staging_in
from workbench.text.blocks import DOCUMENT_END, Block


def write_corpus(blocks: Iterable[Block], path: Path) -> Job[None]:
    """Write a row for each document if the name ends in .jsonl, and else one after another."""
    write = _as_rows if path.suffix.lower() == ".jsonl" else _as_text
    require_replaceable(path)
    require_no_project(path)
    with file_errors("write", path), staging_in(path.parent) as staging:
        with (staging / path.name).open("wb") as file:
            last = DOCUMENT_END
            for block in blocks:
                file.writelines(write(block.data, last))
                last = block.data[-1:] or last
                yield Progress("Writing", block.fraction)
        move_into_place(staging / path.name, path)


def require_corpus_name(path: Path) -> None:
    """Refuse a name that promises another kind of file than `write_corpus` writes."""
    if path.suffix.lower() not in (".txt", ".jsonl"):
        raise WorkbenchError(f"Cannot tell what {path} should hold. End it in .txt or .jsonl.")


def _as_text(data: bytes, last: bytes) -> Iterator[bytes]:
    """End each document with a line end. `last` is the byte before `data`."""
    *ended, rest = data.split(DOCUMENT_END)
    for at, part in enumerate(ended):
        yield part if (part if at else last + part).endswith(b"\n") else part + b"\n"
    yield rest


def _as_rows(data: bytes, last: bytes) -> Iterator[bytes]:
    *ended, rest = data.split(DOCUMENT_END)
    for at, part in enumerate([*ended, rest] if rest else ended):
        yield b'{"text": "' * (at > 0 or last == DOCUMENT_END)
        yield json.dumps(part.decode(), ensure_ascii=False)[1:-1].encode()
        yield b'"}\n' * (at < len(ended))
