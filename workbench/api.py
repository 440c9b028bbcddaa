"""The public functions. docs/reference.md describes their options."""

import logging
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict, Unpack

from workbench.analysis.languages.tax import Tax, measure_tax
from workbench.analysis.metrics import evaluation
from workbench.analysis.metrics.catalogue import measure_all
from workbench.analysis.metrics.evaluation import Evaluation
from workbench.base.arguments import require_single_tokens, require_type, special_tokens_in
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Progress
from workbench.base.progress_bar import finish_with_bar
from workbench.corpus.by_language import paths_by_language
from workbench.corpus.parallel import ParallelText, read_parallel
from workbench.corpus.reading import AS_IT_COMES, Reading
from workbench.corpus.report import FileOutcome
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files, StrPath, blocks_of
from workbench.families.bpe.extension import Extension
from workbench.families.settings import OPTION_NAMES
from workbench.families.unigram.seeds import vocabulary_of
from workbench.formats import exporting, loading
from workbench.formats.catalogue import format_named
from workbench.formats.exporting import ExportReport
from workbench.formats.source import Statement
from workbench.text.blocks import Block, check_weight
from workbench.tokenizer.corpus_encoding import EncodedCorpus, encode_corpus
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training import run as training
from workbench.training.extension_report import Check, with_report
from workbench.training.options import settings_for
from workbench.training.parity import Languages


class ReadingOptions(TypedDict, total=False):
    document: str | None
    encoding: str
    column: str | int | Iterable[str | int] | None
    header: bool | None
    file_type: str | None
    include: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    keep_line_ends: bool
    skip_bad_rows: bool
    sample: int | str | None
    seed: int | None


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
    seed_from: Tokenizer | StrPath | None = None,
    held_out: float | None = None,
    extend: Tokenizer | StrPath | None = None,
    add: int | None = None,
    check_on: StrPath | Iterable[StrPath] | None = None,
    parity: StrPath | None = None,
    global_merges: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **reading: Unpack[ReadingOptions],
) -> Tokenizer:
    """Train on files and folders, or on `texts`, an iterable of documents.

    `files` may also map each path to its weight. With `parity`, `texts` maps each language to its
    documents.

    An option left at `None` comes from the preset, or else has its default. If the corpus runs
    out before `vocab_size` is reached, the result is smaller and a warning says why.
    """
    given = {name: value for name, value in locals().items() if name in OPTION_NAMES}
    if not isinstance(seed_from, Tokenizer | None):
        seed_from = load(seed_from, progress=progress)
    given["seed_vocabulary"] = seed_from and vocabulary_of(seed_from)
    base = None
    if isinstance(extend, Tokenizer):
        base = Extension.of(extend, f"{extend.algorithm} of {extend.vocab_size:,}")
    elif extend is not None:
        base = Extension.of(load(extend, progress=progress), loading.name_for(os.fspath(extend)))
    settings = settings_for(
        base,
        add,
        has_check=check_on is not None,
        has_parity=parity is not None,
        **given,
    )
    has_files = texts is None or check_on is not None or parity is not None
    how, check = _reading(reading, has_files=has_files), None
    if settings.advice:
        warnings.warn(settings.advice, stacklevel=2)
    if check_on is not None:
        checked = Files(check_on, how)
        check = Check(checked.name, checked)
    how = replace(how, word_counts=settings.word_counts)
    corpus: Iterable[Block] | Languages
    if parity is None:
        corpus = _corpus(files, texts, how)
    else:
        development = finish_with_bar(
            read_parallel(Path(parity), Reading(encoding=how.encoding)), show=progress
        )
        corpus = _languages(files, texts, how, development)
    job = training.train(
        corpus, settings, base=base, workforce=training.Workforce(threads, scheduler)
    )
    tokenizer = finish_with_bar(job, show=progress)
    tokenizer = finish_with_bar(with_report(tokenizer, check), show=progress)
    for warning in tokenizer.record.warnings if tokenizer.record else ():
        warnings.warn(warning, stacklevel=2)
    return tokenizer


def encode(
    tokenizer: Tokenizer,
    files: StrPath | Iterable[StrPath] | None = None,
    *,
    texts: Iterable[str] | None = None,
    specials_as_text: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **reading: Unpack[ReadingOptions],
) -> EncodedCorpus:
    """The ids of all documents in files and folders, or in `texts`, as one array."""
    _require_tokenizer(tokenizer)
    how = replace(_reading(reading, has_files=texts is None), keeps_empty=True)
    corpus = _corpus(files, texts, how)
    job = encode_corpus(tokenizer, corpus, specials_as_text=specials_as_text, threads=threads)
    return finish_with_bar(job, show=progress)


def evaluate(
    tokenizer: Tokenizer,
    files: StrPath | Iterable[StrPath] | None = None,
    *,
    texts: Iterable[str] | None = None,
    metrics: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **reading: Unpack[ReadingOptions],
) -> Evaluation:
    """Count the tokens that files and folders, or `texts`, take. All `metrics` take longer."""
    _require_tokenizer(tokenizer)
    corpus = _corpus(files, texts, _reading(reading, has_files=texts is None))
    if metrics:
        return finish_with_bar(measure_all(tokenizer, corpus), show=progress)
    return finish_with_bar(evaluation.evaluate(tokenizer, corpus, threads=threads), show=progress)


def tax(
    tokenizer: Tokenizer,
    folder: StrPath,
    *,
    reference: str | None = None,
    encoding: str = "utf-8",
    column: str | int | Iterable[str | int] | None = None,
    progress: bool = True,
) -> Tax:
    """What the same lines cost in each language of a folder or table. It warns if text is lost."""
    _require_tokenizer(tokenizer)
    how = _reading({"encoding": encoding, "column": column}, has_files=True)
    text = finish_with_bar(read_parallel(Path(folder), how), show=progress)
    result = finish_with_bar(measure_tax(tokenizer, text, reference), show=progress)
    for warning in filter(None, (text.notice, result.warning)):
        warnings.warn(warning, stacklevel=2)
    return result


def export(
    tokenizer: Tokenizer,
    path: StrPath,
    format: str = "huggingface",
    *,
    size: int | None = None,
    overwrite: bool = False,
    allow_differences: bool = False,
    unknown_token: str | None = None,
    padding_token: str | None = None,
    start_token: str | None = None,
    end_token: str | None = None,
    mask_token: str | None = None,
    add_start: bool | None = None,
    add_end: bool | None = None,
    progress: bool = True,
) -> ExportReport:
    """Write the tokenizer's files, and compare their ids with ours in the library that loads them.

    If the ids differ, it raises and writes nothing. With `allow_differences` it writes the files,
    and the report and a warning say where they differ.
    """
    _require_tokenizer(tokenizer)
    job = exporting.export(
        tokenizer if size is None else tokenizer.at_size(size),
        format_named(format).target(os.fspath(path)),
        format,
        overwrite=overwrite,
        allow_differences=allow_differences,
        unknown=unknown_token,
        padding=padding_token,
        start=start_token,
        end=end_token,
        mask=mask_token,
        add_start=add_start,
        add_end=add_end,
    )
    report = finish_with_bar(job, show=progress)
    if report.warning or not report.identical:
        warnings.warn(str(report), stacklevel=2)
    return report


def load(
    source: StrPath,
    *,
    split: str | None = None,
    pattern: str | None = None,
    digits: str | None = None,
    normalize: str | None = None,
    lowercase: bool | None = None,
    strip_accents: bool | None = None,
    special_tokens: Iterable[str] = (),
    progress: bool = True,
) -> Tokenizer:
    """Load a file, a folder or a Hub name. The options state what its files do not hold."""
    specials = special_tokens_in(special_tokens)
    require_single_tokens(specials)
    statement = Statement(split, pattern, digits, normalize, lowercase, strip_accents, specials)
    return finish_with_bar(loading.load(source, statement), show=progress)


def list_files(
    files: StrPath | Iterable[StrPath], *, progress: bool = True, **reading: Unpack[ReadingOptions]
) -> list[FileOutcome]:
    """Read files and folders as `train` would, and say how each was read or why it was skipped."""
    corpus = Files(files, _reading(reading, has_files=True))
    finish_with_bar((Progress("Reading", it.fraction) for it in corpus.parts()), show=progress)
    return corpus.report.listing


def _require_tokenizer(tokenizer: object) -> None:
    require_type("first argument", tokenizer, Tokenizer, "workbench.load gives one from its files.")


def _reading(options: ReadingOptions, *, has_files: bool) -> Reading:
    for name, value in options.items():
        if name not in ReadingOptions.__annotations__:
            raise WorkbenchError(f"There is no option “{name}”.")
        is_set = value not in (None, getattr(AS_IT_COMES, name, None))
        if is_set and not has_files and name not in ("sample", "seed"):
            raise WorkbenchError(f"Each of the texts is one document as it is, so omit “{name}”.")
    given: dict[str, Any] = dict(options)
    lists = {
        "include": given.pop("include", None),
        "exclude": given.pop("exclude", None),
        "columns": given.pop("column", None),
    }
    for name, value in lists.items():
        items = () if value is None else [value] if isinstance(value, str | int) else value
        given[name] = tuple(map(str, items))
    return Reading(**given)


def _languages(
    files: StrPath | Iterable[StrPath] | None,
    texts: Iterable[str] | None,
    reading: Reading,
    development: ParallelText,
) -> Languages:
    corpora: dict[str, list[Iterator[Block]]] = defaultdict(list)
    if files is None and isinstance(texts, Mapping):
        for language, documents in texts.items():
            corpora[development.language(language)].append(_corpus(None, documents, reading))
    elif files is not None and texts is None:
        for given in [files] if isinstance(files, str | os.PathLike) else files:
            weight = files[given] if isinstance(files, Mapping) else 1
            for language, paths in paths_by_language([Path(given)], development).items():
                corpora[language].append(_corpus(dict.fromkeys(paths, weight), None, reading))
    else:
        raise WorkbenchError("Give either files, or texts that map each language to its documents.")
    return Languages({language: chain(*its) for language, its in corpora.items()}, development)


def _corpus(
    files: StrPath | Iterable[StrPath] | None, texts: Iterable[str] | None, reading: Reading
) -> Iterator[Block]:
    if texts is not None and files is None:
        # Going through a table gives the names of its columns.
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise WorkbenchError(
                f"The texts are a {type(texts).__name__}. Give the documents themselves, such as "
                'texts["text"].'
            )
        blocks = blocks_of([texts] if isinstance(texts, str) else texts)
        sampling = Sampling.from_options(reading.sample, reading.seed)
        return sampling.draw(blocks) if sampling else blocks
    if isinstance(files, Mapping) and files and texts is None:
        return _weighted([(Files(path, reading), check_weight(it)) for path, it in files.items()])
    if files is not None and texts is None:
        return _weighted([(Files(files, reading), 1)])
    raise WorkbenchError("Give either files or texts.")


def _weighted(corpora: Sequence[tuple[Files, int]]) -> Iterator[Block]:
    for done, (files, weight) in enumerate(corpora):
        for data, fraction, _ in files:
            yield Block(data, fraction and (done + fraction) / len(corpora), weight)
        logging.getLogger(__package__).info("%s", files.report)
        if files.report.has_losses:
            warnings.warn(str(files.report), stacklevel=1)
