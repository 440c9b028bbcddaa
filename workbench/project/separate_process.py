"""Exports and imports run here in a process of their own.

The libraries hold the GIL while they read a large vocabulary, and the window would have to wait.
"""

import multiprocessing
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, T, finish
from workbench.formats import exporting, loading
from workbench.formats.source import LoadOptions
from workbench.formats.targets import WouldOverwriteError
from workbench.project.storage import packing
from workbench.tokenizer.tokenizer import Tokenizer

LARGEST_IN_PROCESS = 10_000
"""Up to this size an export holds nobody up, and is done sooner than a process starts."""

_CONTEXT = multiprocessing.get_context("spawn")
_INTERVAL_SECONDS = 0.05

Packed = dict[str, Any]


def export(
    tokenizer: Tokenizer, path: Path, format_name: str, *, overwrite: bool, **options: Any
) -> Job[exporting.ExportReport]:
    """Export like `exporting.export`, in another process if the vocabulary is large."""
    options["overwrite"] = overwrite
    if tokenizer.vocab_size <= LARGEST_IN_PROCESS:
        return (yield from exporting.export(tokenizer, path, format_name, **options))
    return (
        yield from _in_own_process(
            partial(_export, _packed(tokenizer), path, format_name, **options)
        )
    )


def load(source: str, options: LoadOptions) -> Job[Tokenizer]:
    """Load like `loading.load`, in another process."""
    return _unpacked((yield from _in_own_process(partial(_load, source, options))))


def _export(packed: Packed, *arguments: Any, **options: Any) -> Job[exporting.ExportReport]:
    return exporting.export(_unpacked(packed), *arguments, **options)


def _load(source: str, options: LoadOptions) -> Job[Packed]:
    return _packed((yield from loading.load(source, options)))


def _packed(tokenizer: Tokenizer) -> Packed:
    # A project keeps no source files, but an export must know them.
    return packing.pack(tokenizer) | {"source_files": tokenizer.source_files}


def _unpacked(packed: Packed) -> Tokenizer:
    return replace(packing.unpack(packed), source_files=packed["source_files"])


def _in_own_process(start: Callable[[], Job[T]]) -> Job[T]:
    """Run a job in a new process. Closing the pipe cancels it there, and it cleans up as usual."""
    ours, theirs = _CONTEXT.Pipe()
    process = _CONTEXT.Process(target=_serve, args=(start, theirs), daemon=True)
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
    except (WouldOverwriteError, exporting.DifferentIdsError, exporting.SecretsError) as error:
        # The window answers these with a question. Not every other class survives pickling.
        outcome = error
    except WorkbenchError as error:
        outcome = WorkbenchError(str(error))
    except Exception:
        outcome = RuntimeError(traceback.format_exc())
    with suppress(OSError):
        pipe.send(outcome)
