"""`corpus` and `list`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.errors import WorkbenchError
from workbench.base.progress_bar import finish_with_bar
from workbench.cli import options, output
from workbench.cli.languages import add_parallel_set
from workbench.cli.reading import with_reading_options
from workbench.corpus.reading import Reading

if TYPE_CHECKING:
    from workbench.analysis.corpus.profile import Profile
    from workbench.corpus.sources import Files


@with_reading_options
def corpus(
    paths: options.OptionalFiles = None,
    stored: Annotated[
        list[str] | None,
        Option("--corpus", metavar="NAME", help="A corpus of the project, in place of files."),
    ] = None,
    project: options.TargetProject = None,
    name: options.Name = None,
    top: Annotated[
        int, Option(metavar="N", min=0, help="How many words and characters to list.")
    ] = 10,
    parallel: Annotated[
        bool, Option("--parallel", help="Add the same lines in several languages, as a set.")
    ] = False,
    list_files: Annotated[
        bool, Option("--list-files", help="List every file that is read or skipped, and why.")
    ] = False,
    word_counts: Annotated[
        bool, Option("--word-counts", help="Add lists or tables of words and their counts.")
    ] = False,
    as_json: options.AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Analyse a corpus, and add it to a project."""
    from workbench.analysis.corpus.profile import analyse
    from workbench.cli.profile_output import print_profile
    from workbench.corpus.sources import Files

    options.require_project(project, name=name, corpus=stored, parallel=parallel or None)
    options.require_project(project, **{"word-counts": word_counts or None})
    options.require_files_or_corpus(paths, stored, reading)
    only, *others = stored or [""]
    if others:
        raise WorkbenchError("This command describes one corpus at a time. Give --corpus once.")
    if project and parallel:
        add_parallel_set(project, paths or (), name, reading, as_json=as_json)
        return
    files = Files(paths, replace(reading, word_counts=word_counts)) if paths else None
    if project is None:
        profile = finish_with_bar(analyse(files or ()))
    else:
        name, profile = _in_project(project, files or only, name, reading)
    if files:
        output.remark(str(files.report))
    if word_counts:
        # The other figures would be those of the list's own lines.
        output.print_figures({"name": name, "entries": profile.totals.documents}, as_json=as_json)
        return
    print_profile(profile, name, files.report if files else None, top, as_json=as_json)
    if files and list_files and not as_json:
        print()
        for path, is_read, reason in files.report.listing:
            print(f"{path}: {'read' if is_read else 'skipped'} {reason}")


def _in_project(
    path: Path, source: "Files | str", name: str | None, reading: Reading
) -> tuple[str, "Profile"]:
    from workbench.corpus.sampling import Sampling
    from workbench.project import operations
    from workbench.project.profiles import profile_of
    from workbench.project.project import Project

    if isinstance(source, str):
        project = Project.open(path)
        kept = project.corpus(source)
        if sampling := Sampling.from_options(reading.sample, reading.seed):
            if kept.bytes <= sampling.size:
                raise WorkbenchError(f"The whole of “{source}” has only {kept.bytes:,} bytes.")
            kept = finish_with_bar(operations.add_sample(project, kept, sampling, name))
        elif name is not None:
            raise WorkbenchError("--name names what is added: files, or a --sample of the corpus.")
        return kept.name, finish_with_bar(profile_of(project.database, kept))
    with operations.created_if_needed(path) as project:
        job = operations.add_corpus(
            project,
            source,
            source.name if name is None else name,
            name_is_given=name is not None,
            origin=source.origin,
        )
        kept = finish_with_bar(job)
        return kept.name, finish_with_bar(profile_of(project.database, kept))


def list_project(
    project: Annotated[Path, Argument(metavar="PROJECT", help="A project file.")],
    as_json: options.AsJson = False,
) -> None:
    """List a project's corpora and experiments."""
    from workbench.project.experiments import recorded_runs
    from workbench.project.project import Project

    with Project.open(project) as opened:
        corpora, experiments = opened.corpora(), opened.experiments()
        runs = recorded_runs(opened.database) if as_json else {}
    corpus_rows = [_fields(corpus, "name", "documents", "bytes", "words") for corpus in corpora]
    experiment_rows = [
        _fields(experiment, "name", "algorithm", "vocab_size", "bytes_per_token")
        for experiment in experiments
    ]
    if as_json:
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
        output.print_json({"corpora": corpus_rows, "experiments": experiment_rows})
        return
    heading = ("Corpus", "Documents", "Bytes", "Words")
    output.print_table([heading, *([*row.values()] for row in corpus_rows)])
    print()
    heading = ("Experiment", "Algorithm", "Size", "Bytes per token")
    for row, experiment in zip(experiment_rows, experiments, strict=True):
        row["bytes_per_token"] = output.flagged_figure(experiment.bytes_per_token, experiment.flag)
    output.print_table([heading, *([*row.values()] for row in experiment_rows)])
    output.explain_flags(*(experiment.flag for experiment in experiments))


def _fields(item: object, *names: str) -> dict[str, object]:
    return {name: getattr(item, name) for name in names}
