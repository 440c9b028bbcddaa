"""The window has its own two themes, as Qt's colour schemes do not reach every platform."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import QDir, QEvent, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from workbench.reports.panels import PAPER


@dataclass(frozen=True)
class Theme:
    """A theme names every colour of the window."""

    window: str
    card: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selected: str
    marker: str
    tokens: tuple[str, ...]
    """The backgrounds of tokens. Blue and yellow alternate, which colour-blind eyes tell apart."""
    series: tuple[str, ...]
    """The colours of a plot's series, after those of Okabe and Ito."""

    def series_colour(self, number: int) -> str:
        """Return the colour of the series with this number."""
        return self.series[number % len(self.series)]


THEMES = {
    "light": Theme(
        window="#f3f4f7",
        card="#ffffff",
        border="#d9dde5",
        text="#1c2230",
        muted="#586277",
        faint="#99a1b2",
        accent="#2a68d8",
        on_accent="#ffffff",
        selected="#dbe7fc",
        marker="#b85400",
        tokens=("#c6defc", "#ffe0b3", "#ddd0f7", "#f3f0b4", "#b9e6e8", "#ffd3c7"),
        series=tuple(PAPER.series),
    ),
    "dark": Theme(
        window="#181b21",
        card="#22262e",
        border="#383e4b",
        text="#e7eaf0",
        muted="#a3acbd",
        faint="#6b7486",
        accent="#6ea4ff",
        on_accent="#10141b",
        selected="#2d4166",
        marker="#ffa14f",
        tokens=("#274b7a", "#6e4a17", "#4d3c7d", "#565718", "#17555e", "#763a2c"),
        series=("#6ea4ff", "#e69f00", "#2bbf92", "#e08fbb", "#f0e442", "#f07a30", "#d0d0d0"),
    ),
}
RESTYLING = (QEvent.Type.PaletteChange, QEvent.Type.FontChange)
"""The events by which a widget learns of another theme, or another size of text."""


def current_theme() -> Theme:
    """Return the theme that the application has now."""
    return THEMES["dark" if QApplication.palette().window().color().lightness() < 128 else "light"]


def apply_theme(window: QWidget, name: str, text_scale: float) -> None:
    """Style a window and its dialogs. A name that is not in `THEMES` follows the desktop."""
    is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = THEMES.get(name, THEMES["dark" if is_dark else "light"])
    resources = files("workbench.resources")
    QDir.setSearchPaths("workbench", [str(resources)])
    sheet = Template((resources / "theme.qss").read_text(encoding="utf-8"))
    usual = QApplication.font().pointSizeF()
    sizes = {name: f"{usual * factor:.1f}pt" for name, factor in _factors(text_scale).items()}
    filled = sheet.substitute(asdict(theme) | sizes, padding=f"{round(7 * text_scale) - 4}px")
    # Setting it restyles every widget, even if it is the same.
    if filled != window.styleSheet():
        # Qt takes five times as long to replace a sheet as to remove it and set another.
        window.setStyleSheet("")
        QApplication.setPalette(_palette(theme))
        window.setStyleSheet(filled)


def _factors(text_scale: float) -> dict[str, float]:
    """Return each font's scale. Totals and prose grow less, or they would crowd out the rest."""
    return {
        "fixed": 1,
        "small": text_scale,
        "medium": 4 / 3 * text_scale,
        "large": 14 / 9 * text_scale,
        "figure": max(14 / 9, text_scale),
        "commentary": min(1.2 * text_scale, 1.2 + text_scale / 3),
        "prose": min(text_scale, 1 + text_scale / 3),
    }


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for colour, roles in {
        theme.card: (role.Base, role.ToolTipBase),
        theme.text: texts,
        theme.muted: (role.PlaceholderText,),
        theme.selected: (role.Highlight,),
        theme.accent: (role.Accent, role.Link),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette
