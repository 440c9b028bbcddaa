"""Two corpora are compared by their figures, their keywords and each other's tokenizers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from workbench.analysis.corpus.keywords import Keyword, keywords, keywords_table
from workbench.analysis.corpus.profile import Profile
from workbench.analysis.corpus.tables import SAMPLE, sample_note, split_figure, unspaced_note
from workbench.base.jobs import Job, Progress, relabelled
from workbench.base.kernels import Int64s
from workbench.families.settings import Settings
from workbench.reports.flags import SEEN, explained
from workbench.reports.table import Column, Row, Table, figure_list
from workbench.reports.units import COUNT, DIFFERENCE, MIXED, RATIO, Figure
from workbench.text.batches import HELD_OUT, TRAINING
from workbench.text.blocks import Block
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.model import SymbolModel
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.run import count, start

USUAL_SIZE = 8000
_HELD_OUT = 0.1


class Side(NamedTuple):
    """One of the two corpora."""

    name: str
    profile: Profile
    read: Callable[[], Iterable[Block]]


@dataclass(frozen=True)
class Contrast:
    """What sets a corpus apart from another."""

    other: Profile
    figures: Table
    keywords: Sequence[Table]
    """For each corpus, the words that it uses more often than the other does."""
    costs: Table
    """What each corpus costs under its own tokenizer, and under the other's."""
    costly_words: Sequence[Table]
    """For each corpus, the words that the other's tokenizer splits into the most extra tokens."""

    def all_keywords(self) -> list[Keyword]:
        """Return the keywords of both corpora, the highest likelihood first."""
        own, other = (cast(list[Keyword], table.rows) for table in self.keywords)
        return sorted([*own, *map(Keyword.mirrored, other)], key=lambda it: -it.log_likelihood)


def contrast(own: Side, other: Side, top: int, vocab_size: int = USUAL_SIZE) -> Job[Contrast]:
    """Compare two corpora. Each list has up to `top` words for each corpus."""
    sides = own, other._replace(name=other.name + " (the other)" * (other.name == own.name))
    ours, theirs = keywords(own.profile, other.profile, top)
    listed = zip(sides, (ours, [*map(Keyword.mirrored, theirs)]), strict=True)
    found = [keywords_table(f"Keywords of “{side.name}”", its) for side, its in listed]
    settings = Settings.from_options(vocab_size=vocab_size, held_out=_HELD_OUT)
    tables, trained = [], []
    for side in sides:
        tables.append((yield from count(SAMPLE.draw(side.read()), settings)))
        trained.append(
            (yield from relabelled(_trained(tables[-1], settings), Progress("Training")))
        )
    # A small corpus runs out of pairs, and a larger vocabulary would be an unfair advantage.
    size = min(it.vocab_size for it in trained)
    pair = [it.at_size(size) for it in trained]
    costs, costly = [], []
    for side, table, tokenizers in zip(sides, tables, (pair, pair[::-1]), strict=True):
        lengths = []
        for tokenizer in tokenizers:
            lengths.append((yield from _tokens_per_word(tokenizer, table)))
        costs.append(_cost(side.name, table, lengths))
        costly.append(_costly_words(side.name, table, tokenizers, lengths[1] - lengths[0], top))
    columns = [
        Column("text", "Text"),
        Column("own", "Own tokenizer", RATIO, "Bytes per token under its own tokenizer."),
        Column("other", "Other's tokenizer", RATIO, "Bytes per token under the other's tokenizer."),
        Column("extra", "Extra tokens", DIFFERENCE, "How many more tokens the other's takes."),
    ]
    notes = [
        f"Bytes per token of byte-level BPE at size {size:,}, on the {_HELD_OUT:.0%} of each "
        "corpus that was held out.",
        sample_note(max(it.profile.totals.bytes for it in sides)),
        explained(*(cast(Figure, row[1]).flag for row in costs)),
    ]
    table_of_costs = Table("Cost under each other's tokenizer", columns, costs, notes=notes)
    return Contrast(other.profile, _figures(sides), found, table_of_costs, costly)


def _trained(table: WordTable, settings: Settings) -> Job[Tokenizer]:
    if not table.counts[:, TRAINING].any():
        table = replace(table, counts=table.counts[:, ::-1].copy(), totals=table.totals[::-1])
    trainer = yield from start(table, settings)
    yield from trainer.advance()
    return trainer.snapshot()


def _tokens_per_word(tokenizer: Tokenizer, table: WordTable) -> Job[Int64s]:
    lengths = []
    for words, _, done in table.in_parts():
        lengths.append(cast(SymbolModel, tokenizer.spec.model).split_words(words).tokens.lengths)
        yield Progress("Measuring", done)
    return np.concatenate(lengths)


def _cost(name: str, table: WordTable, lengths: Sequence[Int64s]) -> Row:
    side = HELD_OUT if table.counts[:, HELD_OUT].any() else TRAINING
    own, other = (int(it @ table.counts[:, side]) for it in lengths)
    size, flag = table.totals[side].bytes, "" if table.counts.any(axis=0).all() else SEEN
    return name, Figure(size / own, RATIO, flag), size / other, other / own - 1


def _costly_words(
    name: str, table: WordTable, tokenizers: Sequence[Tokenizer], more: Int64s, top: int
) -> Table:
    counts = table.counts.sum(axis=1)
    extra = counts * more
    rows: list[Row] = []
    for at in np.argsort(-extra, kind="stable")[: min(top, np.count_nonzero(extra > 0))].tolist():
        (word,) = table.words.rows(at, at + 1).texts()
        own, other = (split_figure(it, it.encode(word).ids) for it in tokenizers)
        rows.append((own, other, int(counts[at]), int(extra[at])))
    columns = [
        Column("own", "Own tokenizer", style="tokens"),
        Column("other", "Other's tokenizer", style="tokens"),
        Column("count", "Count", COUNT, width="000,000"),
        Column("extra", "Extra", COUNT, "The tokens that all its occurrences add.", "000,000"),
    ]
    return Table(f"Costliest words of “{name}”", columns, rows)


def _figures(sides: Sequence[Side]) -> Table:
    own, other = (figure_list("", it.profile.figures).rows for it in sides)
    keys = "value", "other_value"
    columns = [Column(key, it.name, MIXED) for key, it in zip(keys, sides, strict=True)]
    rows = [(*ours, theirs[1]) for ours, theirs in zip(own, other, strict=True)]
    return Table(
        "Metrics",
        [Column("name", ""), *columns],
        rows,
        notes=[max(unspaced_note(it.profile) for it in sides)],
    )
