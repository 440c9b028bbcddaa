"""What a text costs under a tokenizer."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.jobs import Job, Progress
from workbench.models.tokenizer import Tokenizer
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting import count_words
from workbench.text.totals import TextTotals

_WORDS_PER_STEP = 1 << 13


@dataclass(frozen=True)
class Evaluation:
    documents: int
    bytes: int
    """Of the original text in UTF-8."""
    words: int
    """Separated by whitespace."""
    tokens: int
    bytes_per_token: float | None
    """Absent if there are no tokens."""
    tokens_per_word: float | None
    """Absent for text that is mostly in a script without spaces."""

    @classmethod
    def of(cls, totals: TextTotals, tokens: int) -> "Evaluation":
        return cls(
            documents=totals.documents,
            bytes=totals.bytes,
            words=totals.words,
            tokens=tokens,
            bytes_per_token=totals.bytes / tokens if tokens else None,
            tokens_per_word=tokens / totals.words if totals.has_spaces else None,
        )


def evaluate(
    tokenizer: Tokenizer, corpus: Iterable[Block], *, threads: int | None = None
) -> Job[Evaluation]:
    table = yield from count_words(corpus, tokenizer.pipeline, threads=threads)
    tokens = int(table.special_tokens[TRAINING])
    for start in range(0, len(table.words), _WORDS_PER_STEP):
        stop = start + _WORDS_PER_STEP
        lengths = tokenizer.count_tokens(table.words.rows(start, stop))
        tokens += int(lengths @ table.counts[start:stop, TRAINING])
        yield Progress("Encoding", start / len(table.words))
    return Evaluation.of(table.totals[TRAINING], tokens)
