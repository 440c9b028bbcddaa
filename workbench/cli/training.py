"""The command `train` turns its arguments into a plan, and follows it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options
from workbench.formats.catalogue import FORMATS
from workbench.training.options import TRAIN_OPTIONS, reading_from


@options.with_flags("given", TRAIN_OPTIONS)
def train(
    paths: options.OptionalFiles = None,
    corpus: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[:WEIGHT]", help="A corpus of the project, in place of files. Repeatable."
        ),
    ] = None,
    rerun: Annotated[
        str | None, Option(metavar="NAME", help="Train an experiment of the project again.")
    ] = None,
    typed_folder: Annotated[
        str | None,
        Option("--output", "-o", metavar="DIR", help="Export here, in the huggingface format."),
    ] = None,
    overwrite: options.Overwrite = False,
    allow_differences: options.AllowDifferences = False,
    project: options.TargetProject = None,
    name: options.Name = None,
    as_json: options.AsJson = False,
    *,
    given: dict[str, Any],
) -> None:
    """Train a tokenizer."""
    from workbench.cli.destination import Destination
    from workbench.project import planning
    from workbench.project.command_line import weighted_corpora
    from workbench.project.project import Project, created_if_needed
    from workbench.tokenizer.record import Source

    options.require_project(project, name=name, corpus=corpus, rerun=rerun)
    folder = None if typed_folder is None else FORMATS["huggingface"].target(typed_folder)
    if rerun is not None and (
        paths or corpus or given.keys() - {"threads", "scheduler", "save_config"}
    ):
        raise WorkbenchError("--rerun repeats an experiment, so it takes no corpus or setting.")
    if rerun is None and (paths or corpus or "config" not in given):
        options.require_files_or_corpus(paths, corpus, reading_from(given))
    opening = Project.open if corpus or rerun is not None else created_if_needed
    with opening(project) if project else nullcontext() as opened:
        sources: Sequence[Source] = [Source(files=planning.paths_in(paths))] if paths else []
        if opened:
            opened.require_writable(name)
            sources = weighted_corpora(opened.corpora(), corpus) if corpus else sources
        if opened and rerun is not None:
            plan, base = planning.rerun(opened.experiment(rerun), opened.load(rerun)), None
        else:
            plan, base = finish_with_bar(planning.plan_from(sources, given, opened))
        destination = Destination(opened, folder, overwrite, allow_differences, as_json)
        destination.follow(replace(plan, name=name or plan.name), base, given)
