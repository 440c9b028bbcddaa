"""An evaluation counts the tokens that a text takes."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.reports.flags import INEXACT, LOSSY, flag_of_loss
from workbench.text.blocks import Block
from workbench.text.totals import TextTotals
from workbench.tokenizer.fidelity import flag_on_sample
from workbench.tokenizer.tokenizer import Tokenizer


@dataclass(frozen=True)
class Evaluation:
    """An evaluation holds the basic figures of one tokenizer on one text."""

    documents: int
    bytes: int
    """The size of the original text in UTF-8."""
    words: int
    """The number of words that whitespace separates."""
    tokens: int
    unknown: int
    """The number of unknown tokens. They lose text, which flatters the other figures."""
    bytes_per_token: float | None
    """The bytes for each token, or None if there are no tokens."""
    tokens_per_word: float | None
    """The tokens for each word, or None for text that is mostly in a script without spaces."""
    lossy: bool
    """Whether so much text is lost that the figures mislead."""
    exact: bool
    """Whether decoding gives the text back unchanged."""

    @property
    def flag(self) -> str:
        """The sign that goes with every figure of cost."""
        return LOSSY if self.lossy else "" if self.exact else INEXACT

    @classmethod
    def of(cls, totals: TextTotals, tokens: int, unknown: int, flag: str) -> "Evaluation":
        """Work out the ratios from counts. Unknown tokens may make `flag` graver."""
        flag = max(flag, flag_of_loss(unknown / max(tokens, 1)))
        return cls(
            documents=totals.documents,
            bytes=totals.bytes,
            words=totals.words,
            tokens=tokens,
            unknown=unknown,
            bytes_per_token=totals.bytes / tokens if tokens else None,
            tokens_per_word=tokens / totals.words if totals.has_spaces else None,
            lossy=flag == LOSSY,
            exact=not flag,
        )


def unknown_in(tokenizer: Tokenizer, usage: Int64s) -> int:
    """Return the number of unknown tokens, given how often each id occurs."""
    unknown_id = tokenizer.vocabulary.unknown_id
    return 0 if unknown_id is None else int(usage[unknown_id])


def evaluate(
    tokenizer: Tokenizer, corpus: Iterable[Block], *, threads: int | None = None
) -> Job[Evaluation]:
    """Count a corpus's tokens, and judge on a sample whether decoding gives the text back."""
    counts, totals, sample = yield from tokenizer.engine.usage(corpus, threads)
    unknown = unknown_in(tokenizer, counts)
    flag = flag_on_sample(tokenizer.engine, sample, unknown > 0)
    return Evaluation.of(totals, int(counts.sum()), unknown, flag)
