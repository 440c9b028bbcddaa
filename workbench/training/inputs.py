"""Inputs give the text behind a plan's sources, and hash and measure it as it is read."""

import glob
import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Thread

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.parallel import ParallelText, read_parallel
from workbench.corpus.sources import Files, text_bytes
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.counting.word_table import WordTable
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.record import Source
from workbench.training.plan import Plan


class Inputs:
    """Inputs read the files and the texts in memory that a plan names."""

    def __init__(self, texts: Mapping[str, Iterable[Block]] | None = None) -> None:
        """`texts` has the blocks of each source that has no files, by its name."""
        self._texts = texts or {}
        self.files: dict[Source, Files] = {}
        """The files that have been opened, which have a report of how they were read."""
        self._found: dict[int, Source] = {}

    def open(self, source: Source) -> Iterable[Block]:
        """Return the text of one source, without its weight."""
        if not source.files:
            return self._texts[source.name]
        self.files[source] = Files(source.files, source.reading)
        return self.files[source]

    def read(self, sources: Sequence[Source], *, hashes: bool = True) -> Iterator[Block]:
        """Yield the weighted text of several sources, one after another."""
        for done, source in enumerate(sources):
            blocks = self.open(source) if source.is_stored or not hashes else self._hashed(source)
            for data, fraction, weight in blocks:
                overall = fraction and (done + fraction) / len(sources)
                yield Block(data, overall, weight * source.weight)

    def read_parallel(self, sources: Sequence[Source]) -> Job[ParallelText]:
        """Read the development text, of which each source is all or one language."""
        first = next(source for source in sources if source.files)
        return read_parallel(Path(first.files[0]), first.reading)

    def table(
        self, plan: Plan, pipeline: Pipeline, count: Callable[[], Job[WordTable]]
    ) -> Job[WordTable]:
        """Return the word table of the training text, which a project may have counted before."""
        return count()

    def as_read(self, source: Source) -> Source:
        """Return a source that has been read, with its hash, its size and absolute paths."""
        return self._found.get(id(source), source)

    def shares(self, sources: Sequence[Source]) -> dict[str, float]:
        """Return the share of the weighted bytes that each file, folder or corpus gave.

        A sample of several files is shared out by their whole sizes.
        """
        sizes: dict[str, float] = defaultdict(float)
        for source in sources:
            parts = +self.files[source].sizes if source.files else Counter([source.name])
            for name, size in parts.items():
                sizes[name] += source.weight * self.as_read(source).bytes * size / parts.total()
        return {name: size / (sum(sizes.values()) or 1) for name, size in sizes.items()}

    def _hashed(self, source: Source) -> Iterator[Block]:
        digest, size = hashlib.sha256(), 0
        # Hashing releases the GIL, so it goes on while the block is used and the next one is read.
        # Each block has a thread of its own, so a run that fails leaves none behind.
        hashing = None
        for block in self.open(source):
            if hashing:
                hashing.join()
            hashing = Thread(target=digest.update, args=[block.data])
            hashing.start()
            size += text_bytes(block.data)
            yield block
        if hashing:
            hashing.join()
        read = replace(source.plain(), bytes=size, with_line_ends=True, parallel_set=None)
        self._found[id(source)] = with_hash(read, digest.hexdigest())


def with_hash(source: Source, sha256: str) -> Source:
    """Return the source as a run records it, and refuse files whose text is not what it was."""
    if source.files and source.sha256 not in ("", sha256):
        raise WorkbenchError(
            f"The text of {listed(source.files, most=3)} has changed since it was trained on. "
            "Put the old text back, or add it to the project, and the run can be repeated."
        )
    files = () if "-" in source.files else (anchored(Path.cwd(), it) for it in source.files)
    return replace(source, sha256=sha256, files=tuple(files))


def anchored(folder: Path, name: str) -> str:
    """Return a path or a pattern such as *.txt as it is spelled from outside `folder`."""
    if name == "-" or os.path.lexists(folder / name):
        return name if name == "-" else str(folder / name)
    return str(Path(glob.escape(str(folder)), os.path.expanduser(name)))  # noqa: PTH111


def with_line_ends(sentences: bytes) -> bytes:
    """Return the sentences of a parallel text as they are hashed and stored."""
    return sentences.replace(DOCUMENT_END, b"\n" + DOCUMENT_END)
