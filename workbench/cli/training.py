"""The command `train` turns its arguments into a plan, and follows it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options
from workbench.cli.options import flag
from workbench.formats.catalogue import FORMATS
from workbench.training.options import TRAIN_OPTIONS, reading_from

_CORPUS = "A corpus of the project, in place of files. Repeatable."
_MIX = "A file, a folder or a project's corpus, and its share of the bytes. Repeatable."


def train(
    given: Annotated[dict[str, Any], options.Flags(TRAIN_OPTIONS)],
    paths: options.OptionalFiles = None,
    corpus: list[str] | None = flag("--corpus", "NAME[:WEIGHT]", _CORPUS),
    mix: list[str] | None = flag("--mix", "SOURCE=SHARE%", _MIX),
    rerun: str | None = flag("--rerun", "NAME", "Train an experiment of the project again."),
    typed: str | None = flag("--output -o", "DIR", "Export here, in the huggingface format."),
    overwrite: bool = options.OVERWRITE,
    allow_differences: bool = options.DIFFERENCES,
    project: Path | None = options.TARGET_PROJECT,
    name: str | None = options.NAME,
    as_json: bool = options.JSON,
) -> None:
    """Train a tokenizer."""
    from workbench.cli.destination import Destination
    from workbench.project import planning
    from workbench.project.command_line import weighted_corpora
    from workbench.tokenizer.record import Source

    options.require_project(project, name=name, corpus=corpus, rerun=rerun)
    folder = None if typed is None else FORMATS["huggingface"].target(typed)
    planned = given.keys() - {"threads", "scheduler", "save_config"}
    if rerun is not None and (paths or corpus or mix or planned):
        raise WorkbenchError("--rerun repeats an experiment, so it takes no corpus or setting.")
    if mix and corpus:
        raise WorkbenchError("Name a project's corpora in --mix, or else with --corpus.")
    if rerun is None and not mix and (paths or corpus or "config" not in given):
        options.require_files_or_corpus(paths, corpus, reading_from(given))
    create = not corpus and rerun is None
    with options.target_project(project, create=create) if project else nullcontext() as opened:
        sources: Sequence[Source] = [Source(files=planning.paths_in(paths))] if paths else []
        if opened:
            opened.require_writable(name)
            sources = weighted_corpora(opened.corpora(), corpus) if corpus else sources
        if mix:
            sources = planning.mix_from(
                [*map(_source_and_share, mix)], [*map(str, paths or ())], opened
            )
        if opened and rerun is not None:
            plan, base = planning.rerun(opened.experiment(rerun), opened.load(rerun)), None
        else:
            plan, base = finish_with_bar(planning.plan_from(sources, given, opened))
        destination = Destination(opened, folder, overwrite, allow_differences, as_json)
        destination.follow(replace(plan, name=name or plan.name), base, given)


def _source_and_share(typed: str) -> tuple[str, str]:
    source, _, share = typed.rpartition("=")
    if not (source and share):
        raise WorkbenchError(
            f"--mix takes a source and its share, such as en.txt=60%, not {typed}."
        )
    return source, share.replace(",", ".").replace(" ", "")
