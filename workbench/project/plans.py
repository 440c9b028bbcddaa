"""Runs that are yet to be made: single ones, sweeps and reruns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from workbench.errors import WorkbenchError
from workbench.jobs import Job
from workbench.models.tokenizer import Tokenizer
from workbench.project.corpora import Corpus
from workbench.project.experiments import Experiment
from workbench.project.operations import default_name
from workbench.text.counting import WordTable
from workbench.training.choices import ALGORITHMS
from workbench.training.measuring import with_figures
from workbench.training.settings import Settings
from workbench.wording import listed


@dataclass(frozen=True, eq=False)
class Plan:
    corpora: tuple[Corpus, ...]
    settings: Settings
    name: str | None = None
    sizes: tuple[int, ...] = ()
    """Those to keep as experiments, in ascending order, if not just the one that is reached."""
    repeats: Tokenizer | None = None
    """What a rerun is to be compared with."""

    @property
    def title(self) -> str:
        return self.name or default_name(self.settings.algorithm, self.corpora)

    def results(self, trained: Tokenizer, table: WordTable) -> Job[dict[str, Tokenizer]]:
        """What to keep, by name. A size that the history lacks gives the nearest that it has."""
        results = {}
        for wanted in self.sizes or [trained.vocab_size]:
            reach = trained.max_size if self.repeats else trained.vocab_size
            size = max(trained.min_size, min(wanted, reach))
            name = f"{self.title} at {size:,}" if self.sizes and not self.name else self.title
            results[name] = yield from with_figures(trained.at_size(size), table)
        return results

    def verdict(self, result: Tokenizer) -> str:
        if self.repeats is None or (result.record and result.record.was_stopped):
            return ""
        ours, theirs = (each.pieces(range(each.vocab_size)) for each in (result, self.repeats))
        return "The vocabulary is " + ("the same." if ours == theirs else "not the same.")


def sweep(
    corpora: Sequence[Corpus], base: Settings, algorithms: Iterable[str], sizes: Iterable[int]
) -> list[Plan]:
    """One run for each algorithm, or for each of its sizes if one history cannot serve them all."""
    wanted, plans = tuple(sorted(set(sizes))), []
    for algorithm in algorithms:
        each_size = [base.for_algorithm(algorithm, size) for size in wanted]
        if ALGORITHMS[algorithm].serves_smaller_sizes:
            plans.append(Plan(tuple(corpora), each_size[-1], sizes=wanted))
        else:
            plans += [Plan(tuple(corpora), one, sizes=(one.vocab_size,)) for one in each_size]
    return plans


def rerun(experiment: Experiment, tokenizer: Tokenizer) -> Plan:
    """The run that gives this vocabulary again, also if it was stopped or kept at another size."""
    record = tokenizer.record
    if record is None or not experiment.sources:
        raise WorkbenchError(
            f"“{experiment.name}” was not trained in this project, so it cannot be run again."
        )
    if not experiment.corpora:
        gone = [f"“{each.name}”" for each in experiment.sources if not isinstance(each, Corpus)]
        raise WorkbenchError(
            f"“{experiment.name}” was trained on {listed(gone)}, which the project no longer has. "
            "Import the same text again, and it can be rerun."
        )
    settings, size = Settings.from_options(**record.settings), tokenizer.vocab_size
    if ALGORITHMS[settings.algorithm].serves_smaller_sizes:
        target = size if record.was_stopped else settings.vocab_size
    else:
        target = record.trained_to or settings.vocab_size
    name = f"{experiment.name}, rerun"
    return Plan(experiment.corpora, replace(settings, vocab_size=target), name, (size,), tokenizer)
