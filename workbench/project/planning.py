"""Plans are made here: from the options of `train`, from a plan file, or from an experiment."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.base.arguments import require_single_tokens
from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.parallel import ParallelText
from workbench.corpus.reading import DEFAULT_READING, Reading
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files, StrPath, expand_pattern
from workbench.families.catalogue import ALGORITHMS, OPTIONS, PRESETS
from workbench.families.extension import OWN_OPTIONS, Base
from workbench.families.options import OptionError, blaming, read_rows
from workbench.families.settings import Settings, checked_option
from workbench.formats.source import LoadOptions
from workbench.project.items import Corpus, Experiment, corpora_for
from workbench.project.lookup import sources_named, tokenizer_named
from workbench.project.plan_file import read_plan, reading_for
from workbench.tokenizer.record import Role, Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.mixing import completed_shares
from workbench.training.options import PLAN_OPTIONS, reading_from
from workbench.training.parity import with_languages
from workbench.training.plan import Plan, Reference, mix_name

if TYPE_CHECKING:
    from workbench.project.project import Project

USUAL_HELD_OUT = 0.05
_FEWEST_PASSAGES_TO_HOLD_OUT = 100
_SMALLEST_SAMPLE_BYTES = 1 << 16
_NAMING = {"parity": Role.DEVELOPMENT, "check_on": Role.CHECK}
"""The options that name a source, which is on disk or else in the project."""


def plan_from(
    sources: Sequence[Source], options: Mapping[str, Any], project: "Project | None" = None
) -> Job[tuple[Plan, Base | None]]:
    """Return the plan for training sources and the options of `train`, and what it extends.

    With the option `config`, the sources and the other options override those of that file.
    The option `texts` has the names of the sources that are in memory.
    """
    given = {name: value for name, value in options.items() if value is not None}
    config = Path(given["config"]) if "config" in given else None
    saved, stated = read_plan(config) if config else ([], {})
    copy = given.get("save_config")
    if config and copy and Path(copy).resolve() == config.resolve():
        message = f"{config} is the plan to follow. Save under another name."
        raise OptionError("save_config", message)
    chosen = _overridden(stated, given)
    usual = next(
        (it.reading for it in saved if it.files and it.role == Role.TRAINING), DEFAULT_READING
    )
    sources = [replace(it, reading=usual) if it.files else it for it in sources]
    for option, role in _NAMING.items():
        if (name := chosen.pop(option, None)) is not None:
            files = paths_in(name)
            is_stored = project and isinstance(name, str) and not Path(name).exists()
            reading = reading_for(role, usual)
            sources.append(
                Source(name, role=role)
                if is_stored
                else Source(files=files, reading=reading, role=role)
            )
    sources += [it for it in saved if it.role not in {each.role for each in sources}]
    if not any(it.role == Role.TRAINING for it in sources):
        raise WorkbenchError(f"{config} has no [[sources]] to train on. Add one, or name files.")
    try:
        plan, base = yield from _with_settings(sources, chosen, project)
    except OptionError as error:
        if error.option in stated and error.option not in given:
            raise OptionError(error.option, f"{config}, key “{error.option}”: {error}") from error
        raise
    found = [it for each in sources for it in _found(each, given, plan.settings, project)]
    return replace(
        plan, sources=(*found, *(base.tokenizer.inherited_sources if base else ()))
    ), base


def load_options_from(options: Mapping[str, Any]) -> LoadOptions:
    """Return what the options state about a tokenizer whose files do not hold it."""
    specials = checked_option("special_tokens", options.get("special_tokens")) or ()
    require_single_tokens(specials)
    return LoadOptions(**{**options, "special_tokens": specials})


def mix_from(
    shares: Sequence[tuple[StrPath, object]],
    others: Sequence[str] = (),
    project: "Project | None" = None,
) -> list[Source]:
    """Return a source for each share, and one for the `others`, which have what is left."""
    sources, row = [], read_rows("source")["share"]
    for name, share in shares:
        found = sources_named([name], DEFAULT_READING, project)
        sources += [replace(it, share=row.check(share) / len(found)) for it in found]
    named = [Path(name) for name, _ in shares]
    if len({*named}) < len(named):
        raise WorkbenchError("A source can have only one share.")
    rest = tuple(it for it in others if Path(it) not in named)
    sources += [Source(files=rest)] if rest else []
    completed_shares(sources)
    return sources


def paths_in(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    """Return one path or several as strings, and refuse none at all."""
    several = [given] if isinstance(given, str | os.PathLike) else given
    if paths := tuple(os.fspath(each) for each in several):
        return paths
    raise WorkbenchError("No files were given.")


def _overridden(stated: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Join a file's options with those given, leaving out what the given ones replace."""
    own = {name: value for name, value in given.items() if name in PLAN_OPTIONS}
    leading = own
    if stated and "preset" in own:
        preset = PRESETS[checked_option("preset", own["preset"])].options
        leading = {"algorithm": OPTIONS["algorithm"].default} | preset | own
    replaced = {*leading}
    replaced |= {"split", "digits"} if "pattern" in leading else set()
    replaced |= {"pattern"} if leading.keys() & {"split", "digits"} else set()
    if "extend" in leading:
        replaced |= OPTIONS.keys() - OWN_OPTIONS
    for name, row in OPTIONS.items():
        conditions = ((checked_option(it, own[it]), row.when[it]) for it in row.when.keys() & own)
        replaced |= {name for value, allowed in conditions if value not in allowed}
    if "algorithm" in leading:
        has = ALGORITHMS[checked_option("algorithm", leading["algorithm"])].options
        replaced |= {name for name, row in OPTIONS.items() if row.of and name not in has}
    replaced |= {"seed_from"} if "seed_vocabulary" in replaced else set()
    return {name: value for name, value in stated.items() if name not in replaced} | own


def _with_settings(
    sources: Sequence[Source], options: dict[str, Any], project: "Project | None"
) -> Job[tuple[Plan, Base | None]]:
    roles, add = {it.role for it in sources}, options.pop("add", None)
    base = extend = seed_from = None
    if "special_tokens" in options:
        options["special_tokens"] = checked_option("special_tokens", options["special_tokens"])
        with blaming("special_tokens"):
            require_single_tokens(options["special_tokens"])
    if "global_merges" in options and Role.DEVELOPMENT not in roles:
        message = "Global merges come before parity-aware ones, so they need parity."
        raise OptionError("global_merges", message)
    if "seed_from" in options:
        with blaming("seed_from"):
            seeds, seed_from, _ = yield from tokenizer_named(options.pop("seed_from"), project)
        options["seed_vocabulary"] = seed_texts(seeds)
    if "extend" in options:
        with blaming("extend"):
            tokenizer, extend, name = yield from tokenizer_named(options.pop("extend"), project)
            base = Base(tokenizer, name)
    elif add is not None or Role.CHECK in roles:
        message = "To add tokens or check what changes, name a tokenizer to extend."
        raise OptionError("extend" if add is None else "add", message)
    settings = base.settings(add, **options) if base else Settings.from_options(**options)
    settings = settings.parity_aware() if Role.DEVELOPMENT in roles else settings
    return Plan((), settings, extend=extend, seed_from=seed_from), base


def _found(
    source: Source, given: Mapping[str, Any], settings: Settings, project: "Project | None"
) -> Sequence[Source]:
    """Return a source with its reading options, and with its name or as the project's corpora."""
    is_training = source.role == Role.TRAINING
    own = {"encoding": given.get("encoding")} if source.role == Role.DEVELOPMENT else given
    reading = reading_from(own, source.reading)
    if source.files:
        reading = replace(reading, word_counts=settings.word_counts and is_training)
        return [replace(source, name=Files(source.files, reading).name, reading=reading)]
    if source.name in given.get("texts", ()):
        return [source]
    if project is None:
        raise WorkbenchError(f"The plan reads the corpus “{source.name}”, so it needs --project.")
    corpora = corpora_for(source, project.corpora())
    if is_training and (sampling := Sampling.from_options(reading.sample, reading.seed)):
        sampled = Reading(sample=reading.sample, seed=reading.seed)
        return [replace(it, reading=sampled) if it.bytes > sampling.size else it for it in corpora]
    return corpora


def parity_plan(
    corpora: Sequence[Corpus], development: Sequence[Corpus], settings: Settings
) -> Plan:
    """Plan a parity-aware run, and refuse at once a corpus whose language is unknown."""
    sources = (*corpora, *(replace(it, role=Role.DEVELOPMENT) for it in development))
    languages = ParallelText(mix_name(development), {str(it.language): b"" for it in development})
    return with_languages(Plan(sources, settings.parity_aware()), languages)


def rerun(experiment: Experiment, tokenizer: Tokenizer) -> Plan:
    """Plan the run that gives this vocabulary again, also if it was stopped or cut to size."""
    record = tokenizer.record
    if record is None or not experiment.sources:
        raise WorkbenchError(
            f"“{experiment.name}” was not trained in this project, so it cannot be run again."
        )
    needed = [it for it in experiment.sources if it.role != Role.INHERITED]
    if gone := {f"“{it.name}”": None for it in needed if not _is_at_hand(it)}:
        files = listed({name: None for it in needed for name in it.files}, most=3)
        raise WorkbenchError(
            f"“{experiment.name}” was trained on {listed(gone)}, which the project no longer has. "
            "Restore it from the trash or import the same text again, and it can be rerun."
            + f" The run read {files}."
            * bool(files)
        )
    settings, size = Settings.from_options(**record.settings), tokenizer.vocab_size
    if ALGORITHMS[settings.algorithm].serves_smaller_sizes:
        target = size if record.was_stopped else settings.vocab_size
    else:
        target = record.trained_to or settings.vocab_size
    itself = Reference(experiment.name, experiment.id)
    old_size = tokenizer.id_map.old_size if tokenizer.id_map else tokenizer.history.min_size
    return Plan(
        experiment.sources,
        replace(settings, vocab_size=target),
        f"{experiment.name}, rerun",
        sizes=(size,),
        extend=replace(itself, size=old_size) if settings.extends else None,
        repeats=itself,
    )


def _is_at_hand(source: Source) -> bool:
    paths = [path for name in source.files for path in expand_pattern(Path(name))]
    return isinstance(source, Corpus) or (bool(paths) and all(path.exists() for path in paths))


def on_all_text(experiment: Experiment, sized: Tokenizer) -> Plan:
    """Plan the same run to this size, with nothing held out."""
    plan = rerun(experiment, sized)
    settings = replace(
        plan.settings, vocab_size=sized.vocab_size, held_out=0.0, longest_passage=None
    )
    name = f"{experiment.name}, all text"
    return replace(plan, settings=settings, name=name, sizes=(), repeats=None)


def on_samples(plan: Plan, size: int) -> Plan:
    """Plan the same run on so many bytes in all. The project keeps the samples that it draws."""
    training = plan.having(Role.TRAINING)
    whole, sources = sum(it.bytes for it in training), []
    for it in training:
        share = size * it.bytes // whole if whole else size // len(training)
        share = round(size * it.share) if it.share else share
        reading = replace(it.reading, sample=max(share, _SMALLEST_SAMPLE_BYTES))
        is_small = 0 < it.bytes <= _SMALLEST_SAMPLE_BYTES
        sources.append(
            it if is_small else replace(it, reading=reading, sha256="" if it.files else it.sha256)
        )
    others = (it for it in plan.sources if it.role != Role.TRAINING)
    return replace(plan, sources=(*sources, *others), repeats=None)


def usual_held_out(corpora: Iterable[Corpus]) -> float:
    """Return the share that the window holds out, which is nothing of a very small corpus."""
    passages = sum(corpus.passages for corpus in corpora)
    return USUAL_HELD_OUT if passages >= _FEWEST_PASSAGES_TO_HOLD_OUT else 0


def seed_texts(tokenizer: Tokenizer) -> tuple[str, ...]:
    """Return a tokenizer's tokens as seed texts, if they are whole characters."""
    texts, vocabulary = {}, tokenizer.vocabulary
    for token_id in np.sort(vocabulary.ordinary_ids).tolist():
        token = vocabulary.token(token_id)
        text = token.data.decode(errors="ignore")
        if text.encode() == token.data:
            texts[text] = True
            if tokenizer.spec.pipeline.spaces == "dropped" and not token.continues_word:
                texts[f" {text}"] = True
    return tuple(texts)
