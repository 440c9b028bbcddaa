"""The `workbench` command starts here."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import typer

from workbench.base.errors import WorkbenchError
from workbench.base.version import VERSION
from workbench.cli import (
    adapting,
    coding,
    corpora,
    formats,
    managing,
    measuring,
    options,
    shipping,
    studying,
    training,
)

COMMANDS: dict[str, Callable[..., None]] = {
    "corpus": corpora.corpus,
    "concordance": studying.concordance,
    "deduplicate": studying.deduplicate,
    "train": training.train,
    "trim": adapting.trim,
    "edit": adapting.edit,
    "audit": shipping.audit,
    "tokenize": shipping.tokenize,
    "list": managing.list_project,
    "encode": coding.encode,
    "decode": coding.decode,
    "evaluate": measuring.evaluate,
    "tax": measuring.tax,
    "compare": measuring.compare,
    "lesson": studying.lesson,
    "import": formats.import_tokenizer,
    "export": formats.export,
    "rename": managing.rename,
    "tag": managing.tag,
    "delete": managing.delete,
    "restore": managing.restore,
    "empty-trash": managing.empty_trash,
}

_OUTPUT_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the command line with these of its commands."""
    app = typer.Typer(
        help="Train, inspect and export subword tokenizers.\n\nWith no command, or with only a "
        "project file, the window opens. --version prints the version.",
        # Without a callback, a single command would take the place of the whole program.
        callback=lambda: None,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        kind = adapting.EditCommand if name == "edit" else None
        app.command(name, cls=kind)(options.with_flags(COMMANDS[name]))
    return app


def main() -> None:
    """Run the command line, and turn a refusal into one message and a failing exit."""
    # Pipes and files get UTF-8 and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            _run(sys.argv[1:])
        finally:
            _flush_output()
    except WorkbenchError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        # Errors of named files have become `WorkbenchError`s by now, so this is the output's.
        if error.errno not in _OUTPUT_ERRORS:
            raise
        sys.exit(
            f"Error: Cannot write the output: {error.strerror}. Make room, or send it elsewhere."
        )


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(f"Tokenizer Workbench {VERSION}")
    elif not arguments or (len(arguments) == 1 and _names_a_project(arguments[0])):
        from workbench.gui.app import open_window

        sys.exit(open_window(Path(arguments[0]) if arguments else None))
    else:
        # Setting up all the commands would take longer than many of them run.
        needed = arguments[:1] if arguments[0] in COMMANDS else COMMANDS
        application(needed)(arguments, prog_name="workbench")


def _flush_output() -> None:
    """Flush the output now. At Python's exit, a failure could only be printed as a fault."""
    pending = sys.exception()
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        # What could not be written is dropped, or Python would try again.
        with suppress(OSError):
            sys.stdout.close()
        # A command's own failure says more than that of its output.
        if pending is None or (isinstance(pending, SystemExit) and not pending.code):
            raise


def _names_a_project(argument: str) -> bool:
    is_file = argument.lower().endswith(".tokproj") or os.path.isfile(argument)  # noqa: PTH113
    return is_file and argument not in COMMANDS
