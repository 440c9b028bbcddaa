"""The command `corpus` analyses a corpus, and adds it or a parallel set to a project."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, switch
from workbench.corpus.reading import Reading
from workbench.reports.renderers import as_json as as_json_text
from workbench.reports.renderers import printable

if TYPE_CHECKING:
    from workbench.corpus.sources import Files
    from workbench.project.items import Corpus
    from workbench.project.project import Project

_SIZE = "With --against: the size of the tokenizer that is trained on each. Default: 8000."


def corpus(
    reading: options.ReadingFlags,
    paths: options.OptionalFiles = None,
    stored: list[str] = flag("--corpus", "NAME", "A corpus of the project, in place of files."),
    project: Path | None = options.TARGET_PROJECT,
    name: str | None = options.NAME,
    top: int = flag("--top", "N", "How many rows each list has.", 10, min=0),
    against: list[str] | None = flag("--against", "FILE", "The text to compare with; repeatable."),
    vocab_size: int | None = flag("--vocab-size", "N", _SIZE),
    ngrams: int | None = flag("--ngrams", "N", "List the frequent runs of this many words."),
    source: str | None = flag(
        "--tokenizer", "TOKENIZER", "Count n-grams of this tokenizer's tokens."
    ),
    duplicates: bool = switch("--duplicates", "List the lines that are repeated, or nearly so."),
    targets: list[Path] | None = options.REPORTS,
    overwrite: bool = options.REPLACE,
    parallel: bool = switch("--parallel", "Add the same lines in several languages, as a set."),
    list_files: bool = switch("--list-files", "List every file that is read or skipped, and why."),
    word_counts: bool = switch("--word-counts", "Add lists or tables of words and their counts."),
    as_json: bool = options.JSON,
) -> None:
    """Analyse a corpus, compare it with another, or add it to a project."""
    from workbench.analysis.corpus.contrast import Side
    from workbench.analysis.corpus.profile import analyse
    from workbench.analysis.corpus.study import Questions, Study
    from workbench.corpus.sources import STANDARD_INPUT, Files
    from workbench.project.studying import side_of

    options.require_project(
        project, name=name, corpus=stored, parallel=parallel, word_counts=word_counts
    )
    options.require_files_or_corpus(paths, stored, reading)
    if stored and stored[1:]:
        raise WorkbenchError("This command describes one corpus at a time. Give --corpus once.")
    is_asked = against or duplicates or ngrams is not None
    if (parallel or word_counts) and (is_asked or targets):
        raise WorkbenchError(
            "A parallel set or a list of word counts can only be added, not studied."
        )
    output.require_reports(targets, [*(paths or ()), *(against or ())], overwrite, Study.suffixes)
    if project and parallel:
        output.show(_add_parallel_set(project, paths or (), name, reading), as_json=as_json)
        return
    existing = options.open_project(project) if project and project.exists() else None
    other = options.named_text(against, reading, existing)
    tokenizer = options.named_tokenizer(source, existing, {})[0] if source else None
    questions = Questions(top, bool(other), vocab_size, ngrams, tokenizer, duplicates)
    files = Files(paths, replace(reading, word_counts=word_counts)) if paths else None
    if project is None:
        assert files is not None
        # Standard input can be read only once.
        blocks = [*files] if is_asked and STANDARD_INPUT in files.paths else files
        own = Side(files.name, finish_with_bar(analyse(blocks)), lambda: blocks)
    else:
        with options.target_project(project, create=bool(files)) as opened:
            kept = _kept(opened, files or stored[0], name, reading)
            name, profile = kept.name, finish_with_bar(opened.profile(kept))
        own = Side(name, profile, partial(options.open_project(project).read, [kept]))
    figures: dict[str, Any] = {"name": name} if name else {}
    if report := files and files.report:
        output.remark(str(report))
    if word_counts:
        # The other figures would be those of the list's own lines.
        output.show(figures | {"entries": own.profile.totals.documents}, as_json=as_json)
        return
    second = finish_with_bar(side_of(other)) if other else None
    for read in other.files.values() if other else ():
        output.remark_on_reading(read)
    study = finish_with_bar(questions.answered(own, second))
    for target in targets or ():
        study.save(target, overwrite=overwrite)
    figures |= study.as_dict()
    if report:
        figures["skipped_files"], figures["skipped_rows"] = report.skipped.total(), report.bad_rows
        figures["files"] = [file._asdict() for file in report.listing]
    print(as_json_text(figures) if as_json else f"{printable(study.document().title)}\n\n{study}")
    if report and list_files and not as_json:
        print()
        for path, is_read, reason in report.listing:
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
