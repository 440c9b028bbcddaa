"""The theme and the size of text that the user has chosen."""

from typing import cast

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from workbench.gui.theme import apply_theme
from workbench.gui.widgets import action

THEME_LABELS = {"system": "&As the Desktop", "light": "&Light", "dark": "&Dark"}
_PERCENTAGES = (100, 125, 150, 175, 200, 250)
_PROJECTED = _PERCENTAGES.index(150)


class Appearance(QObject):
    text_resized = Signal()

    def __init__(self, window: QWidget, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._is_projected = False
        self.size_actions = [
            action(window, "Lar&ger Text", lambda: self._set_step(self._step + 1)),
            action(window, "S&maller Text", lambda: self._set_step(self._step - 1), "Ctrl+-"),
            action(window, "&Usual Text Size", lambda: self._set_step(0), "Ctrl+0"),
        ]
        # On many keyboards the plus sign takes Shift.
        self.size_actions[0].setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def text_scale(self) -> float:
        return _PERCENTAGES[self._step] / 100

    def theme_name(self) -> str:
        return str(self._preferences.value("theme", "system"))

    def set_theme(self, name: str) -> None:
        self._preferences.setValue("theme", name)
        self.apply()

    def set_projected(self, is_projected: bool) -> None:
        """The projector has a size of text of its own."""
        self._is_projected = is_projected
        self.apply()

    @property
    def _key(self) -> str:
        return "projected-text" if self._is_projected else "text"

    @property
    def _step(self) -> int:
        stored, steps = str(self._preferences.value(self._key)), range(len(_PERCENTAGES))
        usual = _PROJECTED if self._is_projected else 0
        return next((step for step in steps if str(_PERCENTAGES[step]) == stored), usual)

    def _set_step(self, step: int) -> None:
        self._preferences.setValue(self._key, _PERCENTAGES[step])
        self.apply()
        self.text_resized.emit()

    def apply(self) -> None:
        larger, *smaller = self.size_actions
        larger.setEnabled(self._step < len(_PERCENTAGES) - 1)
        for each in smaller:
            each.setEnabled(self._step > 0)
        apply_theme(cast(QApplication, QApplication.instance()), self.theme_name(), self.text_scale)
        _measure_anew(self._window)


def _measure_anew(window: QWidget) -> None:
    """Qt lays out no hidden tab, which would go on claiming the room that its old text needed."""
    for widget in window.findChildren(QWidget):
        widget.updateGeometry()
    for layout in window.findChildren(QLayout):
        layout.invalidate()
