"""The experiment bar names the selection, and opens a list of the experiments and the runs."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QWidget

from workbench.base.wording import counted
from workbench.families.catalogue import ALGORITHMS
from workbench.formats.loading import is_named_like_a_tokenizer
from workbench.gui.panels.experiments.export_dialog import ExportDialog
from workbench.gui.panels.experiments.import_dialog import TokenizerImportDialog
from workbench.gui.panels.experiments.tokenize_dialog import TokenizeDialog
from workbench.gui.state.changes import names_of
from workbench.gui.state.panel import Panel, State
from workbench.gui.state.workspace import Run
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.controls import button, menu_button, tooltip
from workbench.gui.widgets.dialogs import PROJECT_FILTERS, DetailsDialog, FileMode
from workbench.gui.widgets.layouts import bring_to_front, column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.workers import job_of
from workbench.project.command_line import command_for
from workbench.project.items import Corpus, Experiment
from workbench.project.planning import rerun
from workbench.project.project import Project
from workbench.reports.flags import explained
from workbench.reports.table import Cell, Column, Table
from workbench.reports.units import COUNT, MIXED, Figure, Unit
from workbench.tokenizer.record import Role, training_text
from workbench.tokenizer.tokenizer import Tokenizer

_COLUMNS = (
    Column("name", "Name"),
    Column("size", "Size", COUNT, width="000,000"),
    Column("bytes_per_token", "B/token", MIXED, width="B/token"),
)
_TWO_DECIMALS = Unit("{:.2f}".format)


class ExperimentsPanel(Panel):
    """This panel selects an experiment or a run, and has the commands that act on it."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._items: list[Experiment | Run] = []
        self._queued: Run | None = None
        """The chosen queued run, which can be deleted but has nothing for other panels to show."""
        self._is_loading = False
        """Whether the chosen row is yet to be selected, so that commands would act on another."""
        self.export_dialog = ExportDialog(self, workspace)
        tip = "Write the tokenizer's files, at the size that the slider shows."
        published = "Add a tokenizer from the Hub or from files."
        of_project = partial(Command, enabled=lambda: workspace.project)
        of_tokenizer = partial(Command, enabled=lambda: workspace.sized)
        importing, export, tokenizing = state.commands.add(
            "files",
            of_project(
                "&Import a Tokenizer…",
                self.offer_import,
                "Ctrl+T",
                published,
                button_text="Add Published…",
            ),
            of_tokenizer("&Export…", self.export_dialog.offer, "Ctrl+Shift+E", tip),
            of_tokenizer(
                "Tokeni&ze a Corpus…",
                lambda: dialogs.open_once(TokenizeDialog(self, workspace)),
                tip="Write a corpus's ids to files that a model can be trained on.",
            ),
        )
        tip, delete = (
            "Save a tokenizer that could not be saved here in another project.",
            QKeySequence.StandardKey.Delete,
        )
        actions = state.commands.add(
            "experiment",
            Command("&Rename or Annotate…", self._annotate, "F2", enabled=self._is_loaded),
            Command("D&uplicate", self._duplicate, enabled=self._is_loaded),
            Command("Reru&n", self._rerun, enabled=self._is_loaded),
            Command("Copy as &Command Line", self._copy_command, enabled=self._is_loaded),
            Command("Save &Elsewhere…", self._save_elsewhere, tip=tip, enabled=self._is_unsaved),
            Command("De&lete", self._delete, delete, enabled=self._can_delete),
        )
        more = menu_button(
            "⋯", [importing, tokenizing, *actions], "Import, rename, rerun and more."
        )
        self.table = TableView(
            "Experiments", "Each tokenizer that you train or import is kept here."
        )
        # Default names differ at their ends.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.colours = lambda at, theme: (
            theme.muted if self._items[at] in state.runs.waiting else theme.text,
            theme.card,
        )
        self.table.offer(actions)
        state.commands.add("go to", Command("E&xperiments", self._open_list, "Ctrl+Shift+X"))
        self.chosen = QPushButton()
        self.chosen.setObjectName("chosen")
        self.chosen.setAccessibleName("Experiment")
        self.chosen.setToolTip(tooltip("Choose another experiment, or see the queue."))
        self.chosen.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._list = QWidget(self, Qt.WindowType.Popup)
        self._list.setLayout(column(self.table))
        self.setLayout(row(self.chosen, button(export), more, stretch=[1]))

        self.chosen.clicked.connect(self._open_list)
        self.table.clicked.connect(self._list.hide)
        self.table.activated.connect(self._list.hide)
        for each in actions:
            each.triggered.connect(self._list.hide)
        self.table.rows_chosen.connect(self._choose)
        workspace.contents_changed.connect(self._show)
        state.runs.changed.connect(self._show)
        workspace.selection_changed.connect(self._show)
        workspace.history_changed.connect(self._show_rows)
        self._show()

    def offer_import(self, source: str = "") -> None:
        """Open the dialog that imports a tokenizer, with this source filled in."""
        dialogs.open_once(TokenizerImportDialog(self, self._workspace, source))

    def take_drop(self, paths: Sequence[Path]) -> bool:
        if is_tokenizer := len(paths) == 1 and is_named_like_a_tokenizer(paths[0]):
            self.offer_import(str(paths[0]))
        return is_tokenizer

    def _open_list(self) -> None:
        bring_to_front(self)
        rows, height = (
            min(max(len(self._items), 3), 16),
            self.table.verticalHeader().defaultSectionSize(),
        )
        self._list.resize(self.width(), (rows + 1) * height + 12)
        self._list.move(self.mapToGlobal(self.rect().bottomLeft()))
        self._list.show()
        self.table.setFocus()

    def _choose(self, rows: list[int]) -> None:
        item = self._items[rows[0]] if rows else None
        self._queued = item if isinstance(item, Run) and item in self._state.runs.waiting else None
        if item is None or self._queued or item == self._workspace.selection:
            self._show()
        else:
            self._is_loading = True
        self._state.commands.refresh()
        if item and not self._queued:
            self._workspace.select(item)

    def _show(self) -> None:
        workspace, runs, self._is_loading = self._workspace, self._state.runs, False
        running = [runs.current] if runs.current else []
        self._items = [*workspace.experiments, *runs.unsaved, *running, *runs.waiting]
        self._queued = self._queued if self._queued in runs.waiting else None
        chosen = self._queued or workspace.selection
        name = self._queued.plan.title if self._queued else workspace.selection_name
        queued = f"  ({len(runs.waiting)} queued)" * bool(runs.waiting)
        self.chosen.setText(f"▾  {name or 'No experiment yet'}{queued}".replace("&", "&&"))
        self._show_rows()
        self.table.select_rows([at for at, item in enumerate(self._items) if item == chosen])

    def _target(self) -> Experiment | Run | None:
        return None if self._is_loading else self._queued or self._workspace.selection

    def _is_loaded(self) -> bool:
        return isinstance(self._target(), Experiment) and self._workspace.tokenizer is not None

    def _is_unsaved(self) -> bool:
        return self._target() in self._state.runs.unsaved

    def _can_delete(self) -> bool:
        return self._target() not in (None, self._state.runs.current)

    def _show_rows(self) -> None:
        rows = [*map(self._row, self._items)]
        self.table.show_table(Table("Experiments", _COLUMNS, rows, describe=self._describe))

    def _row(self, item: Experiment | Run) -> tuple[Cell, ...]:
        runs, it = self._state.runs, _measured(item)
        if isinstance(item, Run) and item in runs.waiting:
            return f"Queued: {item.plan.settings.algorithm}", item.plan.settings.vocab_size, None
        state = "Training…" if item is runs.current else "Not saved"
        ratio = (
            Figure(it.bytes_per_token, _TWO_DECIMALS, it.flag)
            if it and it.bytes_per_token
            else None
        )
        return getattr(item, "name", state), it.vocab_size if it else None, ratio

    def _describe(self, row: int) -> str:
        item = self._items[row]
        lines = [self.table.table.texts(row)[0]]
        if isinstance(item, Experiment) and item.algorithm in ALGORITHMS:
            lines.append(f"{ALGORITHMS[item.algorithm].label}, {item.created[:10]}")
        if isinstance(item, Experiment) and item.note:
            lines.append(item.note[:500])
        if corpora := training_text(item.sources):
            lines.append(f"Corpora: {corpora}")
        if (measured := _measured(item)) and measured.bytes_per_token:
            share = measured.held_out_share
            text = f"the held-out {share:.1%} of the text" if share else "the training text"
            lines += [f"B/token is bytes per token on {text}.", explained(measured.flag)]
        return "\n".join(filter(None, lines))

    def _selected(self) -> tuple[Experiment, Tokenizer]:
        workspace = self._workspace
        return cast(Experiment, workspace.selection), cast(Tokenizer, workspace.tokenizer)

    def _annotate(self) -> None:
        workspace, (chosen, tokenizer) = self._workspace, self._selected()
        taken, facts = [each.name for each in workspace.experiments], _facts(chosen, tokenizer)
        dialogs.open_once(DetailsDialog(self, chosen, facts, taken, workspace.set_details))

    def _duplicate(self) -> None:
        workspace, (chosen, _) = self._workspace, self._selected()
        workspace.edit("Duplicate", lambda it: it.duplicate_experiment(chosen))

    def _rerun(self) -> None:
        self._state.runs.enqueue([rerun(*self._selected())])

    def _copy_command(self) -> None:
        command = command_for(cast(Project, self._workspace.project).path, *self._selected())
        QApplication.clipboard().setText(command)
        self._workspace.remarked.emit(f"Copied: {command}")

    def _delete(self) -> None:
        workspace, selection = self._workspace, self._workspace.selection
        if self._queued:
            self._state.runs.discard(self._queued)
        elif isinstance(selection, Run):
            question = "Discard this tokenizer? It has not been saved anywhere."
            dialogs.ask(self, question, {"Discard": lambda: self._state.runs.discard(selection)})
        elif selection:
            workspace.delete([selection])

    def _save_elsewhere(self) -> None:
        workspace, run = self._workspace, cast(Run, self._workspace.selection)

        def report(kept: list[Experiment], path: Path) -> None:
            self._state.runs.discard(run)
            workspace.remarked.emit(f"Saved {names_of(kept)} in {path}.")

        def save(path: Path) -> None:
            job = job_of(lambda: Project.open(path, create=True).store_all(run.results))
            workspace.writer.enqueue(job, lambda kept: report(kept, path))

        # An existing project is added to, not replaced.
        dialogs.choose_paths(
            self, "Save in a Project", FileMode.AnyFile, save, PROJECT_FILTERS, confirm=False
        )


def _measured(item: Experiment | Run) -> Experiment | Tokenizer | None:
    return item.tokenizer if isinstance(item, Run) else item


def _facts(experiment: Experiment, tokenizer: Tokenizer) -> dict[str, str]:
    made = experiment.created.replace("T", " ").replace("+00:00", " UTC")
    facts = {"Made": f"{made}, by version {experiment.program_version}"}
    if experiment.parent:
        facts["Parent"] = experiment.parent
    if tokenizer.origin:
        facts["Origin"] = tokenizer.origin
    for number, source in enumerate(experiment.sources, start=1):
        state = "" if isinstance(source, Corpus) else ", no longer in the project"
        role = "Corpus" if source.role == Role.TRAINING else f"{source.role.capitalize()} text"
        state += f", in {source.language}" * bool(source.language)
        facts[f"{role} {number}"] = (
            f"“{source.name}”, weight {source.weight:,}{state}\n    SHA-256 {source.sha256}"
        )
    if record := tokenizer.record:
        facts["Time"] = f"{record.seconds:.2f} s"
        if record.counting_seconds is not None:
            facts["Time"] += f", of which {record.counting_seconds:.2f} s to count words"
        if record.warnings:
            facts["Warning"] = " ".join(record.warnings)
        for name, value in record.settings.items():
            is_long = name == "seed_vocabulary"
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            facts[name.replace("_", " ").capitalize()] = (
                counted(len(value), "token") if is_long else text
            )
    return facts
