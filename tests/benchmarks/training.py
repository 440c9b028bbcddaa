"""Time training beside Hugging Face's `BpeTrainer`, and check that the merges are equal.

    python -m tests.benchmarks.training CORPUS... [--runs 3]

Each run goes from an unpacked file to the vocabulary, with imports and kernels loaded.
"""

import argparse
import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from xopen import xopen

import workbench
from tests.reference import peers
from workbench.analysis.warm_up import warm_up
from workbench.jobs import finish


def timed(work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - started


def compare(path, size, runs):
    """The median seconds of each side, which take turns, and whether their merges are equal."""
    our_seconds, their_seconds = [], []
    for _ in range(runs):
        ours, seconds = timed(workbench.train, path, vocab_size=size, split="gpt2", progress=False)
        our_seconds.append(seconds)
        theirs, seconds = timed(peers.train_huggingface, path, size)
        their_seconds.append(seconds)
    is_equal = ours.merges == peers.huggingface_merges(theirs)
    return median(our_seconds), median(their_seconds), is_equal


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--vocab-size", type=int, default=32_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    finish(warm_up())
    print("| Corpus | MB | Ours, s | `BpeTrainer`, s | Ratio | Merges |\n|---|---|---|---|---|---|")
    for corpus in options.corpora:
        with TemporaryDirectory() as folder:
            path = Path(folder, "corpus.txt")
            with xopen(corpus, "rb") as packed, path.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            ours, theirs, is_equal = compare(path, options.vocab_size, options.runs)
            print(
                f"| {corpus.name} | {path.stat().st_size / 1e6:.1f} | {ours:.2f} | {theirs:.1f} "
                f"| {theirs / ours:.1f} | {'equal' if is_equal else 'DIFFERENT'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
