"""A run in a project ends in one of two ways: its results are saved, or they cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.base.errors import WorkbenchError
from workbench.project.items import Corpus, Experiment
from workbench.training.run import Outcome


@dataclass(frozen=True)
class SavedRun:
    """This is what a run added to a project. Deleting `experiments` and `corpora` undoes it."""

    outcome: Outcome
    experiments: Sequence[Experiment]
    corpora: Sequence[Corpus]
    """The files and samples that the project did not have before."""
    verdict: str
    """Whether a rerun gave the same vocabulary. It is empty for any other run."""


class NotSavedError(WorkbenchError):
    """A run has finished, but the project could not take its results."""

    def __init__(self, error: WorkbenchError, outcome: Outcome) -> None:
        super().__init__(str(error))
        self.outcome = outcome
