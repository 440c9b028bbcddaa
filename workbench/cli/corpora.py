"""The command `corpus` analyses a corpus, and adds it to a project."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.languages import add_parallel_set
from workbench.corpus.reading import Reading

if TYPE_CHECKING:
    from workbench.analysis.corpus.profile import Profile
    from workbench.corpus.sources import Files


@options.with_reading_options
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
    from workbench.project.project import Project, created_if_needed

    if isinstance(source, str):
        project = Project.open(path)
        kept = project.corpus(source)
        if sampling := Sampling.from_options(reading.sample, reading.seed):
            if kept.bytes <= sampling.size:
                raise WorkbenchError(f"The whole of “{source}” has only {kept.bytes:,} bytes.")
            kept = finish_with_bar(project.add_sample(kept, sampling, name))
        elif name is not None:
            raise WorkbenchError("--name names what is added: files, or a --sample of the corpus.")
        return kept.name, finish_with_bar(project.profile(kept))
    with created_if_needed(path) as project:
        job = project.add_corpus(
            source,
            source.name if name is None else name,
            name_is_given=name is not None,
            origin=source.origin,
        )
        kept = finish_with_bar(job)
        return kept.name, finish_with_bar(project.profile(kept))
