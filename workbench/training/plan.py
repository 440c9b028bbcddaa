"""A plan is plain data that says all that a run is to do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.families.catalogue import ALGORITHMS
from workbench.families.settings import Settings
from workbench.text.splits import pattern_for
from workbench.tokenizer.record import Role, Source

PLAN_VERSION = 1
"""The version of the plans in projects and plan files. Raise it when their meaning changes."""


@dataclass(frozen=True)
class Reference:
    """A reference says where a plan finds another tokenizer."""

    source: str
    """A file, a folder, a Hub name, or the name of an experiment."""
    experiment: int | None = None
    """The id of that experiment, which outlasts a renaming."""
    size: int | None = None
    is_cut: bool = False
    """Whether that size is less than all of it."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan holds the sources and settings of one run. Two plans in a queue are never equal."""

    sources: tuple[Source, ...]
    settings: Settings
    name: str | None = None
    sizes: tuple[int, ...] = ()
    """The sizes to keep, in ascending order, if not just the one that is reached."""
    extend: Reference | None = None
    seed_from: Reference | None = None
    """Where the settings' seed vocabulary came from."""
    repeats: Reference | None = None
    """The experiment that a rerun is compared with."""
    version: int = PLAN_VERSION

    def having(self, role: Role) -> tuple[Source, ...]:
        """Return the sources that have a role."""
        return tuple(source for source in self.sources if source.role == role)

    @property
    def title(self) -> str:
        """Its name, or else one that is made from its sources."""
        mix = mix_name(self.having(Role.TRAINING))
        if self.settings.extends:
            return self.name or f"{self.settings.extends} + {mix}"
        kind = "parity" if self.having(Role.DEVELOPMENT) else self.settings.algorithm
        return self.name or f"{mix}, {kind}"


def mix_name(sources: Sequence[Source]) -> str:
    """Return a short name for several sources: that of their parallel set, or of the first."""
    first, *others = sources
    if (
        others
        and first.parallel_set
        and all(it.parallel_set == first.parallel_set for it in others)
    ):
        return first.parallel_set
    return f"{first.name} + {len(others)}" if others else first.name


def sweep(
    sources: Sequence[Source],
    base: Settings,
    algorithms: Iterable[str],
    sizes: Iterable[int],
    split: str | None = None,
    **options: object,
) -> list[Plan]:
    """Plan a run for each algorithm, or for each of its sizes if one history cannot serve all.

    Each of the `options` goes to the algorithms that have it, and a `split` to all.

    >>> plans = sweep([Source("prose")], Settings.from_options(), ["bpe", "unigram"], [400, 500])
    >>> [(plan.title, plan.sizes) for plan in plans]
    [('prose, bpe', (400, 500)), ('prose, unigram', (400,)), ('prose, unigram', (500,))]
    """
    wanted, plans = tuple(sorted(set(sizes))), []
    for name in algorithms:
        algorithm = ALGORITHMS[name]
        own = {key: value for key, value in options.items() if key in algorithm.options}
        own |= {"pattern": pattern_for(split)} if split else {}
        for kept in [wanted] if algorithm.serves_smaller_sizes else [(it,) for it in wanted]:
            # Each size is checked now, and not when the run has ended.
            checked = [base.for_algorithm(name, size, **own) for size in kept]
            rounded = tuple(dict.fromkeys(it.vocab_size for it in checked))
            plans.append(Plan(tuple(sources), checked[-1], sizes=rounded if wanted[1:] else ()))
    return plans
