"""This module has what a panel is given, and what it can declare to the shell."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QComboBox, QWidget

from workbench.analysis.corpus.queries import Query
from workbench.families.settings import Settings
from workbench.gui.state.runs import RunQueue
from workbench.gui.state.workspace import Workspace
from workbench.gui.widgets.commands import Command, Commands, action
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.tables import TableView
from workbench.project.items import Corpus

_NAME = "lookup"


class Saved(NamedTuple):
    """This declares a value that the shell saves on quitting, and restores at the next start."""

    get: Callable[[], object]
    """The function that returns the value, as something that JSON can hold."""
    restore: Callable[[Any], object]
    per_project: bool = False
    """Whether it is restored only once the same project is open again."""


def saved_choice(box: QComboBox) -> Saved:
    """Declare that the choice of a drop-down is saved."""
    return Saved(box.currentData, lambda key: box.setCurrentIndex(max(box.findData(key), 0)))


class State:
    """This holds all that the panels share, and what they declare to the shell."""

    def __init__(self, window: QWidget) -> None:
        self.workspace = workspace = Workspace(window)
        self.runs = RunQueue(window, workspace)
        self.commands = Commands(window, workspace.failed.emit)
        self.saved: dict[str, Saved] = {}
        self.training_settings: Callable[[], Settings] = Settings.from_options
        """The function that reads the training options as the user has set them."""
        self.suggested_extension: Callable[[], tuple[list[Corpus], list[Corpus]] | None] = lambda: (
            None
        )
        """The function that gives corpora to extend on and to check, if a result suggests some."""


class Panel(Card):
    """A panel is one part of the window, which declares its commands and its saved state.

    It does so in its constructor, with `state.commands.add` and in `state.saved`.
    """

    heading = ""
    """The title above it, if it has none of its own."""
    title_buttons: Sequence[QWidget] = ()
    """The buttons beside that title."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._workspace = state, state.workspace

    def set_projected(self, is_projected: bool) -> None:
        """Put away, or bring back, what an audience does not need to see."""

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Handle files that were dropped on the window, and return whether they were taken."""
        return False


def offer_lookup(widget: QWidget, workspace: Workspace, query: Callable[[], Query | None]) -> None:
    """Put Show in Corpus into a widget's context menu."""
    lookup = action(widget, Command("Show in &Corpus", lambda: workspace.sought.emit(query())))
    lookup.setObjectName(_NAME)
    widget.addAction(lookup)


def offer_row_lookup(
    table: TableView, workspace: Workspace, query: Callable[[int], Query | None]
) -> None:
    """Put Show in Corpus into a table's context menu, for its selected row."""
    offer_lookup(table, workspace, lambda: next(map(query, table.selected_rows()), None))


def look_up_focused(workspace: Workspace) -> None:
    """Show the focused word or token in the corpus, or else open the search box."""
    focused = QApplication.focusWidget()
    lookup = focused.findChild(QAction, _NAME) if focused else None
    lookup.trigger() if lookup else workspace.sought.emit(None)
