"""The window's layout is its theme, its size of text, and the places of its panels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, cast

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QApplication, QDockWidget, QLayout, QMainWindow, QSplitter, QWidget

from workbench.gui.state.panel import Panel
from workbench.gui.widgets.commands import Command, Commands, one_of
from workbench.gui.widgets.controls import heading
from workbench.gui.widgets.layouts import STRETCH, column, holding, row, tabs_of
from workbench.gui.widgets.theme import apply_theme

_THEME_LABELS = {"system": "&As the Desktop", "light": "&Light", "dark": "&Dark"}
_PERCENTAGES = (100, 125, 150, 175, 200, 250)
_PROJECTED = _PERCENTAGES.index(150)
_AREAS = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
Area = Literal["left", "right", "tab", "below"]


class Appearance(QObject):
    """This object applies and remembers the theme and the size of text."""

    text_resized = Signal()

    def __init__(self, window: QWidget, commands: Commands, preferences: QSettings) -> None:
        def resizing(text: str, keys: str, step: Callable[[], int]) -> Command:
            def is_possible() -> bool:
                return step() != self._step and step() in range(len(_PERCENTAGES))

            return Command(text, lambda: self._set_step(step()), keys, enabled=is_possible)

        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._is_projected = False
        self._step = self._stored_step()
        commands.add(
            "text size",
            # On many keyboards the plus sign takes Shift.
            resizing("Lar&ger Text", "Ctrl++ Ctrl+=", lambda: self._step + 1),
            resizing("S&maller Text", "Ctrl+-", lambda: self._step - 1),
            resizing("&Usual Text Size", "Ctrl+0", lambda: 0),
        )
        commands.add("theme", one_of("&Theme", _THEME_LABELS, self.theme_name, self.set_theme))
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def text_scale(self) -> float:
        """The factor by which text is enlarged."""
        return _PERCENTAGES[self._step] / 100

    def theme_name(self) -> str:
        """Return the name of the chosen theme, or "system"."""
        return str(self._preferences.value("theme", "system"))

    def set_theme(self, name: str) -> None:
        """Apply a theme, and remember it."""
        self._preferences.setValue("theme", name)
        self.apply()

    def set_projected(self, is_projected: bool) -> None:
        """Switch to or from the projector's own size of text."""
        self._is_projected = is_projected
        self.apply()

    @property
    def _key(self) -> str:
        return "projected-text" if self._is_projected else "text"

    def _stored_step(self) -> int:
        stored, steps = str(self._preferences.value(self._key)), range(len(_PERCENTAGES))
        usual = _PROJECTED if self._is_projected else 0
        return next((step for step in steps if str(_PERCENTAGES[step]) == stored), usual)

    def _set_step(self, step: int) -> None:
        self._preferences.setValue(self._key, _PERCENTAGES[step])
        self.apply()
        self.text_resized.emit()

    def apply(self) -> None:
        """Style the application with the chosen theme and size of text."""
        self._step = self._stored_step()
        apply_theme(cast(QApplication, QApplication.instance()), self.theme_name(), self.text_scale)
        _measure_anew(self._window)


def _measure_anew(window: QWidget) -> None:
    """Invalidate all layouts, or a hidden tab would keep the room that its old text needed."""
    for widget in window.findChildren(QWidget):
        widget.updateGeometry()
    for layout in window.findChildren(QLayout):
        layout.invalidate()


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
        """Put every panel back in its first place and size."""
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
        """Return the state of the docks as they are outside the projector view."""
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
