"""A comparison's rows and columns are found here: in a project, in files, or on the Hub."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Text
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.wording import as_size
from workbench.corpus.languages import language_names
from workbench.corpus.parallel import ParallelText
from workbench.corpus.sources import STANDARD_INPUT, Files
from workbench.formats import loading
from workbench.formats.source import LoadOptions
from workbench.project.command_line import command_for, quoted
from workbench.project.excerpts import AFFORDABLE
from workbench.project.items import Corpus, Experiment, ParallelSet
from workbench.project.lookup import experiment_named, name_and_size
from workbench.project.project import Project
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.passages import held_out_only
from workbench.tokenizer.tokenizer import Tokenizer


def stored_entry(
    project: Project, experiment: Experiment, run: Mapping[str, Any], size: int | None = None
) -> Entry:
    """Return the entry for an experiment, given its row of `Project.recorded_runs`."""

    def load() -> Tokenizer:
        return project.load(experiment).at_size(size) if size else project.load(experiment)

    def rerun(tokenizer: Tokenizer) -> str:
        # A report goes to others, so it has only the name of the project's file.
        with suppress(WorkbenchError):
            return command_for(Path(project.path.name), experiment, project.load(experiment))
        return tokenizer.origin

    name = f"{experiment.name}@{size}" if size else experiment.name
    facts = run.get("settings"), experiment.sources, experiment.tags
    how = rerun, partial(project.measure, experiment)
    return Entry(
        experiment, size or experiment.vocab_size, name, experiment.algorithm, load, *facts, *how
    )


def entry_named(source: str | os.PathLike[str], project: Project | None) -> Job[Entry]:
    """Return the entry for an experiment of the project, or else for a file or a Hub name."""
    name, size = name_and_size(os.fspath(source), project)
    if project and (experiment := experiment_named(name, project)):
        return stored_entry(project, experiment, project.recorded_runs()[experiment.id], size)
    tokenizer = yield from loading.load(
        name if isinstance(source, str) else Path(name), LoadOptions()
    )
    return Entry.of(os.fspath(source), tokenizer.at_size(size) if size else tokenizer)


def corpus_text(project: Project, corpus: Corpus, entries: Sequence[Entry]) -> Job[Text]:
    """Return the part of a corpus that the fewest entries have seen, or a sample of a large one.

    That is the least share which any of them held out, since it lies within all larger ones.
    """
    whole = Text(corpus.name, partial(project.read, [replace(corpus, weight=1)]), corpus.sha256)
    shares, flattery = {}, ""
    for entry in entries:
        yield Progress("Loading")
        # A damaged experiment is reported when it is measured.
        with suppress(WorkbenchError):
            share, warning = yield from entry.held_out_of(whole)
            if share:
                shares[entry.identity], flattery = share, flattery or warning
    text, size = whole, corpus.bytes
    if least := min(shares.values(), default=0):
        held = 0
        for block in held_out_only(whole.read(), least):
            yield Progress("Reading", block.fraction)
            if (held := held + len(block.data) - block.data.count(DOCUMENT_END)) > AFFORDABLE.size:
                break
        # A share of a mix of corpora may hold nothing of this one.
        if held:
            part = f"the held-out {least if held > AFFORDABLE.size else held / size:.1%}"
            read, size = lambda: held_out_only(whole.read(), least), held
            text = replace(
                whole,
                read=read,
                part=part,
                held_out=least,
                unseen_by=shares.keys(),
                flattery=flattery,
            )
    if size <= AFFORDABLE.size:
        return text
    part = as_size(AFFORDABLE.size) + f" of {text.part}" * bool(text.part)
    return replace(text, read=lambda: AFFORDABLE.draw(text.read()), part=part)


def set_texts(project: Project, chosen: ParallelSet) -> list[Text]:
    """Return each language of a project's parallel set."""
    names = language_names([str(it.language) for it in chosen.members])
    return _in_order(
        Text(
            names[str(it.language)],
            partial(project.read, [replace(it, weight=1)]),
            it.sha256,
            it.language,
        )
        for it in chosen.members
    )


def parallel_texts(text: ParallelText, files: Mapping[str, Path]) -> list[Text]:
    """Return each language of a parallel text, given the files of those that have their own."""
    return _in_order(
        Text(
            name,
            partial(text.sentences, key),
            hashlib.sha256(text.texts[key]).hexdigest(),
            key,
            files=(str(files[key].absolute()),) if key in files else (),
        )
        for key, name in language_names(text.texts).items()
    )


def _in_order(texts: Iterable[Text]) -> list[Text]:
    return sorted(texts, key=lambda it: (it.name != "English", it.name))


def text_of(name: str, corpus: Files | Iterator[Block]) -> Job[Text]:
    """Return files or documents as a text. What can be read only once is kept in memory."""
    paths = corpus.paths if isinstance(corpus, Files) else []
    blocks = corpus if paths and STANDARD_INPUT not in paths else list(corpus)
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block.data)
        yield Progress("Reading", block.fraction)
    return Text(
        name, lambda: blocks, digest.hexdigest(), files=tuple(str(it.absolute()) for it in paths)
    )


def command_to_compare(project: Project, entries: Sequence[Entry], options: Sequence[str]) -> str:
    """Return the command that compares these experiments from the project's folder."""
    names = ["--", *(it.name for it in entries)]
    words = ["workbench", "compare", "--project", project.path.name, *options]
    return quoted(words + names[not any(it.startswith("-") for it in names[1:]) :])
