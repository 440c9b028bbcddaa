"""The command line and Python ask for a comparison in the same terms, which are followed here."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.analysis.comparison import morphemes as morphology
from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.measurement import Text
from workbench.analysis.comparison.report import Comparison
from workbench.analysis.comparison.results import Results
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.languages import find_language
from workbench.corpus.parallel import files_by_language, read_parallel, usual_reference
from workbench.corpus.reading import Reading
from workbench.corpus.sources import Files, StrPath
from workbench.project import comparing
from workbench.project.items import find_set
from workbench.project.project import Project
from workbench.text.blocks import Block
from workbench.tokenizer.tokenizer import Tokenizer

Given = Tokenizer | StrPath


def compare(
    tokenizers: Sequence[tuple[str | None, Given]],
    on: Mapping[str, StrPath | Iterator[Block]],
    *,
    reading: Reading,
    parallel: StrPath | None,
    languages: Sequence[str],
    reference: str | None,
    morphemes: StrPath | None,
    baseline: Given | None,
    metric: str,
    project: Project | None,
) -> Job[tuple[Comparison, list[str]]]:
    """Measure tokenizers, which may have names, on named texts. Return any warnings too."""
    if not tokenizers or not (on or parallel or morphemes):
        raise WorkbenchError(
            "Give tokenizers, and something to measure them on: --on, --parallel or --morphemes."
        )
    if on and parallel:
        raise WorkbenchError("Give --on or --parallel. A premium needs the same text throughout.")
    if (languages or reference) and not parallel:
        raise WorkbenchError("Languages are chosen among those of --parallel.")
    gold = morphology.read_gold(Path(morphemes), reading.encoding) if morphemes else []
    texts, unit, warnings = list[Text](), None, list[str]()
    if parallel:
        texts = yield from _languages(os.fspath(parallel), reading, project, warnings)
        texts = [*dict.fromkeys(_language(it, texts) for it in languages)] or texts
        unit = _language(reference or usual_reference([str(it.language) for it in texts]), texts)
    # A wrong metric is refused before anything is loaded.
    Comparison(Results(reference=unit), metric)

    known = [
        at
        for at, pair in enumerate(tokenizers)
        if any(it is baseline or (isinstance(it, str) and it == baseline) for it in pair)
    ]
    wanted = [*tokenizers, *([] if baseline is None or known else [(None, baseline)])]
    entries = yield from _entries(wanted, project)
    for name, source in on.items():
        texts.append((yield from _text(name, source, reading, project, entries, warnings)))
    base = None if baseline is None else entries[known[0] if known else -1]
    results = Results(entries, texts, unit, base)
    yield from results.fill()
    scores = []
    for entry in entries if gold else ():
        scores.append((yield from morphology.score(entry.name, entry.load(), gold)))
    return Comparison(results, metric, scores), [it for it in warnings if it]


def _entries(
    wanted: Sequence[tuple[str | None, Given]], project: Project | None
) -> Job[list[Entry]]:
    entries: list[Entry] = []
    for name, given in wanted:
        if isinstance(given, Tokenizer):
            usual = f"{given.algorithm} of {given.vocab_size:,}"
            taken = any(it.name == usual for it in entries)
            entry = Entry.of(name or usual + f" ({len(entries) + 1})" * taken, given)
        else:
            entry = yield from comparing.entry_named(given, project)
        entry = replace(entry, name=name or entry.name)
        if entry in entries or any(it.name == entry.name for it in entries):
            raise WorkbenchError(f"“{entry.name}” is given twice.")
        entries.append(entry)
    return entries


def _text(
    name: str,
    source: StrPath | Iterator[Block],
    reading: Reading,
    project: Project | None,
    entries: Sequence[Entry],
    warnings: list[str],
) -> Job[Text]:
    if isinstance(source, Iterator):
        return (yield from comparing.text_of(name, source))
    if project and any(it.name == source for it in project.corpora()):
        text = yield from comparing.corpus_text(project, project.corpus(str(source)), entries)
        return replace(text, name=name)
    text = yield from comparing.text_of(name, files := Files(source, reading))
    warnings.append(str(files.report) * bool(files.report.has_losses))
    return text


def _languages(
    source: str, reading: Reading, project: Project | None, warnings: list[str]
) -> Job[list[Text]]:
    if project and not Path(source).exists():
        return comparing.set_texts(project, find_set(project.corpora(), source))
    text = yield from read_parallel(path := Path(source), reading)
    warnings.append(text.notice)
    return comparing.parallel_texts(text, files_by_language(path))


def _language(wanted: str, texts: Sequence[Text]) -> Text:
    by_key = {str(it.language): it for it in texts}
    if (key := find_language(wanted, by_key)) is None:
        raise WorkbenchError(f"There is no one language “{wanted}” among {listed(by_key)}.")
    return by_key[key]
