"""An engine runs a spec. Callers use this interface, and need not know whose code is behind it.

Documents come as one block of UTF-8, with the byte `DOCUMENT_END` after each.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from operator import call
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.base.kernels import Int64s, with_capacity
from workbench.text.batches import Batch, BatchSplitter, batches
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.counting.word_table import WordTable
from workbench.text.ragged import Ragged, empty_rows
from workbench.text.sample import Sample
from workbench.text.threads import map_in_order, thread_count
from workbench.text.totals import Meter, TextTotals
from workbench.tokenizer.display import Explanation
from workbench.tokenizer.encoding import EncodedCorpus, Encoding, Placed, Variation
from workbench.tokenizer.spec import Spec

LONGEST_TEXT_BYTES = 1 << 25
"""The longest text that is taken whole, which needs a few hundred times its size in memory."""
_LEAST_SHARE = 0.01


class Usage(NamedTuple):
    """How a corpus uses a vocabulary."""

    counts: Int64s
    """How often each id is given."""
    totals: TextTotals
    sample: bytes
    """A little of the text, which shows what the tokenizer loses of it."""


class Engine(ABC):
    """Encodes and decodes by one spec. It is safe to share between threads."""

    counts_by_word: ClassVar[bool]
    """Whether it counts tokens on a table of distinct words. If not, it takes seconds for a few
    megabytes, so a view should measure only a sample."""
    may_normalize: bool
    """Whether a token's bytes may differ from the text that it stands for."""
    is_sequential = False
    """Whether one encoder must get all the batches of a document, in order."""
    spells_unknown = False
    """Whether `encode` gives an unknown character as its own piece, which its id cannot tell."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self.vocabulary = spec, spec.vocabulary

    @property
    def splitter(self) -> BatchSplitter:
        """What finds the places where a long document can be cut without changing its tokens."""
        return self.spec.pipeline

    @abstractmethod
    def lacks(self, feature: str) -> WorkbenchError:
        """Return the error that says why the tokenizer has no such feature."""

    @abstractmethod
    def text_settings(self) -> dict[str, object]:
        """Return what is known of how text is normalized and split, by the options' names."""

    @abstractmethod
    def encode(self, data: bytes, specials_as_text: bool, variation: Variation | None) -> Encoding:
        """Encode one text."""

    def nbest(self, data: bytes, n: int, specials_as_text: bool) -> list[tuple[Encoding, float]]:
        """Return the `n` most probable encodings of one text, each with its probability."""
        raise self.lacks("nbest")

    @abstractmethod
    def explain(self, text: str, position: int) -> Explanation | None:
        """Say why the word at a code point is split as it is, or return None outside a word."""

    def pre_tokens(self, text: str) -> tuple[str | None, list[str] | None]:
        """Return a text normalized, and its pre-tokens, if the engine can tell."""
        return None, None

    @abstractmethod
    def encode_documents(self, data: bytes, *, specials_as_text: bool = False) -> Ragged:
        """Return the ids of each document."""

    @abstractmethod
    def place_documents(self, data: bytes) -> Placed:
        """Return the ids of each document, and where each token lies."""

    def decode(self, ids: Iterable[int]) -> bytes:
        """Return the text of some ids, and refuse any that the vocabulary lacks."""
        checked = self.vocabulary.checked(ids)
        return self.decode_documents(Ragged(checked, np.array([0, len(checked)])))[0]

    @abstractmethod
    def decode_documents(self, ids: Ragged) -> list[bytes]:
        """Return the text of each row of valid ids."""

    @abstractmethod
    def batch_encoder(self, *, specials_as_text: bool = False) -> Callable[[Batch], Ragged]:
        """Return a function, for one thread, that gives the ids of a batch by document.

        A last document that goes on in the next batch has no bound yet.
        """

    def usage(self, corpus: Iterable[Block], threads: int | None = None) -> Job[Usage]:
        """Count how often a corpus uses each id. By default, that is by encoding all of it."""
        counts, meter, sample = np.zeros(self.vocabulary.size, np.int64), Meter(), Sample()
        encode = self.batch_encoder()
        for batch in batches(sample.watch(corpus), self.splitter):
            for data, _, weight in _as_blocks(batch):
                meter.add(data, weight)
            np.add.at(counts, encode(batch).values, int(batch.weights))
            yield Progress("Encoding", batch.fraction)
        return Usage(counts, meter.totals, sample.data)

    def usage_in(self, table: WordTable) -> Job[Int64s]:
        """Count how often the words of a table use each id. This needs `counts_by_word`."""
        raise self.lacks("table of pre-tokens")

    def encode_batches(
        self, corpus: Iterable[Block], *, specials_as_text: bool = False, threads: int | None = None
    ) -> Generator[tuple[Ragged, float | None], None, None]:
        """Yield a corpus's ids as `batch_encoder` gives them, each with the share that is done.

        It uses threads if kernels do all the work, and yields no ids while it waits for them.
        """
        count = thread_count(threads) if self.splitter.is_compiled and not self.is_sequential else 1
        encoders = [self.batch_encoder(specials_as_text=specials_as_text) for _ in range(count)]
        with closing(map_in_order(call, batches(corpus, self.splitter), encoders)) as results:
            for batch, encoded in results:
                yield empty_rows(0) if encoded is None else encoded, batch.fraction

    def encode_corpus(
        self, corpus: Iterable[Block], *, specials_as_text: bool = False, threads: int | None = None
    ) -> Job[EncodedCorpus]:
        """Encode all documents of a corpus into one array."""
        ids, bounds, done = np.zeros(0, np.int32), [np.zeros(1, np.int64)], 0
        with closing(
            self.encode_batches(corpus, specials_as_text=specials_as_text, threads=threads)
        ) as stream:
            for encoded, fraction in stream:
                if (end := done + len(encoded.values)) > len(ids):
                    # Room for the rest costs no memory until it is used, and spares copying.
                    ids = with_capacity(
                        ids[:done], round(end / min(max(fraction or 1, _LEAST_SHARE), 1))
                    )
                ids[done:end] = encoded.values
                bounds.append(done + encoded.bounds[1:])
                done = end
                yield Progress("Encoding", fraction)
        return EncodedCorpus(ids[:done], np.concatenate(bounds))

    def stretches(self, corpus: Iterable[Block]) -> Iterator[Block]:
        """Cut a corpus into blocks of documents, whose weighted counts add up to the corpus's.

        A part of a long document is encoded after the last word of the part before it. That word
        would count twice, so it also comes alone, with a negative weight.
        """
        for batch in batches(corpus, self.splitter):
            yield from _as_blocks(batch)


def _as_blocks(batch: Batch) -> Iterator[Block]:
    if batch.lead:
        yield Block(batch.lead + DOCUMENT_END, batch.fraction, -int(batch.weights))
    yield Block(as_documents(batch), batch.fraction, int(batch.weights))


def as_documents(batch: Batch) -> bytes:
    """Return a batch as whole documents, by putting its lead first and ending the last one."""
    return batch.data and batch.lead + batch.data.removesuffix(DOCUMENT_END) + DOCUMENT_END
