"""The tokenizers that are compared: the selected one, at the slider's size, and those ticked."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from workbench.gui import dialogs
from workbench.gui.widgets import action, label
from workbench.gui.workspace import Workspace
from workbench.project.entrants import Entrant
from workbench.project.experiments import Experiment
from workbench.project.plans import Plan


class Lineup(QObject):
    changed = Signal()
    """It has other tokenizers."""
    resized = Signal()
    """The selected one has another size."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self.ticked: list[Experiment] = []
        self._expected: list[Plan] = []
        self._stored: dict[Experiment, Entrant] = {}
        self._cast: object = None
        self._sized: object = None
        self.entrants: list[Entrant] = []
        self.selected: int | None = None
        """The place of the selected one."""
        self.choose_action = action(
            window,
            "Choose &Tokenizers to Compare…",
            self._choose,
            "Ctrl+Shift+M",
            "Tick the experiments to show beside the selected one.",
        )
        self.choose_action.setIconText("Tokenizers…")
        workspace.project_changed.connect(self._forget)
        workspace.run_saved.connect(self._welcome)
        for signal in (
            workspace.contents_changed,
            workspace.history_changed,
            workspace.size_changed,
        ):
            signal.connect(self._update)

    def tick(self, experiments: Sequence[Experiment]) -> None:
        self.ticked = list(experiments)
        self._update()

    def keep_selected(self) -> None:
        """So that it stays, to be compared with what is made next."""
        if isinstance(selection := self._workspace.selection, Experiment):
            self.tick([*self.ticked, selection])

    def expect(self, plans: Sequence[Plan]) -> None:
        """Their results are made to be compared, so each is ticked as it arrives."""
        self._expected += plans

    def _welcome(self, plan: Plan, experiment: Experiment) -> None:
        if plan in self._expected:
            self.ticked.append(experiment)

    def _forget(self) -> None:
        self._expected = []
        self._stored = {}
        self.tick([])

    def _choose(self) -> None:
        dialogs.open_once(LineupDialog(self._window, self._workspace, self.ticked, self.tick))

    def _update(self) -> None:
        workspace = self._workspace
        project, tokenizer, sized = workspace.project, workspace.tokenizer, workspace.sized
        selection = workspace.selection if tokenizer else None
        shown = [it for it in workspace.experiments if it in self.ticked or it == selection]
        cast = (project, [(it, it.name) for it in shown], selection)
        if (cast, (tokenizer, sized)) == (self._cast, self._sized) or project is None:
            return
        known, self._stored = self._stored, {}
        for each in shown:
            is_known = each in known and known[each].name == each.name
            fresh = Entrant(project.database, each.name, each.sources, each)
            self._stored[each] = known[each] if is_known else fresh
        self.entrants, self.selected = list(self._stored.values()), None
        if selection and tokenizer and sized:
            if isinstance(selection, Experiment) and selection in shown:
                self.selected = shown.index(selection)
                self.entrants[self.selected].lend(tokenizer)
            else:
                self.selected, name = len(shown), workspace.selection_name
                self.entrants.append(Entrant(project.database, name, selection.sources, tokenizer))
            if sized is not tokenizer:
                self.entrants[self.selected] = self.entrants[self.selected].at(sized)
        is_recast, self._cast, self._sized = cast != self._cast, cast, (tokenizer, sized)
        (self.changed if is_recast else self.resized).emit()


class LineupDialog(dialogs.FormDialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        ticked: Sequence[Experiment],
        use: Callable[[list[Experiment]], object],
    ) -> None:
        super().__init__(parent, "Tokenizers to Compare", "Compare", lambda: use(self._ticked()))
        self._experiments = workspace.experiments
        self.list = QListWidget()
        self.list.setAccessibleName("Experiments")
        for each in self._experiments:
            item = QListWidgetItem(f"{each.name}  ({each.vocab_size:,})", self.list)
            is_ticked = each in ticked or each == workspace.selection
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(0)
        advice = (
            "Whichever experiment is selected is always shown, and follows the size slider."
            if self._experiments
            else "There are no experiments yet. Press Train (F5), or use File ▸ Import a Tokenizer."
        )
        self.form.addRow(self.list)
        self.form.addRow(label(advice, "muted"))

    def _ticked(self) -> list[Experiment]:
        states = (self.list.item(row).checkState() for row in range(self.list.count()))
        pairs = zip(self._experiments, states, strict=True)
        return [each for each, state in pairs if state == Qt.CheckState.Checked]
