"""These helpers lay widgets out, and bring a widget into view."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

STRETCH = None
Part = QWidget | QLayout | None


def row(*parts: Part, stretch: Sequence[int] = (), spacing: int = 6, margin: int = 0) -> QBoxLayout:
    """Lay parts out side by side. `stretch` gives the first ones' shares of the spare room."""
    layout = QHBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    for place, share in enumerate(stretch):
        layout.setStretch(place, share)
    return layout


def column(*parts: Part, **options: Any) -> QBoxLayout:
    """Lay parts out from top to bottom, with the options of `row`."""
    layout = row(*parts, **options)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout


def tabs_of(pages: Mapping[str, QWidget]) -> QTabWidget:
    """Return a tab widget with these pages, each under its title."""
    tabs = QTabWidget()
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def holding(layout: QLayout) -> QWidget:
    """Return a widget that holds a layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Scrolling(QScrollArea):
    """This area scrolls a widget up and down only, and has no frame or background."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("plain")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(widget)
        widget.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)


def scrolling_form(rows: QLayout) -> QScrollArea:
    """Return an area that is as large as a dialog's rows need, and scrolls beyond a limit."""
    area = Scrolling(holding(rows))
    area.setMinimumWidth(rows.sizeHint().width() + 12)
    area.setFixedHeight(min(rows.sizeHint().height(), 14 * area.fontMetrics().height()))
    return area


class Card(QFrame):
    """A card is a frame that can have a border and a background."""

    def lay_out(self, layout: QLayout) -> None:
        """Set the layout, and give the frame the look of a card."""
        self.setObjectName("card")
        layout.setContentsMargins(12, 8, 12, 8)
        self.setLayout(layout)


def bring_to_front(widget: QWidget) -> None:
    """Turn to the workspace and the tabs that hold a widget."""
    inner = widget
    while outer := inner.parentWidget():
        if isinstance(outer, QStackedWidget):
            tabs = outer.parent()
            (tabs if isinstance(tabs, QTabWidget) else outer).setCurrentWidget(inner)
        inner = outer


def bring_to_focus(widget: QWidget) -> None:
    """Bring a widget to the front, and give it the keyboard."""
    bring_to_front(widget)
    widget.activateWindow()
    # With this reason, boxes select their contents.
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)
