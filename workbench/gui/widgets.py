"""Building blocks that give the panels one look, and keep users' text from being read as HTML."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
Part = QWidget | QLayout | None


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """`style` names a rule in theme.qss."""
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(style)
    widget.setText(text)
    return widget


def heading(text: str) -> QLabel:
    widget = label(text.upper(), "heading")
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * 0.9)
    widget.setFont(font)
    return widget


def tooltip(text: str) -> str:
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>'


def action(
    parent: QWidget,
    text: str,
    run: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
    tip: str = "",
    *,
    checkable: bool = False,
) -> QAction:
    result = QAction(text, parent, checkable=checkable)
    result.setShortcut(QKeySequence(shortcut))
    keys = result.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    if tip:
        result.setToolTip(tooltip(f"{tip} ({keys})" if keys else tip))
    # Qt would drop the dots that announce a dialog.
    result.setIconText(text.replace("&", ""))
    result.triggered.connect(lambda: run())
    return result


def button(for_action: QAction, style: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setObjectName(style)
    widget.setDefaultAction(for_action)
    return widget


def combo(labels: Mapping[str, str], name: str) -> QComboBox:
    """Each key is its item's data."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    for key, text in labels.items():
        widget.addItem(text, key)
    return widget


def row(*parts: Part) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


class Card(QFrame):
    def lay_out(self, layout: QLayout) -> None:
        self.setObjectName("card")
        layout.setContentsMargins(12, 8, 12, 8)
        self.setLayout(layout)


def as_size(count: int) -> str:
    for unit, size in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= size:
            return f"{count / size:.1f} {unit}"
    return f"{count} B"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
