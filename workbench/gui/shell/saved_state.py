"""The shell saves the window's layout and the declared state, and restores them at a start."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget

from workbench.base.wording import counted
from workbench.gui.shell.workspaces import Workspaces
from workbench.gui.state.panel import Saved, State
from workbench.project.items import Experiment
from workbench.text.blocks import check_weight

_MALFORMED = (ValueError, LookupError, TypeError)


class SavedState:
    """This keeps the layout and the values in `State.saved` in the preferences."""

    def __init__(
        self, window: QMainWindow, workspaces: Workspaces, state: State, preferences: QSettings
    ) -> None:
        self._state, self._preferences = state, preferences
        saved, commands = state.saved, state.commands
        saved["geometry"] = _as_text(window.saveGeometry, window.restoreGeometry)
        saved["workspace"] = Saved(lambda: workspaces.current, workspaces.turn_to)
        for splitter in window.findChildren(QSplitter):
            saved[splitter.objectName()] = _as_text(splitter.saveState, splitter.restoreState)
        for tabs in window.findChildren(QTabWidget):
            saved[f"page/{tabs.tabText(0)}"] = Saved(tabs.currentIndex, tabs.setCurrentIndex)
        for name, command in commands.declared.items():
            if command.is_saved:
                saved[name] = Saved(commands[name].isChecked, partial(_switch, commands[name]))
        saved["selection"] = Saved(self._selection, self._select, per_project=True)
        saved["queued"] = Saved(lambda: state.runs.dropped, self._tell_dropped, per_project=True)

    def save(self, *, per_project: bool) -> None:
        """Save either the values that belong to the open project, or the others."""
        saved = self._state.saved.items()
        values = {name: it.get() for name, it in saved if it.per_project == per_project}
        values["project"] = self._project
        self._preferences.setValue("place" if per_project else "view", json.dumps(values))
        self._preferences.sync()

    def restore(self, *, per_project: bool) -> None:
        """Restore what `save` saved. A value that is missing or malformed is passed over."""
        with suppress(*_MALFORMED):
            values = json.loads(str(self._preferences.value("place" if per_project else "view")))
            if per_project and values["project"] != self._project:
                return
            for name, each in self._state.saved.items():
                if each.per_project == per_project:
                    with suppress(*_MALFORMED):
                        each.restore(values[name])

    @property
    def _project(self) -> str | None:
        project = self._state.workspace.project
        return str(project.path) if project else None

    def _selection(self) -> object:
        workspace = self._state.workspace
        selection = workspace.selection
        return {
            "experiment": selection.id if isinstance(selection, Experiment) else None,
            "size": workspace.sized and workspace.sized.vocab_size,
            "weights": {corpus.id: corpus.weight for corpus in workspace.selected_corpora},
        }

    def _select(self, saved: dict[str, Any]) -> None:
        workspace = self._state.workspace
        corpora = [
            replace(corpus, weight=check_weight(saved["weights"][str(corpus.id)]))
            for corpus in workspace.corpora
            if str(corpus.id) in saved["weights"]
        ]
        if corpora:
            workspace.select_corpora(corpora)
        for experiment in workspace.experiments:
            if experiment.id == saved["experiment"]:
                workspace.select(experiment, size=int(saved["size"]), corpora=corpora)

    def _tell_dropped(self, queued: int) -> None:
        if queued:
            remark = (
                f"Quitting last time dropped {counted(queued, 'queued run')} that had not begun."
            )
            self._state.workspace.remarked.emit(remark)


def _as_text(get: Callable[[], QByteArray], restore: Callable[[bytes], object]) -> Saved:
    return Saved(lambda: get().data().hex(), lambda text: restore(bytes.fromhex(text)))


def _switch(switch: QAction, is_on: bool) -> None:
    if switch.isChecked() != is_on:
        switch.trigger()
