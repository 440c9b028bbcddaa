"""An n-gram is a run of n words or tokens. The frequent ones are what a larger token could be."""

from collections.abc import Callable, Iterable

import numpy as np

from workbench.analysis.corpus.profile import WHITESPACE_WORDS
from workbench.analysis.corpus.tables import SAMPLE, sample_note, split_figure
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int32s, Int64s
from workbench.reports.table import Cell, Column, Table
from workbench.reports.units import COUNT
from workbench.text.batches import SMALL_PART_BYTES, batches
from workbench.text.blocks import Block, in_parts
from workbench.text.passages import Flags
from workbench.text.ragged import bounds_of
from workbench.text.word_boundaries import word_spans_in, words_at
from workbench.text.word_set import WordSet
from workbench.tokenizer.tokenizer import Tokenizer

LONGEST = 8
_STAGE = "Counting n-grams"

Units = tuple[Int32s, Flags, Callable[[int, int], Cell]]
"""Each unit's number, whether it goes on from the last, and a function that shows a run of them."""


def ngrams(
    blocks: Iterable[Block], size: int, n: int, top: int, tokenizer: Tokenizer | None = None
) -> Job[Table]:
    """List the `top` runs of `n` words, or of a tokenizer's tokens, in a corpus of `size` bytes."""
    if not (isinstance(n, int) and 1 <= n <= LONGEST):
        raise WorkbenchError(f"An n-gram has 1 to {LONGEST} words or tokens, not {n!r}.")
    blocks = SAMPLE.draw(blocks) if size > SAMPLE.size else blocks
    units, follows, shown = yield from _tokens(blocks, tokenizer) if tokenizer else _words(blocks)
    starts, counts = yield from _commonest(units, follows, n, top)
    rows = [
        (shown(at, at + n), it) for at, it in zip(starts.tolist(), counts.tolist(), strict=True)
    ]
    text = Column("ngram", "Tokens", style="tokens") if tokenizer else Column("ngram", "Words")
    rule = "No run spans two documents." if tokenizer else "No run spans punctuation."
    columns = [text, Column("count", "Count", COUNT)]
    title = f"Frequent {n}-grams of {text.title.lower()}"
    return Table(title, columns, rows, notes=[rule, sample_note(size)])


def _commonest(units: Int32s, follows: Flags, n: int, top: int) -> Job[tuple[Int64s, Int64s]]:
    """Return where each of the commonest runs first starts, and its count."""
    starts, keys = np.arange(len(units)), units.astype(np.int64)
    for length in range(1, n):
        yield Progress(_STAGE, length / n)
        goes_on = np.append(follows, False)[starts + length]
        # Numbering the shorter runs afresh keeps the keys within 64 bits.
        numbers = np.unique(keys[goes_on], return_inverse=True)[1]
        starts = starts[goes_on]
        keys = numbers << 32 | units[starts + length]
    yield Progress(_STAGE, 1)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.argsort((-counts << 32) + firsts)[:top]
    return starts[firsts[order]], counts[order]


def _tokens(blocks: Iterable[Block], tokenizer: Tokenizer) -> Job[Units]:
    encoded = yield from tokenizer.engine.encode_corpus(
        blocks, specials_as_text=False, threads=None
    )
    ids, follows = encoded.ids.astype(np.int32), np.ones(len(encoded.ids) + 1, np.bool)
    follows[encoded.bounds] = False
    return ids, follows[:-1], lambda start, end: split_figure(tokenizer, ids[start:end].tolist())


def _words(blocks: Iterable[Block]) -> Job[Units]:
    known, text, visible = WordSet(), bytearray(), 0
    numbers, places = [np.zeros(0, np.int32)], [np.zeros((0, 2), np.int64)]
    visible_before = places.copy()
    for batch in batches(in_parts(blocks, SMALL_PART_BYTES), WHITESPACE_WORDS):
        spans = word_spans_in(batch.data)
        numbers.append(known.add(words_at(batch.data, spans)))
        places.append(spans + len(text))
        text += batch.data
        # Every byte up to the space is whitespace or a control character.
        running = visible + bounds_of(np.frombuffer(batch.data, np.uint8) > ord(" "))
        visible_before.append(running[spans])
        visible = running[-1]
        yield Progress("Reading words", batch.fraction)
    spans, (at_start, at_end) = np.concatenate(places), np.concatenate(visible_before).T
    follows = at_start == np.roll(at_end, 1)

    def shown(start: int, end: int) -> str:
        return " ".join(text[spans[start, 0] : spans[end - 1, 1]].decode().split())

    return np.concatenate(numbers), follows, shown
