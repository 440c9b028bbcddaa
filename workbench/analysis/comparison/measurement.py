"""A measurement holds one tokenizer's metrics on one text, and its counts passage by passage."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.analysis.comparison import bootstrap
from workbench.analysis.metrics.catalogue import (
    Metrics,
    Stretch,
    lines_in,
    measure_all,
    round_trips,
    words_in,
)
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Floats, Int64s
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.passages import PassageCutter
from workbench.tokenizer.tokenizer import Tokenizer

COUNTS = ("tokens", "bytes", "words", "split", "unknown", "fallback", "lines", "same_lines")
MOST_GROUPS = 2048
"""More passages than this are dealt into so many groups, which the bootstrap then draws."""


@dataclass(frozen=True, eq=False)
class Text:
    """A text is one column of a comparison."""

    name: str
    read: Callable[[], Iterable[Block]]
    sha256: str
    """The hash by which a run that was trained on it knows it."""
    language: str | None = None
    """Its language in a parallel text, whose sentences are its passages."""
    part: str = ""
    """A phrase such as “the held-out 5%”, if it is not measured whole."""
    held_out: float = 0
    unseen_by: Collection[Hashable] = ()
    """The identities of the entries that were trained on it, but not on that part."""
    files: tuple[str, ...] = ()
    flattery: str = ""
    """A warning if near-duplicates of that part were trained on."""

    @cached_property
    def key(self) -> str:
        """A text that is equal only where the measured words are."""
        return f"{self.sha256} {self.language is not None} {self.held_out} {self.part}"


class Measurement:
    """The metrics of a whole text, and `COUNTS` for each of its passages."""

    def __init__(self, metrics: Metrics, counts: Int64s) -> None:
        self.metrics, self.counts = metrics, counts
        self._resampled: dict[str, Floats] = {}

    def total(self, name: str) -> int:
        """Return the sum of one of the `COUNTS`, as far as possible for the uncut text."""
        whole = getattr(self.metrics, name, None)
        return int(self.counts[COUNTS.index(name)].sum() if whole is None else whole)

    def resampled(self, name: str) -> Floats:
        """Return the total in each draw. Cutting a text changes it a little, which is undone."""
        if name not in self._resampled:
            counts = self.counts[COUNTS.index(name)]
            scale = self.total(name) / max(counts.sum(), 1)
            self._resampled[name] = bootstrap.resampled(counts) * scale
        return self._resampled[name]

    def as_json(self) -> dict[str, Any]:
        """Return the measurement as it is stored."""
        packed = b64encode(zlib.compress(self.counts.astype("<i8").tobytes()))
        return {"metrics": asdict(self.metrics), "counts": packed.decode()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Measurement":
        """Undo `as_json`."""
        most = 8 * len(COUNTS) * MOST_GROUPS
        data = zlib.decompressobj().decompress(b64decode(stored["counts"]), most)
        counts = np.frombuffer(data, "<i8").reshape(len(COUNTS), -1)
        return cls(Metrics(**stored["metrics"]), counts)


def measure(tokenizer: Tokenizer, text: Text) -> Job[Measurement]:
    """Measure a text as it is, and then count in each of its passages."""
    metrics = yield from measure_all(tokenizer, text.read())
    groups, done = np.zeros((len(COUNTS), MOST_GROUPS), np.int64), 0
    for data, fraction, weight in _passages(text):
        counts = _counts_in(tokenizer, data, is_exact=metrics.exact)
        np.add.at(groups.T, (done + np.arange(len(counts.T))) % MOST_GROUPS, counts.T * weight)
        done += len(counts.T)
        yield Progress("Measuring", fraction)
    return Measurement(metrics, groups[:, :done].copy())


def _passages(text: Text) -> Iterator[Block]:
    """Yield each passage as a document. A sentence is never cut, so that languages stay aligned."""
    cutter, rest = PassageCutter(), b""
    for block in text.read():
        if text.language is None:
            passages = cutter.cut(block.data)
            data = passages.as_documents(np.ones(len(passages.hashes), np.bool))
        else:
            whole, end, rest = (rest + block.data).rpartition(DOCUMENT_END)
            data = whole + end
        if data:
            yield block._replace(data=data)


def _counts_in(tokenizer: Tokenizer, data: bytes, *, is_exact: bool) -> Int64s:
    """Return a row for each of the `COUNTS`, with a column for each document."""
    stretch, vocabulary = Stretch(tokenizer, data), tokenizer.vocabulary
    ids, documents = stretch.ids, data.split(DOCUMENT_END)[:-1]
    starts, is_split = words_in(stretch)
    of_word = np.cumsum([len(it.decode()) + 1 for it in documents]).searchsorted(starts, "right")
    by_document = [*map(lines_in, documents)]
    lines = [line for own in by_document for line in own]
    of_line = np.arange(len(documents)).repeat([*map(len, by_document)])
    is_same = np.array(round_trips(tokenizer, lines, is_exact=is_exact), np.bool)
    return np.array(
        [
            ids.lengths,
            [*map(len, documents)],
            *(np.bincount(it, minlength=len(documents)) for it in (of_word, of_word[is_split])),
            ids.sums(ids.values == vocabulary.unknown_id),
            ids.sums(np.isin(ids.values, vocabulary.byte_ids)),
            *(np.bincount(it, minlength=len(documents)) for it in (of_line, of_line[is_same])),
        ],
        np.int64,
    )
