"""Icons are glyphs of the Material Design font, in the colours of the current theme."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from workbench.gui.widgets.controls import button
from workbench.gui.widgets.theme import current_theme


def icon_button(action: QAction, glyph: str, style: str = "") -> QToolButton:
    """Return a button that has an icon beside its action's text."""
    widget = button(action, style)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    action.setIconVisibleInMenu(False)
    widget.installEventFilter(_Icon(widget, action, glyph))
    return widget


class _Icon(QObject):
    """This gives a button its icon when it is first shown, and again in another theme."""

    def __init__(self, widget: QToolButton, action: QAction, glyph: str) -> None:
        super().__init__(widget)
        self._action, self._glyph, self._colour = action, glyph, ""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.PaletteChange):
            theme = current_theme()
            usual = {"primary": theme.on_accent, "link": theme.accent}
            if (colour := usual.get(watched.objectName(), theme.muted)) != self._colour:
                import qtawesome

                self._colour = colour
                colours = {"color": colour, "color_on": theme.accent, "color_disabled": theme.faint}
                self._action.setIcon(qtawesome.icon(f"mdi6.{self._glyph}", **colours))
        return False
