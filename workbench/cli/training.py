"""`train`."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from workbench.cli import options, output
from workbench.cli.exporting import export_and_report
from workbench.errors import WorkbenchError
from workbench.progress_bar import finish_with_bar
from workbench.text.splits import DIGIT_GROUPS, SPLITS
from workbench.training import choices

if TYPE_CHECKING:
    from workbench.models.tokenizer import Tokenizer


def _one_of(names: Iterable[str], meaning: str) -> object:
    return Option(metavar="NAME", help=f"{meaning}: {', '.join(names)}.")


def _parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError as error:
        raise BadParameter(f"{text!r} is not a share such as 0.05 or 5%.") from error


def train(
    paths: Annotated[
        list[Path] | None, Argument(metavar="FILE...", help=options.FILES_HELP)
    ] = None,
    corpus: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A corpus of the project, in place of files. Repeatable."),
    ] = None,
    folder: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Export here, in the huggingface format."),
    ] = None,
    overwrite: options.Overwrite = False,
    project: options.TargetProject = None,
    name: options.Name = None,
    preset: Annotated[str | None, _one_of(choices.PRESETS, "Defaults for the options")] = None,
    algorithm: Annotated[str | None, _one_of(choices.ALGORITHMS, "The algorithm")] = None,
    vocab_size: Annotated[
        int | None,
        Option(metavar="N", help=f"All tokens included. Default: {choices.DEFAULT_VOCAB_SIZE}."),
    ] = None,
    split: Annotated[str | None, _one_of(SPLITS, "How text is cut into words")] = None,
    pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Matches words, in place of a split.")
    ] = None,
    digits: Annotated[str | None, _one_of(DIGIT_GROUPS, "How the split groups digits")] = None,
    normalize: Annotated[str | None, _one_of(choices.NORMAL_FORMS, "A Unicode form")] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Lowercase the text.")] = False,
    strip_accents: Annotated[bool, Option("--strip-accents", help="Remove accents.")] = False,
    special_token: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Never split or merged. Repeatable.")
    ] = None,
    special_position: Annotated[
        str | None, _one_of(choices.SPECIAL_POSITIONS, "Where the special tokens' ids go")
    ] = None,
    min_frequency: Annotated[
        int | None, Option(metavar="N", help="Merge no pair that occurs less often.")
    ] = None,
    max_token_length: Annotated[
        int | None, Option(metavar="N", help="Learn no token of more bytes.")
    ] = None,
    ties: Annotated[str | None, _one_of(choices.TIE_RULES, "Which of equal pairs wins")] = None,
    held_out: Annotated[
        float | None,
        Option(metavar="SHARE", parser=_parse_share, help="Measured but not trained on: 0.05, 5%."),
    ] = None,
    document: options.Document = None,
    encoding: options.TextEncoding = "utf-8",
    threads: options.Threads = None,
) -> None:
    """Train a tokenizer."""
    from workbench.corpus.sources import Files
    from workbench.corpus.statistics import Sample
    from workbench.formats.exporting import check_target, rehearse
    from workbench.project import operations
    from workbench.project.corpora import read_blocks
    from workbench.training import trainer
    from workbench.training.settings import Settings

    options.require_project(project, name=name, corpus=corpus)
    if bool(paths) == bool(corpus):
        raise WorkbenchError("Give either files to train on, or --corpus with --project.")
    settings = Settings.from_options(
        preset,
        algorithm=algorithm,
        vocab_size=vocab_size,
        split=split,
        pattern=pattern,
        digits=digits,
        normalize=normalize,
        lowercase=lowercase or None,
        strip_accents=strip_accents or None,
        special_tokens=special_token,
        special_position=special_position,
        min_frequency=min_frequency,
        max_token_length=max_token_length,
        ties=ties,
        held_out=held_out,
    )
    files = Files(paths, document=document, encoding=encoding) if paths else None
    if folder is not None:
        check_target(folder, "huggingface", overwrite=overwrite)
        finish_with_bar(rehearse(settings, "huggingface"))

    sample = Sample()
    experiment = None
    with operations.created_if_needed(project) if project else nullcontext() as opened:
        if opened and name is not None:
            operations.check_experiment_name(opened, name)
        if files and opened:
            tokenizer, experiment = finish_with_bar(
                operations.import_and_train(
                    opened, sample.watch(files), files.name, settings, name=name, threads=threads
                )
            )
        elif opened:
            corpora = [opened.corpus(each) for each in corpus or ()]
            blocks = sample.watch(read_blocks(opened.database, corpora))
            tokenizer = finish_with_bar(trainer.train(blocks, settings, threads=threads))
            experiment = operations.keep(opened, tokenizer, corpora, name)
        else:
            blocks = sample.watch(files or ())
            tokenizer = finish_with_bar(trainer.train(blocks, settings, threads=threads))

    if files:
        output.remark_on_skipped(files)
    _report(tokenizer, experiment.name if experiment else None)
    if folder is not None:
        export_and_report(tokenizer, folder, "huggingface", overwrite, sample.texts)
    elif project is None:
        output.remark("Nothing was saved: add -o DIR or --project P to keep the tokenizer.")


def _report(tokenizer: "Tokenizer", experiment_name: str | None) -> None:
    figures: dict[str, object] = {"experiment": experiment_name, "size": tokenizer.vocab_size}
    if record := tokenizer.record:
        text = ("training", "held-out")[record.judged_side]
        figures |= {f"bytes per token ({text} text)": record.bytes_per_token}
        for warning in record.warnings:
            output.remark(f"Warning: {warning}")
    output.print_figures(figures, as_json=False)
