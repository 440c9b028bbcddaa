"""New, Open, Recent and Save a Copy."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from workbench.base.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.widgets import action
from workbench.gui.workers import Worker
from workbench.gui.workspace import Workspace
from workbench.project.operations import save_copy

_MOST_RECENT = 10


class ProjectFiles(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, preferences: QSettings) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._preferences = preferences
        self.copier = Worker(self)
        keys = QKeySequence.StandardKey
        self.new_action = action(window, "&New Project…", self._new, keys.New)
        self.open_action = action(window, "&Open Project…", self._open, keys.Open)
        self.copy_action = action(window, "Save a &Copy…", self._copy, "Ctrl+Shift+S")
        self.copy_action.setEnabled(False)
        self.recent_menu = QMenu("Open &Recent", window)
        workspace.project_changed.connect(self._remember)
        self._fill_recent_menu()

    @property
    def recent(self) -> list[Path]:
        """The latest first."""
        names = self._preferences.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def _remember(self) -> None:
        if project := self._workspace.project:
            paths = list(dict.fromkeys([project.path, *self.recent]))[:_MOST_RECENT]
            self._preferences.setValue("recent", [str(path) for path in paths])
            self.copy_action.setEnabled(True)
            self._fill_recent_menu()

    def _fill_recent_menu(self) -> None:
        self.recent_menu.clear()
        self.recent_menu.setEnabled(bool(self.recent))
        for path in self.recent:
            reopen = partial(self._workspace.open_project, path)
            self.recent_menu.addAction(
                action(self.recent_menu, str(path).replace("&", "&&"), reopen)
            )

    def _new(self) -> None:
        def create(path: Path) -> None:
            if path.exists():
                advice = "Open it, or choose another name: a new project replaces nothing."
                self._workspace.failed.emit(WorkbenchError(f"{path} exists already. {advice}"))
            else:
                self._workspace.open_project(path, create=True)

        dialog = dialogs.choose_project(self._window, "New Project", create, saving=True)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialogs.open_once(dialog)

    def _open(self) -> None:
        dialogs.open_once(
            dialogs.choose_project(
                self._window, "Open Project", self._workspace.open_project, saving=False
            )
        )

    def _copy(self) -> None:
        def copy(path: Path) -> None:
            if project := self._workspace.project:
                remark = f"Saved a copy as {path}."
                self.copier.enqueue(
                    save_copy(project, path), lambda _: self._workspace.remarked.emit(remark)
                )

        dialogs.open_once(dialogs.choose_project(self._window, "Save a Copy", copy, saving=True))
