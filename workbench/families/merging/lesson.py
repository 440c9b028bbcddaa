"""The lessons on BPE and WordPiece replay each merge, and list every pair with its score."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from workbench.base.wording import counted, listed
from workbench.families.lesson import (
    MOST_WORDS_SHOWN,
    Frame,
    counts_of,
    how_often,
    rows_of,
    spelled_out,
    times,
)
from workbench.families.merging.model import MergeModel
from workbench.families.settings import Settings
from workbench.reports.splits import SplitWord, SplitWords
from workbench.reports.table import Column, Row, Table
from workbench.reports.units import MIXED, SCORE
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged
from workbench.tokenizer.display import TIMES

MOST_MERGES = 1000

_PAIR, _OUTCOME = Column("pair", "Pair"), Column("outcome", "", width="next ")
_SCORING = [
    Column("parts", "Parts", MIXED, width="00 × 00"),
    Column("score", "Score", SCORE, width="0.0000"),
]
_TIES = {"first-seen": "it comes first in the words", "lowest-id": "its tokens have the lowest ids"}

Pair = tuple[int, int]


def training_frames(
    model: MergeModel, table: WordTable, settings: Settings
) -> list[Callable[[], Frame]]:
    """Return a frame before each merge that `model` learned from `table`, and one at the end."""
    rules, is_ratio = model.rules, settings.score == "ratio"
    start, counts = model.alphabet.symbols(table.words), counts_of(table)
    text_of = partial(model.symbol_text, unknown=settings.unknown)

    def frame(step: int) -> Frame:
        words = rows_of(rules.apply(start, rules.alphabet_size + step))
        symbols, pairs = Counter[int](), Counter[Pair]()
        for word, count in zip(words, counts, strict=True):
            for symbol in word:
                symbols[symbol] += count
            for pair in pairwise(word):
                pairs[pair] += count
        scores = {
            (a, b): count / (symbols[a] * symbols[b]) if is_ratio else count
            for (a, b), count in pairs.items()
        }
        winner = tuple(rules.pairs[step].tolist()) if step < len(rules.pairs) else ()
        ranked = sorted(scores, key=lambda pair: (pair != winner, -scores[pair]))
        tied = [pair for pair in ranked if winner and scores[pair] == scores[ranked[0]]]
        rows: list[Row] = []
        for a, b in ranked:
            scored = [f"{symbols[a]:,} × {symbols[b]:,}", scores[a, b]] * is_ratio
            outcome = "wins" if (a, b) == winner else "tied" if (a, b) in tied else ""
            rows.append((f"{text_of(a)} + {text_of(b)}", pairs[a, b], *scored, outcome))
        if winner:
            best, (name, *rivals) = ranked[0], (str(row[0]) for row in rows[: len(tied)])
            title, often = f"Merge {step + 1}", how_often(pairs[best])
            caption = f"{name} is the most frequent pair: it occurs {often}."
            if is_ratio:
                caption = f"{name} has the best score: its count, {pairs[best]:,}, divided by its "
                caption += f"parts' counts, {rows[0][2]}, is {SCORE.spell(scores[best])}."
            if rivals:
                reason = _TIES[str(settings.ties)]
                caption += f" It ties with {listed(rivals, most=2)}, and wins because {reason}."
            caption += f" The new token is “{text_of(rules.alphabet_size + step)}”."
        else:
            title = f"After {counted(step, 'merge')}"
            caption = "The lesson stops here." if pairs else "No pair is left to merge."
        shown = [
            SplitWord([*map(text_of, word)], times(count), _places(word, winner))
            for word, count in zip(words[:MOST_WORDS_SHOWN], counts, strict=False)
        ]
        columns = [_PAIR, TIMES._replace(width="Count"), *_SCORING * is_ratio, _OUTCOME]
        learned = [text_of(rules.alphabet_size + merge) for merge in reversed(range(step))]
        candidates = Table("Pairs", columns, rows, range(bool(winner)))
        return Frame(title, caption, SplitWords(shown), candidates, learned=learned)

    return [partial(frame, step) for step in range(len(rules.pairs) + 1)]


def frames_by_rank(model: MergeModel, unknown: str | None, word: Ragged) -> list[Frame]:
    """Show how BPE encodes a word: the pair that was learned first is merged, again and again."""
    rules, start = model.rules, model.alphabet.symbols(word)
    ranks = {(left, right): at + 1 for at, (left, right) in enumerate(rules.pairs.tolist())}
    text_of = partial(model.symbol_text, unknown=unknown)
    columns = [_PAIR, Column("merge", "Learned as", width="not learned")]
    frames, tokens = [], start.values.tolist()
    while True:
        pairs = sorted(dict.fromkeys(pairwise(tokens)), key=lambda it: ranks.get(it, math.inf))
        rows = [
            (
                spelled_out([*map(text_of, it)]),
                f"merge {ranks[it]}" if it in ranks else "not learned",
            )
            for it in pairs
        ]
        winner = pairs[0] if pairs and pairs[0] in ranks else ()
        texts = [*map(text_of, tokens)]
        if winner:
            caption = f"Of the pairs in the word, {rows[0][0]} was learned first, as {rows[0][1]}, "
            caption += "so it is joined now."
        else:
            caption = "No pair that is left was ever learned. " * bool(pairs)
            caption += f"The word is {counted(len(tokens), 'token')}: {spelled_out(texts)}."
        words = SplitWords([SplitWord(texts, lit=_places(tokens, winner))])
        table = Table("Pairs", columns, rows, range(bool(winner)))
        frames.append(Frame("merges by rank", caption, words, table))
        if not winner:
            return frames
        tokens = rules.apply(start, rules.alphabet_size + ranks[winner]).values.tolist()


def _places(word: Sequence[int], pair: Sequence[int]) -> list[tuple[int, int]]:
    """Return where a pair will be merged, from left to right.

    >>> _places([7, 7, 7, 1, 7, 7], (7, 7))
    [(0, 2), (4, 6)]
    """
    found: list[tuple[int, int]] = []
    for at, each in enumerate(pairwise(word)):
        if each == pair and not (found and found[-1][1] > at):
            found.append((at, at + 2))
    return found
