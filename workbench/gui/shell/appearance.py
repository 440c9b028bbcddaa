"""The window's appearance is its theme and its size of text."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from workbench.gui.widgets.commands import Command, Commands, one_of
from workbench.gui.widgets.theme import apply_theme

_THEME_LABELS = {"system": "&As the Desktop", "light": "&Light", "dark": "&Dark"}
_PERCENTAGES = (100, 125, 150, 175, 200, 250)
_PROJECTED = _PERCENTAGES.index(150)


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
        """Style the window with the chosen theme and size of text."""
        self._step = self._stored_step()
        apply_theme(self._window, self.theme_name(), self.text_scale)
        _measure_anew(self._window)


def _measure_anew(window: QWidget) -> None:
    """Invalidate all layouts, or a hidden tab would keep the room that its old text needed."""
    for widget in window.findChildren(QWidget):
        widget.updateGeometry()
    for layout in window.findChildren(QLayout):
        layout.invalidate()
