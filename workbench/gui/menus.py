"""The menu bar. The panels own their actions; it only arranges them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from workbench.analysis.metrics.curves import CURVES
from workbench.base.version import VERSION
from workbench.gui import dialogs
from workbench.gui.appearance import THEME_LABELS
from workbench.gui.help import show_help
from workbench.gui.lookup import look_up_focused
from workbench.gui.training.throttle import PACES
from workbench.gui.widgets import action, bring_to_focus

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_SEPARATOR = None
_EDITS = {
    "&Undo": "undo",
    "&Redo": "redo",
    "Cu&t": "cut",
    "&Copy": "copy",
    "&Paste": "paste",
    "Select &All": "selectAll",
}


def build_menus(window: "MainWindow") -> None:
    files, training, measure = window.project_files, window.training, window.plot.measure
    appearance = window.appearance

    def add(title: str, items: Iterable[QAction | QMenu | None]) -> None:
        menu = window.menuBar().addMenu(title)
        menu.setToolTipsVisible(title == "E&xperiment")
        for item in items:
            if item is _SEPARATOR:
                menu.addSeparator()
            else:
                menu.addAction(item.menuAction() if isinstance(item, QMenu) else item)

    def one_of(
        title: str,
        labels: Mapping[Any, str],
        get: Callable[[], Any],
        choose: Callable[[Any], object],
    ) -> QMenu:
        menu = QMenu(title, window)
        group = QActionGroup(menu)
        options = {
            value: group.addAction(action(menu, text, partial(choose, value), checkable=True))
            for value, text in labels.items()
        }
        menu.addActions(group.actions())

        def tick() -> None:
            for value, option in options.items():
                option.setChecked(value == get())

        menu.aboutToShow.connect(tick)
        return menu

    add(
        "&File",
        [
            *(files.new_action, files.open_action, files.recent_menu, files.copy_action),
            *(_SEPARATOR, window.experiments.import_action, window.experiments.export_action),
            window.saver.menu,
            *(_SEPARATOR, action(window, "&Quit", window.close, "Ctrl+Q")),
        ],
    )
    add(
        "&Edit",
        [
            *(
                action(window, text, partial(_edit, name), _standard_key(name))
                for text, name in _EDITS.items()
            ),
            *(_SEPARATOR, _go_to(window), window.history.find_action),
            action(
                window, "Show in C&orpus", lambda: look_up_focused(window.workspace), "Ctrl+Shift+F"
            ),
        ],
    )
    add(
        "&View",
        [
            *(
                action(
                    window,
                    window.tabs.tabText(n),
                    partial(window.tabs.setCurrentIndex, n),
                    f"Ctrl+{n + 1}",
                )
                for n in range(window.tabs.count())
            ),
            *(_SEPARATOR, window.segmentation.whitespace_action, window.segmentation.list_action),
            window.plot.show_action,
            one_of(
                "Plotted &Figure",
                {number: curve.label for number, curve in enumerate(CURVES.values())},
                measure.currentIndex,
                measure.setCurrentIndex,
            ),
            *(_SEPARATOR, *appearance.size_actions, window.docks.projector_action),
            one_of("&Theme", THEME_LABELS, appearance.theme_name, appearance.set_theme),
            *(_SEPARATOR, *(dock.toggleViewAction() for dock in window.docks.all)),
            action(window, "&Reset Layout", window.reset_layout),
        ],
    )
    add(
        "&Corpus",
        [
            *window.corpora.adder.actions,
            *(_SEPARATOR, *window.corpora.item_actions),
            *(_SEPARATOR, *window.corpus_view.menu_actions),
        ],
    )
    add(
        "&Train",
        [
            *(training.train_action, training.queue_action, training.sweep_action),
            *(window.remedies.extend_action, window.remedies.parity_action, _SEPARATOR),
            *(training.pause_action, training.step_action),
            *(training.stop_action, training.play_action),
            one_of("P&ace", PACES, training.pace.get, training.pace.set),
            training.form.more_action,
            *(_SEPARATOR, *window.size_bar.step_actions),
            *(window.size_bar.keep_action, training.retrain_action),
        ],
    )
    add("E&xperiment", [*window.experiments.managing.all, _SEPARATOR, window.lineup.choose_action])
    add("&Lessons", [*window.lesson.lesson_actions, _SEPARATOR, *window.lesson.step_actions])
    log = QUrl.fromLocalFile(str(window.log_path))
    add(
        "&Help",
        [
            action(window, "&Quick Help", lambda: show_help(window), "F1"),
            action(window, "Open the &Log", lambda: QDesktopServices.openUrl(log)),
            action(window, "&About", lambda: _about(window)),
        ],
    )


def _go_to(window: "MainWindow") -> QMenu:
    menu = QMenu("&Go To", window)
    for text, keys, widget in (
        ("&Corpora", "Ctrl+Shift+C", window.corpora.table),
        ("T&raining Options", "Ctrl+Shift+T", window.training.form.inputs["preset"].widget),
        ("E&xperiments", "Ctrl+Shift+X", window.experiments.table),
        ("&Text", "Ctrl+J", window.segmentation.editor),
        ("&Size", "Ctrl+G", window.size_bar.size_box),
    ):
        menu.addAction(action(menu, text, partial(bring_to_focus, widget), keys))
    return menu


def _standard_key(method: str) -> QKeySequence.StandardKey:
    return QKeySequence.StandardKey[method[0].upper() + method[1:]]


def _edit(method: str) -> None:
    if command := getattr(QApplication.focusWidget(), method, None):
        command()


def _about(window: "MainWindow") -> None:
    text = (
        f"Tokenizer Workbench {VERSION}\n\n"
        "Train subword tokenizers, watch them learn, and export files that are checked to work."
    )
    dialogs.open_once(dialogs.message(window, text, QMessageBox.Icon.Information))
