"""The Training panel has the options, and the commands that start and control a run."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSizePolicy

from workbench.base.errors import WorkbenchError
from workbench.base.wording import as_size
from workbench.families.settings import Settings
from workbench.gui.panels.training.form import OptionsForm, seed_input
from workbench.gui.panels.training.plans import PlanFiles
from workbench.gui.panels.training.sweep_dialog import SweepDialog
from workbench.gui.state.live_training import PACES
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.commands import Command, go_to, one_of
from workbench.gui.widgets.controls import button, label, tooltip
from workbench.gui.widgets.layouts import STRETCH, bring_to_front, column, holding, row
from workbench.gui.widgets.workers import Backlog, Worker
from workbench.project.items import Experiment
from workbench.project.planning import USUAL_HELD_OUT, on_all_text, on_samples, usual_held_out
from workbench.training.memory import TooLargeError


class TrainingPanel(Panel):
    """This panel turns the form into plans, and hands them to the run queue."""

    heading = "Training"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._runs = runs = state.runs
        self._is_corpus_small = False
        self._usual_share = USUAL_HELD_OUT
        # The corpus or the seeds that are on their way are those that the user means.
        self._waiting = Backlog(self, lambda: workspace.is_awaiting_corpus or seeder.is_busy)

        self.pace = fields.choice(PACES)
        self.pace.widget.setToolTip(tooltip("How many steps a second to train or replay."))
        self.pace.widget.setAccessibleName("Pace")
        self.pace.widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        commands = state.commands
        train, *links = commands.add(
            "train",
            Command(
                "&Train", self._train, "F5", "Train on the selected corpora.", enabled=self._is_idle
            ),
            Command(
                "Add to &Queue",
                self._queue,
                "Ctrl+F5",
                "Queue a run with these options. It starts when the earlier runs end.",
                button_text="Queue",
            ),
            Command("S&weep…", self._sweep, tip="Queue several algorithms and sizes at once."),
        )
        *controls, play, _ = commands.add(
            "run",
            Command(
                "&Pause",
                lambda: runs.set_paused(not runs.is_paused),
                "F6",
                "Pause, or go on.",
                enabled=lambda: runs.is_live,
                checked=lambda: runs.is_paused,
            ),
            Command(
                "St&ep",
                self._step,
                "F7",
                "Take one merge, or one round of Unigram, and pause.",
                enabled=lambda: runs.is_live or self._is_idle(),
            ),
            Command(
                "&Stop",
                self._stop,
                "Shift+F5",
                "Stop, and keep what has been learned.",
                enabled=lambda: runs.is_live or self._waiting.calls,
            ),
            Command(
                "P&lay",
                runs.play,
                "F8",
                "Replay the history of this experiment.",
                enabled=lambda: workspace.has_sizes and runs.throttle is None,
            ),
            one_of("P&ace", PACES, self.pace.get, self.pace.set),
        )
        tip = "Digits, letter case, special tokens, limits and the chat template."
        (more,) = commands.add(
            "run", Command("More &Options…", lambda: self.form.show_more(), tip=tip)
        )
        self.form: OptionsForm = OptionsForm(seed_input(workspace, seeder := Worker(self)), more)
        self.plans = PlanFiles(state, self.form, self._when_ready)
        tip = "Train again to the slider's size, this time on the held-out text too."
        commands.add(
            "retrain",
            Command("&Retrain on All Text", self._retrain, tip=tip, enabled=self._can_retrain),
        )
        tip = "Fill the form with the settings of the selected experiment."
        (use,) = commands.add(
            "plan",
            Command(
                "&Use These Settings", self._use_settings, tip=tip, enabled=self._usable_settings
            ),
        )
        preset = self.form.inputs["preset"].widget
        commands.add("go to", go_to("T&raining Options", preset, "Ctrl+Shift+T"))
        state.saved["pace"] = Saved(self.pace.get, self.pace.set)
        state.training_settings = self.form.settings

        form = column(
            self.form,
            row(button(more, "link"), STRETCH, *(button(it, "link") for it in links)),
            spacing=5,
        )
        train_button = button(train, "primary")
        train_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._controls = holding(row(*map(button, controls), STRETCH))
        self._playback = holding(row(label("Pace"), self.pace.widget, button(play)))
        self._use = button(use, "link")
        running = train_button, self._playback, self._controls
        self.setLayout(column(form, self._use, self.plans, *running, STRETCH))

        self.pace.changed.connect(lambda: runs.set_pace(self.pace.get()))
        runs.refused.connect(self._explain)
        workspace.importer.gave_up.connect(self._stop_waiting)
        for change in (workspace.selection_changed, runs.changed, self._waiting.busy_changed):
            change.connect(self._show_controls)
        self._show_controls()
        workspace.corpora_selected.connect(self._suggest_held_out)

    def _is_idle(self) -> bool:
        return not (self._runs.is_training or self._waiting.calls)

    def _can_retrain(self) -> bool:
        selection, tokenizer = self._workspace.selection, self._workspace.tokenizer
        has_text = isinstance(selection, Experiment) and bool(selection.corpora)
        record = tokenizer.record if tokenizer and has_text else None
        return self._is_idle() and record is not None and record.settings["held_out"] > 0

    def _train(self, *, one_step: bool = False) -> None:
        self._when_ready(lambda run: self._runs.train(run, one_step=one_step))

    def _when_ready(self, use: Callable[[Run], object]) -> None:
        """Pass on the run that the selected corpora and the form give, or say why there is none."""

        def act() -> None:
            workspace = self._workspace
            advice = "Select one" if workspace.corpora else "Add one with Corpus ▸ Add Files"
            try:
                if not workspace.selected_corpora:
                    raise WorkbenchError(f"There is no corpus to train on. {advice}.")
                use(self.plans.run_on(workspace.selected_corpora))
            except WorkbenchError as error:
                self._explain(None, error)
            self._state.commands.refresh()

        self._waiting.add(act)

    def _queue(self) -> None:
        self._when_ready(lambda run: self._runs.enqueue([run.plan], run.base))

    def _sweep(self) -> None:
        enqueue = self._runs.enqueue
        if summary := self.plans.summary.text():
            raise WorkbenchError(f"{summary} A sweep cannot do that. Drop the plan first.")
        self._when_ready(
            lambda it: dialogs.open_once(SweepDialog(self, it.sources, it.plan.settings, enqueue))
        )

    def _step(self) -> None:
        if self._runs.throttle:
            self._runs.set_paused(True, steps=1)
        else:
            self._train(one_step=True)

    def _stop(self) -> None:
        self._stop_waiting()
        self._runs.stop()

    def _stop_waiting(self) -> None:
        self._waiting.calls.clear()
        self._state.commands.refresh()

    def _retrain(self) -> None:
        selection, sized = self._workspace.selection, self._workspace.sized
        if isinstance(selection, Experiment) and sized and sized.record:
            self._runs.train(Run(on_all_text(selection, sized)))

    def _explain(self, run: Run | None, error: BaseException) -> None:
        """Say why a run was refused, and lead to the field at fault or offer a sample."""

        if run and isinstance(error, TooLargeError) and error.sample:
            question = f"{error.estimate} A random sample of {as_size(error.sample)} should fit."
            sampling = partial(self._runs.enqueue, [on_samples(run.plan, error.sample)], run.base)
            dialogs.ask(self, question, {"Train on a Sample": sampling})
        else:
            dialogs.show_error(self.window(), error, partial(self.form.point_at, error))

    def _usable_settings(self) -> dict[str, Any] | None:
        tokenizer = self._workspace.tokenizer
        settings = tokenizer.record.settings if tokenizer and tokenizer.record else None
        # The form cannot express an extension, and would only take on its large size.
        return settings if settings and "extends" not in settings else None

    def _use_settings(self) -> None:
        self.form.show_settings(Settings.from_options(**self._usable_settings() or {}))
        self.plans.hold()
        bring_to_front(self)

    def _show_controls(self) -> None:
        """Show the playback controls only while there is something to play."""
        is_live = self._runs.is_live or bool(self._waiting.calls)
        self._controls.setVisible(is_live)
        self._playback.setVisible(is_live or self._workspace.has_sizes)
        self._use.setVisible(self._usable_settings() is not None)

    def _suggest_held_out(self) -> None:
        if corpora := self._workspace.selected_corpora:
            is_small = not usual_held_out(corpora)
            if is_small != self._is_corpus_small:
                self._is_corpus_small = is_small
                share = self.form.inputs["held_out"]
                with suppress(WorkbenchError):
                    self._usual_share = share.get() if is_small else self._usual_share
                share.set(0 if is_small else self._usual_share)
