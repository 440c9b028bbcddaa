"""The jobs on a project that the window and the command line share.

One that fails or is cancelled leaves the project as it was.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.base.errors import WorkbenchError, file_errors, require_replaceable
from workbench.base.jobs import Job, Progress, finish
from workbench.base.staging import move_into_place, staging_in
from workbench.base.wording import as_size, listed
from workbench.corpus.sampling import Sampling
from workbench.families.measuring import with_figures
from workbench.families.settings import Settings
from workbench.formats import loading
from workbench.formats.source import Statement
from workbench.project import names, schema
from workbench.project.corpora import Corpus, Source, describe_corpus, read_blocks
from workbench.project.database import Database
from workbench.project.experiments import Experiment, add_experiment
from workbench.project.imports import importing, sweep_up
from workbench.project.project import Project
from workbench.project.word_tables import TableKey
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.text.sample import Sample
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.run import Workforce, train

AFFORDABLE = Sampling(4 * 10**6)


@contextmanager
def created_if_needed(path: Path) -> Iterator[Project]:
    """A project that is made here is removed again if a failure leaves it empty."""
    is_new = not path.exists()
    with Project.open(path, create=True) as project:
        try:
            yield project
        except BaseException:
            if is_new and not project.corpora() and not project.experiments():
                path.unlink()
            raise


class NotSavedError(WorkbenchError):
    """A run has finished, but the project could not take it."""

    def __init__(self, error: WorkbenchError, tokenizer: Tokenizer) -> None:
        super().__init__(str(error))
        self.tokenizer = tokenizer


def add_corpus(
    project: Project,
    blocks: Iterable[Block],
    name: str,
    *,
    name_is_given: bool = False,
    origin: Callable[[], str] = str,
) -> Job[Corpus]:
    """`origin` is asked, once all has been read, where the text came from."""
    yield from sweep_up(project.database)
    with importing(project.database) as incoming:
        for block in incoming.store(blocks):
            yield Progress("Importing", block.fraction)
        with project.database.writing() as connection:
            return incoming.complete(connection, name, origin(), name_is_given=name_is_given)


def add_sample(
    project: Project, corpus: Corpus, sampling: Sampling, name: str | None = None
) -> Job[Corpus]:
    """A corpus that is no larger than the sample stands for itself."""
    if corpus.bytes <= sampling.size:
        return corpus
    sample = yield from add_corpus(
        project,
        sampling.draw(read_blocks(project.database, [corpus])),
        name or sampling.name_for(corpus.name),
        name_is_given=name is not None,
        origin=lambda: sampling.describe(f"“{corpus.name}”"),
    )
    return replace(sample, weight=corpus.weight, language=corpus.language)


def duplicate_corpus(project: Project, corpus: Corpus) -> Job[Corpus]:
    with project.database.reading() as connection:
        name = names.free_name(connection, schema.corpora, f"{corpus.name} copy", numbered=True)
    blocks = read_blocks(project.database, [corpus])
    copy = yield from add_corpus(
        project, blocks, name, name_is_given=True, origin=lambda: corpus.origin
    )
    describe_corpus(project.database, copy, name, corpus.note)
    return replace(copy, note=corpus.note)


def import_tokenizer(
    project: Project,
    source: str,
    statement: Statement,
    name: str | None,
    load: Callable[[str, Statement], Job[Tokenizer]] = loading.load,
) -> Job[tuple[Experiment, Tokenizer]]:
    if name is not None:
        check_experiment_name(project, name)
    tokenizer = yield from load(source, statement)
    return keep(project, tokenizer, (), name or loading.name_for(source)), tokenizer


def check_experiment_name(project: Project, name: str) -> None:
    """Refuse a name before training starts rather than after it."""
    with project.database.reading() as connection:
        names.free_name(connection, schema.experiments, name, numbered=False)


def keep(
    project: Project, tokenizer: Tokenizer, corpora: Sequence[Source], name: str | None = None
) -> Experiment:
    """Store an experiment. If its name has been taken meanwhile, it gets a number."""
    name = name or default_name(tokenizer.algorithm, corpora)
    return keep_all(project, {name: tokenizer}, corpora)[0]


def keep_all(
    project: Project, tokenizers: Mapping[str, Tokenizer], corpora: Sequence[Source]
) -> list[Experiment]:
    """All of them, or none."""
    finish(sweep_up(project.database))
    with project.database.writing() as connection:
        return [
            add_experiment(connection, name, tokenizer, corpora, name_is_given=False)
            for name, tokenizer in tokenizers.items()
        ]


def measured(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> Job[Tokenizer]:
    """The corpora are counted only if the figures at this size are lacking."""
    record = tokenizer.record
    if record is None or not corpora or tokenizer.vocab_size in record.sizes:
        return tokenizer
    table = yield from word_table(project, tokenizer, corpora)
    return (yield from with_figures(tokenizer, table))


def word_table(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> Job[WordTable]:
    """The corpora as the tokenizer's training saw them, or would have."""
    reading: dict[str, Any] = {}
    if tokenizer.record:
        settings = Settings.from_options(**tokenizer.record.settings)
        reading = {"held_out": settings.held_out_rule, "word_counts": settings.word_counts}
    return project.word_tables.remembered(
        TableKey.of(corpora, tokenizer.pipeline, **reading),
        lambda: count_words(read_blocks(project.database, corpora), tokenizer.pipeline, **reading),
    )


def affordable_text(project: Project, corpora: Sequence[Corpus]) -> tuple[Iterator[Block], str]:
    """For a view to encode with a library, which takes a second for each megabyte; and its name."""
    name = listed([corpus.name for corpus in corpora], most=2)
    part = f"{as_size(AFFORDABLE.size)} of " * (not _is_affordable(corpora))
    return affordable_blocks(project.database, corpora), part + name


def affordable_blocks(database: Database, corpora: Sequence[Corpus]) -> Iterator[Block]:
    blocks = read_blocks(database, corpora)
    return blocks if _is_affordable(corpora) else AFFORDABLE.draw(blocks)


def _is_affordable(corpora: Sequence[Corpus]) -> bool:
    return sum(corpus.bytes for corpus in corpora) <= AFFORDABLE.size


def import_and_train(
    project: Project,
    blocks: Iterable[Block],
    corpus_name: str,
    settings: Settings,
    *,
    name: str | None,
    workforce: Workforce,
    origin: Callable[[], str] = str,
) -> Job[tuple[Tokenizer, Experiment]]:
    """Read the text once for both, and store the corpus and the experiment together."""
    yield from sweep_up(project.database)
    with importing(project.database) as incoming:
        tokenizer = yield from train(incoming.store(blocks), settings, workforce=workforce)
        with saving(tokenizer), project.database.writing() as connection:
            corpora = [incoming.complete(connection, corpus_name, origin(), name_is_given=False)]
            name = name or default_name(tokenizer.algorithm, corpora)
            experiment = add_experiment(connection, name, tokenizer, corpora, name_is_given=False)
    return tokenizer, experiment


@contextmanager
def saving(tokenizer: Tokenizer) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise NotSavedError(error, tokenizer) from error


def default_name(algorithm: str, corpora: Sequence[Source]) -> str:
    return f"{mix_name(corpora)}, {algorithm}" if corpora else algorithm


def mix_name(corpora: Sequence[Source]) -> str:
    first, *others = corpora
    sets = {each.parallel_set if isinstance(each, Corpus) else None for each in corpora}
    if others and len(sets) == 1 and (name := sets.pop()):
        return name
    return f"{first.name} + {len(others)}" if others else first.name


def sample_of(project: Project, corpora: Sequence[Corpus]) -> Job[list[str]]:
    sample = Sample()
    for block in sample.watch(read_blocks(project.database, corpora)):
        yield Progress("Sampling the corpus", block.fraction)
    return sample.texts


def preview_of(project: Project, corpus: Corpus, most_bytes: int = 2000) -> str:
    """The start of the text, without blank lines."""
    start = next(read_blocks(project.database, [corpus])).data[:most_bytes]
    lines = start.replace(DOCUMENT_END, b"\n").decode(errors="ignore").splitlines()
    return "\n".join(line for line in lines if line.strip())


def save_copy(project: Project, target: Path) -> Job[None]:
    with file_errors("write", target):
        if target.exists() and target.samefile(project.path):
            raise WorkbenchError(f"{target} is the open project. Give the copy another name.")
        require_replaceable(target)
        with staging_in(target.parent) as staging:
            copy = staging / target.name
            yield Progress("Copying the project")
            project.database.copy_to(copy)
            move_into_place(copy, target)
