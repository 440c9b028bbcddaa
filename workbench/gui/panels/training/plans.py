"""A plan file becomes corpora of the project, and what the form cannot show is kept beside it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from workbench.base.jobs import Job
from workbench.base.wording import listed
from workbench.corpus.parallel import read_parallel
from workbench.corpus.sampling import Sampling
from workbench.corpus.sources import Files
from workbench.families.options import ROWS, OptionError
from workbench.families.settings import Settings
from workbench.project import planning
from workbench.project.items import Corpus
from workbench.project.project import Project
from workbench.tokenizer.record import Role, Source
from workbench.training.parity import with_languages
from workbench.training.plan import Base, Plan, mix_name


class LoadedPlan(NamedTuple):
    """A plan from a file, whose sources have become corpora, and the tokenizer that it extends."""

    plan: Plan
    base: Base | None

    @property
    def hidden_options(self) -> dict[str, Any]:
        """The plan's options that have no field in the form."""
        return {it: getattr(self.plan.settings, it) for it, row in ROWS.items() if not row.place}

    @property
    def summary(self) -> str:
        """A sentence about what the plan has beyond the form, or nothing if it has no more."""
        plan, parts = self.plan, []
        if self.base:
            parts.append(f"extends “{plan.settings.extends}” from {self.base.base.vocab_size:,}")
        if texts := plan.having(Role.CHECK):
            parts.append(f"is checked on “{mix_name(texts)}”")
        if texts := plan.having(Role.DEVELOPMENT):
            parts.append(f"is parity-aware on “{mix_name(texts)}”")
        if plan.settings.longest_passage:
            parts.append("holds out longer passages")
        return f"The plan {listed(parts)}." if parts else ""

    def edited(self, corpora: Sequence[Corpus], settings: Settings) -> Plan:
        """Return the plan with the corpora that are selected and the settings of the form."""
        plan = self.plan
        if self.base:
            # The extension refuses a change to what it must take from its base.
            usual = vars(self.base.settings(1)) | {"vocab_size": settings.vocab_size}
            own = {it: value for it, value in vars(settings).items() if value != usual[it]}
            if (add := settings.vocab_size - self.base.base.vocab_size) < 1:
                raise OptionError("vocab_size", f"{self.summary} Choose a larger vocabulary.")
            settings = self.base.settings(add, **own)
        has_its_seeds = settings.seed_vocabulary == plan.settings.seed_vocabulary
        return replace(
            plan,
            sources=(*corpora, *(it for it in plan.sources if it.role != Role.TRAINING)),
            settings=settings,
            seed_from=plan.seed_from if has_its_seeds else None,
        )


def load_plan(path: Path, project: Project) -> Job[tuple[LoadedPlan, list[Corpus]]]:
    """Read a plan file, and add the files and samples that it names. Return all its corpora too."""
    plan, base = yield from planning.plan_from([], {"config": path}, project)
    members: dict[str | None, Corpus] = {}
    if development := [it for it in plan.having(Role.DEVELOPMENT) if it.files]:
        text = yield from read_parallel(Path(development[0].files[0]), development[0].reading)
        plan = with_languages(plan, text)
        members = {it.language: it for it in (yield from project.add_parallel(text)).members}
    sources: list[Source] = []
    for it in plan.sources:
        if it.files and it.role == Role.DEVELOPMENT:
            sources.append(members[it.language].used_as(it))
        elif it.files:
            files = Files(it.files, it.reading)
            corpus = yield from project.add_corpus(files, it.name, origin=files.origin)
            sources.append(corpus.used_as(replace(it, with_line_ends=True)))
        elif sampling := Sampling.from_options(it.reading.sample, it.reading.seed):
            whole = replace(cast(Corpus, it), weight=1)
            sources.append((yield from project.add_sample(whole, sampling)).used_as(it))
        else:
            sources.append(it)
    corpora = [it for it in sources if isinstance(it, Corpus)]
    return LoadedPlan(replace(plan, sources=tuple(sources)), base), [*corpora, *members.values()]
