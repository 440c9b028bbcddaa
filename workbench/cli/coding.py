"""`encode`, `decode` and `evaluate`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli import options, output
from workbench.cli.importing import load_tokenizer, with_statement_options
from workbench.cli.reading import with_reading_options
from workbench.corpus.reading import Reading
from workbench.errors import WorkbenchError
from workbench.jobs import Job, Progress
from workbench.progress_bar import finish_with_bar
from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block

if TYPE_CHECKING:
    from workbench.formats.source import Statement

InputFile = Annotated[Path | None, Argument(metavar="[FILE]", help="Default: standard input.")]


@with_statement_options
def encode(
    source: options.TokenizerArgument,
    path: InputFile = None,
    pieces: Annotated[bool, Option("--pieces", help="Print the tokens, not their ids.")] = False,
    specials_as_text: Annotated[
        bool, Option("--specials-as-text", help="Read special tokens as ordinary text.")
    ] = False,
    dropout: Annotated[
        float | None, Option(metavar="P", help="BPE: skip each merge with this probability.")
    ] = None,
    longest_match: Annotated[
        bool, Option("--longest-match", help="BPE: take the longest token, and do not merge.")
    ] = False,
    alpha: Annotated[
        float | None,
        Option(metavar="A", help="Unigram: draw a split; 0 is any alike, 1 is by probability."),
    ] = None,
    nbest: Annotated[
        int | None, Option(metavar="N", help="Unigram: list the best splits with probabilities.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", min=0, help="Makes draws repeat.")] = None,
    encoding: options.TextEncoding = "utf-8",
    project: options.SourceProject = None,
    *,
    statement: "Statement",
) -> None:
    """Print a JSON array of ids for each line, without its line end."""
    from numpy.random import default_rng

    from workbench.models.corpus_encoding import BatchEncoder
    from workbench.text.batches import Batch

    tokenizer = load_tokenizer(source, project, statement)
    is_varied = dropout is not None or longest_match or alpha is not None
    if nbest is not None and is_varied:
        raise WorkbenchError("--nbest lists the best splits, so it takes no other way to split.")
    encoder = BatchEncoder(tokenizer, specials_as_text=specials_as_text)
    field = "pieces" if pieces else "ids"
    encode_line = partial(
        tokenizer.encode,
        specials_as_text=specials_as_text,
        dropout=dropout,
        longest_match=longest_match,
        alpha=alpha,
        seed=default_rng(seed),
    )

    def results(data: bytes) -> Iterator[object]:
        if nbest is None and not is_varied and not (pieces and tokenizer.alphabet.spells_unknown):
            ids = encoder.encode(Batch(data, 0, None, None))
            tokens = tokenizer.pieces(ids.values) if pieces else ids.values.tolist()
            yield from (tokens[start:end] for start, end in pairwise(ids.bounds.tolist()))
            return
        for line in map(bytes.decode, data.split(DOCUMENT_END)[:-1]):
            if nbest is None:
                yield getattr(encode_line(line), field)
            else:
                splits = tokenizer.nbest(line, nbest, specials_as_text=specials_as_text)
                yield [{field: getattr(split, field), "probability": p} for split, p in splits]

    def job() -> Job[None]:
        for data, fraction, _ in _whole_lines(path, encoding):
            for result in results(data):
                print(json.dumps(result, ensure_ascii=False))
            sys.stdout.flush()
            yield Progress("Encoding", fraction)

    _finish_filter(job(), path)


@with_statement_options
def decode(
    source: options.TokenizerArgument,
    path: InputFile = None,
    project: options.SourceProject = None,
    *,
    statement: "Statement",
) -> None:
    """Print a line of text for each JSON array of ids."""
    tokenizer = load_tokenizer(source, project, statement)

    def job() -> Job[None]:
        number = 0
        for data, fraction, _ in _whole_lines(path, "utf-8"):
            for line in data.split(DOCUMENT_END)[:-1]:
                number += 1
                try:
                    if line.strip():
                        print(tokenizer.decode(_parse_ids(line)))
                except WorkbenchError as error:
                    raise WorkbenchError(f"Line {number:,}: {error}") from error
            sys.stdout.flush()
            yield Progress("Decoding", fraction)

    _finish_filter(job(), path)


@with_statement_options
@with_reading_options
def evaluate(
    source: options.TokenizerArgument,
    paths: options.FilesArgument,
    project: options.SourceProject = None,
    metrics: Annotated[
        bool, Option("--metrics", help="Add every other metric, which takes longer.")
    ] = False,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
    *,
    reading: Reading,
    statement: "Statement",
) -> None:
    """Count the tokens that a corpus takes."""
    from workbench.analysis import evaluation
    from workbench.analysis.metrics import FLAGS, measure_all
    from workbench.corpus.sources import Files

    files = Files(paths, reading)
    tokenizer = load_tokenizer(source, project, statement)
    result: evaluation.Evaluation
    if metrics:
        result = finish_with_bar(measure_all(tokenizer, files))
        if result.flag:
            output.remark(f"Warning: {FLAGS[result.flag]}")
    else:
        result = finish_with_bar(evaluation.evaluate(tokenizer, files, threads=threads))
        if result.unknown:
            output.remark("Warning: Unknown tokens lose text, which flatters the figures.")
    output.remark_on_reading(files)
    output.print_figures(asdict(result), as_json=as_json)


def _parse_ids(line: bytes) -> list[int]:
    try:
        ids = json.loads(line)
    except (ValueError, RecursionError):
        ids = None
    if not isinstance(ids, list):
        raise WorkbenchError("expected a JSON array of ids, such as [39, 72].")
    return ids


def _finish_filter(job: Job[None], path: Path | None) -> None:
    # A bar would get in the way of typing, and of results that go to the same terminal.
    finish_with_bar(job, show=path is not None and not sys.stdout.isatty())


def _whole_lines(path: Path | None, encoding: str) -> Iterator[Block]:
    """Blocks of whole lines without their line ends, each as soon as it has been read."""
    from workbench.corpus import decoding, documents, sources

    if path is None or str(path) == "-":
        decoding.check_encoding(encoding)
        chunks = iter(partial(sys.stdin.buffer.read1, BLOCK_BYTES), b"")  # type: ignore[union-attr]
        text = map(str.encode, decoding.decode(chunks, encoding, "The input"))
        blocks: Iterator[Block] = map(Block, documents.mark_documents(text, "line"))
    else:
        blocks = sources.Files(path, Reading("line", encoding, file_type="text")).parts()
    waiting = bytearray()
    for data, fraction, _ in blocks:
        lines, end, rest = data.replace(b"\n", b"").rpartition(DOCUMENT_END)
        if end:
            yield Block(b"".join([waiting, lines, end]), fraction)
            waiting.clear()
        waiting += rest
