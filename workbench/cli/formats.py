"""The commands `import` and `export` read and write a tokenizer's files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import options, output
from workbench.cli.options import flag
from workbench.families.catalogue import ROLE_OPTIONS
from workbench.formats.catalogue import FORMATS, format_named
from workbench.training.options import roles_from

if TYPE_CHECKING:
    from workbench.tokenizer.tokenizer import Tokenizer

FORMAT = flag("--format", "F", f"One of: {', '.join(FORMATS)}. Default: huggingface.")
_SECRETS = "Put reserved tokens in place of those that spell a key or an address."


def import_tokenizer(
    source: Annotated[str, Argument(metavar="TOKENIZER", help="A file, a folder or a Hub name.")],
    stated: options.StatedFlags,
    project: Path = flag("--project", "P", "Store it here; created if need be.", ...),
    name: str | None = options.NAME,
) -> None:
    """Keep a published or exported tokenizer in a project."""
    from workbench.project.planning import load_options_from

    with options.target_project(project) as opened:
        job = opened.import_tokenizer(source, load_options_from(stated), name)
        experiment, tokenizer = finish_with_bar(job)
    output.remark(tokenizer.origin)
    output.show({"experiment": experiment.name, "size": tokenizer.vocab_size}, as_json=False)


def export(
    source: options.TokenizerArgument,
    roles: Annotated[dict[str, Any], options.Flags(ROLE_OPTIONS, roles_from)],
    stated: options.StatedFlags,
    typed: str = flag("--output -o", "PATH", "A file or a folder.", ...),
    format_name: str | None = FORMAT,
    size: int | None = flag("--size", "N", "A smaller vocabulary size."),
    overwrite: bool = options.OVERWRITE,
    allow_differences: bool = options.DIFFERENCES,
    remove_secrets: bool = options.switch("--remove-secrets", _SECRETS),
    project: Path | None = options.SOURCE_PROJECT,
) -> None:
    """Export a tokenizer, and check it in the library that loads it."""
    path, format_name = target_of(typed, format_name)
    tokenizer = options.load_tokenizer(source, project, stated)
    if size is not None:
        tokenizer = tokenizer.at_size(size)
    choices = roles | {"overwrite": overwrite, "allow_differences": allow_differences}
    choices["remove_secrets"] = remove_secrets
    if project is not None:
        from workbench.project.excerpts import sample_of
        from workbench.project.lookup import experiment_named, name_and_size

        opened = options.open_project(project)
        experiment = experiment_named(name_and_size(source, opened)[0], opened)
        corpora = (experiment.corpora if experiment else ()) or opened.corpora()[:1]
        choices["corpus_sample"] = finish_with_bar(sample_of(opened, corpora))
    print(export_and_report(tokenizer, path, format_name, **choices))


def target_of(typed: str, format_name: str | None) -> tuple[Path, str]:
    """Return where to export and in which format, given the flags --output and --format."""
    suffixes = {Path(it.file_names[0]).suffix for it in FORMATS.values() if not it.is_folder}
    if (
        format_name is None
        and (path := Path(typed)).suffix.lower() in suffixes
        and not path.is_dir()
    ):
        raise WorkbenchError(f"{path.name} is named like another format's file. Give --format.")
    format_name = "huggingface" if format_name is None else format_name
    return format_named(format_name).target(typed), format_name


def export_and_report(tokenizer: "Tokenizer", path: Path, format_name: str, **choices: Any) -> str:
    """Export with a progress bar, print any warning, and return the report for the user."""
    from workbench.formats.exporting import export

    report = finish_with_bar(export(tokenizer, path, format_name, **choices))
    output.warn(report.warning, report.leak)
    outcome = report.removal if report.warning else report
    done = f"Exported to {listed([str(file) for file in report.files])}. {outcome}".strip()
    return f"{done}\n\n{report.usage}"
