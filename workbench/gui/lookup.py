"""Show in Corpus, which any view of words or tokens offers."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from workbench.analysis.corpus.occurrences import Query
from workbench.gui.tables import Table
from workbench.gui.widgets import action
from workbench.gui.workspace import Workspace

_NAME = "lookup"


def offer_lookup(widget: QWidget, workspace: Workspace, query: Callable[[], Query | None]) -> None:
    """Put the action into the widget's context menu."""
    lookup = action(widget, "Show in &Corpus", lambda: workspace.sought.emit(query()))
    lookup.setObjectName(_NAME)
    widget.addAction(lookup)


def offer_row_lookup(
    table: Table, workspace: Workspace, query: Callable[[int], Query | None]
) -> None:
    offer_lookup(table, workspace, lambda: next(map(query, table.selected_rows()), None))


def look_up_focused(workspace: Workspace) -> None:
    """With nothing to look up, the search box opens."""
    focused = QApplication.focusWidget()
    lookup = focused.findChild(QAction, _NAME) if focused else None
    lookup.trigger() if lookup else workspace.sought.emit(None)
