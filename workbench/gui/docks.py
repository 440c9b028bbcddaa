"""The side panels: where they stand, and putting them away for a projector."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from workbench.gui.appearance import Appearance
from workbench.gui.widgets import STRETCH, action, heading, holding, row

_AREAS = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class Docks(QObject):
    def __init__(
        self,
        window: QMainWindow,
        appearance: Appearance,
        controls: Sequence[QDockWidget],
        readings: Sequence[QDockWidget],
    ) -> None:
        """The `controls` start on the left, and the `readings` on the right."""
        super().__init__(window)
        self._window, self._appearance = window, appearance
        self._controls, self._readings = controls, readings
        self.all = [*controls, *readings]
        self._put_away: QByteArray | None = None
        self._needs_readings = True
        self.projector_action = action(
            window,
            "Pro&jector View",
            self._follow_projector,
            "F9",
            "Enlarge the text, and put the side panels away.",
            checkable=True,
        )
        appearance.text_resized.connect(self._fit_readings)

    def reset(self) -> None:
        self._leave_projector()
        for area, docks in zip(_AREAS, (self._controls, self._readings), strict=True):
            for dock in docks:
                dock.setFloating(False)
                self._window.addDockWidget(area, dock)
                dock.show()
        self._window.resizeDocks(self._controls[:1], [self._width(40)], Qt.Orientation.Horizontal)
        self._window.resizeDocks(self._controls, [250, 240, 190], Qt.Orientation.Vertical)
        self._window.resizeDocks(self._readings, [400, 400], Qt.Orientation.Vertical)
        self._fit_readings()

    def state(self) -> QByteArray:
        """As they stand outside the projector view."""
        return self._put_away or self._window.saveState()

    def set_readings_needed(self, are_needed: bool) -> None:
        """On a projector they stay only beside a tab that they explain."""
        self._needs_readings = are_needed
        if self._put_away:
            for dock in self._readings:
                dock.setVisible(are_needed)
            self._fit_readings()

    def _follow_projector(self) -> None:
        if not self.projector_action.isChecked():
            self._leave_projector()
            return
        self._put_away = self._window.saveState()
        for dock in self._controls:
            dock.hide()
        self._appearance.set_projected(True)
        self.set_readings_needed(self._needs_readings)

    def _leave_projector(self) -> None:
        if state := self._put_away:
            self._put_away = None
            self.projector_action.setChecked(False)
            self._appearance.set_projected(False)
            self._window.restoreState(state)

    def _fit_readings(self) -> None:
        width = min(self._width(54 * self._appearance.text_scale), self._window.width() * 9 // 20)
        self._window.resizeDocks(self._readings[:1], [width], Qt.Orientation.Horizontal)

    def _width(self, digits: float) -> int:
        return round(digits * self._window.fontMetrics().horizontalAdvance("0"))


def dock_of(window: QMainWindow, title: str, panel: QWidget, *buttons: QWidget) -> QDockWidget:
    dock = QDockWidget(title, window)
    dock.setObjectName(title)
    bar = holding(layout := row(heading(title), STRETCH, *buttons))
    layout.setContentsMargins(8, 6, 8, 4)
    dock.setTitleBarWidget(bar)
    panel.setContentsMargins(8, 0, 8, 0)
    dock.setWidget(panel)
    return dock
