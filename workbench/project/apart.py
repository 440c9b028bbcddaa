"""Exports and imports in a process of their own.

The libraries hold the GIL while they read a large vocabulary, and the window would have to wait.
"""

import multiprocessing
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, T, finish
from workbench.formats import exporting, loading
from workbench.formats.source import Statement
from workbench.formats.targets import WouldOverwriteError
from workbench.project import packing
from workbench.tokenizer.tokenizer import Tokenizer

LARGEST_NEAR = 10_000
"""Up to this size an export holds nobody up, and is done sooner than a process starts."""

_INTERVAL_SECONDS = 0.05

Packed = dict[str, Any]


def export(
    tokenizer: Tokenizer, path: Path, format_name: str, *, overwrite: bool, **options: Any
) -> Job[exporting.ExportReport]:
    options["overwrite"] = overwrite
    if tokenizer.vocab_size <= LARGEST_NEAR:
        return (yield from exporting.export(tokenizer, path, format_name, **options))
    return (yield from _apart(partial(_export, _packed(tokenizer), path, format_name, **options)))


def load(source: str, statement: Statement) -> Job[Tokenizer]:
    return _unpacked((yield from _apart(partial(_load, source, statement))))


def _export(packed: Packed, *arguments: Any, **options: Any) -> Job[exporting.ExportReport]:
    return exporting.export(_unpacked(packed), *arguments, **options)


def _load(source: str, statement: Statement) -> Job[Packed]:
    return _packed((yield from loading.load(source, statement)))


def _packed(tokenizer: Tokenizer) -> Packed:
    # A project keeps no source files, but an export must know them.
    others = {"algorithm": tokenizer.algorithm, "source_files": tokenizer.basis.source_files}
    return others | {"results": None} | packing.pack(tokenizer)


def _unpacked(packed: Packed) -> Tokenizer:
    return packing.unpack(SimpleNamespace(**packed)).with_basis(source_files=packed["source_files"])


def _apart(start: Callable[[], Job[T]]) -> Job[T]:
    """Closing the pipe cancels the job over there, which then cleans up as usual."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(start, theirs), daemon=True)
    with theirs:
        process.start()
    try:
        with ours:
            message: Any = Progress("Starting")
            while isinstance(message, Progress):
                yield message
                message = ours.recv() if ours.poll(_INTERVAL_SECONDS) else message
    except (EOFError, OSError) as error:
        raise WorkbenchError(
            "The process for this job died, perhaps for lack of memory."
        ) from error
    finally:
        process.join()
    if isinstance(message, Exception):
        raise message
    result: T = message
    return result


def _serve(start: Callable[[], Job[Any]], pipe: Any) -> None:
    due = 0.0

    def report(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due:
            pipe.send(progress)
            due = time.monotonic() + _INTERVAL_SECONDS

    try:
        outcome = finish(start(), report)
    except (WouldOverwriteError, exporting.DifferentIdsError) as error:
        # The window answers these with a question. Not every other class survives pickling.
        outcome = error
    except WorkbenchError as error:
        outcome = WorkbenchError(str(error))
    except Exception:
        outcome = RuntimeError(traceback.format_exc())
    with suppress(OSError):
        pipe.send(outcome)
