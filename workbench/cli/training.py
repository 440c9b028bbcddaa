"""`train`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from workbench.base.errors import WorkbenchError
from workbench.cli import options
from workbench.cli.importing import find_tokenizer
from workbench.cli.reading import with_reading_options
from workbench.cli.settings import with_settings_options
from workbench.corpus.reading import Reading
from workbench.formats.catalogue import FORMATS


@with_reading_options
@with_settings_options
def train(
    paths: options.OptionalFiles = None,
    corpus: options.StoredCorpora = None,
    rerun: Annotated[
        str | None, Option(metavar="NAME", help="Train an experiment of the project again.")
    ] = None,
    typed_folder: Annotated[
        str | None,
        Option("--output", "-o", metavar="DIR", help="Export here, in the huggingface format."),
    ] = None,
    overwrite: options.Overwrite = False,
    allow_differences: options.AllowDifferences = False,
    project: options.TargetProject = None,
    name: options.Name = None,
    seed_from: Annotated[
        str | None, Option(metavar="TOKENIZER", help="Start Unigram from this one's tokens.")
    ] = None,
    extend: Annotated[
        str | None,
        Option(metavar="TOKENIZER", help="Add to this byte-level BPE, keeping all its ids."),
    ] = None,
    add: Annotated[int | None, Option(metavar="N", help="How many tokens --extend adds.")] = None,
    check_on: Annotated[
        str | None,
        Option(metavar="FILE", help="Report what --extend changes in this file or corpus."),
    ] = None,
    parity: Annotated[
        str | None,
        Option(
            metavar="FOLDER",
            help="Let the language that costs most on this parallel text choose each merge. "
            "Each training file is named after its language.",
        ),
    ] = None,
    threads: options.Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Count the words on this Dask cluster.")
    ] = None,
    *,
    given: dict[str, Any],
    reading: Reading,
) -> None:
    """Train a tokenizer."""
    from workbench.cli.remedies import Remedies
    from workbench.cli.runs import Run
    from workbench.families.unigram.seeds import vocabulary_of
    from workbench.training.options import settings_for
    from workbench.training.run import Workforce

    options.require_project(project, name=name, corpus=corpus, rerun=rerun)
    folder = None if typed_folder is None else FORMATS["huggingface"].target(typed_folder)
    if seed_from:
        given["seed_vocabulary"] = vocabulary_of(find_tokenizer(seed_from, project))
    workforce = Workforce(threads, scheduler)
    if rerun is not None:
        others = (*given.values(), extend, add, check_on, parity)
        if paths or corpus or reading != Reading() or any(it is not None for it in others):
            raise WorkbenchError("--rerun repeats an experiment, so it takes no corpus or setting.")
        Run(project, name, folder, overwrite, allow_differences, workforce).again(rerun)
        return
    options.require_files_or_corpus(paths, corpus, reading)
    remedies = Remedies.of(extend, check_on, parity, project)
    settings = settings_for(
        remedies.base, add, has_check=check_on is not None, has_parity=parity is not None, **given
    )
    run = Run(project, name, folder, overwrite, allow_differences, workforce, remedies)
    if paths:
        run.on_files(paths, replace(reading, word_counts=settings.word_counts), settings)
    else:
        run.on_corpora(corpus or (), reading, settings)
