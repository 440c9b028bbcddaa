"""Encoding a long document a stretch at a time, with the result of encoding it whole.

Each stretch is encoded after the last word of the one before it, whose tokens are then taken off.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench.text.batches import Batch, Splitter, batches
from workbench.text.blocks import DOCUMENT_END, Block, last_word, tested_cut
from workbench.text.ragged import Ragged
from workbench.tokenizer.foreign import ForeignTokenizer
from workbench.tokenizer.tokenizer import Tokenizer


@dataclass(frozen=True)
class _LibrarySplitter:
    tokenizer: Tokenizer
    is_compiled = False

    def last_safe_cut(self, data: bytes) -> int:
        return tested_cut(data, self._is_safe)

    def _is_safe(self, before: bytes, after: bytes) -> bool:
        parts = (Batch(before + after), Batch(before), Batch(after, lead=last_word(before)))
        whole, *halves = (encode_batch(self.tokenizer, part).values for part in parts)
        return np.array_equal(whole, np.concatenate(halves))


def splitter_of(tokenizer: Tokenizer) -> Splitter:
    is_foreign = isinstance(tokenizer, ForeignTokenizer)
    return _LibrarySplitter(tokenizer) if is_foreign else tokenizer.pipeline


def as_documents(batch: Batch) -> bytes:
    """The batch after its lead, and with an end to its last document."""
    return batch.data and batch.lead + batch.data.removesuffix(DOCUMENT_END) + DOCUMENT_END


def encode_batch(tokenizer: Tokenizer, batch: Batch, *, specials_as_text: bool = False) -> Ragged:
    """The ids by document. A last document that goes on in the next batch has no bound yet."""
    ids, lead = (
        tokenizer.encode_documents(data, specials_as_text=specials_as_text)
        for data in (as_documents(batch), batch.lead and batch.lead + DOCUMENT_END)
    )
    bounds = ids.bounds[: batch.data.count(DOCUMENT_END) + 1] - len(lead.values)
    return Ragged(ids.values[len(lead.values) :], np.maximum(bounds, 0))


def stretches(tokenizer: Tokenizer, corpus: Iterable[Block]) -> Iterator[Block]:
    """Blocks of whole documents, over which any weighted sum equals that over the corpus.

    A word that leads a stretch would count twice, so it first comes alone, with a negative weight.
    """
    for batch in batches(corpus, splitter_of(tokenizer)):
        if batch.lead:
            yield Block(batch.lead + DOCUMENT_END, batch.fraction, -int(batch.weights))
        yield Block(as_documents(batch), batch.fraction, int(batch.weights))
