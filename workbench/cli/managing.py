"""The commands `list`, `rename`, `tag`, `delete`, `restore` and `empty-trash` manage a project."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument

from workbench.base.jobs import finish_with_bar
from workbench.base.wording import listed
from workbench.cli import output
from workbench.cli.options import JSON, flag, open_project
from workbench.reports.flags import explained
from workbench.reports.table import Column, Table
from workbench.reports.units import COUNT, RATIO, Figure

if TYPE_CHECKING:
    from workbench.project.items import Item

ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="A project file.")]
Names = Annotated[list[str], Argument(metavar="NAME", help="Corpora, sets or experiments.")]
KIND = flag("--kind", "KIND", "If a name is ambiguous: corpus, set or experiment.")

_CORPUS_KEYS = "name documents bytes words sha256 origin note language parallel_set"
_EXPERIMENT_KEYS = (
    "name algorithm vocab_size bytes_per_token flag held_out_share created program_version note "
    "tags parent"
)


def list_project(project: ProjectPath, as_json: bool = JSON) -> None:
    """List a project's corpora and experiments, and what is in its trash."""
    opened = open_project(project)
    corpora, experiments, trash = opened.corpora(), opened.experiments(), opened.trash()
    runs = opened.recorded_runs() if as_json else {}
    rows = _records(experiments, _EXPERIMENT_KEYS)
    for row, experiment in zip(rows, experiments, strict=True):
        row["corpora"] = [it.name for it in experiment.sources if it.role == "training"]
        row["sources"] = _records(experiment.sources, "name sha256 weight language role")
        row |= runs.get(experiment.id, {})
    figures = {"corpora": _records(corpora, _CORPUS_KEYS), "experiments": rows}

    totals = [Column(key, key.capitalize(), COUNT) for key in ("documents", "bytes", "words")]
    texts = [(it.name, it.documents, it.bytes, it.words) for it in corpora]
    columns = [Column("name", "Experiment"), Column("algorithm", "Algorithm")]
    columns += [Column("size", "Size", COUNT), Column("ratio", "Bytes per token", RATIO)]
    results = [
        (it.name, it.algorithm, it.vocab_size, Figure(it.bytes_per_token, RATIO, it.flag))
        for it in experiments
    ]
    tables = [
        Table("Corpora", [Column("name", "Corpus"), *totals], texts),
        Table("Experiments", columns, results, notes=[explained(*(it.flag for it in experiments))]),
    ]
    if trash:
        columns = [Column("name", "In the trash"), Column("kind", "Kind")]
        tables.append(Table("Trash", columns, [(it.name, it.kind) for it in trash]))
    output.show(figures | {"trash": _records(trash, "name kind")}, *tables, as_json=as_json)


def rename(
    project: ProjectPath,
    old: Annotated[str, Argument(help="A corpus, a parallel set or an experiment.")],
    new: Annotated[str, Argument(help="A name that is not in use.")],
    kind: str | None = KIND,
    as_json: bool = JSON,
) -> None:
    """Rename a corpus, a parallel set or an experiment."""
    item = open_project(project).rename(old, new, kind=kind)
    _report("renamed", [item], f"Renamed “{old}” to", "", as_json)


def tag(
    project: ProjectPath,
    names: Annotated[list[str], Argument(metavar="NAME", help="Experiments.")],
    add: list[str] | None = flag("--add", "TAG", "A tag to add; repeatable."),
    remove: list[str] | None = flag("--remove", "TAG", "A tag to remove; repeatable."),
    as_json: bool = JSON,
) -> None:
    """Add tags to experiments or remove them, and list the tags that they then have."""
    tagged = _records(
        open_project(project).tag(*names, add=add or (), remove=remove or ()), "name tags"
    )
    rows = [(str(it["name"]), ", ".join(cast(list[str], it["tags"]))) for it in tagged]
    table = Table("Tags", [Column("name", "Experiment"), Column("tags", "Tags")], rows)
    output.show({"tagged": tagged}, table, as_json=as_json)


def delete(project: ProjectPath, names: Names, kind: str = KIND, as_json: bool = JSON) -> None:
    """Move corpora, parallel sets and experiments to the project's trash."""
    items = open_project(project).delete(*names, kind=kind)
    _report("deleted", items, "Moved", " to the trash", as_json)


def restore(project: ProjectPath, names: Names, kind: str = KIND, as_json: bool = JSON) -> None:
    """Bring items back from the trash. One whose name has been taken gets a number."""
    _report("restored", open_project(project).restore(*names, kind=kind), "Restored", "", as_json)


def empty_trash(project: ProjectPath, as_json: bool = JSON) -> None:
    """Remove what is in a project's trash from the file, for good."""
    opened = open_project(project)
    items = opened.trash()
    finish_with_bar(opened.emptying_trash())
    _report("removed", items, "Removed", " from the trash", as_json)


def _records(items: Sequence[object], keys: str) -> list[dict[str, object]]:
    return [{key: getattr(item, key) for key in keys.split()} for item in items]


def _report(key: str, items: Sequence["Item"], verb: str, place: str, as_json: bool) -> None:
    if as_json:
        output.show({key: _records(items, "name kind")}, as_json=True)
    else:
        names = listed([f"the {it.kind} “{it.name}”" for it in items])
        print(f"{verb} {names or 'nothing'}{place}.")
