"""`corpus` and `list`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from workbench.cli import options, output
from workbench.progress_bar import finish_with_bar

_FIGURES = ("documents", "bytes", "words")


def corpus(
    paths: options.FilesArgument,
    project: options.TargetProject = None,
    name: options.Name = None,
    document: options.Document = None,
    encoding: options.TextEncoding = "utf-8",
    as_json: options.AsJson = False,
) -> None:
    """Measure a corpus, and add it to a project."""
    from workbench.corpus.sources import Files
    from workbench.corpus.statistics import measure

    options.require_project(project, name=name)
    files = Files(paths, document=document, encoding=encoding)
    if project is None:
        figures = _fields(finish_with_bar(measure(files)), *_FIGURES)
    else:
        from workbench.project.operations import add_corpus, created_if_needed

        with created_if_needed(project) as opened:
            given = name is not None
            job = add_corpus(
                opened, files, files.name if name is None else name, name_is_given=given
            )
            figures = _fields(finish_with_bar(job), "name", *_FIGURES)
    output.remark_on_skipped(files)
    output.print_figures(figures, as_json=as_json)


def list_project(
    project: Annotated[Path, Argument(metavar="PROJECT", help="A project file.")],
    as_json: options.AsJson = False,
) -> None:
    """List a project's corpora and experiments."""
    from workbench.project.project import Project

    with Project.open(project) as opened:
        corpora, experiments = opened.corpora(), opened.experiments()
    corpus_rows = [_fields(corpus, "name", *_FIGURES) for corpus in corpora]
    experiment_rows = [
        _fields(experiment, "name", "algorithm", "vocab_size", "bytes_per_token")
        for experiment in experiments
    ]
    if as_json:
        for row, experiment in zip(experiment_rows, experiments, strict=True):
            row["corpora"] = [corpus.name for corpus in experiment.corpora]
        output.print_json({"corpora": corpus_rows, "experiments": experiment_rows})
        return
    heading = ("Corpus", "Documents", "Bytes", "Words")
    output.print_table([heading, *([*row.values()] for row in corpus_rows)])
    print()
    heading = ("Experiment", "Algorithm", "Size", "Bytes per token")
    output.print_table([heading, *([*row.values()] for row in experiment_rows)])


def _fields(item: object, *names: str) -> dict[str, object]:
    return {name: getattr(item, name) for name in names}
