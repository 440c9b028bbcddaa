"""The compared tokenizers are those ticked, and the selected one at the slider's size."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.runs import RunQueue
from workbench.gui.state.workspace import Workspace
from workbench.project.comparing import Candidate
from workbench.project.items import Experiment
from workbench.training.plan import Plan


class ComparedTokenizers(QObject):
    """This object keeps the list of tokenizers that the Compare and Languages tabs measure."""

    changed = Signal()
    """The list has other tokenizers."""
    resized = Signal()
    """The selected tokenizer has another size."""

    def __init__(self, parent: QObject, workspace: Workspace, runs: RunQueue) -> None:
        super().__init__(parent)
        self._workspace, self._runs = workspace, runs
        self.ticked: list[Experiment] = []
        self._expected: list[Plan] = []
        self._stored: dict[tuple[Experiment, str], Candidate] = {}
        """The candidates for the experiments on show, by experiment and name."""
        self._members: object = None
        self._sized: object = None
        self.candidates: list[Candidate] = []
        self.selected: int | None = None
        """The place of the selected tokenizer in the list."""
        workspace.project_changed.connect(self._forget)
        runs.saved.connect(self._tick_expected)
        workspace.contents_changed.connect(self._update)
        workspace.history_changed.connect(self._update)
        workspace.size_changed.connect(self._update)

    def keep_up(self, job: ViewJob, *, follows_size: bool = True) -> None:
        """Measure anew whenever the list changes. Without `follows_size`, only a run resizes it."""

        def resize() -> None:
            if follows_size or self._workspace.selection is self._runs.current:
                job.refresh()

        self.changed.connect(job.reset)
        self.resized.connect(resize)

    def tick(self, experiments: Sequence[Experiment]) -> None:
        """Set the experiments that are shown beside the selected one."""
        self.ticked = list(experiments)
        self._update()

    def keep_selected(self) -> None:
        """Tick the selected experiment, so that it is compared with what is made next."""
        if isinstance(selection := self._workspace.selection, Experiment):
            self.tick([*self.ticked, selection])

    def expect(self, plans: Sequence[Plan]) -> None:
        """Tick the result of each of these plans when it is saved."""
        self._expected += plans

    def _tick_expected(self, plan: Plan, experiment: Experiment) -> None:
        if plan in self._expected:
            self.ticked.append(experiment)

    def _forget(self) -> None:
        self._expected = []
        self._stored = {}
        self.tick([])

    def _update(self) -> None:
        workspace = self._workspace
        project, tokenizer, sized = workspace.project, workspace.tokenizer, workspace.sized
        selection = workspace.selection if tokenizer else None
        shown = [it for it in workspace.experiments if it in self.ticked or it == selection]
        keys = [(it, it.name) for it in shown]
        are_others = (project, keys, selection) != self._members
        if project is None or not (are_others or (tokenizer, sized) != self._sized):
            return
        self._members, self._sized = (project, keys, selection), (tokenizer, sized)
        self._stored = {
            (it, name): self._stored.get((it, name)) or Candidate(project, name, it.sources, it)
            for it, name in keys
        }
        self.candidates, self.selected = list(self._stored.values()), None
        if selection and tokenizer and sized:
            if isinstance(selection, Experiment) and selection in shown:
                self.selected = shown.index(selection)
                self.candidates[self.selected].lend(tokenizer)
            else:
                self.selected, name = len(shown), workspace.selection_name
                self.candidates.append(Candidate(project, name, selection.sources, tokenizer))
            if sized is not tokenizer:
                self.candidates[self.selected] = self.candidates[self.selected].at(sized)
        (self.changed if are_others else self.resized).emit()
