"""The public functions share these ways of reading their arguments, and of warning."""

import inspect
import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import finish_with_bar
from workbench.corpus.reading import Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files, StrPath, blocks_of
from workbench.families.options import Option, OptionError
from workbench.project.compare_request import Given
from workbench.project.lookup import Text, tokenizer_named
from workbench.project.planning import paths_in
from workbench.text.blocks import Block, check_weight
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.inputs import Inputs
from workbench.training.options import (
    options_of,
    reading_from,
)

Paths = StrPath | Iterable[StrPath]
Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(rows: Mapping[str, Option]) -> Callable[[Function], Function]:
    """List the rows in a function's signature in place of its `**` parameter, and refuse others."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        added = [inspect.Parameter(name, rest.KEYWORD_ONLY, default=None) for name in rows]
        signature = signature.replace(parameters=own + added)

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            for name in options.keys() - signature.parameters.keys():
                raise OptionError(name, f"There is no option “{name}”.")
            return function(*arguments, **options)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast("Function", checked)

    return decorate


def require_tokenizer(tokenizer: object) -> None:
    """Refuse a first argument that is no tokenizer."""
    require_type("first argument", tokenizer, Tokenizer, "workbench.load gives one from its files.")


def with_name(given: Given, progress: bool) -> tuple[Tokenizer, str]:
    """Return the tokenizer that is given or named, and a name for it."""
    if not isinstance(given, str | os.PathLike):
        require_tokenizer(given)
    tokenizer, _, name = finish_with_bar(tokenizer_named(given, None), show=progress)
    return tokenizer, name


def text_of(files: Paths | None, texts: Iterable[str] | None, reading: Reading) -> Text | None:
    """Return files or texts as a text that can be read again, or None if there are neither."""
    if files is None and texts is None:
        return None
    sources, in_memory = sources_of(files, texts, reading)
    named = (replace(it, name=Files(it.files, reading).name) if it.files else it for it in sources)
    return Text([*named], texts=in_memory)


def reading_of(options: Mapping[str, Any], *, has_files: bool) -> Reading:
    """Return the reading options, and refuse those that are only for files if there are none."""
    reading = reading_from(options)
    for name in () if has_files else options_of(reading).keys() - {"sample", "seed"}:
        raise OptionError(name, f"Each of the texts is one document as it is, so omit “{name}”.")
    return reading


def sources_of(
    files: Paths | None, texts: Iterable[str] | None, reading: Reading
) -> tuple[list[Source], dict[str, Iterable[Block]]]:
    """Return the sources that the arguments name, and the blocks of those that are in memory."""
    if files is None and texts is not None:
        return [Source("texts")], {"texts": text_blocks(texts, reading)}
    if files is None or texts is not None:
        raise WorkbenchError("Give either files or texts.")
    weighted = files.items() if isinstance(files, Mapping) and files else [(files, 1)]
    return [
        Source(files=paths_in(paths), reading=reading, weight=check_weight(weight))
        for paths, weight in weighted
    ], {}


def text_blocks(texts: Iterable[str], reading: Reading) -> Iterator[Block]:
    """Return documents in memory as blocks, or a sample of them."""
    # Going through a table gives the names of its columns.
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise WorkbenchError(
            f"The texts are a {type(texts).__name__}. Give the documents themselves, such as "
            'texts["text"].'
        )
    blocks = blocks_of([texts] if isinstance(texts, str) else texts)
    sampling = Sampling.from_options(reading.sample, reading.seed)
    return sampling.draw(blocks) if sampling else blocks


def corpus_of(
    files: Paths | None, texts: Iterable[str] | None, reading: Reading
) -> Iterator[Block]:
    """Yield the blocks of files or texts once, and then warn of any text that was lost."""
    sources, in_memory = sources_of(files, texts, reading)
    inputs = Inputs(in_memory)
    yield from inputs.read(sources, hashes=False)
    warn(*losses(inputs))


def losses(inputs: Inputs) -> Iterator[str]:
    """Log how all files were read, and yield the reports of those that lost text."""
    for files in inputs.files.values():
        logging.getLogger("workbench").info("%s", files.report)
        if files.report.has_losses:
            yield str(files.report)


def warn(*messages: str | None) -> None:
    """Warn the caller of a public function of each message that there is."""
    # The levels above are the public function and the check of its keywords.
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=4)
