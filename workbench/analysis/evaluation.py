"""What a text costs under a tokenizer."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.jobs import Job
from workbench.models.tokenizer import Tokenizer
from workbench.text.batches import TRAINING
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
    table = yield from count_words(corpus, tokenizer.pipeline, threads=threads)
    tokens, unknown = yield from count_tokens(tokenizer, table, "Encoding")
    return Evaluation.of(table.totals[TRAINING], int(tokens[TRAINING]), int(unknown[TRAINING]))
