"""A run is the one way from a plan to trained tokenizers."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, tee
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job, Progress
from workbench.corpus.sources import Files
from workbench.editing.changes import Change, Check, checked
from workbench.families.catalogue import ALGORITHMS
from workbench.families.extension import Base, with_savings
from workbench.families.measuring import with_figures
from workbench.families.settings import Settings
from workbench.families.trainer import Parity, Trainer
from workbench.text.batches import TRAINING
from workbench.text.blocks import Block
from workbench.text.counting.count import count_words
from workbench.text.counting.word_table import WordTable
from workbench.text.pipeline import Pipeline
from workbench.text.splits import SUPERWORD_PATTERN
from workbench.tokenizer.record import Role, Source
from workbench.tokenizer.tokenizer import Tokenizer
from workbench.training.inputs import Inputs
from workbench.training.memory import Budget
from workbench.training.mixing import mixed
from workbench.training.parity import count_languages, with_languages
from workbench.training.plan import Plan, mix_name

Steering = Callable[[Trainer], Job[None]]


@dataclass(frozen=True)
class Outcome:
    """An outcome holds what a run has made."""

    plan: Plan
    """The plan with its sources as they were read."""
    tokenizers: Sequence[Tokenizer]
    """One tokenizer for each size that is kept, with the largest last."""
    sample: bytes
    """Some of the training text, on which an export can be checked."""
    shares: Mapping[str, float]
    """Each training source's share of the weighted bytes."""
    files: Sequence[Files]
    """The files that were read, with their reports."""
    changes: Sequence[Change] = ()
    """What an extension changes in the text that it was checked on."""

    @property
    def results(self) -> dict[str, Tokenizer]:
        """The tokenizers by the names to keep them under. Their records hold the sources."""
        plan, results = self.plan, {}
        sources = tuple(it.plain() for it in plan.sources if it.role != Role.CHECK)
        for each in self.tokenizers:
            assert each.record is not None
            size = f" at {each.vocab_size:,}" if plan.sizes and not plan.name else ""
            results[plan.title + size] = replace(each, record=replace(each.record, sources=sources))
        return results

    @property
    def tokenizer(self) -> Tokenizer:
        """The largest of the results."""
        return [*self.results.values()][-1]


def run(
    plan: Plan,
    inputs: Inputs,
    *,
    base: Base | None = None,
    steer: Steering = Trainer.advance,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Job[Outcome]:
    """Read the plan's sources, train, and measure each size that is to be kept.

    `base` is the tokenizer that the plan extends. `steer` takes the trainer's steps: it may pace
    them and yield snapshots, and if it returns early, the run keeps what it has learned.
    """
    plan = yield from mixed(plan)
    settings, parity, phrases = plan.settings, None, None
    pipeline = base.tokenizer.spec.pipeline if base else settings.pipeline
    to_check, in_memory = plan.having(Role.CHECK), []
    # Files to check on are read first, so that a bad one is refused before training.
    for block in inputs.read([it for it in to_check if not it.is_stored]):
        in_memory.append(block)
        yield Progress("Reading", block.fraction)

    def count_in(sources: Sequence[Source]) -> Job[WordTable]:
        return count(inputs.read(sources), settings, threads, scheduler, pipeline)

    started = time.perf_counter()
    if development := plan.having(Role.DEVELOPMENT):
        text = yield from inputs.read_parallel(development)
        plan = with_languages(plan, text)
        table, parity = yield from count_languages(plan, text, count_in, pipeline)
    elif settings.superword_from:
        # Not every source can be read twice. The second stage holds about all the text anyway.
        first, second = tee(inputs.read(plan.having(Role.TRAINING)))
        phrases = yield from count(
            first, replace(settings, pattern=SUPERWORD_PATTERN), threads, scheduler
        )
        table = yield from count(second, settings, threads, scheduler)
    else:
        table = yield from inputs.table(
            plan, pipeline, lambda: count_in(plan.having(Role.TRAINING))
        )
    seconds = time.perf_counter() - started
    trainer = yield from start(table, settings, base, parity, phrases)
    trainer.counting_seconds = seconds
    yield from steer(trainer)
    trained = yield from trainer.conclude()

    kept: list[Tokenizer] = []
    changes: Sequence[Change] = ()
    # A size that the history lacks gives the nearest that it has.
    reach = trained.history.max_size if plan.repeats else trained.vocab_size
    for size in plan.sizes or [trained.vocab_size]:
        sized = yield from with_figures(
            trained.at_size(max(trained.history.min_size, min(size, reach))), table
        )
        if base:
            blocks = chain(in_memory, inputs.read([it for it in to_check if it.is_stored]))
            checks = [Check(mix_name(to_check), blocks)] if to_check else []
            sized, changes = yield from checked(base.tokenizer, with_savings(sized), checks)
        kept.append(sized)
    shares = inputs.shares(plan.having(Role.TRAINING))
    plan = replace(plan, sources=tuple(map(inputs.as_read, plan.sources)))
    return Outcome(plan, kept, table.sample, shares, [*inputs.files.values()], changes)


def train(corpus: Iterable[Block], settings: Settings, **how: Any) -> Job[Tokenizer]:
    """Run the plan that has one source, which is in memory. `how` is as for `run`."""
    outcome = yield from run(Plan((Source("texts"),), settings), Inputs({"texts": corpus}), **how)
    return outcome.tokenizer


def prepare(
    corpus: Iterable[Block], settings: Settings, threads: int | None = None
) -> Job[Trainer]:
    """Return a trainer that has taken no step yet, for a lesson that shows each one."""
    return (yield from start((yield from count(corpus, settings, threads)), settings))


def count(
    corpus: Iterable[Block],
    settings: Settings,
    threads: int | None = None,
    scheduler: str | None = None,
    pipeline: Pipeline | None = None,
) -> Job[WordTable]:
    """Count a corpus's pre-tokens within the free memory. A base's `pipeline` replaces ours."""
    return count_words(
        corpus,
        pipeline or settings.pipeline,
        held_out=settings.held_out_rule,
        word_counts=settings.word_counts,
        threads=threads,
        scheduler=scheduler,
        watch=Budget(settings).check_tallies,
    )


def start(
    table: WordTable,
    settings: Settings,
    base: Base | None = None,
    parity: Parity | None = None,
    phrases: WordTable | None = None,
) -> Job[Trainer]:
    """Set up the algorithm's trainer on a word table, or refuse a table that it cannot use.

    `phrases` is the table for a second stage that merges across words.
    """
    if not table.counts[:, TRAINING].any() and table.counts.any():
        raise WorkbenchError(
            "Every passage fell into the held-out share, which leaves nothing to train on. "
            "Hold out nothing, or add more text."
        )
    Budget(settings).check_table(table)
    algorithm = ALGORITHMS[settings.algorithm]
    make = base.trainer if base else algorithm.class_of("trainer")
    if phrases:
        Budget(replace(settings, pattern=SUPERWORD_PATTERN)).check_table(phrases)
        make = partial(algorithm.class_of("second_stage"), phrases=phrases)
    trainer: Trainer = make(table, settings)
    trainer.parity = parity
    yield from trainer.timed(trainer.set_up())
    return trainer
