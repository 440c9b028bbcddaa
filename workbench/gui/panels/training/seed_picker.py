"""Choosing the experiment whose tokens Unigram starts from."""

from PySide6.QtWidgets import QComboBox

from workbench.families.unigram.seeds import vocabulary_of
from workbench.gui.panels.training.fields import Input
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.workers import Worker, job_of
from workbench.project.experiments import Experiment, load_experiment


class SeedPicker(QComboBox):
    """Settings hold the tokens themselves, so they are read as soon as an experiment is chosen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(placeholderText="Choose an experiment", minimumContentsLength=18)
        self._workspace = workspace
        self.loader = Worker(self)
        self._listed: list[Experiment] = []
        self._tokens: tuple[str, ...] = ()
        self.currentIndexChanged.connect(self._load)
        workspace.contents_changed.connect(self._list)

    def as_input(self) -> Input:
        return Input(self, lambda: self._tokens, self._show, self.currentIndexChanged)

    def _show(self, tokens: tuple[str, ...]) -> None:
        self.loader.cancel()
        self.setCurrentIndex(-1)
        self._tokens = tokens
        self.setPlaceholderText(
            f"{len(tokens):,} stored tokens" if tokens else "Choose an experiment"
        )

    def _list(self) -> None:
        experiments = self._workspace.experiments
        if _names(experiments[: len(self._listed)]) != _names(self._listed):
            self._show(self._tokens)
            self.clear()
        self._listed = experiments
        self.addItems([experiment.name for experiment in experiments[self.count() :]])

    def _load(self, index: int) -> None:
        if index >= 0 and (project := self._workspace.project):
            experiment, self._tokens = self._listed[index], ()
            job = job_of(lambda: vocabulary_of(load_experiment(project.database, experiment)))
            self.loader.replace(job, self._keep)

    def _keep(self, tokens: tuple[str, ...]) -> None:
        self._tokens = tokens


def _names(experiments: list[Experiment]) -> list[tuple[Experiment, str]]:
    return [(experiment, experiment.name) for experiment in experiments]
