"""Parity-aware BPE: the language with the most tokens on a parallel text chooses each merge."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, relabelled
from workbench.corpus.languages import find_language
from workbench.corpus.parallel import ParallelText, paths_by_language, unknown_language_error
from workbench.corpus.sources import Files
from workbench.families.trainer import Balance, Parity
from workbench.text.batches import TRAINING
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable, joined
from workbench.text.pipeline import Pipeline
from workbench.text.totals import TextTotals
from workbench.tokenizer.record import Role, Source
from workbench.training.inputs import with_hash, with_line_ends
from workbench.training.plan import Plan


def with_languages(plan: Plan, text: ParallelText) -> Plan:
    """Give each training source a language of `text`, and keep a development source for each.

    A source that has no language is taken to be in the one that it is named after.
    """
    training = []
    for source in plan.having(Role.TRAINING):
        if source.files and not source.language:
            for known, paths in paths_by_language(map(Path, source.files), text).items():
                files, name = tuple(map(str, paths)), Files(paths, source.reading).name
                training.append(replace(source, name=name, files=files, language=known))
        elif language := find_language(source.language or source.name, text.texts):
            training.append(replace(source, language=language))
        else:
            raise unknown_language_error(f"“{source.name}”", text.name, text.texts)
    used = dict.fromkeys(str(source.language) for source in training)
    if len(used) < 2:
        raise WorkbenchError("Parity-aware BPE needs corpora in at least two languages.")
    given = plan.having(Role.DEVELOPMENT)
    development = []
    for language in used:
        source = next((it for it in given if it.language == language), given[0])
        if not source.is_stored:
            source = replace(source, name=f"{text.name}/{language}", language=language)
            lines = with_line_ends(text.texts[language])
            source = with_hash(source, hashlib.sha256(lines).hexdigest())
        development.append(source)
    others = (*plan.having(Role.CHECK), *plan.having(Role.INHERITED))
    return replace(plan, sources=(*training, *development, *others))


def count_languages(
    plan: Plan,
    text: ParallelText,
    count: Callable[[Sequence[Source]], Job[WordTable]],
    pipeline: Pipeline,
) -> Job[tuple[WordTable, Parity]]:
    """Count each language's words. Those of `text` join the table, where they weigh nothing."""
    languages = tuple(str(source.language) for source in plan.having(Role.DEVELOPMENT))
    tables, costs, settings = [], [], plan.settings
    for done, language in enumerate(languages):
        progress = Progress("Counting words", done / len(languages))
        own = [source for source in plan.having(Role.TRAINING) if source.language == language]
        trained = yield from relabelled(count(own), progress)
        sentences = text.sentences(language)
        judged = yield from relabelled(count_words(sentences, pipeline), progress)
        tables += [trained, _weightless(judged)]
        costs.append(np.append(np.zeros(len(trained.words), np.int64), judged.counts[:, TRAINING]))
    groups = np.repeat(np.arange(len(costs), dtype=np.int32), [len(each) for each in costs])
    table = joined(tables)
    # Words that are not trained on come last, or their places would settle ties.
    order = np.argsort(table.counts[:, TRAINING] == 0, kind="stable")
    table = replace(table, words=table.words.take(order), counts=table.counts[order])
    balance = Balance(groups[order], np.concatenate(costs)[order], settings.global_merges or 0)
    return table, Parity(languages, balance)


def _weightless(table: WordTable) -> WordTable:
    return replace(
        table,
        counts=0 * table.counts,
        special_tokens=0 * table.special_tokens,
        totals=(TextTotals(), TextTotals()),
        special_counts={},
        sample=b"",
    )
