"""Loading every kernel ahead of need, by doing a little of each kind of work."""

from workbench.analysis.segmentation import segment
from workbench.corpus.sources import blocks_of
from workbench.corpus.statistics import measure
from workbench.jobs import Job
from workbench.training.choices import ALGORITHMS
from workbench.training.settings import Settings
from workbench.training.trainer import train


def warm_up() -> Job[None]:
    # First, because importing a corpus needs nothing else.
    yield from measure(blocks_of(["to be"]))
    for name, algorithm in ALGORITHMS.items():
        size = algorithm.fixed_tokens + 4
        settings = Settings.from_options(algorithm=name, vocab_size=size, held_out=1e-9)
        tokenizer = yield from train(blocks_of(["to be or not to be"]), settings)
        segment(tokenizer, "to be")
