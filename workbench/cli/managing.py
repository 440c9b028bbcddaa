"""The commands `list`, `rename`, `delete`, `restore` and `empty-trash` manage a project."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.jobs import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import options, output

if TYPE_CHECKING:
    from workbench.project.items import Item
    from workbench.project.project import Project

Names = Annotated[list[str], Argument(metavar="NAME...", help="Corpora, sets or experiments.")]
Kind = Annotated[
    str | None,
    Option("--kind", metavar="KIND", help="If a name is ambiguous: corpus, set or experiment."),
]


def list_project(project: options.ProjectArgument, as_json: options.AsJson = False) -> None:
    """List a project's corpora and experiments, and what is in its trash."""
    opened = _open(project)
    corpora, experiments = opened.corpora(), opened.experiments()
    trash = [_fields(item, "name", "kind") for item in opened.trash()]
    corpus_rows = [_fields(corpus, "name", "documents", "bytes", "words") for corpus in corpora]
    experiment_rows = [
        _fields(experiment, "name", "algorithm", "vocab_size", "bytes_per_token")
        for experiment in experiments
    ]
    if as_json:
        runs = opened.recorded_runs()
        for row, each in zip(corpus_rows, corpora, strict=True):
            row |= _fields(each, "sha256", "origin", "note", "language", "parallel_set")
        for row, experiment in zip(experiment_rows, experiments, strict=True):
            row |= _fields(
                experiment, "flag", "held_out_share", "created", "program_version", "note"
            )
            row["corpora"] = [it.name for it in experiment.sources if it.role == "training"]
            recorded = ("name", "sha256", "weight", "language", "role")
            row["sources"] = [_fields(source, *recorded) for source in experiment.sources]
            row |= runs.get(experiment.id, {})
        output.print_json({"corpora": corpus_rows, "experiments": experiment_rows, "trash": trash})
        return
    heading = ("Corpus", "Documents", "Bytes", "Words")
    output.print_table([heading, *([*row.values()] for row in corpus_rows)])
    print()
    heading = ("Experiment", "Algorithm", "Size", "Bytes per token")
    for row, experiment in zip(experiment_rows, experiments, strict=True):
        row["bytes_per_token"] = output.flagged_figure(experiment.bytes_per_token, experiment.flag)
    output.print_table([heading, *([*row.values()] for row in experiment_rows)])
    output.explain_flags(*(experiment.flag for experiment in experiments))
    if trash:
        print()
        output.print_table([("In the trash", "Kind"), *([*row.values()] for row in trash)])


def _fields(item: object, *names: str) -> dict[str, object]:
    return {name: getattr(item, name) for name in names}


def rename(
    project: options.ProjectArgument,
    old: Annotated[str, Argument(help="A corpus, a parallel set or an experiment.")],
    new: Annotated[str, Argument(help="A name that is not in use.")],
    kind: Kind = None,
    as_json: options.AsJson = False,
) -> None:
    """Rename a corpus, a parallel set or an experiment."""
    item = _open(project).rename(old, new, kind=kind)
    _report("renamed", [item], f"Renamed “{old}” to {{}}.", as_json)


def delete(
    project: options.ProjectArgument,
    names: Names,
    kind: Kind = None,
    as_json: options.AsJson = False,
) -> None:
    """Move corpora, parallel sets and experiments to the project's trash."""
    _report("deleted", _open(project).delete(*names, kind=kind), "Moved {} to the trash.", as_json)


def restore(
    project: options.ProjectArgument,
    names: Names,
    kind: Kind = None,
    as_json: options.AsJson = False,
) -> None:
    """Bring items back from the trash. One whose name has been taken gets a number."""
    _report("restored", _open(project).restore(*names, kind=kind), "Restored {}.", as_json)


def empty_trash(project: options.ProjectArgument, as_json: options.AsJson = False) -> None:
    """Remove what is in a project's trash from the file, for good."""
    opened = _open(project)
    items = opened.trash()
    finish_with_bar(opened.emptying_trash())
    _report("removed", items, "Removed {} from the trash.", as_json)


def _open(path: Path) -> "Project":
    from workbench.project.project import Project

    return Project.open(path)


def _report(key: str, items: Sequence["Item"], sentence: str, as_json: bool) -> None:
    if as_json:
        output.print_json({key: [_fields(item, "name", "kind") for item in items]})
    else:
        before, _, after = sentence.rpartition("{}")
        print(
            before + (listed([f"the {it.kind} “{it.name}”" for it in items]) or "nothing") + after
        )
