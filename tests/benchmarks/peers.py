"""Train and encode beside the peers, taking turns, and print medians, ratios and peak memory.

    python -m tests.benchmarks.peers CORPUS... [--runs 3] [--only unigram] [--gigabyte]

Each run is a process of its own. Its time is from an unpacked file to the result, on every core,
without imports and kernel loading. The peers come with the extra `benchmark`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from xopen import xopen

ROOT = Path(__file__).parents[2]
TOKENIZERS_1 = os.environ.get("WORKBENCH_TOKENIZERS_1", ROOT / ".venv/tokenizers-1/bin/python")
HELD_OUT_EVERY = 20
HEADING = (
    "| Work | Ours, s | Peer | Peer's, s | Times as fast | Ours, MB | Peer's, MB | Our process, s "
    "| Result |\n" + "|---" * 9 + "|"
)


class Contestant(NamedTuple):
    label: str
    function: str
    arguments: dict
    python: object = sys.executable

    def run(self, **environment):
        request = json.dumps([self.function, self.arguments])
        started = time.time()
        output = subprocess.run(
            [self.python, "-W", "ignore", "-m", "tests.benchmarks.contestants", request],
            cwd=ROOT,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        figures = json.loads(output.splitlines()[-1])
        return figures | {"process": figures["ended"] - started}


def contests(folder, size):
    """By name: ours, and the peers."""
    whole = {"corpus": str(folder / "corpus"), "size": size}
    most = {"corpus": str(folder / "most"), "size": size}
    encoding = {"corpus": whole["corpus"], "folder": str(folder / "tokenizer")}

    def ours(label, arguments=whole, **options):
        return Contestant(label, "our_training", arguments | options)

    def sentencepiece(arguments, kind):
        return Contestant(
            "sentencepiece", "sentencepiece_training", arguments | {"model_type": kind}
        )

    splits = [
        ours(f"`byte-bpe`, `{it}`", split=it) for it in ("gpt2", "default", "cl100k", "o200k")
    ]
    scores = ("ratio", "likelihood", "frequency")

    def published(label, name):
        arguments = {"corpus": whole["corpus"], "name": name}
        return (
            [Contestant(f"Encoding with {label}", "our_published_encoding", arguments)],
            [Contestant("tokenizers 0.23", "tokenizers_encoding", arguments)],
        )

    return {
        "byte-bpe": (splits[:1], [Contestant("gigabpe", "gigabpe_training", whole)]),
        "splits": (splits[1:], [splits[0]._replace(label="our `gpt2`")]),
        "sentencepiece-bpe": (
            [ours("`sentencepiece-bpe`", algorithm="sentencepiece-bpe")],
            [sentencepiece(whole, "bpe")],
        ),
        "wordpiece": (
            [ours(f"`wordpiece`, `{it}`", algorithm="wordpiece", score=it) for it in scores],
            [Contestant("tokenizers 0.23", "tokenizers_wordpiece", whole)],
        ),
        "unigram": (
            [ours("`unigram`", most, algorithm="unigram")],
            [sentencepiece(most, "unigram")],
        ),
        "encoding": (
            [Contestant("Encoding", "our_encoding", encoding)],
            [
                Contestant("tiktoken", "tiktoken_encoding", encoding),
                Contestant("tiktoken, joined", "tiktoken_encoding", encoding | {"joined": True}),
                Contestant("gigatoken", "gigatoken_encoding", encoding),
                Contestant("tokenizers 1.0", "tokenizers_1_encoding", encoding, TOKENIZERS_1),
            ],
        ),
        "bert": published("BERT", "google-bert/bert-base-uncased"),
        "xlm-r": published("XLM-R", "FacebookAI/xlm-roberta-base"),
        "smollm2": published("SmolLM2", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    }


def unpack(corpus, folder):
    """The corpus; and for Unigram, which is judged by its tokens, a held-out part and the rest."""
    with (
        xopen(corpus, "rb") as lines,
        (folder / "corpus").open("wb") as whole,
        (folder / "most").open("wb") as most,
        (folder / "most.held-out").open("wb") as held_out,
    ):
        for number, line in enumerate(lines, start=1):
            whole.write(line)
            (most if number % HELD_OUT_EVERY else held_out).write(line)


def export_tokenizer(folder, size):
    """In other processes, because a child's peak memory starts from its parent's."""
    for command in (
        f"train corpus --split gpt2 --vocab-size {size} -o tokenizer",
        "export tokenizer --format tiktoken -o tokenizer/ranks.tiktoken",
    ):
        words = [sys.executable, "-m", "workbench", *command.split()]
        subprocess.run(words, cwd=folder, stdout=subprocess.DEVNULL, check=True)


def medians(contestants, runs):
    turns = [[contestant.run() for contestant in contestants] for _ in range(runs)]
    figures = ("seconds", "megabytes", "process")
    return [
        own[0] | {name: median(run[name] for run in own) for name in figures}
        for own in zip(*turns, strict=True)
    ]


def verdict(ours, theirs):
    if isinstance(theirs, int):
        return f"{ours / theirs - 1:+.2%} tokens"
    return "" if theirs is None else "the same" if ours == theirs else "differs"


def compete(own, peers, runs):
    results = medians([*own, *peers], runs)
    for contestant, ours in zip(own, results, strict=False):
        for peer, theirs in zip(peers, results[len(own) :], strict=True):
            is_rival = peer.function != contestant.function
            cells = [
                *(contestant.label, f"{ours['seconds']:.2f}"),
                *(peer.label, f"{theirs['seconds']:.2f}"),
                f"{theirs['seconds'] / ours['seconds']:.2f}",
                *(f"{ours['megabytes']:,.0f}", f"{theirs['megabytes']:,.0f}"),
                f"{ours['process']:.1f}",
                verdict(ours["result"], theirs["result"]) if is_rival else "",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


def at_scale(folder, contestant, runs):
    """The corpus, then the same repeated to a gigabyte, and then that on a single line."""
    large = folder / "large"
    times = round(10**9 / (folder / "corpus").stat().st_size)
    print("\n| `byte-bpe`, `gpt2`, on | MB | Seconds | Peak memory, MB |\n|---|---|---|---|")
    for name, repeats, line_end in (
        ("The corpus", 1, b"\n"),
        ("It repeated", times, b"\n"),
        ("That on one line", times, b" "),
    ):
        with large.open("wb") as file:
            for _ in range(repeats):
                with (folder / "corpus").open("rb") as lines:
                    file.writelines(line.replace(b"\n", line_end) for line in lines)
        arguments = contestant.arguments | {"corpus": str(large)}
        (it,) = medians([contestant._replace(arguments=arguments)], runs)
        size = large.stat().st_size / 1e6
        print(
            f"| {name} | {size:,.0f} | {it['seconds']:.2f} | {it['megabytes']:,.0f} |", flush=True
        )


def for_a_model(folder, size, runs):
    """Tokenizing the corpus repeated to a gigabyte, beside encoding it; and trimming XLM-R."""
    export_tokenizer(folder, size)
    with (folder / "large").open("wb") as file:
        for _ in range(round(10**9 / (folder / "corpus").stat().st_size)):
            with (folder / "corpus").open("rb") as text:
                shutil.copyfileobj(text, file)
    arguments = {"corpus": str(folder / "large"), "folder": str(folder / "tokenizer")}
    peer = Contestant("our `encode`", "our_encoding_in_memory", arguments)
    compete([Contestant("Tokenizing 1 GB", "our_tokenizing", arguments)], [peer], runs)
    arguments = {
        "corpus": str(folder / "most"),
        "name": "FacebookAI/xlm-roberta-base",
        "size": 8000,
    }
    (it,) = medians([Contestant("", "our_trimming", arguments)], runs)
    print(f"\nTrimming XLM-R to 8,000: {it['seconds']:.1f} s, {it['result']:+.2%} held-out tokens")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--vocab-size", type=int, default=32_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--only", action="append", choices=[*contests(Path(), 0), "first-launch", "model"]
    )
    parser.add_argument("--gigabyte", action="store_true", help="also repeat each corpus to 1 GB")
    options = parser.parse_args()
    for corpus in options.corpora:
        with TemporaryDirectory() as name:
            unpack(corpus, folder := Path(name))
            print(
                f"\n{corpus.name}, {(folder / 'corpus').stat().st_size / 1e6:.1f} MB\n\n{HEADING}"
            )
            listed = contests(folder, options.vocab_size)
            for contest, (own, peers) in listed.items():
                if contest in (options.only or listed):
                    if contest == "encoding":
                        export_tokenizer(folder, options.vocab_size)
                    compete(own, peers, options.runs)
            if "first-launch" in (options.only or ["first-launch"]):
                cold = listed["byte-bpe"][0][0].run(NUMBA_CACHE_DIR=str(folder / "kernels"))
                print(f"\nThe first row's process at first launch: {cold['process']:.1f} s")
            if "model" in (options.only or ()):
                for_a_model(folder, options.vocab_size, options.runs)
            if options.gigabyte:
                at_scale(folder, listed["byte-bpe"][0][0], options.runs)


if __name__ == "__main__":
    main()
