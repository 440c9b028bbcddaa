"""Leaving the window, and finding it as it was: its layout, and the place in the project."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSplitter, QTabWidget

from workbench.base.wording import counted
from workbench.project.experiments import Experiment
from workbench.text.blocks import check_weight

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_LONGEST_KEPT_TEXT = 10_000
_MALFORMED = (ValueError, LookupError, TypeError)


def remember_layout(window: "MainWindow", preferences: QSettings) -> None:
    preferences.setValue("geometry", window.saveGeometry())
    preferences.setValue("docks", window.docks.state())
    for splitter in window.findChildren(QSplitter):
        preferences.setValue(splitter.objectName(), splitter.saveState())
    view = {
        "pages": {tabs.tabText(0): tabs.currentIndex() for tabs in window.findChildren(QTabWidget)},
        "switches": [each.isChecked() for each in _switches(window)],
        "figures": [box.currentData() for box in _figure_boxes(window)],
        "pace": window.training.pace.get(),
        "lesson": window.lesson.state(),
        "text": window.segmentation.editor.text()[:_LONGEST_KEPT_TEXT],
    }
    preferences.setValue("view", json.dumps(view))


def remember_place(window: "MainWindow", preferences: QSettings, queued: int) -> None:
    workspace = window.workspace
    selection = workspace.selection if isinstance(workspace.selection, Experiment) else None
    place = {
        "project": workspace.project and str(workspace.project.path),
        "experiment": selection and selection.id,
        "size": workspace.sized and workspace.sized.vocab_size,
        "weights": {corpus.id: corpus.weight for corpus in workspace.selected_corpora},
        "ticked": [experiment.id for experiment in window.lineup.ticked],
        "queued": queued,
        "compared_on": window.compare.chosen_corpus,
        "languages": window.languages.state(),
    }
    preferences.setValue("place", json.dumps(place))
    preferences.sync()


def restore_layout(window: "MainWindow", preferences: QSettings) -> None:
    restorers: dict[str, Callable[[QByteArray], object]] = {
        "geometry": window.restoreGeometry,
        "docks": window.restoreState,
        **{it.objectName(): it.restoreState for it in window.findChildren(QSplitter)},
    }
    for name, restore in restorers.items():
        if isinstance(state := preferences.value(name), QByteArray):
            restore(state)
    with suppress(*_MALFORMED):
        view = json.loads(str(preferences.value("view")))
        window.lesson.restore(view["lesson"])
        for tabs in window.findChildren(QTabWidget):
            tabs.setCurrentIndex(view["pages"][tabs.tabText(0)])
        for switch, is_checked in zip(_switches(window), view["switches"], strict=True):
            if switch.isChecked() != is_checked:
                switch.trigger()
        for box, figure in zip(_figure_boxes(window), view["figures"], strict=True):
            box.setCurrentIndex(max(box.findData(figure), 0))
        window.training.pace.set(view["pace"])
        if view["text"]:
            window.segmentation.editor.setPlainText(view["text"])


def restore_place(window: "MainWindow", preferences: QSettings) -> None:
    """Once a project is open. What has been deleted since is passed over."""
    workspace = window.workspace
    with suppress(*_MALFORMED):
        place = json.loads(str(preferences.value("place")))
        if workspace.project is None or place["project"] != str(workspace.project.path):
            return
        corpora = [
            replace(corpus, weight=check_weight(place["weights"][str(corpus.id)]))
            for corpus in workspace.corpora
            if str(corpus.id) in place["weights"]
        ]
        window.lineup.tick([it for it in workspace.experiments if it.id in place["ticked"]])
        if corpora:
            workspace.select_corpora(corpora)
        for experiment in workspace.experiments:
            if experiment.id == place["experiment"]:
                workspace.select(experiment, size=int(place["size"]), corpora=corpora)
        if queued := int(place["queued"]):
            dropped = counted(queued, "queued run")
            workspace.remarked.emit(f"Quitting last time dropped {dropped} that had not begun.")
        window.compare.choose_corpus(place["compared_on"])
        window.languages.restore(place["languages"])


def _switches(window: "MainWindow") -> tuple[QAction, ...]:
    text = window.segmentation
    return text.whitespace_action, text.list_action, window.plot.show_action


def _figure_boxes(window: "MainWindow") -> tuple[QComboBox, ...]:
    return window.plot.measure, window.compare.curves.figure
