"""What a text costs under a tokenizer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.corpus.statistics import Meter
from workbench.jobs import Job, Progress
from workbench.kernels import Int64s
from workbench.models.foreign import ForeignTokenizer
from workbench.models.tokenizer import Tokenizer
from workbench.text.batches import TRAINING, batches
from workbench.text.blocks import Block
from workbench.text.counting import count_words
from workbench.text.totals import TextTotals
from workbench.training.measuring import count_tokens


@dataclass(frozen=True)
class Evaluation:
    documents: int
    bytes: int
    """Of the original text in UTF-8."""
    words: int
    """Separated by whitespace."""
    tokens: int
    unknown: int
    """Such tokens lose text, and so make the other figures look better than they are."""
    bytes_per_token: float | None
    """Absent if there are no tokens."""
    tokens_per_word: float | None
    """Absent for text that is mostly in a script without spaces."""

    @classmethod
    def of(cls, totals: TextTotals, tokens: int, unknown: int) -> "Evaluation":
        return cls(
            documents=totals.documents,
            bytes=totals.bytes,
            words=totals.words,
            tokens=tokens,
            unknown=unknown,
            bytes_per_token=totals.bytes / tokens if tokens else None,
            tokens_per_word=tokens / totals.words if totals.has_spaces else None,
        )


def evaluate(
    tokenizer: Tokenizer, corpus: Iterable[Block], *, threads: int | None = None
) -> Job[Evaluation]:
    if isinstance(tokenizer, ForeignTokenizer):
        counts, totals = yield from usage_by_document(tokenizer, corpus)
        lost = 0 if tokenizer.unknown_id is None else int(counts[tokenizer.unknown_id])
        return Evaluation.of(totals, int(counts.sum()), lost)
    table = yield from count_words(corpus, tokenizer.pipeline, threads=threads)
    tokens, unknown = yield from count_tokens(tokenizer, table, "Encoding")
    return Evaluation.of(table.totals[TRAINING], int(tokens[TRAINING]), int(unknown[TRAINING]))


def usage_by_document(
    tokenizer: Tokenizer, corpus: Iterable[Block]
) -> Job[tuple[Int64s, TextTotals]]:
    """How often each id is given, without a word table: for tokenizers that a library runs."""
    counts, meter = np.zeros(tokenizer.vocab_size, np.int64), Meter()
    for batch in batches(corpus, tokenizer.pipeline, 0):
        meter.add(batch.data)
        np.add.at(counts, tokenizer.encode_documents(batch.data).values, batch.weights)
        yield Progress("Encoding", batch.fraction)
    return counts, meter.totals
