"""Renaming, annotating, duplicating, deleting, rerunning and rescuing the selected experiment."""

import json
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from workbench.base.errors import WorkbenchError
from workbench.base.wording import counted, listed
from workbench.gui import dialogs
from workbench.gui.details import DetailsDialog
from workbench.gui.run import Run
from workbench.gui.widgets import action
from workbench.gui.workers import job_of
from workbench.gui.workspace import Workspace
from workbench.project import experiments, plans
from workbench.project.command_line import command_for
from workbench.project.corpora import TRAINING, Corpus
from workbench.project.experiments import Experiment
from workbench.project.operations import keep_all
from workbench.project.project import Project
from workbench.tokenizer.tokenizer import Tokenizer


class ExperimentActions(QObject):
    def __init__(self, panel: QWidget, workspace: Workspace) -> None:
        super().__init__(panel)
        self._panel, self._workspace = panel, workspace
        self._queued: plans.Plan | None = None
        self.details = action(panel, "&Rename or Annotate…", self._describe, "F2")
        self._rescue = action(
            panel, "Save &Elsewhere…", self._save_elsewhere, tip="Keep it in another project."
        )
        self._delete = action(
            panel, "De&lete…", self._ask_to_delete, QKeySequence.StandardKey.Delete
        )
        self._repeating = [
            action(panel, "Reru&n", self._rerun),
            action(panel, "Copy as &Command Line", self._copy_command),
        ]
        self.all = [
            self.details,
            action(panel, "D&uplicate", self._duplicate),
            *self._repeating,
            self._rescue,
            self._delete,
        ]

    def apply_to(self, queued: plans.Plan | None) -> None:
        """To a run that waits in the queue, or else to the workspace's selection."""
        self._queued = queued
        selection = None if queued else self._workspace.selection
        for each in self.all:
            each.setEnabled(isinstance(selection, Experiment) and bool(self._workspace.tokenizer))
        is_imported = isinstance(selection, Experiment) and not selection.sources
        for each in self._repeating:
            each.setEnabled(each.isEnabled() and not is_imported)
            each.setToolTip("It was not trained in this project." if is_imported else "")
        is_unsaved = selection in self._workspace.unsaved
        self._rescue.setEnabled(is_unsaved)
        self._delete.setEnabled(bool(queued) or is_unsaved or isinstance(selection, Experiment))

    def suspend(self) -> None:
        for each in self.all:
            each.setEnabled(False)

    def _selected(self) -> tuple[Experiment, Tokenizer]:
        selection, tokenizer = self._workspace.selection, self._workspace.tokenizer
        assert isinstance(selection, Experiment)
        assert tokenizer is not None
        return selection, tokenizer

    def _describe(self) -> None:
        def save(name: str, note: str) -> None:
            workspace.change(lambda it: experiments.describe_experiment(it, chosen, name, note))

        workspace, (chosen, tokenizer) = self._workspace, self._selected()
        taken, facts = [each.name for each in workspace.experiments], _facts(chosen, tokenizer)
        dialogs.open_once(DetailsDialog(self._panel, chosen.name, chosen.note, facts, taken, save))

    def _duplicate(self) -> None:
        workspace, (chosen, _) = self._workspace, self._selected()
        workspace.change(lambda it: experiments.duplicate_experiment(it, chosen), workspace.select)

    def _rerun(self) -> None:
        try:
            self._workspace.enqueue([plans.rerun(*self._selected())])
        except WorkbenchError as error:
            self._workspace.failed.emit(error)

    def _copy_command(self) -> None:
        workspace = self._workspace
        try:
            assert workspace.project is not None
            command = command_for(workspace.project, *self._selected())
        except WorkbenchError as error:
            workspace.failed.emit(error)
        else:
            QApplication.clipboard().setText(command)
            workspace.remarked.emit(f"Copied: {command}")

    def _ask_to_delete(self) -> None:
        workspace, selection = self._workspace, self._workspace.selection
        if self._queued:
            workspace.set_queue([plan for plan in workspace.queue if plan is not self._queued])
        elif isinstance(selection, Run):
            question = "Discard this tokenizer? It has not been saved anywhere."
            dialogs.ask(self._panel, question, "Discard", lambda: workspace.discard(selection))
        elif selection:
            question = (
                f"Delete “{selection.name}”? This cannot be undone.\n\nNothing depends on it: its "
                "corpora, its exported files and experiments that were made from it all stay."
            )
            dialogs.ask(
                self._panel,
                question,
                "Delete",
                lambda: workspace.change(lambda it: experiments.delete_experiment(it, selection)),
            )

    def _save_elsewhere(self) -> None:
        workspace, run = self._workspace, self._workspace.selection
        if not isinstance(run, Run):
            return

        def report(kept: list[Experiment], path: Path) -> None:
            workspace.discard(run)
            workspace.remarked.emit(f"Saved {listed([f'“{it.name}”' for it in kept])} in {path}.")

        def save(path: Path) -> None:
            job = job_of(
                lambda: keep_all(Project.open(path, create=True), run.results, run.sources)
            )
            workspace.writer.enqueue(job, lambda kept: report(kept, path))

        dialog = dialogs.choose_project(self._panel, "Save in a Project", save, saving=True)
        # An existing project is added to, not replaced.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialogs.open_once(dialog)


def _facts(experiment: Experiment, tokenizer: Tokenizer) -> dict[str, str]:
    made = experiment.created.replace("T", " ").replace("+00:00", " UTC")
    facts = {"Made": f"{made}, by version {experiment.program_version}"}
    if tokenizer.basis.origin:
        facts["Origin"] = tokenizer.basis.origin
    for number, source in enumerate(experiment.sources, start=1):
        state = "" if isinstance(source, Corpus) else ", no longer in the project"
        role = "Corpus" if source.role == TRAINING else f"{source.role.capitalize()} text"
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
