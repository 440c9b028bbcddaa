"""Warming up loads the kernels ahead of need, by doing a little of each kind of work."""

from collections.abc import Iterable

import numpy as np

from workbench.analysis.corpus.profile import analyse
from workbench.analysis.metrics.catalogue import measure_all
from workbench.analysis.metrics.curves import with_curve
from workbench.analysis.metrics.segmentation import segment
from workbench.base.jobs import Job, Progress, finish
from workbench.corpus.languages import language_name
from workbench.corpus.sources import blocks_of
from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.text.added import AddedText
from workbench.text.counting.count import count_words
from workbench.text.pipeline import Pipeline
from workbench.text.ragged import Ragged
from workbench.text.splitters import Digits
from workbench.text.totals import Meter
from workbench.training.run import train

_TEXT = "to be or not to be, that is the question that there is"
_VARIATIONS = {"longest_match": True, "alpha": 1.0, "nbest": 2}


def warm_up(algorithms: Iterable[str] = ALGORITHMS) -> Job[None]:
    """Train, encode and measure with each algorithm on one sentence."""
    # First, because importing a corpus needs nothing else.
    Meter().add(_TEXT.encode())
    yield from analyse(blocks_of([_TEXT]))
    language_name("en")
    Ragged(np.frombuffer(b"read-only", np.uint8), np.arange(2)).take(np.arange(1))
    Pipeline(splitters=(Digits(True),), added=(AddedText("be"),)).run(_TEXT.encode())
    for name in algorithms:
        settings = Settings.from_options(algorithm=name, vocab_size=292, held_out=1e-9)
        tokenizer = yield from train(blocks_of([_TEXT] * 2), settings, threads=2)
        segment(tokenizer, _TEXT)
        # A long text takes other kernels than a short one.
        long_text = blocks_of([_TEXT.replace(" ", "") * 7000])
        yield from tokenizer.engine.encode_corpus(long_text, specials_as_text=False, threads=1)
        yield from measure_all(tokenizer, blocks_of([_TEXT]))
        table = yield from count_words(blocks_of([_TEXT]), tokenizer.spec.pipeline, threads=1)
        yield from with_curve(tokenizer, table)
        for variation in _VARIATIONS.keys() & set(tokenizer.spec.model.variations):
            yield Progress("Encoding")
            segment(tokenizer, _TEXT, {variation: _VARIATIONS[variation]})


if __name__ == "__main__":
    finish(warm_up())
