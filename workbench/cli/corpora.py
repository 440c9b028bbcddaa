"""The command `corpus` analyses a corpus, and adds it or a parallel set to a project."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, switch
from workbench.corpus.reading import Reading
from workbench.reports.table import figure_list

if TYPE_CHECKING:
    from workbench.analysis.corpus.profile import Profile
    from workbench.corpus.sources import Files
    from workbench.project.items import Corpus
    from workbench.project.project import Project


def corpus(
    reading: options.ReadingFlags,
    paths: options.OptionalFiles = None,
    stored: list[str] = flag("--corpus", "NAME", "A corpus of the project, in place of files."),
    project: Path | None = options.TARGET_PROJECT,
    name: str | None = options.NAME,
    top: int = flag("--top", "N", "How many words and characters to list.", 10, min=0),
    parallel: bool = switch("--parallel", "Add the same lines in several languages, as a set."),
    list_files: bool = switch("--list-files", "List every file that is read or skipped, and why."),
    word_counts: bool = switch("--word-counts", "Add lists or tables of words and their counts."),
    as_json: bool = options.JSON,
) -> None:
    """Analyse a corpus, and add it to a project."""
    from workbench.analysis.corpus.profile import analyse
    from workbench.corpus.sources import Files

    options.require_project(
        project, name=name, corpus=stored, parallel=parallel, word_counts=word_counts
    )
    options.require_files_or_corpus(paths, stored, reading)
    if stored and stored[1:]:
        raise WorkbenchError("This command describes one corpus at a time. Give --corpus once.")
    if project and parallel:
        output.show(_add_parallel_set(project, paths or (), name, reading), as_json=as_json)
        return
    files = Files(paths, replace(reading, word_counts=word_counts)) if paths else None
    if project is None:
        profile = finish_with_bar(analyse(files or ()))
    else:
        with options.target_project(project, create=bool(files)) as opened:
            kept = _kept(opened, files or stored[0], name, reading)
            name, profile = kept.name, finish_with_bar(opened.profile(kept))
    if files:
        output.remark(str(files.report))
    if word_counts:
        # The other figures would be those of the list's own lines.
        output.show({"name": name, "entries": profile.totals.documents}, as_json=as_json)
        return
    _show_profile(profile, name, files, top, as_json=as_json)
    if files and list_files and not as_json:
        print()
        for path, is_read, reason in files.report.listing:
            print(f"{path}: {'read' if is_read else 'skipped'} {reason}")


def _kept(project: "Project", text: "Files | str", name: str | None, reading: Reading) -> "Corpus":
    """Return the project's corpus for files or for a name, which is added if it is new."""
    from workbench.corpus.sampling import Sampling

    if not isinstance(text, str):
        title, is_given = text.name if name is None else name, name is not None
        job = project.add_corpus(text, title, name_is_given=is_given, origin=text.origin)
        return finish_with_bar(job)
    kept = project.corpus(text)
    if sampling := Sampling.from_options(reading.sample, reading.seed):
        if kept.bytes <= sampling.size:
            raise WorkbenchError(f"The whole of “{text}” has only {kept.bytes:,} bytes.")
        return finish_with_bar(project.add_sample(kept, sampling, name))
    if name is not None:
        raise WorkbenchError("--name names what is added: files, or a --sample of the corpus.")
    return kept


def _show_profile(
    profile: "Profile", name: str | None, files: "Files | None", top: int, *, as_json: bool
) -> None:
    from workbench.analysis.corpus.tables import characters_table, scripts_table, words_table

    figures: dict[str, Any] = ({"name": name} if name else {}) | profile.figures
    words = words_table(profile, range(len(profile.words))[:top]).only("word", "count")
    characters = characters_table(profile, top)
    tables = [figure_list("Corpus", figures), scripts_table(profile), words, characters]
    figures |= {"scripts": profile.scripts, "top_words": words, "top_characters": characters}
    if files:
        figures["skipped_files"] = files.report.skipped.total()
        figures["files"] = [file._asdict() for file in files.report.listing]
        figures["skipped_rows"] = files.report.bad_rows
    output.show(figures, *(table for table in tables if table.rows), as_json=as_json)


def _add_parallel_set(
    project: Path, paths: Sequence[Path], name: str | None, reading: Reading
) -> dict[str, object]:
    """Add a folder or a table to a project as a parallel set, and return its totals."""
    from workbench.corpus.parallel import read_parallel

    if len(paths) != 1 or reading.document or reading.sample or reading.include or reading.exclude:
        raise WorkbenchError(
            "--parallel takes one folder or table, and reads all of it line by line."
        )
    text = finish_with_bar(read_parallel(paths[0], replace(reading, keep_line_ends=False)))
    with options.target_project(project) as opened:
        added = finish_with_bar(opened.add_parallel(text, name))
    output.warn(text.notice)
    figures: dict[str, object] = {"name": added.name, "languages": len(added.members)}
    for total in ("documents", "bytes", "words"):
        figures[total] = sum(getattr(corpus, total) for corpus in added.members)
    return figures
