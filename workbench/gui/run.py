"""A run, as the panels see it."""

from dataclasses import dataclass, field

from workbench.project.corpora import Corpus, Source
from workbench.project.experiments import Experiment
from workbench.project.plans import Plan
from workbench.tokenizer.tokenizer import Tokenizer


@dataclass(eq=False)
class Run:
    """A tokenizer that is being trained, or could not be saved."""

    plan: Plan
    takes_stage: bool = True
    """Whether it is shown as soon as it has something to show."""
    is_stranded: bool = False
    """Whether another project has been opened since."""
    tokenizer: Tokenizer | None = None
    """Absent while words are counted."""
    results: dict[str, Tokenizer] = field(default_factory=dict)
    """What could not be saved, by name."""
    previous: "Experiment | Run | None" = None
    """What to show again if the run comes to nothing."""

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.plan.sources

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        return () if self.is_stranded else self.plan.corpora
