"""A tokenizer or a text that a user names is found here: in a project, on disk, or on the Hub."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.reading import Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files, StrPath
from workbench.families.extension import at_named_size
from workbench.formats import loading
from workbench.formats.source import LoadOptions
from workbench.project.items import Corpus, Experiment, corpora_for, sets_among
from workbench.text.blocks import Block
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.inputs import Inputs
from workbench.training.plan import Reference, mix_name

if TYPE_CHECKING:
    from workbench.project.project import Project


def name_and_size(source: str, project: "Project | None") -> tuple[str, int | None]:
    """Split NAME@SIZE, unless a file or an experiment has that whole name."""
    name, _, size = source.rpartition("@")
    is_sized = name and size.isdecimal() and len(size) < 10
    names = [it.name for it in project.experiments()] if project and is_sized else []
    return (
        (name, int(size))
        if is_sized and not (source in names or os.path.lexists(source))
        else (source, None)
    )


def experiment_named(name: str, project: "Project | None") -> Experiment | None:
    """Return a project's experiment, or None if the name may be a file's or one on the Hub."""
    found = next((it for it in project.experiments() if it.name == name), None) if project else None
    # A project that has just been made to take a result has no experiment that could be meant.
    if (
        project
        and not found
        and "/" not in name
        and not os.path.lexists(name)
        and (project.experiments() or project.trash())
    ):
        project.experiment(name)
    return found


def tokenizer_named(
    given: Tokenizer | StrPath, project: "Project | None", options: LoadOptions | None = None
) -> Job[tuple[Tokenizer, Reference | None, str]]:
    """Return a tokenizer, where a plan finds it again, and a name for it."""
    if isinstance(given, Tokenizer):
        return given, None, f"{given.algorithm} of {given.vocab_size:,}"
    name, size = name_and_size(os.fspath(given), project)
    if project and (experiment := experiment_named(name, project)):
        if options not in (None, LoadOptions()):
            raise WorkbenchError(
                "An experiment has its own pre-tokenizer and casing, so leave those options out."
            )
        whole, number, shown = project.load(experiment), experiment.id, name
    else:
        source = name if isinstance(given, str) else Path(name)
        whole = yield from loading.load(source, options or LoadOptions())
        number, shown = None, loading.name_for(name)
    tokenizer = at_named_size(whole, size)
    reference = Reference(name, number, tokenizer.vocab_size, is_cut=tokenizer is not whole)
    return tokenizer, reference, shown + f"@{size}" * reference.is_cut


def sources_named(
    names: Iterable[StrPath], reading: Reading, project: "Project | None"
) -> list[Source]:
    """Return the files as one source, and the project's corpora among names that are no files."""
    corpora = project.corpora() if project else []
    known, paths = (
        {*sets_among(corpora), *(it.name for it in corpora)},
        [os.fspath(it) for it in names],
    )
    stored = [it for it in paths if it in known and not os.path.lexists(it)]
    files = tuple(it for it in paths if it not in stored)
    on_disk = [Source(Files(files, reading).name, files=files, reading=reading)] if files else []
    found = (it for name in stored for it in corpora_for(Source(name), corpora))
    return [
        *on_disk,
        *(replace(it, reading=Reading(sample=reading.sample, seed=reading.seed)) for it in found),
    ]


class Text(Inputs):
    """The text of some sources, which can be read again and again."""

    def __init__(
        self,
        sources: Sequence[Source],
        project: "Project | None" = None,
        texts: Mapping[str, Iterable[Block]] | None = None,
    ) -> None:
        """`texts` has the blocks of the sources that are in memory, which are kept."""
        super().__init__({name: list(blocks) for name, blocks in (texts or {}).items()})
        self.name, self._sources, self._project = mix_name(sources), sources, project
        self._typed: list[Block] | None = None

    def __iter__(self) -> Iterator[Block]:
        if not any("-" in it.files for it in self._sources):
            return self.read(self._sources)
        # Standard input can be read only once.
        self._typed = self._typed or list(self.read(self._sources))
        return iter(self._typed)

    def once(self) -> Iterator[Block]:
        """Read the text without hashing it, or keeping any."""
        return self.read(self._sources, hashes=False)

    @property
    def sources(self) -> tuple[Source, ...]:
        """The sources with their hashes, once they have been read."""
        return tuple(self.as_read(it).plain() for it in self._sources)

    def open(self, source: Source) -> Iterable[Block]:
        if self._project and isinstance(source, Corpus):
            blocks = self._project.read([replace(source, weight=1)])
            sampling = Sampling.from_options(source.reading.sample, source.reading.seed)
            return sampling.draw(blocks) if sampling else blocks
        return super().open(source)
