"""The `workbench` command."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from workbench.cli import coding, corpora, exporting, importing, languages, training
from workbench.errors import WorkbenchError
from workbench.version import VERSION

COMMANDS: dict[str, Callable[..., None]] = {
    "corpus": corpora.corpus,
    "train": training.train,
    "list": corpora.list_project,
    "encode": coding.encode,
    "decode": coding.decode,
    "evaluate": coding.evaluate,
    "tax": languages.tax,
    "import": importing.import_tokenizer,
    "export": exporting.export,
}

app = typer.Typer(
    help="Train, inspect and export subword tokenizers.\n\n"
    "With no command, or with only a project file, the window opens. --version prints the version.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, command in COMMANDS.items():
    app.command(name)(command)


def main() -> None:
    # Pipes and files get UTF-8 and LF on every platform.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    arguments = sys.argv[1:]
    try:
        if arguments == ["--version"]:
            print(f"Tokenizer Workbench {VERSION}")
        elif not arguments or (len(arguments) == 1 and _names_a_project(arguments[0])):
            from workbench.gui.app import open_window

            sys.exit(open_window(Path(arguments[0]) if arguments else None))
        else:
            app(arguments, prog_name="workbench")
    except WorkbenchError as error:
        sys.exit(f"Error: {error}")


def _names_a_project(argument: str) -> bool:
    is_file = argument.lower().endswith(".tokproj") or os.path.isfile(argument)  # noqa: PTH113
    return is_file and argument not in COMMANDS
