"""The command `import` keeps a tokenizer. Every other command finds its tokenizer here."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output

if TYPE_CHECKING:
    from workbench.tokenizer.tokenizer import Tokenizer


def load_tokenizer(source: str, project: Path | None, stated: dict[str, Any]) -> "Tokenizer":
    """Return the tokenizer that an argument names: an experiment if a project is given."""
    from workbench.formats.loading import load
    from workbench.project.planning import load_options_from

    if project is None:
        return finish_with_bar(load(source, load_options_from(stated)))
    if stated:
        raise WorkbenchError("An experiment holds its own split and casing; state none.")
    from workbench.project.project import Project

    return Project.open(project).load(source)


@options.with_stated_options
def import_tokenizer(
    source: options.ImportArgument,
    project: Annotated[Path, Option(metavar="P", help="Store it here; created if need be.")],
    name: options.Name = None,
    *,
    stated: dict[str, Any],
) -> None:
    """Keep a published or exported tokenizer in a project."""
    from workbench.project.planning import load_options_from
    from workbench.project.project import created_if_needed

    with created_if_needed(project) as opened:
        job = opened.import_tokenizer(source, load_options_from(stated), name)
        experiment, tokenizer = finish_with_bar(job)
    output.remark(tokenizer.origin)
    figures = {"experiment": experiment.name, "size": tokenizer.vocab_size}
    output.print_figures(figures, as_json=False)
