"""Runs that are yet to be made: single ones, sweeps and reruns."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.by_language import unknown_language
from workbench.corpus.languages import find_language
from workbench.corpus.sampling import Sampling
from workbench.families.bpe.extension import Extension
from workbench.families.catalogue import ALGORITHMS
from workbench.families.measuring import with_figures
from workbench.families.settings import Settings
from workbench.families.trainer import Trainer
from workbench.project.corpora import DEVELOPMENT, INHERITED, TRAINING, Corpus, Source, read_blocks
from workbench.project.database import Database
from workbench.project.experiments import Experiment
from workbench.project.operations import add_sample, default_name, mix_name
from workbench.project.parallel_sets import read_set
from workbench.project.project import Project
from workbench.project.word_tables import TableKey
from workbench.text.counting.word_table import WordTable
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.extension_report import Check, with_report
from workbench.training.parity import Languages, require_several
from workbench.training.run import EVERY_CORE, Workforce, count, prepare

USUAL_HELD_OUT = 0.05
_FEWEST_PASSAGES_TO_HOLD_OUT = 100
_SMALLEST_SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True, eq=False)
class Plan:
    corpora: tuple[Corpus, ...]
    settings: Settings
    name: str | None = None
    sizes: tuple[int, ...] = ()
    """Those to keep as experiments, in ascending order, if not just the one that is reached."""
    repeats: Tokenizer | None = None
    """What a rerun is to be compared with."""
    development: tuple[Corpus, ...] = ()
    """Makes the run parity-aware. Each of `corpora` then names one of its languages."""
    base: Extension | None = None
    check_on: tuple[Corpus, ...] = ()
    """For an extension to report what it changed."""
    inherited: tuple[Source, ...] = ()

    @property
    def title(self) -> str:
        if self.name:
            return self.name
        if self.base:
            return f"{self.base.name} + {mix_name(self.corpora)}"
        return default_name("parity" if self.development else self.settings.algorithm, self.corpora)

    @property
    def sources(self) -> tuple[Source, ...]:
        development = (replace(corpus, role=DEVELOPMENT) for corpus in self.development)
        return (*self.corpora, *development, *self.inherited)

    def prepare(self, project: Project, workforce: Workforce = EVERY_CORE) -> Job[Trainer]:
        database, settings = project.database, self.settings
        corpus: Languages | Callable[[], Job[WordTable]] = partial(
            project.word_tables.remembered,
            TableKey.of(
                self.corpora, settings.pipeline, settings.held_out_rule, settings.word_counts
            ),
            lambda: count(read_blocks(database, self.corpora), settings, workforce),
        )
        if self.development:
            by_language = defaultdict(list)
            for each in self.corpora:
                by_language[str(each.language)].append(each)
            corpus = Languages(
                {language: read_blocks(database, its) for language, its in by_language.items()},
                (yield from read_set(database, self.development)),
            )
        return (yield from prepare(corpus, settings, base=self.base, workforce=workforce))

    def results(
        self, database: Database, trained: Tokenizer, table: WordTable
    ) -> Job[dict[str, Tokenizer]]:
        """What to keep, by name. A size that the history lacks gives the nearest that it has."""
        results, check = {}, None
        if self.check_on:
            check = Check(mix_name(self.check_on), read_blocks(database, self.check_on))
        for wanted in self.sizes or [trained.vocab_size]:
            reach = trained.max_size if self.repeats else trained.vocab_size
            size = max(trained.min_size, min(wanted, reach))
            name = f"{self.title} at {size:,}" if self.sizes and not self.name else self.title
            measured = yield from with_figures(trained.at_size(size), table)
            results[name] = yield from with_report(measured, check)
        return results

    def verdict(self, result: Tokenizer) -> str:
        if self.repeats is None or (result.record and result.record.was_stopped):
            return result.origin
        ours, theirs = (each.pieces(range(each.vocab_size)) for each in (result, self.repeats))
        return "The vocabulary is " + ("the same." if ours == theirs else "not the same.")


def on_samples(project: Project, plan: Plan, size: int) -> Job[Plan]:
    """The same run on so many bytes in all, of which each corpus gives its share."""
    whole, samples = sum(corpus.bytes for corpus in plan.corpora), []
    for corpus in plan.corpora:
        sampling = Sampling(max(size * corpus.bytes // whole, _SMALLEST_SAMPLE_BYTES))
        samples.append((yield from add_sample(project, corpus, sampling)))
    return replace(plan, corpora=tuple(samples), repeats=None)


def inherited_from(sources: Iterable[Source], base: Tokenizer) -> tuple[Source, ...]:
    """The text that a base has seen, so that no comparison takes it for new to the extension."""
    share = base.record.held_out if base.record else 0
    return tuple(
        replace(it, role=INHERITED, held_out=share if it.role == TRAINING else it.held_out)
        for it in sources
    )


def usual_held_out(corpora: Iterable[Corpus]) -> float:
    """What the window holds out."""
    passages = sum(corpus.passages for corpus in corpora)
    return USUAL_HELD_OUT if passages >= _FEWEST_PASSAGES_TO_HOLD_OUT else 0


def parity_plan(
    corpora: Sequence[Corpus],
    development: Sequence[Corpus],
    settings: Settings,
    base: Extension | None = None,
) -> Plan:
    """A corpus that has no language is taken to be in the one that it is named after."""
    known = {str(each.language): each for each in development}
    named = []
    for corpus in corpora:
        if (language := find_language(corpus.language or corpus.name, known)) is None:
            raise unknown_language(f"“{corpus.name}”", mix_name(development), known)
        named.append(replace(corpus, language=language))
    used = tuple(known[it] for it in dict.fromkeys(str(corpus.language) for corpus in named))
    require_several(len(used))
    return Plan(tuple(named), settings.parity_aware(), development=used, base=base)


def sweep(
    corpora: Sequence[Corpus],
    base: Settings,
    algorithms: Iterable[str],
    sizes: Iterable[int],
    **options: object,
) -> list[Plan]:
    """One run for each algorithm, or for each of its sizes if one history cannot serve them all.

    Each of the `options` goes to the algorithms that have it.
    """
    wanted, plans = tuple(sorted(set(sizes))), []
    for name in algorithms:
        algorithm = ALGORITHMS[name]
        own = {key: value for key, value in options.items() if key in algorithm.options}
        for kept in [wanted] if algorithm.serves_smaller_sizes else [(it,) for it in wanted]:
            # Each size is checked now, and not when the run has ended.
            *_, settings = (base.for_algorithm(name, size, **own) for size in kept)
            plans.append(Plan(tuple(corpora), settings, sizes=kept if wanted[1:] else ()))
    return plans


def rerun(experiment: Experiment, tokenizer: Tokenizer) -> Plan:
    """The run that gives this vocabulary again, also if it was stopped or kept at another size."""
    record = tokenizer.record
    if record is None or not experiment.sources:
        raise WorkbenchError(
            f"“{experiment.name}” was not trained in this project, so it cannot be run again."
        )
    needed = [each for each in experiment.sources if each.role != INHERITED]
    if gone := [f"“{each.name}”" for each in needed if not isinstance(each, Corpus)]:
        raise WorkbenchError(
            f"“{experiment.name}” was trained on {listed(gone)}, which the project no longer has. "
            "Import the same text again, and it can be rerun."
        )
    settings, size = Settings.from_options(**record.settings), tokenizer.vocab_size
    if ALGORITHMS[settings.algorithm].serves_smaller_sizes:
        target = size if record.was_stopped else settings.vocab_size
    else:
        target = record.trained_to or settings.vocab_size
    base = None
    if settings.extends is not None:
        base = Extension.of(tokenizer.at_size(tokenizer.min_size), settings.extends)
    return Plan(
        experiment.corpora,
        replace(settings, vocab_size=target),
        f"{experiment.name}, rerun",
        sizes=(size,),
        repeats=tokenizer,
        development=experiment.development,
        base=base,
        inherited=tuple(each for each in experiment.sources if each.role == INHERITED),
    )


def on_all_text(experiment: Experiment, sized: Tokenizer) -> Plan:
    """The same run to this size, with nothing held out."""
    plan = rerun(experiment, sized)
    settings = replace(
        plan.settings, vocab_size=sized.vocab_size, held_out=0.0, longest_passage=None
    )
    name = f"{experiment.name}, all text"
    return replace(plan, settings=settings, name=name, sizes=(), repeats=None)
