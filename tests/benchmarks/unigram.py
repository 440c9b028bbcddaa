"""Count held-out tokens under our Unigram and under SentencePiece's.

    python -m tests.benchmarks.unigram CORPUS --vocab-size N [--lines-with REGEX]

Both train on the lines that are not empty, without the last tenth, which is then encoded.
"""

import argparse

import regex
from xopen import xopen

from tests.reference.peers import held_out_unigram_tokens

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("corpus")
parser.add_argument("--vocab-size", type=int, default=32_000)
parser.add_argument("--lines-with", type=regex.compile, default=".")
options = parser.parse_args()
with xopen(options.corpus, "rt", encoding="utf-8") as file:
    lines = [line.rstrip("\n") for line in file if options.lines_with.search(line)]
ours, theirs = held_out_unigram_tokens(lines, options.vocab_size)
megabytes = sum(len(line.encode()) for line in lines) / 1e6
print(f"{megabytes:.1f} MB: {ours:,} tokens, SentencePiece {theirs:,} ({ours / theirs - 1:+.2%})")
