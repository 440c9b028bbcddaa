"""Time the work that lies off the fastest path, each as a ratio to its peer in the same process.

    python -m tests.benchmarks.paths CORPUS [--runs 5] [--only tables]

It takes the first 20 MB of the corpus, with warm kernels. SuperBPE takes 10 and 100 MB, each in a
process of its own.
"""

import argparse
import csv
import json
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import tiktoken
from xopen import xopen

import workbench
from tests.benchmarks.peers import Contestant, medians
from workbench.text.splits import pattern_for

OWN_PATTERN = r" ?\p{Lu}?\p{Ll}+| ?\p{L}+| ?\p{N}{1,2}| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
train = partial(workbench.train, progress=False)


def first_lines(corpus, size):
    with xopen(corpus, "rt", encoding="utf-8", newline="\n") as file:
        return file.readlines(size)


def compare(label, work, peer_label, peer, runs):
    def seconds(function):
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    _, *turns = [(seconds(work), seconds(peer)) for _ in range(runs + 1)]
    ours, theirs = map(median, zip(*turns, strict=True))
    print(
        f"| {label} | {ours:.2f} | {peer_label} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True
    )


def training(folder, lines, runs):
    plain = partial(train, folder / "corpus.txt")
    compare(
        "A pattern of one's own", partial(plain, pattern=OWN_PATTERN), "a named split", plain, runs
    )
    normalized = partial(plain, normalize="nfkc", lowercase=True)
    compare("NFKC and lowercasing", normalized, "neither", plain, runs)


def tables(folder, lines, runs):
    """Each line of the corpus is a row, so the work for each row counts as much as it can."""
    rows = [{"id": number, "text": line} for number, line in enumerate(lines)]
    (folder / "rows.jsonl").write_bytes("".join(f"{json.dumps(it)}\n" for it in rows).encode())
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text"])
        writer.writeheader()
        writer.writerows(rows)
    plain = partial(train, folder / "corpus.txt", document="line")
    for label, name in {"JSON Lines": "rows.jsonl", "CSV": "rows.csv"}.items():
        compare(f"From {label}", partial(train, folder / name), "plain text", plain, runs)


def short_lines(folder, lines, runs):
    """Each run takes a fresh tokenizer through 100,000 lines, so it starts with no word known."""
    trained, texts = (
        train(folder / "corpus.txt", split="gpt2"),
        [*filter(None, map(str.strip, lines))][:100_000],
    )
    tokens = trained.vocabulary.token_bytes(trained.vocabulary.ordinary_ids)
    ranks = {token: rank for rank, token in enumerate(tokens)}
    theirs = tiktoken.Encoding(
        "", pat_str=pattern_for("gpt2"), mergeable_ranks=ranks, special_tokens={}
    )
    ids = [theirs.encode_ordinary(text) for text in texts]
    assert ids == [trained.encode(text).ids for text in texts]

    def encode():
        fresh = workbench.Tokenizer(trained.spec)
        for text in texts:
            _ = fresh.encode(text).ids

    def decode(tokenizer):
        for row in ids:
            tokenizer.decode(row)

    def encode_theirs():
        for text in texts:
            theirs.encode(text)

    compare("`encode` of short lines", encode, "tiktoken", encode_theirs, runs)
    fresh_decode = lambda: decode(workbench.Tokenizer(trained.spec))  # noqa: E731
    compare("`decode` of short lines", fresh_decode, "tiktoken", partial(decode, theirs), runs)


def superwords(corpus, folder, runs):
    print("\n| SuperBPE on MB | Seconds | Peak memory, MB | Fewer tokens |\n|---|---|---|---|")
    for size in (10, 100):
        with xopen(corpus, "rb") as source, (folder / "part").open("wb") as part:
            for _ in range(size):
                part.writelines(source.readlines(10**6))
        (it,) = medians([Contestant("", "our_superwords", {"corpus": str(folder / "part")})], runs)
        print(f"| {size} | {it['seconds']:.1f} | {it['megabytes']:,.0f} | {it['result']:.1%} |")


def main():
    contests = {"training": training, "tables": tables, "lines": short_lines}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", action="append", choices=[*contests, "superwords"])
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        # This comes first, because a child's peak memory starts from its parent's.
        if "superwords" in (options.only or ["superwords"]):
            superwords(options.corpus, folder, min(options.runs, 3))
        lines = first_lines(options.corpus, 20 * 10**6)
        (folder / "corpus.txt").write_bytes("".join(lines).encode())
        print("\n| Work | Seconds | Beside | Seconds | Ratio |\n|---|---|---|---|---|")
        for contest in (it for it in contests if it in (options.only or contests)):
            contests[contest](folder, lines, options.runs)


if __name__ == "__main__":
    main()
