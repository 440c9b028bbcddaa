"""This module compares two tokenizers' settings, tokens and splits of words."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from workbench.base.jobs import Job, Progress
from workbench.base.wording import counted, listed
from workbench.families.catalogue import ALGORITHMS
from workbench.reports.table import Column, Table
from workbench.reports.units import as_figure
from workbench.text.blocks import Block, join_documents
from workbench.text.counting.count import count_words
from workbench.text.pipeline import Pipeline
from workbench.text.splits import pattern_for
from workbench.tokenizer.tokenizer import Tokenizer

FREQUENT_WORDS = 1000

_WORD = regex.compile(r" ?(\p{L}[\p{L}\p{M}\u200c\u200d]{0,39})")
_TOKENS_PER_STEP = 4096
_SAID_OTHERWISE = {"vocab_size", "pattern", "special_position", "unicode_version"}


def settings_of(tokenizer: Tokenizer) -> dict[str, str]:
    """Return the known settings of a tokenizer as text, under their names on screen."""
    values: dict[str, object] = {"algorithm": tokenizer.algorithm, "size": tokenizer.vocab_size}
    values |= tokenizer.engine.text_settings()
    for name, value in tokenizer.record.settings.items() if tokenizer.record else ():
        if name not in _SAID_OTHERWISE:
            is_long = name == "seed_vocabulary"
            values.setdefault(name, counted(len(value), "token") if is_long else value)
    values["special_tokens"] = listed(tokenizer.spec.pipeline.special_tokens, most=8) or "none"
    return {
        name.replace("_", " ").capitalize(): _spelled(value)
        for name, value in values.items()
        if value is not None
    }


def _spelled(value: object) -> str:
    return as_figure(value).text if isinstance(value, int | str) else json.dumps(value)


def settings_table(names: tuple[str, str], first: dict[str, str], second: dict[str, str]) -> Table:
    """Return the settings in which two named tokenizers differ, given their `settings_of`."""
    pairs = [(name, first.get(name, "–"), second.get(name, "–")) for name in first | second]
    rows = [row for row in pairs if row[1] != row[2]]
    columns = [Column("setting", "Setting"), *map(Column, ("first", "second"), names)]
    same = counted(len(pairs) - len(rows), "setting")
    note = f"They agree on {same}. A dash means that it does not apply, or is not known."
    return Table("Settings that differ", columns, rows, notes=[note])


class Overlap(NamedTuple):
    """An overlap lists ids in ascending order. The shared ones are the first tokenizer's."""

    only_first: list[int]
    shared: list[int]
    only_second: list[int]


def overlap_of(first: Tokenizer, second: Tokenizer) -> Job[Overlap]:
    """Match two vocabularies by each token's text and its place in a word."""
    ours, theirs = (yield from _ids_by_text(first)), (yield from _ids_by_text(second))
    shared = [token_id for text, token_id in ours.items() if text in theirs]
    matched = [theirs[text] for text in ours if text in theirs]
    only_first = np.setdiff1d(np.arange(first.vocab_size), shared).tolist()
    only_second = np.setdiff1d(np.arange(second.vocab_size), matched).tolist()
    return Overlap(only_first, sorted(shared), only_second)


def _ids_by_text(tokenizer: Tokenizer) -> Job[dict[bytes, int]]:
    """Map each token's text to its id, spelled so that BERT's `the` is GPT-2's `Ġthe`."""
    all_ids = np.arange(tokenizer.vocab_size, dtype=np.int32)
    data, continues_word, ends_word = tokenizer.vocabulary.spell(all_ids)
    marks_starts = ALGORITHMS[tokenizer.algorithm].spaces == "dropped" and not ends_word.any()
    starts_word = marks_starts & ~continues_word & (tokenizer.vocabulary.numbers_of(all_ids) >= 0)
    text, ids = data.values.tobytes(), {}
    rows = zip(
        pairwise(data.bounds.tolist()), starts_word.tolist(), ends_word.tolist(), strict=True
    )
    for token_id, ((start, end), is_first, is_last) in enumerate(rows):
        ids[b" " * is_first + text[start:end] + b"</w>" * is_last] = token_id
        if token_id % _TOKENS_PER_STEP == 0:
            yield Progress("Comparing the vocabularies", token_id / tokenizer.vocab_size)
    return ids


class Disagreement(NamedTuple):
    """A disagreement is a word that two tokenizers split differently, with the ids of each."""

    word: str
    times: int
    first: list[int]
    second: list[int]
    cuts: int
    """The number of cuts that only one of the two tokenizers makes."""


def disagreements(
    first: Tokenizer, second: Tokenizer, corpus: Iterable[Block]
) -> Job[list[Disagreement]]:
    """Return the frequent words that are split differently, the most differing cuts first."""
    table = yield from count_words(corpus, Pipeline.of(pattern_for("default")))
    counts: Counter[str] = Counter()
    times = table.counts.sum(axis=1)
    rows = np.argsort(-times, kind="stable")[: 4 * FREQUENT_WORDS]
    for text, count in zip(table.words.take(rows).texts(), times[rows].tolist(), strict=True):
        if word := _WORD.fullmatch(text):
            counts[word[1]] += count
    words, found = [word for word, _ in counts.most_common(FREQUENT_WORDS)], []
    yield Progress("Splitting words")
    splits = zip(words, splits_of(first, words), splits_of(second, words), strict=True)
    for text, (our_ids, ours), (their_ids, theirs) in splits:
        if cuts := (ours - theirs).total() + (theirs - ours).total():
            found.append(Disagreement(text, counts[text], our_ids, their_ids, cuts))
    return sorted(found, key=lambda each: -each.cuts)


def splits_of(tokenizer: Tokenizer, words: list[str]) -> list[tuple[list[int], Counter[int]]]:
    """Return each word's ids in running text, and how many tokens start at each character."""
    lead = " " * (tokenizer.spec.pipeline.spaces == "kept")
    ids, offsets, _ = tokenizer.engine.place_documents(
        join_documents(lead + word for word in words)
    )
    listed_ids, starts, splits, at = ids.values.tolist(), offsets[:, 0].tolist(), [], 0
    for word, (first, after) in zip(words, pairwise(ids.bounds.tolist()), strict=False):
        at += len(lead)
        cuts = Counter(max(start - at, 0) for start in starts[first:after])
        splits.append((listed_ids[first:after], cuts))
        at += len(word) + 1
    return splits
