"""A profile says what a corpus is made of. It lists words by Unicode's word boundaries."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from workbench.analysis.corpus.document_tally import DocumentTally, count_repeats
from workbench.analysis.corpus.word_list import WHITESPACE_WORDS, WordList
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Bytes, Floats, Int64s
from workbench.text.batches import batches
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.neighbours import character_scripts
from workbench.text.passages import Hashes, PassageCutter
from workbench.text.ragged import Ragged
from workbench.text.scripts import SCRIPTS
from workbench.text.totals import Meter, TextTotals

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
    def scripts(self) -> dict[str, float]:
        """Each script's share of the characters, the largest first."""
        names, counts = ("Other", *SCRIPTS), self.script_counts
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return {names[at].replace("_", " "): float(counts[at] / counts.sum()) for at in order}


def analyse(blocks: Iterable[Block]) -> Job[Profile]:
    """Read a corpus once and return its profile."""
    meter, documents, cutter, words = Meter(), DocumentTally(), PassageCutter(), WordList()
    block_sizes: list[tuple[int, int]] = []
    hashes: list[Hashes] = []

    def measured() -> Iterator[Block]:
        for block in blocks:
            block_sizes.append((len(block.data), block.data.count(DOCUMENT_END)))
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

    distinct, counts, held_out, firsts = yield from words.by_word_boundaries()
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
