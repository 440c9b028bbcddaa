"""The public functions. docs/reference.md describes their options."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from workbench.analysis import evaluation
from workbench.analysis.evaluation import Evaluation
from workbench.corpus.sources import Files, StrPath, blocks_of
from workbench.errors import WorkbenchError
from workbench.formats import exporting, loading
from workbench.formats.exporting import ExportReport
from workbench.models.tokenizer import Tokenizer
from workbench.progress_bar import finish_with_bar
from workbench.text.blocks import Block
from workbench.training import trainer
from workbench.training.seeds import vocabulary_of
from workbench.training.settings import Settings


def train(
    files: StrPath | Iterable[StrPath] | None = None,
    *,
    texts: Iterable[str] | None = None,
    preset: str | None = None,
    algorithm: str | None = None,
    vocab_size: int | None = None,
    split: str | None = None,
    pattern: str | None = None,
    digits: str | None = None,
    normalize: str | None = None,
    lowercase: bool | None = None,
    strip_accents: bool | None = None,
    special_tokens: Iterable[str] | None = None,
    special_position: str | None = None,
    min_frequency: int | None = None,
    max_token_length: int | None = None,
    ties: str | None = None,
    character_coverage: float | None = None,
    byte_fallback: bool | None = None,
    end_of_word: str | None = None,
    score: str | None = None,
    drop_used_up: bool | None = None,
    seed_pieces: str | None = None,
    counts: str | None = None,
    pruning: str | None = None,
    prune_share: float | None = None,
    cutoff: float | None = None,
    word_counts: bool | None = None,
    seed_from: Tokenizer | None = None,
    held_out: float | None = None,
    document: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: bool = True,
) -> Tokenizer:
    """Train on files and folders, or on `texts`, an iterable of documents.

    An option left at `None` comes from the preset, or else has its default. If the corpus runs
    out before `vocab_size` is reached, the result is smaller and a warning says why.
    """
    settings = Settings.from_options(
        preset,
        algorithm=algorithm,
        vocab_size=vocab_size,
        split=split,
        pattern=pattern,
        digits=digits,
        normalize=normalize,
        lowercase=lowercase,
        strip_accents=strip_accents,
        special_tokens=special_tokens,
        special_position=special_position,
        min_frequency=min_frequency,
        max_token_length=max_token_length,
        ties=ties,
        character_coverage=character_coverage,
        byte_fallback=byte_fallback,
        end_of_word=end_of_word,
        score=score,
        drop_used_up=drop_used_up,
        seed_pieces=seed_pieces,
        counts=counts,
        pruning=pruning,
        prune_share=prune_share,
        cutoff=cutoff,
        word_counts=word_counts,
        seed_vocabulary=vocabulary_of(seed_from) if seed_from else None,
        held_out=held_out,
    )
    corpus = _corpus(files, texts, document, encoding)
    tokenizer = finish_with_bar(trainer.train(corpus, settings, threads=threads), show=progress)
    for warning in tokenizer.record.warnings if tokenizer.record else ():
        warnings.warn(warning, stacklevel=2)
    return tokenizer


def evaluate(
    tokenizer: Tokenizer,
    files: StrPath | Iterable[StrPath] | None = None,
    *,
    texts: Iterable[str] | None = None,
    document: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: bool = True,
) -> Evaluation:
    """Count the tokens that files and folders, or `texts`, take."""
    job = evaluation.evaluate(tokenizer, _corpus(files, texts, document, encoding), threads=threads)
    return finish_with_bar(job, show=progress)


def export(
    tokenizer: Tokenizer,
    path: StrPath,
    format: str = "huggingface",
    *,
    size: int | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> ExportReport:
    """Write the tokenizer's files, and compare their ids with ours in the library that loads them.

    If the ids differ, the report and a warning say where.
    """
    sized = tokenizer if size is None else tokenizer.at_size(size)
    job = exporting.export(sized, Path(path), format, overwrite=overwrite)
    report = finish_with_bar(job, show=progress)
    if not report.identical:
        warnings.warn(str(report), stacklevel=2)
    return report


def load(source: StrPath) -> Tokenizer:
    """Load an exported tokenizer.json, or its folder."""
    return loading.load(Path(source))


def _corpus(
    files: StrPath | Iterable[StrPath] | None,
    texts: Iterable[str] | None,
    document: str | None,
    encoding: str,
) -> Iterable[Block]:
    if files is not None and texts is None:
        return Files(files, document=document, encoding=encoding)
    if texts is not None and files is None:
        return blocks_of([texts] if isinstance(texts, str) else texts)
    raise WorkbenchError("Give either files or texts.")
