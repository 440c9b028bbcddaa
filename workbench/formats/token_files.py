"""Writing a corpus's ids to .npy or raw .bin files, as it is read."""

import glob
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from workbench.base.errors import (
    WorkbenchError,
    file_errors,
    require_no_project,
    require_replaceable,
)
from workbench.base.jobs import Job, Progress
from workbench.base.staging import move_into_place, staging_in
from workbench.editing.naming import ids_named
from workbench.formats.targets import WouldOverwriteError, nearest_existing
from workbench.text.blocks import Block
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.options import TOKENIZE_OPTIONS

SUFFIXES = (".npy", ".bin")
MOST_SHARDS = 100_000


@dataclass(frozen=True)
class TokenFiles:
    """What `tokenize` wrote."""

    documents: int
    tokens: int
    """The number of ids in all the files, with the end tokens."""
    dtype: str
    files: tuple[Path, ...]
    index: Path
    """A NumPy file of int64, with the place of each document's first id among all the ids."""
    end_token: str | None
    warnings: tuple[str, ...]
    """What the user should know before training on the files."""


class _Shards:
    """Appends ids to numbered files in a folder, and starts the next when one is full."""

    def __init__(
        self, stem: Path, dtype: np.dtype[Any], size: int | None, has_header: bool
    ) -> None:
        self._stem, self._dtype, self._size, self._has_header = stem, dtype, size, has_header
        self.paths: list[Path] = []
        self._file: BinaryIO = self._next()

    def write(self, values: NDArray[Any]) -> None:
        while len(values):
            if self._count == self._size:
                self.close()
                self._file = self._next()
            room = self._size - self._count if self._size else len(values)
            some, values = values[:room].astype(self._dtype, copy=False), values[room:]
            self._file.write(some.data)
            self._count += len(some)

    def close(self) -> None:
        with self._file as file:
            file.seek(0)
            self._write_header(file)

    def _next(self) -> BinaryIO:
        if len(self.paths) == MOST_SHARDS:
            raise WorkbenchError(f"That makes over {MOST_SHARDS:,} shards. Choose larger ones.")
        self.paths.append(self._stem.with_suffix(f".{len(self.paths)}.part"))
        self._count, file = 0, self.paths[-1].open("wb")
        self._write_header(file)
        return file

    def _write_header(self, file: BinaryIO) -> None:
        # NumPy leaves room in a header for the length to grow.
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": (self._count,)}
        if self._has_header:
            np.lib.format.write_array_header_1_0(file, header)


def tokenize(
    tokenizer: Tokenizer,
    corpus: Iterable[Block],
    path: Path,
    *,
    end_token: str | None = None,
    shard_tokens: int | None = None,
    match_specials: bool = False,
    overwrite: bool = False,
    threads: int | None = None,
    inputs: Sequence[Path] = (),
) -> Job[TokenFiles]:
    """Write each document's ids and an end token. The files get their names only at the end.

    The end token is by default the tokenizer's, and an empty text stands for none.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise WorkbenchError(f"The name {path.name} must end in {' or '.join(SUFFIXES)}.")
    shard_tokens = TOKENIZE_OPTIONS["shard_tokens"].check(shard_tokens)
    lacks_end = end_token is None and tokenizer.spec.roles.end is None
    end_token = tokenizer.spec.roles.end if end_token is None else end_token or None
    end_ids = ids_named(tokenizer.vocabulary, [end_token]) if end_token else []
    dtype, index = (
        np.min_scalar_type(tokenizer.vocab_size - 1).newbyteorder("<"),
        Path(f"{path}.index"),
    )
    tokens = documents = unknown = start = 0
    with file_errors("write", path), ExitStack() as staged:
        _earlier_files(path, index, [*inputs, *tokenizer.source_files], overwrite)
        staging = staged.enter_context(staging_in(nearest_existing(path.parent)))
        ids = _Shards(staging / "ids", dtype, shard_tokens, path.suffix.lower() == ".npy")
        with (
            closing(ids),
            closing(starts := _Shards(staging / "index", np.dtype("<i8"), None, True)),
        ):
            how: dict[str, Any] = {"specials_as_text": not match_specials, "threads": threads}
            for encoded, fraction in staged.enter_context(
                closing(tokenizer.engine.encode_batches(corpus, **how))
            ):
                values, ends = encoded.values.astype(dtype), encoded.bounds[1:]
                if tokenizer.vocabulary.unknown_id is not None:
                    unknown += int(np.count_nonzero(values == tokenizer.vocabulary.unknown_id))
                if end_ids:
                    values, ends = (
                        np.insert(values, ends, end_ids[0]),
                        ends + 1 + np.arange(len(ends)),
                    )
                ids.write(values)
                found = np.append(start, tokens + ends)
                starts.write(found[:-1])
                tokens, documents, start = (
                    tokens + len(values),
                    documents + len(ends),
                    int(found[-1]),
                )
                yield Progress("Tokenizing", fraction)
        numbered = (path.with_stem(f"{path.stem}-{at:05}") for at in range(len(ids.paths)))
        files = tuple(numbered) if shard_tokens else (path,)
        # The index goes first and comes last, so that no mix of two runs has one.
        for old in _earlier_files(path, index, inputs, overwrite):
            old.unlink()
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, target in zip([*ids.paths, *starts.paths], [*files, index], strict=True):
            move_into_place(file, target)
    warnings = (f"{unknown:,} of the tokens are unknown ones, whose text is lost.",) * bool(unknown)
    warnings += (
        "The tokenizer has no end token, so only the index shows where a document ends.",
    ) * lacks_end
    return TokenFiles(documents, tokens, dtype.name, files, index, end_token, warnings)


def _earlier_files(path: Path, index: Path, inputs: Sequence[Path], overwrite: bool) -> list[Path]:
    """Return the files of an earlier run to this name, and refuse those that must stay."""
    shards = path.parent.glob(f"{glob.escape(path.stem)}-{'[0-9]' * 5}{path.suffix}")
    found = [it for it in (index, path, *sorted(shards)) if it.exists() or it.is_symlink()]
    for file in found:
        require_replaceable(file)
        require_no_project(file)
        if any(it.exists() and it.samefile(file) for it in inputs):
            raise WorkbenchError(f"{file} is an input of this job. Choose another name.")
    if found and not overwrite:
        raise WouldOverwriteError(found[::-1], [])
    return found
