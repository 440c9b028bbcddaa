"""The jobs on a project that the window and the command line share.

One that fails or is cancelled leaves the project as it was.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.corpus.statistics import Sample
from workbench.errors import WorkbenchError, file_errors
from workbench.jobs import Job, Progress
from workbench.models.tokenizer import Tokenizer
from workbench.project import names, schema
from workbench.project.corpora import Corpus, importing, read_blocks
from workbench.project.experiments import Experiment, add_experiment
from workbench.project.project import Project
from workbench.text.blocks import DOCUMENT_END, Block
from workbench.text.counting import WordTable, count_words
from workbench.training.measuring import count_tokens
from workbench.training.settings import Settings
from workbench.training.trainer import train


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


def add_corpus(
    project: Project, blocks: Iterable[Block], name: str, *, name_is_given: bool = False
) -> Job[Corpus]:
    with importing(project.database) as incoming:
        for block in incoming.store(blocks):
            yield Progress("Importing", block.fraction)
        with project.database.writing() as connection:
            return incoming.complete(connection, name, name_is_given=name_is_given)


def check_experiment_name(project: Project, name: str) -> None:
    """Refuse a name before training starts rather than after it."""
    with project.database.reading() as connection:
        names.free_name(connection, schema.experiments, name, numbered=False)


def keep(
    project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus], name: str | None = None
) -> Experiment:
    """Store an experiment. If its name has been taken meanwhile, it gets a number."""
    with project.database.writing() as connection:
        name = name or default_name(tokenizer, corpora)
        return add_experiment(connection, name, tokenizer, corpora, name_is_given=False)


def measured(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> Job[Tokenizer]:
    """The tokenizer with its figures at its own size, which training may not have measured."""
    record = tokenizer.record
    if record is None or not corpora or tokenizer.vocab_size in record.sizes:
        return tokenizer
    table = yield from word_table(project, tokenizer, corpora)
    counts = yield from count_tokens(tokenizer, table, "Measuring")
    return tokenizer.with_record(record.with_measurement(tokenizer.vocab_size, *counts))


def word_table(project: Project, tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> Job[WordTable]:
    """The corpora as the tokenizer's training saw them, or would have."""
    settings = tokenizer.record.settings if tokenizer.record else {}
    reading = {name: settings[name] for name in ("held_out", "word_counts") if name in settings}
    return count_words(read_blocks(project.database, corpora), tokenizer.pipeline, **reading)


def import_and_train(
    project: Project,
    blocks: Iterable[Block],
    corpus_name: str,
    settings: Settings,
    *,
    name: str | None,
    threads: int | None,
) -> Job[tuple[Tokenizer, Experiment]]:
    """Read the text once for both, and store the corpus and the experiment together."""
    with importing(project.database) as incoming:
        tokenizer = yield from train(incoming.store(blocks), settings, threads=threads)
        with project.database.writing() as connection:
            corpora = [incoming.complete(connection, corpus_name, name_is_given=False)]
            name = name or default_name(tokenizer, corpora)
            experiment = add_experiment(connection, name, tokenizer, corpora, name_is_given=False)
    return tokenizer, experiment


def default_name(tokenizer: Tokenizer, corpora: Sequence[Corpus]) -> str:
    if not corpora:
        return tokenizer.algorithm
    more = f" + {len(corpora) - 1}" if len(corpora) > 1 else ""
    return f"{corpora[0].name}{more}, {tokenizer.algorithm}"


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
        with TemporaryDirectory(".copy", ".", target.parent) as staging:
            copy = Path(staging, target.name)
            yield Progress("Copying the project")
            project.database.copy_to(copy)
            copy.replace(target)
