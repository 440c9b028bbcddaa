"""The Training panel has the options, and the commands that start and control a run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy

from workbench.base.errors import WorkbenchError
from workbench.base.jobs import Job
from workbench.base.wording import as_size
from workbench.families.settings import Settings
from workbench.gui.panels.training.form import OptionsForm
from workbench.gui.panels.training.plans import LoadedPlan, load_plan
from workbench.gui.panels.training.sweep_dialog import SweepDialog
from workbench.gui.state.changes import all_or_none
from workbench.gui.state.live_training import PACES
from workbench.gui.state.panel import Panel, Saved, State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets import dialogs, fields
from workbench.gui.widgets.commands import Command, go_to, one_of
from workbench.gui.widgets.controls import OneLine, button, label, tooltip
from workbench.gui.widgets.dialogs import FileMode
from workbench.gui.widgets.layouts import column, holding, row
from workbench.gui.widgets.workers import job_of
from workbench.project.items import Corpus, Experiment
from workbench.project.plan_file import save_plan
from workbench.project.planning import USUAL_HELD_OUT, on_all_text, on_samples, usual_held_out
from workbench.project.project import Project
from workbench.training.memory import TooLargeError
from workbench.training.plan import Plan


class TrainingPanel(Panel):
    """This panel turns the form into plans, and hands them to the run queue."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._runs = runs = state.runs
        self.form = OptionsForm(workspace)
        self._shown: object = None
        self._is_corpus_small = False
        self._usual_share = USUAL_HELD_OUT
        self._waiting: list[Callable[[Run], object]] = []
        self._loaded: LoadedPlan | None = None
        self._retry = QTimer(self, singleShot=True, interval=50)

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
                "Train so once the runs before it end.",
                button_text="Queue",
            ),
            Command("S&weep…", self._sweep, tip="Queue several algorithms and sizes at once."),
        )
        *controls, play, _ = commands.add(
            "run",
            Command(
                "&Pause",
                runs.toggle_pause,
                "F6",
                "Pause, or go on.",
                enabled=lambda: runs.is_live,
                checked=lambda: runs.is_paused,
            ),
            Command(
                "St&ep",
                self._step,
                "F7",
                "Take one merge or round, and pause.",
                enabled=lambda: runs.is_live or self._is_idle(),
            ),
            Command(
                "&Stop",
                self._stop,
                "Shift+F5",
                "Stop, and keep what has been learned.",
                enabled=lambda: runs.is_live or self._retry.isActive(),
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
        commands.groups["run"].append(self.form.more_action)
        load = partial(self._choose_plan, "Load Plan", FileMode.ExistingFile, self._load)
        save = partial(self._choose_plan, "Save Plan", FileMode.AnyFile, self._save)
        *_, drop = commands.add(
            "plan",
            Command("L&oad Plan…", load, enabled=lambda: workspace.project),
            Command("Sa&ve Plan…", partial(self._when_ready, lambda _: save())),
            Command(
                "&Drop the Loaded Plan",
                self._hold,
                tip="Train only what the form shows.",
                button_text="Drop",
                enabled=lambda: self._loaded,
            ),
        )
        self.plan_summary = OneLine("advice")
        self._plan_line = holding(row(self.plan_summary, button(drop, "link"), stretch=[1]))
        self._plan_line.hide()
        tip = "Train again to the slider's size, this time on the held-out text too."
        commands.add(
            "retrain",
            Command("&Retrain on All Text", self._retrain, tip=tip, enabled=self._can_retrain),
        )
        preset = self.form.inputs["preset"].widget
        commands.add("go to", go_to("T&raining Options", preset, "Ctrl+Shift+T"))
        state.saved["pace"] = Saved(self.pace.get, self.pace.set)
        state.training_settings = self.form.settings

        self.form.add_links(*links)
        train_button = button(train, "primary")
        train_button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        pace = row(label("Pace"), self.pace.widget, button(play))
        self.setLayout(
            column(self.form, self._plan_line, row(train_button, *map(button, controls)), pace)
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

        self._retry.timeout.connect(self._act)
        self.pace.changed.connect(lambda: runs.set_pace(self.pace.get()))
        runs.refused.connect(self._explain)
        workspace.project_changed.connect(self._hold)
        workspace.importer.gave_up.connect(self._stop_waiting)
        workspace.selection_changed.connect(self._show_experiment)
        workspace.corpora_selected.connect(self._suggest_held_out)

    def _is_idle(self) -> bool:
        return not (self._runs.is_training or self._retry.isActive())

    def _can_retrain(self) -> bool:
        selection, tokenizer = self._workspace.selection, self._workspace.tokenizer
        has_text = isinstance(selection, Experiment) and bool(selection.corpora)
        record = tokenizer.record if tokenizer and has_text else None
        return self._is_idle() and record is not None and record.settings["held_out"] > 0

    def _train(self, *, one_step: bool = False) -> None:
        self._when_ready(lambda run: self._runs.train(run, one_step=one_step))

    def _when_ready(self, use: Callable[[Run], object]) -> None:
        self._waiting.append(use)
        self._act()

    def _act(self) -> None:
        if self._workspace.is_awaiting_corpus or self.form.seeds.loader.is_busy:
            # The corpus on its way is the one that the user means.
            self._retry.start()
        else:
            self._retry.stop()
            waiting, self._waiting = self._waiting, []
            try:
                for use in waiting:
                    use(self._run())
            except WorkbenchError as error:
                self._explain(None, error)
        self._state.commands.refresh()

    def _run(self) -> Run:
        """Return the run that the selected corpora, the form and any loaded plan give."""
        corpora, loaded = self._workspace.selected_corpora, self._loaded
        if not corpora:
            advice = "Select one" if self._workspace.corpora else "Add one with Corpus ▸ Add Files"
            raise WorkbenchError(f"There is no corpus to train on. {advice}.")
        if loaded is None:
            return Run(Plan(tuple(corpora), self.form.settings()))
        return Run(loaded.edited(corpora, self.form.settings(**loaded.hidden_options)), loaded.base)

    def _choose_plan(self, title: str, mode: FileMode, then: Callable[[Path], object]) -> None:
        dialogs.choose_paths(
            self, title, mode, then, {"Plans (*.toml)": ".toml", "All files (*)": ""}
        )

    def _load(self, path: Path) -> None:
        def job(project: Project) -> Job[tuple[LoadedPlan, list[Corpus]]]:
            return workspace.kernels.then(all_or_none(project, load_plan(path, project)))

        def show(loaded: LoadedPlan, corpora: list[Corpus]) -> None:
            workspace.add_corpora(corpora)
            # The corpora come first, because selecting them suggests a share to hold out.
            workspace.select_corpora(Run(loaded.plan).corpora)
            self.form.show_settings(loaded.plan.settings)
            self._hold(loaded)
            workspace.remarked.emit(f"Loaded {path.name}. {loaded.summary}".strip())

        workspace = self._workspace
        workspace.change(job, lambda end: show(*end))

    def _hold(self, loaded: LoadedPlan | None = None) -> None:
        """Keep a loaded plan for the next runs, and say what it has that the form cannot show."""
        self._loaded = loaded
        self.plan_summary.setText(loaded.summary if loaded else "")
        self._plan_line.setVisible(bool(self.plan_summary.text()))
        self._state.commands.refresh()

    def _save(self, path: Path) -> None:
        def write(run: Run) -> None:
            job = job_of(lambda: save_plan(run.plan, path))
            self._workspace.writer.enqueue(job, lambda _: self._workspace.remarked.emit(remark))

        remark = f"Saved {path}. It names this project's corpora, so `train` needs --project too."
        self._when_ready(write)

    def _queue(self) -> None:
        self._when_ready(lambda run: self._runs.enqueue([run.plan], run.base))

    def _sweep(self) -> None:
        def enqueue(plans: Sequence[Plan]) -> None:
            self._state.compared.expect(plans)
            self._runs.enqueue(plans)

        if summary := self.plan_summary.text():
            raise WorkbenchError(f"{summary} A sweep cannot do that. Drop the plan first.")
        self._when_ready(
            lambda it: dialogs.open_once(SweepDialog(self, it.sources, it.plan.settings, enqueue))
        )

    def _step(self) -> None:
        if self._runs.throttle:
            self._runs.step()
        else:
            self._train(one_step=True)

    def _stop(self) -> None:
        self._stop_waiting()
        self._runs.stop()

    def _stop_waiting(self) -> None:
        self._retry.stop()
        self._waiting.clear()
        self._state.commands.refresh()

    def _retrain(self) -> None:
        selection, sized = self._workspace.selection, self._workspace.sized
        if isinstance(selection, Experiment) and sized and sized.record:
            self._runs.train(Run(on_all_text(selection, sized)))

    def _explain(self, run: Run | None, error: BaseException) -> None:
        """Say why a run was refused, and lead to the field at fault or offer a sample."""

        def train_on_sample(run: Run, size: int) -> None:
            if project is self._workspace.project:
                self._runs.enqueue([on_samples(run.plan, size)], run.base)

        project = self._workspace.project
        if run and isinstance(error, TooLargeError) and error.sample:
            question = f"{error.estimate} A random sample of {as_size(error.sample)} should fit."
            sampling = partial(train_on_sample, run, error.sample)
            dialogs.ask(self, question, "Train on a Sample", sampling)
        else:
            dialogs.show_error(self.window(), error, partial(self.form.point_at, error))

    def _show_experiment(self) -> None:
        """Show the selection's settings, unless it was just trained from this form."""
        selection, tokenizer = self._workspace.selection, self._workspace.tokenizer
        is_from_form = isinstance(self._shown, Run) and self._shown.plan.name is None
        is_just_made = is_from_form and selection == self._runs.latest
        if (
            isinstance(selection, Experiment)
            and tokenizer
            and tokenizer.record
            and not is_just_made
            # The panel cannot express an extension, and would only take on its large size.
            and "extends" not in tokenizer.record.settings
        ):
            self.form.show_settings(Settings.from_options(**tokenizer.record.settings))
            self._hold()
        self._shown = selection

    def _suggest_held_out(self) -> None:
        if corpora := self._workspace.selected_corpora:
            is_small = not usual_held_out(corpora)
            if is_small != self._is_corpus_small:
                self._is_corpus_small = is_small
                share = self.form.inputs["held_out"]
                with suppress(WorkbenchError):
                    self._usual_share = share.get() if is_small else self._usual_share
                share.set(0 if is_small else self._usual_share)
