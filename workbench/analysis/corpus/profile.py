"""A profile says what a corpus is made of. It lists words by Unicode's word boundaries."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import cast

import numpy as np

from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Bytes, Floats, Int32s, Int64s, kernel, with_capacity
from workbench.text import patterns
from workbench.text.batches import batches
from workbench.text.blocks import DOCUMENT_END, MARKERS, Block, count_documents
from workbench.text.neighbours import character_scripts
from workbench.text.passages import Flags, Hashes, PassageCutter
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.text.scripts import SCRIPTS
from workbench.text.splits import pattern_for
from workbench.text.totals import Meter, TextTotals
from workbench.text.word_boundaries import word_spans_in, words_at
from workbench.text.word_set import WordSet

HELD_OUT_SHARE = 0.05
MOST_LISTED_WORDS = 1_000_000

_MOST_LISTED_BYTES = 1 << 26
_PLOTTED_POINTS = 300
_FIGURES = (
    "characters",
    "distinct_words",
    "words_seen_once",
    "duplicate_documents",
    "blank_documents",
    "passages",
    "duplicate_passages",
)
WHITESPACE_WORDS = Pipeline.of(pattern_for("whitespace"), spaces="dropped")
_CHUNK = r"\S+ ?"
"""A chunk takes one space with it, which halves the number of things to look up."""
_MARKER_COUNT = len(MARKERS)
_ALL, _HELD_OUT, _FIRST = range(3)
_ROWS_PER_STEP = 1 << 13


@dataclass(frozen=True)
class Profile:
    """A profile holds only arrays, so that a project can store it. A curve has rows x and y."""

    sums: Int64s
    """The fields of `TextTotals`, and then the other figures."""
    word_text: Bytes
    word_bounds: Int64s
    word_counts: Int64s
    """The counts of the commonest words, from the top. Ties go by first occurrence."""
    word_coverage: Floats
    """The share of all occurrences that each of those words and the commoner ones have."""
    characters: Int64s
    character_counts: Int64s
    """The counts of all the code points in `characters`, from the top."""
    script_counts: Int64s
    """The number of characters of no script, and then of each of `SCRIPTS`."""
    zipf: Int64s
    heaps: Int64s
    lengths: Int64s
    """The number of documents in each bin of `LENGTH_EDGES`."""
    unknown_rate: Floats
    """The share of unknown held-out words by vocabulary size. Empty if a side has no words."""
    block_sizes: Int64s
    """The bytes and the document ends in each block, by which a browser finds its way."""

    @property
    def totals(self) -> TextTotals:
        """The corpus's numbers of documents, bytes and words."""
        return TextTotals(*self.sums[: -len(_FIGURES)].tolist())

    @property
    def figures(self) -> dict[str, int]:
        """All the counts, under their keys in JSON."""
        totals = self.totals
        others = dict(zip(_FIGURES, self.sums[-len(_FIGURES) :].tolist(), strict=True))
        sizes = {"documents": totals.documents, "bytes": totals.bytes}
        return sizes | {"characters": others.pop("characters"), "words": totals.words} | others

    @property
    def words(self) -> Ragged:
        """The commonest words, from the top."""
        return Ragged(self.word_text, self.word_bounds)

    @property
    def word_total(self) -> int:
        """The number of running words by Unicode's boundaries, whether they are listed or not."""
        return round(self.word_counts[0] / self.word_coverage[0]) if len(self.word_counts) else 0

    @property
    def scripts(self) -> dict[str, float]:
        """Each script's share of the characters, the largest first."""
        names, counts = ("Other", *SCRIPTS), self.script_counts
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return {names[at].replace("_", " "): float(counts[at] / counts.sum()) for at in order}


def analyse(blocks: Iterable[Block]) -> Job[Profile]:
    """Read a corpus once and return its profile."""
    meter, documents, cutter, words = Meter(), DocumentTally(), PassageCutter(), _WordList()
    block_sizes: list[tuple[int, int]] = []
    hashes: list[Hashes] = []

    def measured() -> Iterator[Block]:
        for block in blocks:
            block_sizes.append((len(block.data), count_documents(block.data)))
            yield block

    # The words take about as long as all the rest.
    with ThreadPoolExecutor(1, thread_name_prefix="analyse") as helper:
        counting = helper.submit(lambda: None)
        for batch in batches(measured(), WHITESPACE_WORDS):
            passages = cutter.cut(batch.data)
            hashes.append(passages.hashes)
            held = passages.as_documents(passages.are_held_out(HELD_OUT_SHARE))
            counting.result()
            counting = helper.submit(words.add, batch.data, held)
            meter.add(batch.data)
            documents.add(batch.data)
            yield Progress("Analysing the corpus", batch.fraction)
        counting.result()

    distinct, columns = yield from words.by_word_boundaries()
    counts, held_out, firsts = columns.T
    order = np.argsort(-counts, kind="stable")
    sizes = np.cumsum(distinct.lengths[order[:MOST_LISTED_WORDS]])
    listed = order[: sizes.searchsorted(_MOST_LISTED_BYTES, "right")]
    top_words = distinct.take(listed)
    ranks, running = _log_spaced(len(counts)), _log_spaced(meter.totals.words * (len(counts) > 0))

    codes = np.flatnonzero(documents.characters[: len(character_scripts())])
    codes = codes[np.argsort(-documents.characters[codes], kind="stable")]
    character_counts = documents.characters[codes]
    script_counts = np.zeros(1 + len(SCRIPTS), np.int64)
    np.add.at(script_counts, character_scripts()[codes], character_counts)
    once = np.count_nonzero(counts == 1)
    figures = [character_counts.sum(), len(counts), once, documents.duplicates(), documents.blank]
    figures += [sum(map(len, hashes)), count_repeats(hashes)]
    return Profile(
        sums=np.array([*vars(meter.totals).values(), *figures], np.int64),
        word_text=top_words.values,
        word_bounds=top_words.bounds,
        word_counts=counts[listed],
        word_coverage=counts[listed].cumsum() / max(counts.sum(), 1),
        characters=codes,
        character_counts=character_counts,
        script_counts=script_counts,
        zipf=np.array([ranks, counts[order[ranks - 1]]]),
        heaps=np.array([running, firsts.searchsorted(running, "right")]),
        lengths=documents.lengths,
        unknown_rate=_unknown_rate(np.maximum(counts - held_out, 0), held_out),
        block_sizes=np.array(block_sizes, np.int64).reshape(-1, 2),
    )


def _unknown_rate(training: Int64s, held_out: Int64s) -> Floats:
    """Return the share of held-out words that the n commonest training words miss, by n."""
    sizes = _log_spaced(int(np.count_nonzero(training)) if held_out.any() else 0)
    # Ties in order of first occurrence would favour the words that the held-out text has.
    shuffled = np.argsort(np.random.PCG64(0).random_raw(len(training)))
    known = np.cumsum(held_out[shuffled[np.argsort(-training[shuffled], kind="stable")]])
    return np.array([sizes, 1 - known[sizes - 1] / max(held_out.sum(), 1)])


def _log_spaced(most: int) -> Int64s:
    points = np.geomspace(1, max(most, 1), _PLOTTED_POINTS).round().astype(np.int64)
    return np.unique(points)[:most]


class _WordList:
    """A word list counts the chunks between whitespace, and in the end cuts them into words.

    No word by Unicode's boundaries spans whitespace, so only the distinct chunks need cutting.
    """

    def __init__(self) -> None:
        self._chunks = WordSet.with_markers()
        self._counts: Int64s = np.zeros((0, 3), np.int64)
        """A row for each of the chunks between whitespace. Those of the markers stay at zero."""
        self._seen = 0

    def add(self, data: bytes, held_out: bytes) -> None:
        """Count the chunks of `data`. `held_out` repeats the passages of it that are held out."""
        for column, text in ((_ALL, data), (_HELD_OUT, held_out)):
            chunks, is_blank = cast(tuple[Ragged, Flags], patterns.scan(text, _CHUNK))
            numbers = self._chunks.add(chunks)
            self._counts = with_capacity(self._counts, len(self._chunks))
            self._seen = _tally(numbers, is_blank, column, self._seen, self._counts)

    def by_word_boundaries(self) -> Job[tuple[Ragged, Int64s]]:
        """Cut the chunks into words, and return the distinct words in order of first occurrence.

        Each has a row of counts: its occurrences, the held-out ones among them, and how many
        chunks had been read with the first.
        """
        rows = np.flatnonzero(self._counts[:, _FIRST])
        rows = rows[np.argsort(self._counts[rows, _FIRST], kind="stable")]
        distinct, counts = WordSet(), np.zeros((0, 3), np.int64)
        for start in range(0, len(rows), _ROWS_PER_STEP):
            some = rows[start : start + _ROWS_PER_STEP]
            words, owners = _words_in(self._chunks.words.take(some))
            numbers, own = distinct.add(words), self._counts[some[owners]]
            counts = with_capacity(counts, len(distinct))
            for column in (_ALL, _HELD_OUT):
                np.add.at(counts[:, column], numbers, own[:, column])
            present, earliest = np.unique(numbers, return_index=True)
            is_new = counts[present, _FIRST] == 0
            counts[present[is_new], _FIRST] = own[earliest[is_new], _FIRST]
            yield Progress("Listing the words", start / len(rows))
        return distinct.words, counts[: len(distinct)]


def _words_in(chunks: Ragged) -> tuple[Ragged, Int64s]:
    """Return the words in order, and the row of the chunk that has each."""
    text = np.insert(chunks.values, chunks.bounds[1:], DOCUMENT_END[0])
    spans = word_spans_in(data := text.tobytes())
    return words_at(data, spans), np.flatnonzero(text == DOCUMENT_END[0]).searchsorted(spans[:, 0])


@kernel
def _tally(numbers: Int32s, is_blank: Flags, column: int, seen: int, counts: Int64s) -> int:
    """Add to `counts` in place, going on from `seen` running words, and return their new number."""
    for index, word in enumerate(numbers):
        if word >= _MARKER_COUNT and not is_blank[index]:
            row = counts[np.uint64(word)]
            row[column] += 1
            if column == _ALL:
                seen += 1
                row[_FIRST] = row[_FIRST] or seen
    return seen


LENGTH_EDGES = np.unique(np.sqrt(2.0 ** np.arange(90)).round()).astype(np.int64)
"""The length of the shortest document of each bin, in characters."""

_END_BYTE = DOCUMENT_END[0]
_SPACE, _TAB, _CR, _LF = b" \t\r\n"
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_RUNNING, _BEFORE_LINE_ENDS, _LENGTH, _IS_VISIBLE = range(4)
"""The places in the array that holds the state of an unfinished document."""


class DocumentTally:
    """A document tally sums characters, lengths and blank documents, and hashes the others."""

    def __init__(self) -> None:
        # As large as four bytes can spell, so that even damaged text stays inside the table.
        self.characters = np.zeros(1 << 21, np.int64)
        self.lengths = np.zeros(len(LENGTH_EDGES), np.int64)
        self.blank = 0
        self._hashes: list[Hashes] = []
        self._begun = np.array([_FNV_START, 0, 0, 0], np.uint64)

    def add(self, data: bytes) -> None:
        """Count the next bytes of the corpus. A document may go on in the next call."""
        hashes, lengths = np.empty((2, count_documents(data)), np.uint64)
        _walk(np.frombuffer(data, np.uint8), self._begun, self.characters, hashes, lengths)
        bins = LENGTH_EDGES.searchsorted(lengths[lengths > 0].astype(np.int64), "right") - 1
        self.lengths += np.bincount(bins, minlength=len(LENGTH_EDGES))
        self._hashes.append(hashes[hashes != 0])
        self.blank += len(hashes) - len(self._hashes[-1])

    def duplicates(self) -> int:
        """Count the documents that repeat an earlier one, ignoring final line ends and blanks."""
        return count_repeats(self._hashes)


def count_repeats(parts: list[Hashes]) -> int:
    """Count the hashes that equal an earlier one. The hash 0 means blank text, and is ignored.

    >>> count_repeats([np.array([7, 0, 7], np.uint64), np.array([0, 7, 8], np.uint64)])
    2
    """
    hashes = np.concatenate([np.zeros(0, np.uint64), *parts])
    hashes.sort()
    return int(np.count_nonzero((hashes[1:] == hashes[:-1]) & (hashes[1:] != 0)))


@kernel
def _walk(text: Bytes, begun: Hashes, characters: Int64s, hashes: Hashes, lengths: Hashes) -> None:
    """Write each finished document's length and FNV-1a hash, which is 0 for a blank one."""
    running, kept = begun[_RUNNING], begun[_BEFORE_LINE_ENDS]
    length, is_visible = np.int64(begun[_LENGTH]), begun[_IS_VISIBLE] != 0
    document = code = awaited = 0
    for byte in text:
        if byte == _END_BYTE:
            hashes[document] = kept if is_visible else np.uint64(0)
            lengths[document] = length
            document += 1
            running, length, is_visible = _FNV_START, np.int64(0), False
            continue
        running = (running ^ byte) * _FNV_PRIME
        is_line_end = (byte == _CR) | (byte == _LF)
        kept = kept if is_line_end else running
        is_visible |= not (is_line_end | (byte == _SPACE) | (byte == _TAB))
        if byte < 0x80:
            code, awaited = byte & 0x7F, 0
        elif byte & 0xC0 == 0x80:
            code, awaited = code << 6 | byte & 0x3F, awaited - 1
        else:
            awaited = (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0)
            code = byte & 0x7F >> awaited
        if awaited == 0:
            characters[code & 0x1FFFFF] += 1
            length += 1
    begun[_RUNNING], begun[_BEFORE_LINE_ENDS] = running, kept
    begun[_LENGTH], begun[_IS_VISIBLE] = length, is_visible
