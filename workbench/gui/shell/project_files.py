"""New, Open, Recent and Save a Copy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from workbench.base.errors import WorkbenchError
from workbench.gui.state.panel import State
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.commands import Command
from workbench.gui.widgets.dialogs import PROJECT_FILTERS, FileMode
from workbench.gui.widgets.workers import Worker
from workbench.project.operations import save_copy

_MOST_RECENT = 10


class ProjectFiles(QObject):
    def __init__(self, window: QWidget, state: State, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._workspace, self._preferences = window, state.workspace, preferences
        self.copier = Worker(self)
        names = preferences.value("recent", [], list)
        self.recent = [Path(name) for name in names] if isinstance(names, list) else []
        """The recently opened projects, with the latest first."""
        keys, workspace = QKeySequence.StandardKey, state.workspace
        state.commands.add(
            "project",
            Command("&New Project…", self._new, keys.New),
            Command("&Open Project…", self._open, keys.Open),
            Command("Open &Recent", items=self._reopening, enabled=lambda: self.recent),
            Command("Save a &Copy…", self._copy, "Ctrl+Shift+S", enabled=lambda: workspace.project),
        )
        workspace.project_changed.connect(self._remember)

    def _remember(self) -> None:
        if project := self._workspace.project:
            self.recent = list(dict.fromkeys([project.path, *self.recent]))[:_MOST_RECENT]
            self._preferences.setValue("recent", [str(path) for path in self.recent])

    def _reopening(self) -> Iterator[Command]:
        for path in self.recent:
            yield Command(str(path).replace("&", "&&"), partial(self._workspace.open_project, path))

    def _new(self) -> None:
        def create(path: Path) -> None:
            if path.exists():
                advice = "Open it, or choose another name: a new project replaces nothing."
                self._workspace.failed.emit(WorkbenchError(f"{path} exists already. {advice}"))
            else:
                self._workspace.open_project(path, create=True)

        dialogs.choose_paths(
            self._window, "New Project", FileMode.AnyFile, create, PROJECT_FILTERS, confirm=False
        )

    def _open(self) -> None:
        mode, then = FileMode.ExistingFile, self._workspace.open_project
        dialogs.choose_paths(self._window, "Open Project", mode, then, PROJECT_FILTERS)

    def _copy(self) -> None:
        def copy(path: Path) -> None:
            if project := self._workspace.project:
                remark = f"Saved a copy as {path}."
                self.copier.enqueue(
                    save_copy(project, path), lambda _: self._workspace.remarked.emit(remark)
                )

        dialogs.choose_paths(self._window, "Save a Copy", FileMode.AnyFile, copy, PROJECT_FILTERS)
