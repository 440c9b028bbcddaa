"""Arguments that several commands share.

The commands import the engine inside their bodies, so that `--help` does not wait for it.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.base.errors import WorkbenchError
from workbench.corpus.reading import Reading

FILES_HELP = "Texts, documents, tables, folders and archives of them, or - for standard input."

OptionalFiles = Annotated[list[Path] | None, Argument(metavar="FILE...", help=FILES_HELP)]
FilesArgument = Annotated[list[Path], Argument(metavar="FILE...", help=FILES_HELP)]
TokenizerArgument = Annotated[
    str,
    Argument(
        metavar="TOKENIZER",
        help="A file, a folder or a Hub name or, with --project, an experiment's name.",
    ),
]
ImportArgument = Annotated[
    str, Argument(metavar="TOKENIZER", help="A file, a folder or a Hub name.")
]
SourceProject = Annotated[
    Path | None, Option("--project", metavar="P", help="The project that has the experiment.")
]
TargetProject = Annotated[
    Path | None,
    Option("--project", metavar="P", help="Store the result here; created if need be."),
]
Name = Annotated[str | None, Option(metavar="N", help="Its name in the project.")]
StoredCorpora = Annotated[
    list[str] | None,
    Option(
        "--corpus",
        metavar="NAME[:WEIGHT]",
        help="A corpus of the project, in place of files. Repeatable.",
    ),
]
TextEncoding = Annotated[
    str,
    Option("--encoding", metavar="NAME", help="Of files that have no byte order mark."),
]
Threads = Annotated[
    int | None, Option(metavar="N", help="For counting words. Default: every core, up to 8.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace exported files, and remove stale ones.")
]
AllowDifferences = Annotated[
    bool,
    Option("--allow-differences", help="Export even if the library gives other ids than ours."),
]


def require_project(project: Path | None, **options: object) -> None:
    for option, value in options.items():
        if project is None and value is not None:
            raise WorkbenchError(f"--{option} needs --project.")


def require_files_or_corpus(paths: object, stored: object, reading: Reading) -> None:
    if bool(paths) == bool(stored):
        raise WorkbenchError("Give either files, or --corpus with --project.")
    if stored and reading != Reading(sample=reading.sample, seed=reading.seed):
        raise WorkbenchError(
            "A project's corpus has been read already, so it takes no reading option but --sample."
        )
