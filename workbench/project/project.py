"""`Project` is the one door to the corpora and experiments in a project's SQLite file."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from workbench.analysis.corpus.profile import Profile
from workbench.base.arguments import require_type
from workbench.base.errors import WorkbenchError, require_choice
from workbench.base.jobs import Job, Progress, T, finish
from workbench.corpus.parallel import ParallelText
from workbench.corpus.sampling import Sampling
from workbench.families.extension import Base, at_named_size
from workbench.families.measuring import with_figures
from workbench.families.settings import Settings
from workbench.formats import loading
from workbench.formats.source import LoadOptions
from workbench.project.items import (
    KINDS,
    Corpus,
    Experiment,
    Item,
    ParallelSet,
    details_of,
    find,
    sets_among,
)
from workbench.project.outcomes import NotSavedError, SavedRun
from workbench.project.storage import (
    corpora,
    experiments,
    imports,
    names,
    remembered,
    schema,
    trash,
)
from workbench.project.storage.database import Database
from workbench.project.storage.runs import StoredInputs
from workbench.text.batches import NO_HELD_OUT
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.plan import Plan, Reference
from workbench.training.run import run


class Project:
    """A project holds corpora and experiments in one file, and saves every change at once.

    Several threads and programs may use the file together. A method that returns a `Job` is long.
    If it fails or is closed, the project stays as it was. Where an item is given by name, `kind`
    says whether a "corpus", "set" or "experiment" is meant.

    >>> import tempfile, workbench
    >>> folder = tempfile.TemporaryDirectory()
    >>> project = Project.open(Path(folder.name, "words.tokproj"), create=True)
    >>> tokenizer = workbench.train(texts=["low lower"] * 2, vocab_size=258)
    >>> project.delete(project.store("first", tokenizer)) == project.trash()
    True
    >>> project.load(*project.restore("first")).merges
    [('l', 'o'), ('lo', 'w')]
    >>> folder.cleanup()
    """

    def __init__(self, database: Database) -> None:
        require_type("argument", database, Database, "Open a file with Project.open(path).")
        self.path = database.path
        self._open: Database | None = database
        self._tables = remembered.WordTables()

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, create: bool = False) -> Self:
        """Open a project. With `create`, one that does not exist yet is made."""
        return cls(Database(Path(path), create=create))

    def close(self) -> None:
        """Refuse all further use."""
        self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _file(self) -> Database:
        if self._open is None:
            raise WorkbenchError(f"The project {self.path} has been closed.")
        return self._open

    # Listing

    def corpora(self) -> list[Corpus]:
        """Return the corpora, oldest first. Those of parallel sets are among them."""
        with self._file.reading() as connection:
            return corpora.list_corpora(connection)

    def experiments(self) -> list[Experiment]:
        """Return the experiments, oldest first."""
        with self._file.reading() as connection:
            return experiments.list_experiments(connection, self.path.parent)

    def trash(self) -> list[Item]:
        """Return what has been deleted and can be restored, in the order of deletion."""
        with self._file.reading() as connection:
            return trash.list_trash(connection, self.path.parent)

    def corpus(self, name: str) -> Corpus:
        """Return the corpus of a name."""
        return find(name, self.corpora(), "corpus", trash=self.trash)

    def experiment(self, name: str) -> Experiment:
        """Return the experiment of a name."""
        return find(name, self.experiments(), "experiment", trash=self.trash)

    def recorded_runs(self) -> dict[int, dict[str, Any]]:
        """Return each experiment's settings and timings by its id, without loading it."""
        with self._file.reading() as connection:
            return experiments.recorded_runs(connection)

    # Reading and measuring

    def load(self, name: str | Experiment) -> Tokenizer:
        """Return an experiment's tokenizer, with its history."""
        experiment = name if isinstance(name, Experiment) else self.experiment(name)
        return experiments.load_experiment(self._file, experiment.id, experiment.name)

    def read(self, chosen: Iterable[Corpus]) -> Iterator[Block]:
        """Yield the text of corpora, with their weights."""
        return corpora.read_blocks(self._file, chosen)

    def blocks(self, corpus: Corpus) -> Sequence[bytes]:
        """Return the blocks of a corpus, each of which is read when it is asked for."""
        return corpora.StoredBlocks(self._file, corpus)

    def read_parallel(self, chosen: ParallelSet) -> Job[ParallelText]:
        """Read all languages of a parallel set."""
        return corpora.read_set(self._file, chosen.members)

    def profile(
        self, corpus: Corpus, schedule: Callable[[Job[Profile]], Job[Profile]] = lambda job: job
    ) -> Job[Profile]:
        """Return a corpus's profile. `schedule` may delay the analysis, if one is needed."""
        return remembered.profile_of(self._file, corpus, schedule)

    def measure(
        self, of: Experiment, key: str, measure: Callable[[], Job[Any]], revive: Callable[[Any], T]
    ) -> Job[T]:
        """Return the figures kept under `key`, or else keep the JSON that `measure` gives."""
        return remembered.figures_of(self._file, of, key, measure, revive)

    def word_table(self, tokenizer: Tokenizer, chosen: Sequence[Corpus]) -> Job[WordTable]:
        """Count the corpora as the tokenizer's training did, or would have."""
        pipeline, held_out, is_list = tokenizer.spec.pipeline, NO_HELD_OUT, False
        if tokenizer.record:
            settings = Settings.from_options(**tokenizer.record.settings)
            held_out, is_list = settings.held_out_rule, settings.word_counts
        blocks = self.read(chosen)
        count = partial(count_words, blocks, pipeline, held_out=held_out, word_counts=is_list)
        return self._tables.remembered(chosen, (pipeline, held_out, is_list), count)

    def with_figures(self, tokenizer: Tokenizer, chosen: Sequence[Corpus]) -> Job[Tokenizer]:
        """Return the tokenizer with the figures at its size, counting only if it lacks them."""
        if tokenizer.record is None or not chosen or tokenizer.vocab_size in tokenizer.record.sizes:
            return tokenizer
        return (yield from with_figures(tokenizer, (yield from self.word_table(tokenizer, chosen))))

    # Adding. Text that the project has already is not kept twice, unless it is given a new name.

    def add_corpus(
        self,
        blocks: Iterable[Block],
        name: str,
        *,
        name_is_given: bool = False,
        origin: Callable[[], str] = str,
    ) -> Job[Corpus]:
        """Store a text. `origin` is asked, once all has been read, where the text came from."""
        yield from self.remove_leftovers()
        with imports.importing(self._file) as incoming:
            for block in incoming.store(blocks):
                yield Progress("Importing", block.fraction)
            with self._file.writing() as connection:
                return incoming.complete(connection, name, origin(), name_is_given=name_is_given)

    def add_sample(
        self, corpus: Corpus, sampling: Sampling, name: str | None = None
    ) -> Job[Corpus]:
        """Store a sample of a corpus. One that is no larger than the sample stands for itself."""
        if corpus.bytes <= sampling.size:
            return corpus
        sample = yield from self.add_corpus(
            sampling.draw(self.read([corpus])),
            name or sampling.name_for(corpus.name),
            name_is_given=name is not None,
            origin=lambda: sampling.describe(f"“{corpus.name}”"),
        )
        return replace(sample, weight=corpus.weight, language=corpus.language)

    def add_parallel(self, text: ParallelText, name: str | None = None) -> Job[ParallelSet]:
        """Store a parallel text as a set, with all its languages or none."""
        yield from self.remove_leftovers()
        rows, is_given = (yield from imports.pack_set(text)), name is not None
        with self._file.writing() as connection:
            name = text.name if name is None else name
            return imports.add_set(connection, rows, name, name_is_given=is_given)

    def duplicate_corpus(self, corpus: Corpus) -> Job[Corpus]:
        """Store a copy of a corpus under a name of its own."""
        with self._file.reading() as connection:
            name = names.free_name(connection, schema.corpora, f"{corpus.name} copy", numbered=True)
        copy = yield from self.add_corpus(
            self.read([corpus]), name, name_is_given=True, origin=lambda: corpus.origin
        )
        self.set_details(copy, note=corpus.note)
        return replace(copy, note=corpus.note)

    def duplicate_experiment(self, experiment: Experiment) -> Experiment:
        """Store a copy of an experiment under a name of its own."""
        return experiments.duplicate_experiment(self._file, experiment)

    def store(self, name: str, tokenizer: Tokenizer) -> Experiment:
        """Keep a tokenizer, with its history, plan and results, under a name that is not in use."""
        require_type("name", name, str, "The tokenizer comes after it.")
        require_type("second argument", tokenizer, Tokenizer)
        return self.store_all({name: tokenizer}, numbered=False)[0]

    def store_all(
        self, named: Mapping[str, Tokenizer], *, numbered: bool = True
    ) -> list[Experiment]:
        """Keep all of several tokenizers, or none. A name that is taken gets a number."""
        finish(self.remove_leftovers())
        with self._file.writing() as connection:
            return self._add_all(connection, named, numbered)

    def import_tokenizer(
        self,
        source: str,
        options: LoadOptions,
        name: str | None = None,
        load: Callable[[str, LoadOptions], Job[Tokenizer]] = loading.load,
    ) -> Job[tuple[Experiment, Tokenizer]]:
        """Load a file, a folder or a Hub name, and keep it as an experiment."""
        self.require_writable(name)
        tokenizer = yield from load(source, options)
        return self.store_all({name or loading.name_for(source): tokenizer})[0], tokenizer

    def train(self, plan: Plan, *, base: Base | None = None, **how: Any) -> Job[SavedRun]:
        """Run a plan, and store its results together with the files and samples that it read.

        `base` spares loading what the plan extends. `how` is as for `training.run.run`. If the
        run ends and cannot be saved, the `NotSavedError` carries its outcome.
        """
        if plan.extend and not base:
            base = Base((yield from self._follow(plan.extend)), str(plan.settings.extends))
        with ExitStack() as cleanup:
            inputs = StoredInputs(self._file, self._tables, cleanup)
            outcome = yield from run(plan, inputs, base=base, **how)
            verdict = yield from self._verdict(plan, outcome.tokenizer)
            try:
                finish(self.remove_leftovers())
                with self._file.writing() as connection:
                    stored, added = inputs.complete(connection, outcome.plan)
                    saved = replace(outcome, plan=stored)
                    return SavedRun(saved, self._add_all(connection, saved.results), added, verdict)
            except WorkbenchError as error:
                raise NotSavedError(error, outcome) from error

    def require_writable(self, experiment_name: str | None = None) -> None:
        """Refuse, before a long job starts, a file or a name that could not take its result."""
        self._file.require_writable()
        if experiment_name is not None:
            with self._file.reading() as connection:
                names.free_name(connection, schema.experiments, experiment_name, numbered=False)

    # Changing. Each of these has an inverse, and a call with one bad name changes nothing.

    def rename(self, old: str | Item, new: str, *, kind: str | None = None) -> Item:
        """Give a corpus, a parallel set or an experiment a name that is not in use."""
        require_type("new name", new, str)
        return self.set_details(*self._chosen([old], kind), name=new)

    def set_details(self, item: Item, *, name: str | None = None, note: str | None = None) -> Item:
        """Change an item's name, its note or both, and return it as it is then."""
        with self._file.writing() as connection:
            names.set_details(connection, item, name, note)
        return self._present([item])[0]

    def tag(
        self, *names: str | Experiment, add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> list[Item]:
        """Add tags to experiments, remove others, and return the experiments as they are then."""
        chosen = self._present(self._chosen(names, Experiment.kind))
        with self._file.writing() as connection:
            experiments.retag(connection, chosen, add, remove)
        return self._present(chosen)

    def revert(self, *items: Item) -> None:
        """Give items the names, notes and tags that they had when listed, which undoes an edit."""
        with self._file.writing() as connection:
            for table, rows in map(names.rows_of, items):
                for row in rows:
                    names.change(connection, table, row, details_of(row))

    def delete(self, *names: str | Item, kind: str | None = None) -> list[Item]:
        """Move corpora, parallel sets and experiments to the trash, and return them."""
        items = self._chosen(names, kind)
        with self._file.writing() as connection:
            for item in items:
                trash.move_in(connection, item)
        return items

    def restore(self, *names: str | Item, kind: str | None = None) -> list[Item]:
        """Bring items back from the trash, and return them. A name that is taken gets a number.

        If the trash has several items of one name and kind, the name means the last one deleted.
        """
        items = self._chosen(names, kind, in_trash=True)
        with self._file.writing() as connection:
            for item in items:
                trash.move_out(connection, item)
        return self._present(items)

    # The file

    def empty_trash(self) -> None:
        """Remove what is in the trash from the file, for good."""
        finish(self.emptying_trash())

    def emptying_trash(self) -> Job[None]:
        """Do what `empty_trash` does, as a job."""
        return trash.empty(self._file)

    def remove_leftovers(self) -> Job[None]:
        """Remove the text of imports whose process died."""
        return imports.remove_leftovers(self._file)

    def save_copy(self, target: Path) -> Job[None]:
        """Write a copy of the project, without its trash."""
        return trash.save_copy(self._file, target)

    def _add_all(
        self, connection: sa.Connection, named: Mapping[str, Tokenizer], numbered: bool = True
    ) -> list[Experiment]:
        add = partial(experiments.add_experiment, connection, self.path.parent, numbered=numbered)
        return [add(name, tokenizer) for name, tokenizer in named.items()]

    def _follow(self, to: Reference) -> Job[Tokenizer]:
        if to.experiment is None:
            return at_named_size((yield from loading.load(to.source, LoadOptions())), to.size)
        return at_named_size(
            experiments.load_experiment(self._file, to.experiment, to.source), to.size
        )

    def _verdict(self, plan: Plan, result: Tokenizer) -> Job[str]:
        # What was repeated may have been deleted meanwhile.
        with suppress(WorkbenchError):
            if plan.repeats and not (result.record and result.record.was_stopped):
                pair = (result, (yield from self._follow(plan.repeats)))
                ours, theirs = (each.pieces(range(each.vocab_size)) for each in pair)
                return "The vocabulary is " + ("the same." if ours == theirs else "not the same.")
        return ""

    def _chosen(
        self, given: Sequence[str | Item], kind: str | None, *, in_trash: bool = False
    ) -> list[Item]:
        kind = kind and require_choice("kind", kind, KINDS)
        if in_trash:
            items = self.trash()
            items += [
                member for it in items if isinstance(it, ParallelSet) for member in it.members
            ]
        else:
            present = self.corpora()
            items = [*present, *sets_among(present).values(), *self.experiments()]
        items = [it for it in items if kind in (None, it.kind)]
        what, place = kind or "corpus, set or experiment", "trash" if in_trash else "project"
        found = (it if isinstance(it, Item) else find(it, items, what, place) for it in given)
        return list(dict.fromkeys(found))

    def _present(self, items: Sequence[Item]) -> list[Item]:
        now: dict[Any, Any] = {it: it for it in (*self.corpora(), *self.experiments())}
        return [
            ParallelSet(tuple(now.get(member, member) for member in it.members))
            if isinstance(it, ParallelSet)
            else now.get(it, it)
            for it in items
        ]
