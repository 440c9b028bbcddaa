"""`import`, and how every command finds its tokenizer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.base.arguments import require_single_tokens
from workbench.base.errors import WorkbenchError
from workbench.base.progress_bar import finish_with_bar
from workbench.cli import options, output
from workbench.cli.groups import option_group

if TYPE_CHECKING:
    from workbench.formats.source import Statement
    from workbench.project.experiments import Experiment
    from workbench.tokenizer.tokenizer import Tokenizer

_UNHELD = "If the tokenizer's files do not hold it:"


def _statement(
    split: Annotated[str | None, Option(metavar="NAME", help=f"{_UNHELD} its split.")] = None,
    pattern: Annotated[str | None, Option(metavar="REGEX", help="Or its pattern.")] = None,
    digits: Annotated[str | None, Option(metavar="NAME", help="Its digit grouping.")] = None,
    normalize: Annotated[str | None, Option(metavar="NAME", help="Its Unicode form.")] = None,
    lowercase: Annotated[bool | None, Option(help="Whether it lowercases.")] = None,
    strip_accents: Annotated[bool | None, Option(help="Whether it removes accents.")] = None,
    special_token: Annotated[
        list[str] | None, Option(metavar="TEXT", help="One of its special tokens. Repeatable.")
    ] = None,
) -> "Statement":
    from workbench.formats.source import Statement

    specials = tuple(special_token or ())
    require_single_tokens(specials)
    return Statement(split, pattern, digits, normalize, lowercase, strip_accents, specials)


with_statement_options = option_group("statement", _statement)


def load_tokenizer(
    source: str, project: Path | None, statement: "Statement | None" = None
) -> "Tokenizer":
    from workbench.formats.loading import load
    from workbench.formats.source import Statement

    if project is None:
        return finish_with_bar(load(source, statement or Statement()))
    if statement not in (None, Statement()):
        raise WorkbenchError("An experiment holds its own split and casing; state none.")
    from workbench.project.project import Project

    return Project.open(project).load(source)


def find_experiment(source: str, project: Path | None) -> "Experiment | None":
    """For a command whose project is there for another purpose, and so may not have it."""
    from workbench.project.project import Project

    experiments = Project.open(project).experiments() if project and project.exists() else []
    return next((it for it in experiments if it.name == source and not Path(source).exists()), None)


def find_tokenizer(source: str, project: Path | None) -> "Tokenizer":
    return load_tokenizer(source, project if find_experiment(source, project) else None)


@with_statement_options
def import_tokenizer(
    source: options.ImportArgument,
    project: Annotated[Path, Option(metavar="P", help="Store it here; created if need be.")],
    name: options.Name = None,
    *,
    statement: "Statement",
) -> None:
    """Keep a published or exported tokenizer in a project."""
    from workbench.project import operations

    with operations.created_if_needed(project) as opened:
        experiment, tokenizer = finish_with_bar(
            operations.import_tokenizer(opened, source, statement, name)
        )
    output.remark(tokenizer.basis.origin)
    figures = {"experiment": experiment.name, "size": tokenizer.vocab_size}
    output.print_figures(figures, as_json=False)
