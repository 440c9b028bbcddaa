"""The options of `train`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from workbench.cli import options
from workbench.cli.importing import find_tokenizer
from workbench.cli.reading import with_reading_options
from workbench.corpus.reading import Reading
from workbench.errors import WorkbenchError
from workbench.text.splits import DIGIT_GROUPS, SPLITS
from workbench.training import choices


def _one_of(names: Iterable[str], meaning: str) -> object:
    return Option(metavar="NAME", help=f"{meaning}: {', '.join(names)}.")


def _named(option: str, meaning: str) -> object:
    return _one_of(choices.NAMED_OPTIONS[option], meaning)


def _share(meaning: str) -> object:
    return Option(metavar="SHARE", parser=_parse_share, help=meaning)


def _parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError as error:
        raise BadParameter(f"{text!r} is not a share such as 0.05 or 5%.") from error


@with_reading_options
def train(
    paths: options.OptionalFiles = None,
    corpus: options.StoredCorpora = None,
    rerun: Annotated[
        str | None, Option(metavar="NAME", help="Train an experiment of the project again.")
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
    normalize: Annotated[str | None, _named("normalize", "A Unicode form")] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Lowercase the text.")] = False,
    strip_accents: Annotated[bool, Option("--strip-accents", help="Remove accents.")] = False,
    special_token: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Never split or merged. Repeatable.")
    ] = None,
    special_position: Annotated[
        str | None, _named("special_position", "Where the special tokens' ids go")
    ] = None,
    min_frequency: Annotated[
        int | None, Option(metavar="N", help="Merge no pair that occurs less often.")
    ] = None,
    max_token_length: Annotated[
        int | None, Option(metavar="N", help="In characters; in bytes for byte-bpe.")
    ] = None,
    ties: Annotated[str | None, _named("ties", "Which of equal pairs wins")] = None,
    character_coverage: Annotated[
        float | None, _share("Keep the commonest characters, up to this share of the text.")
    ] = None,
    byte_fallback: Annotated[
        bool | None, Option(help="Spell other characters as bytes (sentencepiece-bpe, unigram).")
    ] = None,
    end_of_word: Annotated[str | None, _named("end_of_word", "What </w> is in bpe")] = None,
    score: Annotated[str | None, _named("score", "What chooses WordPiece's merges")] = None,
    drop_used_up: Annotated[
        bool, Option("--drop-used-up", help="Leave out pieces that later merges use up.")
    ] = False,
    seed_pieces: Annotated[str | None, _named("seed_pieces", "What Unigram starts from")] = None,
    seed_from: Annotated[
        str | None, Option(metavar="TOKENIZER", help="Start Unigram from this one's tokens.")
    ] = None,
    counts: Annotated[str | None, _named("counts", "How Unigram counts pieces")] = None,
    pruning: Annotated[str | None, _named("pruning", "Which pieces Unigram removes")] = None,
    prune_share: Annotated[float | None, _share("Of the pieces, each round.")] = None,
    cutoff: Annotated[float | None, _share("The probability for --pruning cutoff.")] = None,
    held_out: Annotated[float | None, _share("Measured but not trained on: 0.05 or 5%.")] = None,
    word_counts: Annotated[
        bool, Option("--word-counts", help="Each line is a word and how often it occurs.")
    ] = False,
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
    global_merges: Annotated[
        int | None, Option(metavar="N", help="With --parity: so many ordinary merges come first.")
    ] = None,
    threads: options.Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Count the words on this Dask cluster.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Train a tokenizer."""
    from workbench.cli.remedies import Remedies
    from workbench.cli.runs import Run
    from workbench.training.extending import settings_for
    from workbench.training.seeds import vocabulary_of
    from workbench.training.trainer import Workforce

    options.require_project(project, name=name, corpus=corpus, rerun=rerun)
    seed = find_tokenizer(seed_from, project) if seed_from else None
    given: dict[str, Any] = dict(  # noqa: C408
        preset=preset,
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
        character_coverage=character_coverage,
        byte_fallback=byte_fallback,
        end_of_word=end_of_word,
        score=score,
        drop_used_up=drop_used_up or None,
        seed_pieces=seed_pieces,
        counts=counts,
        pruning=pruning,
        prune_share=prune_share,
        cutoff=cutoff,
        word_counts=word_counts or None,
        seed_vocabulary=vocabulary_of(seed) if seed else None,
        held_out=held_out,
        global_merges=global_merges,
    )
    if rerun is not None:
        others = (*given.values(), extend, add, check_on, parity)
        if paths or corpus or reading != Reading() or any(it is not None for it in others):
            raise WorkbenchError("--rerun repeats an experiment, so it takes no corpus or setting.")
        Run(project, name, folder, overwrite, Workforce(threads, scheduler)).again(rerun)
        return
    options.require_files_or_corpus(paths, corpus, reading)
    remedies = Remedies.of(extend, check_on, parity, project)
    settings = settings_for(
        remedies.base, add, has_check=check_on is not None, has_parity=parity is not None, **given
    )
    run = Run(
        project,
        name,
        folder,
        overwrite,
        Workforce(threads, scheduler),
        remedies,
    )
    if paths:
        run.on_files(paths, reading, settings)
    else:
        run.on_corpora(corpus or (), reading, settings)
