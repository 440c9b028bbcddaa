"""A project gives a run its inputs, and stores new text while the run reads it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import cast

import sqlalchemy as sa

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.corpus.parallel import ParallelText
from workbench.corpus.sampling import Sampling
from workbench.project.items import Corpus, with_text_of
from workbench.project.storage.corpora import list_corpora, read_blocks, read_set
from workbench.project.storage.database import Database
from workbench.project.storage.imports import Import, PackedSet, add_set, importing, pack_set
from workbench.project.storage.remembered import WordTables
from workbench.text.blocks import Block
from workbench.text.counting.word_table import WordTable
from workbench.text.pipeline import Pipeline
from workbench.tokenizer.record import Role, Source
from workbench.training.inputs import Inputs
from workbench.training.plan import Plan


class StoredInputs(Inputs):
    """These inputs read a project's corpora too, and store the files and samples of a run."""

    def __init__(self, database: Database, tables: WordTables, cleanup: ExitStack) -> None:
        """Closing `cleanup` removes the text of a run that was not saved."""
        super().__init__()
        self._database, self._tables, self._cleanup = database, tables, cleanup
        self._imports: list[tuple[Import, str, Callable[[], str]]] = []
        self._set: tuple[PackedSet, str] | None = None

    def open(self, source: Source) -> Iterable[Block]:
        if not source.files and not isinstance(source, Corpus):
            raise WorkbenchError(f"The project has no corpus “{source.name}”.")
        if isinstance(source, Corpus):
            blocks: Iterable[Block] = read_blocks(self._database, [replace(source, weight=1)])
            if not (sampling := Sampling.from_options(source.reading.sample, source.reading.seed)):
                return blocks
            blocks, name = sampling.draw(blocks), sampling.name_for(source.name)
            origin: Callable[[], str] = partial(sampling.describe, f"“{source.name}”")
        else:
            blocks, name = super().open(source), source.name
            origin = self.files[source].origin
        incoming = self._cleanup.enter_context(importing(self._database))
        self._imports.append((incoming, name, origin))
        return incoming.store(blocks)

    def read_parallel(self, sources: Sequence[Source]) -> Job[ParallelText]:
        if not any(source.files for source in sources):
            return (yield from read_set(self._database, _corpora(sources)))
        text = yield from super().read_parallel(sources)
        self._set = (yield from pack_set(text)), text.name
        return text

    def table(
        self, plan: Plan, pipeline: Pipeline, count: Callable[[], Job[WordTable]]
    ) -> Job[WordTable]:
        sources, settings = plan.having(Role.TRAINING), plan.settings
        if not all(source.is_stored for source in sources):
            return count()
        rules = (pipeline, settings.held_out_rule, settings.word_counts)
        return self._tables.remembered(_corpora(sources), rules, count)

    def complete(self, connection: sa.Connection, plan: Plan) -> tuple[Plan, list[Corpus]]:
        """List the new text. Return the plan with the project's corpora, and those that are new."""
        before = list_corpora(connection)
        for incoming, name, origin in self._imports:
            incoming.complete(connection, name, origin(), name_is_given=False)
        if self._set:
            add_set(connection, *self._set, name_is_given=False)
        present = list_corpora(connection)
        found = ((it, with_text_of(it, present)) for it in plan.sources)
        sources = tuple(corpus.used_as(it) if corpus else it for it, corpus in found)
        return replace(plan, sources=sources), [it for it in present if it not in before]


def _corpora(sources: Sequence[Source]) -> list[Corpus]:
    return cast("list[Corpus]", list(sources))
