"""The side panels: where they stand, and putting them away for a projector."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, cast

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtWidgets import QDockWidget, QLayout, QMainWindow, QSplitter, QWidget

from workbench.gui.shell.appearance import Appearance
from workbench.gui.state.panel import Panel
from workbench.gui.widgets.commands import Command, Commands
from workbench.gui.widgets.controls import heading
from workbench.gui.widgets.layouts import STRETCH, column, holding, row, tabs_of

_AREAS = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


Area = Literal["left", "right", "tab", "below"]


class Docks(QObject):
    """This places the panels in docks and on tabs, and puts the docks away for a projector."""

    def __init__(
        self,
        window: QMainWindow,
        commands: Commands,
        appearance: Appearance,
        panels: Sequence[tuple[Panel, Area, str]],
    ) -> None:
        """Place each panel in its area under its title. Panels with one title share a tab."""

        def within(wanted: Area) -> list[tuple[Panel, str]]:
            return [(panel, title) for panel, area, title in panels if area == wanted]

        super().__init__(window)
        self._window, self._appearance = window, appearance
        self._put_away: QByteArray | None = None
        self._on_tabs: dict[str, list[Panel]] = {}
        for panel, title in within("tab"):
            self._on_tabs.setdefault(title, []).append(panel)
        self.tabs = tabs_of({title: _stack(title, it) for title, it in self._on_tabs.items()})
        self._below = [panel for panel, _ in within("below")]
        centre = column(self.tabs, *self._below, stretch=[1], spacing=8)
        centre.setContentsMargins(0, 2, 0, 0)
        window.setCentralWidget(holding(centre))
        self._left = [_dock(window, *each) for each in within("left")]
        self._right = [_dock(window, *each) for each in within("right")]
        self.all = [*self._left, *self._right]

        for number, title in enumerate(self._on_tabs):
            turn = partial(self.tabs.setCurrentIndex, number)
            commands.add("tabs", Command(title, turn, f"Ctrl+{number + 1}"))
        tip = "Enlarge the text, and put the side panels away."
        commands.add(
            "projector",
            Command("Pro&jector View", self._project, "F9", tip, checked=lambda: self._put_away),
        )
        commands.groups["docks"] += [dock.toggleViewAction() for dock in self.all]
        commands.add("docks", Command("&Reset Layout", self.reset))
        self.tabs.currentChanged.connect(self._follow_tab)
        appearance.text_resized.connect(self._fit_right)

    def reset(self) -> None:
        self._leave_projector()
        for area, docks in zip(_AREAS, (self._left, self._right), strict=True):
            for dock in docks:
                dock.setFloating(False)
                self._window.addDockWidget(area, dock)
                dock.show()
        self._window.resizeDocks(self._left[:1], [self._width(40)], Qt.Orientation.Horizontal)
        self._window.resizeDocks(self._left[:3], [250, 240, 190], Qt.Orientation.Vertical)
        self._window.resizeDocks(self._right, [400] * len(self._right), Qt.Orientation.Vertical)
        self._fit_right()
        for page in map(self.tabs.widget, range(self.tabs.count())):
            if isinstance(page, QSplitter):
                page.setSizes([1000] * page.count())

    def state(self) -> QByteArray:
        """As they stand outside the projector view."""
        return self._put_away or self._window.saveState()

    def _follow_tab(self) -> None:
        shown = self._on_tabs[self.tabs.tabText(self.tabs.currentIndex())][0]
        for panel in self._below:
            panel.setVisible(shown.follows_size)
        if self._put_away:
            for dock in self._right:
                dock.setVisible(shown.is_explained)
            self._fit_right()

    def _project(self) -> None:
        if self._put_away:
            self._leave_projector()
            return
        self._put_away = self._window.saveState()
        for dock in self._left:
            dock.hide()
        self._appearance.set_projected(True)
        self._follow_tab()

    def _leave_projector(self) -> None:
        if state := self._put_away:
            self._put_away = None
            self._appearance.set_projected(False)
            self._window.restoreState(state)

    def _fit_right(self) -> None:
        width = min(self._width(54 * self._appearance.text_scale), self._window.width() * 9 // 20)
        self._window.resizeDocks(self._right[:1], [width], Qt.Orientation.Horizontal)

    def _width(self, digits: float) -> int:
        return round(digits * self._window.fontMetrics().horizontalAdvance("0"))


def _stack(title: str, panels: Sequence[Panel]) -> QWidget:
    if len(panels) == 1:
        return panels[0]
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
    splitter.setObjectName(f"{title}-splitter")
    for panel in panels:
        splitter.addWidget(panel)
    return splitter


def _dock(window: QMainWindow, panel: Panel, title: str) -> QDockWidget:
    dock = QDockWidget(title, window)
    dock.setObjectName(title)
    bar = holding(layout := row(heading(title), STRETCH, *panel.title_buttons))
    layout.setContentsMargins(8, 6, 8, 4)
    dock.setTitleBarWidget(bar)
    cast(QLayout, panel.layout()).setContentsMargins(8, 0, 8, 0)
    dock.setWidget(panel)
    return dock
