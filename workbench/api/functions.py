"""These are the public functions. docs/reference.md describes their options."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.analysis.audit import findings
from workbench.analysis.audit.findings import Audit
from workbench.analysis.comparison.report import Comparison
from workbench.analysis.languages.tax import Tax, measure_tax
from workbench.analysis.metrics import evaluation
from workbench.analysis.metrics.catalogue import measure_all
from workbench.analysis.metrics.evaluation import Evaluation
from workbench.api.arguments import (
    Paths,
    corpus_of,
    losses,
    reading_of,
    require_tokenizer,
    sources_of,
    text_blocks,
    text_of,
    warn,
    with_keywords,
    with_name,
)
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Progress, finish_with_bar
from workbench.corpus.parallel import read_parallel
from workbench.corpus.reading import Reading
from workbench.corpus.report import FileOutcome
from workbench.corpus.sources import Files, StrPath
from workbench.families.catalogue import ROLE_OPTIONS
from workbench.formats import exporting, loading, token_files
from workbench.formats.catalogue import format_named
from workbench.formats.exporting import ExportReport
from workbench.formats.token_files import TokenFiles
from workbench.project import adapting, compare_request
from workbench.project.compare_request import Given
from workbench.project.plan_file import save_plan
from workbench.project.planning import load_options_from, mix_from, paths_in, plan_from
from workbench.project.project import Project
from workbench.text.blocks import Block
from workbench.tokenizer.encoding import EncodedCorpus
from workbench.tokenizer.record import Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.inputs import Inputs
from workbench.training.options import (
    EDIT_OPTIONS,
    READING_OPTIONS,
    STATED_OPTIONS,
    TRAIN_OPTIONS,
    roles_from,
)
from workbench.training.run import run


@with_keywords(TRAIN_OPTIONS)
def train(
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    mix: Mapping[StrPath, float | str] | None = None,
    progress: bool = True,
    **options: Any,
) -> Tokenizer:
    """Train on files and folders, on `texts`, an iterable of documents, or as `config` says.

    `files` may also map each path to its weight, and `mix` maps paths to their shares of the bytes.
    With `parity`, `texts` maps each language to its documents.

    An option left at `None` comes from the preset, or else has its default. If the corpus runs
    out before `vocab_size` is reached, the result is smaller and a warning says why.

    >>> train(texts=["low lower lowest"] * 2, vocab_size=259).encode("slow low").pieces
    ['s', 'low', 'Ġlow']
    """
    has_files = any(options.get(name) is not None for name in ("check_on", "parity"))
    reading = reading_of(options, has_files=has_files or texts is None)
    sources: list[Source] = []
    in_memory: dict[str, Iterable[Block]] = {}
    if mix is not None:
        if texts is not None or not isinstance(mix, Mapping) or isinstance(files, Mapping):
            raise WorkbenchError('A mix maps files or folders to shares, such as {"en.txt": 0.6}.')
        sources = mix_from([*mix.items()], () if files is None else paths_in(files))
    elif options.get("parity") is not None and texts is not None:
        if files is not None or not isinstance(texts, Mapping):
            raise WorkbenchError(
                "Give either files, or texts that map each language to its documents."
            )
        in_memory = {language: text_blocks(its, reading) for language, its in texts.items()}
        sources = [Source(language) for language in in_memory]
    elif files is not None or texts is not None or options.get("config") is None:
        sources, in_memory = sources_of(files, texts, reading)
    job = plan_from(sources, options | {"texts": in_memory})
    plan, base = finish_with_bar(job, show=progress)
    if options.get("save_config") is not None:
        plan = save_plan(plan, Path(options["save_config"]))
    warn(plan.settings.advice)
    inputs, threads, scheduler = Inputs(in_memory), options.get("threads"), options.get("scheduler")
    training = run(plan, inputs, base=base, threads=threads, scheduler=scheduler)
    tokenizer = finish_with_bar(training, show=progress).tokenizer
    warn(*losses(inputs), *(tokenizer.record.warnings if tokenizer.record else ()))
    return tokenizer


@with_keywords(READING_OPTIONS)
def encode(
    tokenizer: Tokenizer,
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    specials_as_text: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **reading: Any,
) -> EncodedCorpus:
    """Return the ids of all documents in files and folders, or in `texts`, as one array."""
    require_tokenizer(tokenizer)
    how = replace(reading_of(reading, has_files=texts is None), keeps_empty=True)
    corpus = corpus_of(files, texts, how)
    job = tokenizer.engine.encode_corpus(corpus, specials_as_text=specials_as_text, threads=threads)
    return finish_with_bar(job, show=progress)


@with_keywords(READING_OPTIONS)
def tokenize(
    tokenizer: Given,
    files: Paths | None = None,
    output: StrPath | None = None,
    *,
    texts: Iterable[str] | None = None,
    end_token: str | None = None,
    shard_tokens: int | None = None,
    match_specials: bool = False,
    overwrite: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **reading: Any,
) -> TokenFiles:
    """Write the ids of files and folders, or of `texts`, to `output`, a .npy or a .bin file."""
    if output is None:
        raise WorkbenchError("Give the output, a name that ends in .npy or .bin.")
    how = reading_of(reading, has_files=texts is None)
    job = token_files.tokenize(
        with_name(tokenizer, progress)[0],
        corpus_of(files, texts, how),
        Path(output),
        end_token=end_token,
        shard_tokens=shard_tokens,
        match_specials=match_specials,
        overwrite=overwrite,
        threads=threads,
        inputs=[] if files is None else Files(paths_in(files)).paths,
    )
    written = finish_with_bar(job, show=progress)
    warn(*written.warnings)
    return written


@with_keywords(READING_OPTIONS)
def trim(
    tokenizer: Given,
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    vocab_size: int | None = None,
    check_on: Paths | None = None,
    progress: bool = True,
    **reading: Any,
) -> Tokenizer:
    """Remove the tokens that files or `texts` never need, or else the rarest down to a size.

    The result's `id_map` carries a model's rows over, and its `origin` says what changed.

    >>> small = trim(train(texts=["low lower"] * 2, vocab_size=260), texts=["low"])
    >>> small.vocab_size, small.id_map.sources[-1], small.encode("lower").pieces
    (258, [257], ['low', 'e', 'r'])
    """
    how = reading_of(reading, has_files=texts is None or check_on is not None)
    text, check = text_of(files, texts, how), text_of(check_on, None, how)
    job = adapting.trim(*with_name(tokenizer, progress), text, vocab_size, check)
    trimmed = finish_with_bar(job, show=progress).tokenizer
    warn(*(loss for it in (text, check) if it for loss in losses(it)))
    return trimmed


@with_keywords(EDIT_OPTIONS)
def edit(
    tokenizer: Given,
    *,
    rename: Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
    check_on: Paths | None = None,
    progress: bool = True,
    **options: Any,
) -> Tokenizer:
    """Add, remove and rename tokens, or change the roles and the settings for a model.

    >>> plain = train(texts=["low lower"] * 2, vocab_size=258, reserved=1)
    >>> edited = edit(plain, rename={"<|reserved_0|>": "<|tool|>"}, add_token=["slow"])
    >>> edited.encode("<|tool|>slow").ids, plain.pieces(edited.id_map.sources[258])
    ([0, 258], ['s', 'lo', 'w'])
    """
    check = text_of(check_on, None, Reading())
    job = adapting.edit(*with_name(tokenizer, progress), options | {"rename": rename}, check)
    return finish_with_bar(job, show=progress).tokenizer


@with_keywords(READING_OPTIONS)
def audit(
    tokenizer: Given,
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    progress: bool = True,
    **reading: Any,
) -> Audit:
    """Find the tokens that may harm a model or give something away. With text it finds more."""
    text = text_of(files, texts, reading_of(reading, has_files=texts is None))
    found = finish_with_bar(findings.audit(with_name(tokenizer, progress)[0], text), show=progress)
    warn(*losses(text) if text else ())
    return found


@with_keywords(READING_OPTIONS)
def evaluate(
    tokenizer: Tokenizer,
    files: Paths | None = None,
    *,
    texts: Iterable[str] | None = None,
    metrics: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **reading: Any,
) -> Evaluation:
    """Count the tokens that files and folders, or `texts`, take. All `metrics` take longer."""
    require_tokenizer(tokenizer)
    corpus = corpus_of(files, texts, reading_of(reading, has_files=texts is None))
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
    """Measure what the same lines cost in each language of a folder or table. Warn of lost text."""
    require_tokenizer(tokenizer)
    how = reading_of({"encoding": encoding, "column": column}, has_files=True)
    text = finish_with_bar(read_parallel(Path(folder), how), show=progress)
    result = finish_with_bar(measure_tax(tokenizer, text, reference), show=progress)
    for warning in filter(None, (text.notice, result.warning)):
        warnings.warn(warning, stacklevel=2)
    return result


@with_keywords(READING_OPTIONS)
def compare(
    tokenizers: Iterable[Given] | Mapping[str, Given],
    on: Paths | Mapping[str, StrPath] = (),
    *,
    texts: Iterable[str] | Mapping[str, Iterable[str]] | None = None,
    parallel: StrPath | None = None,
    languages: Sequence[str] = (),
    reference: str | None = None,
    morphemes: StrPath | None = None,
    baseline: Given | None = None,
    metric: str = "bytes_per_token",
    project: Project | None = None,
    progress: bool = True,
    **reading: Any,
) -> Comparison:
    """Measure tokenizers on files, on `texts` or on parallel text, with an interval for each ratio.

    A tokenizer may also be a file, a name on the Hub or an experiment of `project`. A mapping gives
    the tokenizers, files or texts their names.

    >>> small, large = (train(texts=["low lower"] * 2, vocab_size=it) for it in (256, 258))
    >>> found = compare({"small": small, "large": large}, texts=["slow"], baseline="small")
    >>> [(it.tokenizer, it.tokens, it.difference) for it in found.results]
    [('small', 4, 0.0), ('large', 2, -0.5)]
    """
    how = reading_of(reading, has_files=bool(on or parallel or morphemes))
    if isinstance(tokenizers, Tokenizer | str | os.PathLike):
        tokenizers = [tokenizers]
    named = (
        tokenizers.items() if isinstance(tokenizers, Mapping) else [(None, it) for it in tokenizers]
    )
    paths = [on] if isinstance(on, str | os.PathLike) else on
    sources: dict[str, Any] = (
        dict(paths) if isinstance(paths, Mapping) else {os.fspath(it): it for it in paths}
    )
    if texts is not None:
        by_name = texts if isinstance(texts, Mapping) else {"texts": texts}
        sources |= {name: text_blocks(its, how) for name, its in by_name.items()}
    job = compare_request.compare(
        [*named],
        sources,
        reading=how,
        parallel=parallel,
        languages=[languages] if isinstance(languages, str) else languages,
        reference=reference,
        morphemes=morphemes,
        baseline=baseline,
        metric=metric,
        project=project,
    )
    comparison, remarks = finish_with_bar(job, show=progress)
    warn(*remarks)
    return comparison


@with_keywords(ROLE_OPTIONS)
def export(
    tokenizer: Tokenizer,
    path: StrPath,
    format: str = "huggingface",
    *,
    size: int | None = None,
    overwrite: bool = False,
    allow_differences: bool = False,
    remove_secrets: bool = False,
    progress: bool = True,
    **roles: Any,
) -> ExportReport:
    """Write the tokenizer's files, and compare their ids with ours in the library that loads them.

    If the ids differ, it raises and writes nothing. With `allow_differences` it writes the files,
    and the report and a warning say where they differ.
    """
    require_tokenizer(tokenizer)
    job = exporting.export(
        tokenizer if size is None else tokenizer.at_size(size),
        format_named(format).target(os.fspath(path)),
        format,
        overwrite=overwrite,
        allow_differences=allow_differences,
        remove_secrets=remove_secrets,
        **roles_from(roles),
    )
    report = finish_with_bar(job, show=progress)
    if report.warning or not report.identical:
        warn(str(report))
    warn(report.leak)
    return report


@with_keywords(STATED_OPTIONS)
def load(source: StrPath, *, progress: bool = True, **stated: Any) -> Tokenizer:
    """Load a file, a folder or a Hub name. The options state what its files do not hold."""
    return finish_with_bar(loading.load(source, load_options_from(stated)), show=progress)


@with_keywords(READING_OPTIONS)
def list_files(files: Paths, *, progress: bool = True, **reading: Any) -> list[FileOutcome]:
    """Read files and folders as `train` would, and say how each was read or why it was skipped."""
    corpus = Files(files, reading_of(reading, has_files=True))
    finish_with_bar((Progress("Reading", it.fraction) for it in corpus.parts()), show=progress)
    return corpus.report.listing
