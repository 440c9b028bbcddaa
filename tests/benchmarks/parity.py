"""Train parity-aware BPE beside the tokenizers library's, and compare their Gini coefficients.

    python -m tests.benchmarks.parity FLORES [--vocab-size N] [--runs N]

FLORES has the folders dev and devtest. Training is on dev with English ten times, the development
text is dev as it is, and the coefficient is measured on devtest.
"""

import argparse
import statistics
import time
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

import workbench
from tests.support import lines_of
from workbench.analysis.languages.tax import gini
from workbench.text.splits import pattern_for

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("flores", type=Path)
parser.add_argument("--vocab-size", type=int, default=8000)
parser.add_argument("--runs", type=int, default=3)
options = parser.parse_args()
dev, devtest = options.flores / "dev", options.flores / "devtest"
weights = {path: 10 if path.stem == "eng_Latn" else 1 for path in sorted(dev.iterdir())}


def ours(parity=dev):
    tokenizer = workbench.train(
        weights,
        vocab_size=options.vocab_size,
        parity=parity,
        document="line",
        min_frequency=1,
        progress=False,
    )
    return lambda lines: workbench.evaluate(tokenizer, texts=lines, progress=False).tokens


def theirs():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(pattern_for("default")), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    trainers.ParityBpeTrainer(
        num_merges=options.vocab_size - 256,
        variant="base",
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    ).train_from_iterator(
        tokenizer,
        train_iterators=[[f"{it}\n" for it in lines_of(p)] * n for p, n in weights.items()],
        dev_iterators=[lines_of(path) for path in weights],
    )
    return lambda lines: sum(map(len, tokenizer.encode_batch_fast(lines)))


def gini_of(count):
    return gini([count(lines_of(devtest / path.name)) for path in weights])


plain = gini_of(ours(parity=None))
print(f"{len(weights)} languages. Plain BPE: Gini {plain:.4f}")
seconds, results = {ours: [], theirs: []}, {}
for _ in range(options.runs):
    for side in seconds:
        started = time.perf_counter()
        results[side] = side()
        seconds[side].append(time.perf_counter() - started)
for side, name in ((ours, "Ours"), (theirs, "ParityBpeTrainer")):
    fair, median = gini_of(results[side]), statistics.median(seconds[side])
    print(f"{name}: Gini {fair:.4f} ({1 - fair / plain:.1%} lower) in {median:.2f} s")
print(
    f"Ours is {statistics.median(seconds[theirs]) / statistics.median(seconds[ours]):.0f}× as fast"
)
