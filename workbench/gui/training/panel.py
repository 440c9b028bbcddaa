"""The training options, and the buttons that run them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size
from workbench.families.settings import Settings
from workbench.gui import dialogs
from workbench.gui.run import Run
from workbench.gui.training import fields
from workbench.gui.training.form import OptionsForm
from workbench.gui.training.sweep_dialog import SweepDialog
from workbench.gui.training.throttle import PACES
from workbench.gui.training.transport import Transport
from workbench.gui.widgets import action, button, column, label, row, tooltip
from workbench.gui.workspace import Workspace
from workbench.project.experiments import Experiment
from workbench.project.plans import USUAL_HELD_OUT, Plan, on_all_text, on_samples, usual_held_out
from workbench.training.memory import TooLargeError


class TrainingPanel(QWidget):
    swept = Signal(object)
    """The plans of a sweep that is about to be queued."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.transport = transport = Transport(self, workspace)
        self.form = OptionsForm(workspace)
        self._shown: object = None
        self._is_corpus_small = False
        self._usual_share = USUAL_HELD_OUT
        self._waiting: list[Callable[[Plan], object]] = []
        self._retry = QTimer(self, singleShot=True, interval=50)

        self.train_action = action(
            self, "&Train", self._train, "F5", "Train on the selected corpora."
        )
        self.pause_action = action(
            self, "&Pause", transport.toggle_pause, "F6", "Pause, or go on.", checkable=True
        )
        self.step_action = action(
            self, "St&ep", self._step, "F7", "Take one merge or round, and pause."
        )
        self.stop_action = action(
            self, "&Stop", self._stop, "Shift+F5", "Stop, and keep what has been learned."
        )
        self.play_action = action(
            self, "P&lay", transport.play, "F8", "Replay the history of this experiment."
        )
        self.retrain_action = action(
            self,
            "&Retrain on All Text",
            self._retrain,
            tip="Train again to the slider's size, this time on the held-out text too.",
        )
        self.queue_action = action(
            self, "Add to &Queue", self._queue, "Ctrl+F5", "Train so once the runs before it end."
        )
        self.queue_action.setIconText("Queue")
        self.sweep_action = action(
            self, "S&weep…", self._sweep, tip="Queue several algorithms and sizes at once."
        )
        self.form.add_links(self.queue_action, self.sweep_action)
        self.pace = fields.choice(PACES)
        self.pace.widget.setToolTip(tooltip("How many steps a second to train or replay."))
        self.pace.widget.setAccessibleName("Pace")
        self.pace.widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        train_button = button(self.train_action, "primary")
        train_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        others = map(button, (self.pause_action, self.step_action, self.stop_action))
        self.setLayout(
            column(
                self.form,
                row(train_button, *others),
                row(label("Pace"), self.pace.widget, button(self.play_action)),
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

        self._retry.timeout.connect(self._act)
        self.pace.changed.connect(lambda: transport.set_pace(self.pace.get()))
        transport.changed.connect(self._enable)
        transport.too_large.connect(self._offer_sample)
        workspace.importer.gave_up.connect(self._stop_waiting)
        workspace.contents_changed.connect(self._enable)
        workspace.selection_changed.connect(self._show_experiment)
        workspace.corpora_selected.connect(self._suggest_held_out)
        self._enable()

    def _train(self, *, one_step: bool = False) -> None:
        self._when_ready(lambda plan: self.transport.train(plan, one_step=one_step))

    def _when_ready(self, use: Callable[[Plan], object]) -> None:
        self._waiting.append(use)
        self._act()

    def _act(self) -> None:
        if self._workspace.is_awaiting_corpus or self.form.seeds.loader.is_busy:
            # The corpus on its way is the one that the user means.
            self._retry.start()
        else:
            self._retry.stop()
            waiting, self._waiting = self._waiting, []
            if plan := self._plan():
                for use in waiting:
                    use(replace(plan))
        self._enable()

    def _plan(self) -> Plan | None:
        """What the panel says, unless that is refused."""
        workspace = self._workspace
        try:
            if not workspace.selected_corpora:
                advice = "Select one" if workspace.corpora else "Add one with Corpus ▸ Add Files"
                raise WorkbenchError(f"There is no corpus to train on. {advice}.")
            return Plan(tuple(workspace.selected_corpora), self.form.settings())
        except WorkbenchError as error:
            workspace.failed.emit(error)
            return None

    def _queue(self) -> None:
        self._when_ready(lambda plan: self._workspace.enqueue([plan]))

    def _sweep(self) -> None:
        def enqueue(plans: Sequence[Plan]) -> None:
            self.swept.emit(plans)
            self._workspace.enqueue(plans)

        self._when_ready(
            lambda plan: dialogs.open_once(SweepDialog(self, plan.corpora, plan.settings, enqueue))
        )

    def _step(self) -> None:
        if self.transport.throttle:
            self.transport.step()
        else:
            self._train(one_step=True)

    def _stop(self) -> None:
        self._stop_waiting()
        self.transport.stop()

    def _stop_waiting(self) -> None:
        self._retry.stop()
        self._waiting.clear()
        self._enable()

    def _retrain(self) -> None:
        selection, sized = self._workspace.selection, self._workspace.sized
        if isinstance(selection, Experiment) and sized and sized.record:
            try:
                self.transport.train(on_all_text(selection, sized))
            except WorkbenchError as error:
                self._workspace.failed.emit(error)

    def _offer_sample(self, plan: Plan, error: TooLargeError) -> None:
        def draw() -> None:
            if project and project is workspace.project:
                workspace.importer.enqueue(on_samples(project, plan, error.sample), train)

        def train(sampled: Plan) -> None:
            workspace.add_corpora(sampled.corpora, select=True)
            workspace.enqueue([sampled])

        workspace, project = self._workspace, self._workspace.project
        question = f"{error.estimate} A random sample of {as_size(error.sample)} should fit."
        dialogs.ask(self, question, "Train on a Sample", draw)

    def _show_experiment(self) -> None:
        """Show its settings, unless it is the run just made and they may have been edited since."""
        selection, tokenizer = self._workspace.selection, self._workspace.tokenizer
        is_from_form = isinstance(self._shown, Run) and self._shown.plan.name is None
        is_just_made = is_from_form and selection == self._workspace.latest
        if (
            isinstance(selection, Experiment)
            and tokenizer
            and tokenizer.record
            and not is_just_made
            # The panel cannot express an extension, and would only take on its large size.
            and "extends" not in tokenizer.record.settings
        ):
            self.form.show_settings(Settings.from_options(**tokenizer.record.settings))
        self._shown = selection
        self._enable()

    def _suggest_held_out(self) -> None:
        if corpora := self._workspace.selected_corpora:
            is_small = not usual_held_out(corpora)
            if is_small != self._is_corpus_small:
                self._is_corpus_small = is_small
                share = self.form.inputs["held_out"]
                with suppress(WorkbenchError):
                    self._usual_share = share.get() if is_small else self._usual_share
                share.set(0 if is_small else self._usual_share)

    def _enable(self) -> None:
        throttle, tokenizer = self.transport.throttle, self._workspace.tokenizer
        is_live = throttle is not None and not throttle.is_stopped
        can_train = not (self.transport.is_training or self._retry.isActive())
        self.train_action.setEnabled(can_train)
        self.pause_action.setEnabled(is_live)
        self.pause_action.setChecked(is_live and throttle is not None and throttle.is_paused)
        self.step_action.setEnabled(is_live or can_train)
        self.stop_action.setEnabled(is_live or self._retry.isActive())
        has_history = tokenizer is not None and not tokenizer.limitation
        self.play_action.setEnabled(throttle is None and has_history)
        selection, record = self._workspace.selection, tokenizer.record if tokenizer else None
        has_text = isinstance(selection, Experiment) and bool(selection.corpora)
        is_partial = record is not None and record.settings["held_out"] > 0
        self.retrain_action.setEnabled(can_train and has_text and is_partial)
