"""The commands `encode` and `decode` turn lines of text into ids, and back."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress, finish_with_bar
from workbench.cli import options, output
from workbench.cli.options import flag, load_tokenizer, switch
from workbench.corpus.reading import Reading

if TYPE_CHECKING:
    from workbench.text.blocks import Block

_ALPHA = (
    "Unigram: draw a random split. 0 makes all equally likely, and 1 follows their probabilities."
)
InputFile = Annotated[Path | None, Argument(metavar="[FILE]", help="Default: standard input.")]


def encode(
    source: options.TokenizerArgument,
    reading: options.TableFlags,
    stated: options.StatedFlags,
    path: InputFile = None,
    pieces: bool = switch("--pieces", "Print the tokens, not their ids."),
    specials_as_text: bool = switch("--specials-as-text", "Read special tokens as ordinary text."),
    add_special: bool = switch("--add-special-tokens", "Add the template's tokens, such as [CLS]."),
    pair: Path | None = flag("--pair", "FILE", "Encode each line with the same line of this file."),
    type_ids: bool = switch("--type-ids", "Print each token's type id, not its id."),
    stages: bool = switch("--stages", "Print each line after each stage, as a JSON object."),
    dropout: float | None = flag("--dropout", "P", "BPE: skip each merge with this probability."),
    longest: bool = switch("--longest-match", "BPE: take the longest token, and do not merge."),
    alpha: float | None = flag("--alpha", "A", _ALPHA),
    nbest: int | None = flag("--nbest", "N", "Unigram: list the best splits with probabilities."),
    seed: int | None = flag("--seed", "N", "The seed of the random draws.", min=0),
    project: Path | None = options.SOURCE_PROJECT,
) -> None:
    """Print a JSON array of ids for each line, without its line end, or each row of a table."""
    from numpy.random import default_rng

    from workbench.text.batches import Batch
    from workbench.text.blocks import DOCUMENT_END

    tokenizer = load_tokenizer(source, project, stated)
    is_varied = dropout is not None or longest or alpha is not None
    is_whole = add_special or type_ids or pair is not None
    if nbest is not None and (is_varied or is_whole):
        raise WorkbenchError("--nbest lists the best splits, so it takes no other way to split.")
    if stages and (nbest is not None or is_varied or is_whole or specials_as_text):
        raise WorkbenchError("--stages shows the usual way to encode, so it takes no other.")
    seconds: Iterator[Any] = _lines(pair, reading) if pair else repeat(None)
    encoder = tokenizer.engine.batch_encoder(specials_as_text=specials_as_text)
    field = "type_ids" if type_ids else "pieces" if pieces else "ids"
    encode_line = partial(
        tokenizer.encode,
        specials_as_text=specials_as_text,
        dropout=dropout,
        longest_match=longest,
        alpha=alpha,
        seed=default_rng(seed),
        add_special_tokens=add_special,
    )

    def results(data: bytes) -> Iterator[object]:
        needs_text = stages or (pieces and tokenizer.engine.spells_unknown)
        if nbest is None and not (is_varied or is_whole or needs_text):
            ids = encoder(Batch(data))
            tokens = tokenizer.pieces(ids.values) if pieces else ids.values.tolist()
            yield from (tokens[start:end] for start, end in pairwise(ids.bounds.tolist()))
            return
        for line in map(bytes.decode, data.split(DOCUMENT_END)[:-1]):
            if stages:
                yield tokenizer.stages(line)._asdict()
            elif (second := next(seconds, ...)) is ...:
                raise WorkbenchError(
                    f"{pair} has fewer lines than the text that it is paired with."
                )
            elif nbest is None:
                yield getattr(encode_line(line, pair=second), field)
            else:
                splits = tokenizer.nbest(line, nbest, specials_as_text=specials_as_text)
                yield [{field: getattr(split, field), "probability": p} for split, p in splits]

    def job() -> Job[None]:
        for data, fraction, _ in _rows(path, reading):
            for result in results(data):
                print(json.dumps(result, ensure_ascii=False))
            sys.stdout.flush()
            yield Progress("Encoding", fraction)
        if next(seconds, None) is not None:
            raise WorkbenchError(f"{pair} has more lines than the text that it is paired with.")

    _finish_filter(job(), path)


def decode(
    source: options.TokenizerArgument,
    stated: options.StatedFlags,
    path: InputFile = None,
    project: Path | None = options.SOURCE_PROJECT,
    as_json: bool = switch("--json", "Print each text as a JSON string."),
) -> None:
    """Print a line of text for each JSON array of ids."""
    from workbench.text.blocks import DOCUMENT_END

    tokenizer = load_tokenizer(source, project, stated)

    def job() -> Job[None]:
        number = quoted = 0
        for data, fraction, _ in _rows(path, Reading(file_type="text")):
            for line in data.split(DOCUMENT_END)[:-1]:
                number += 1
                if not line.strip():
                    continue
                try:
                    text = tokenizer.decode(_parse_ids(line))
                except WorkbenchError as error:
                    raise WorkbenchError(f"Line {number:,}: {error}") from error
                # A line break would put the lines out of step with the arrays.
                is_json = as_json or "\n" in text
                print(json.dumps(text, ensure_ascii=False) if is_json else text)
                quoted += is_json and not as_json
            sys.stdout.flush()
            yield Progress("Decoding", fraction)
        if quoted:
            output.remark(
                f"Texts with line breaks ({quoted:,}) are printed as JSON strings. --json prints "
                "all texts so."
            )

    _finish_filter(job(), path)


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


def _lines(path: Path, reading: Reading) -> Iterator[str]:
    from workbench.text.blocks import DOCUMENT_END

    for block in _rows(path, reading):
        yield from map(bytes.decode, block.data.split(DOCUMENT_END)[:-1])


def _rows(path: Path | None, reading: Reading) -> Iterator["Block"]:
    """Yield blocks of cells, or of whole lines without their ends, as soon as they are read."""
    from workbench.corpus import contents, decoding, sources
    from workbench.text.blocks import BLOCK_BYTES, DOCUMENT_END, Block

    files = sources.Files(path or "-", replace(reading, as_sentences=True, keeps_empty=True))
    blocks = files.parts()
    is_table = reading.columns or reading.file_type not in (None, "text")
    # Telling a file's type would wait for more than a typed line.
    if files.paths == [sources.STANDARD_INPUT] and not is_table:
        chunks = iter(partial(sys.stdin.buffer.read1, BLOCK_BYTES), b"")  # type: ignore[union-attr]
        text = map(str.encode, decoding.decode(chunks, reading.encoding, "The input"))
        blocks = map(Block, contents.mark_documents(text, "sentence"))
    waiting = bytearray()
    for data, fraction, _ in blocks:
        rows, end, rest = data.rpartition(DOCUMENT_END)
        if end:
            yield Block(b"".join([waiting, rows, end]), fraction)
            waiting.clear()
        waiting += rest
    output.remark_on_reading(files)
