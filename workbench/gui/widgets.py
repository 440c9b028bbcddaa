"""Building blocks that give the panels one look, and keep users' text from being read as HTML."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QFontMetrics, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QTabWidget,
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


class OneLine(QLabel):
    """For a text of any length. If it does not fit, it ends in dots, and its tooltip has it all."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width()
        )
        self.setToolTip(tooltip(self.text()) if shown != self.text() else "")
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, shown)


class FontWatch(QObject):
    """Calls `fit` now and whenever the text's size changes, for what is measured in lines."""

    def __init__(self, widget: QWidget, fit: Callable[[QFontMetrics], object]) -> None:
        super().__init__(widget)
        self._fit = fit
        widget.installEventFilter(self)
        fit(widget.fontMetrics())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange and isinstance(watched, QWidget):
            self._fit(watched.fontMetrics())
        return False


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


def menu_button(text: str, actions: Sequence[QAction], tip: str) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(text)
    widget.setToolTip(tooltip(tip))
    widget.setAccessibleName(tip)
    menu = QMenu(widget)
    menu.setToolTipsVisible(True)
    menu.addActions(actions)
    widget.setMenu(menu)
    return widget


def bring_to_focus(widget: QWidget) -> None:
    """Also if it is in a dock that is closed, or on another tab."""
    inner = widget
    while outer := inner.parentWidget():
        if isinstance(outer, QDockWidget):
            outer.show()
            outer.raise_()
        elif isinstance(outer, QTabWidget):
            pages = map(outer.widget, range(outer.count()))
            outer.setCurrentIndex(
                [bool(it and it.isAncestorOf(widget)) for it in pages].index(True)
            )
        inner = outer
    widget.activateWindow()
    # For this reason, boxes select their contents.
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)


def figure(value: QLabel, caption: str, tip: str) -> QBoxLayout:
    """A large number above its meaning."""
    meaning = label(caption, "muted")
    for widget in (value, meaning):
        widget.setToolTip(tooltip(tip))
    pair = column(value, meaning)
    pair.setSpacing(0)
    return pair


def typed_text(box: QPlainTextEdit) -> str:
    # toPlainText() would turn no-break spaces into spaces.
    return box.document().toRawText().replace("\u2029", "\n")


def combo(labels: Mapping[str, str], name: str) -> QComboBox:
    """Each key is its item's data."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    for key, text in labels.items():
        widget.addItem(text, key)
    return widget


def chooser(name: str, tip: str, characters: int = 10) -> QComboBox:
    """For names of any length, which must not widen the window."""
    widget = QComboBox(minimumContentsLength=characters)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setAccessibleName(name)
    widget.setToolTip(tip and tooltip(tip))
    return widget


def refill(box: QComboBox, labels: Mapping[Any, str], usual: Any = None) -> None:
    """Each key is its item's data. The choice stays if it can."""
    before = box.currentData()
    keys = list(labels)
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != [*labels.items()]:
        with QSignalBlocker(box):
            box.clear()
            for key, text in labels.items():
                box.addItem(text, key)
            box.setCurrentIndex(next((keys.index(it) for it in (before, usual) if it in keys), 0))


def scrolling(widget: QWidget) -> QScrollArea:
    """Upright only, and without a frame or a background."""
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("plain")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def scrolling_form(rows: QLayout) -> QScrollArea:
    """For a dialog with any number of rows: as large as they need, up to a limit."""
    area = scrolling(holding(rows))
    area.setMinimumWidth(rows.sizeHint().width() + 12)
    area.setFixedHeight(min(rows.sizeHint().height(), 14 * area.fontMetrics().height()))
    return area


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def row(*parts: Part) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts)


def with_side(main: QWidget, side: QWidget) -> QBoxLayout:
    """A row in which `side` has a third at most."""
    layout = row(main, side)
    layout.setStretch(0, 2)
    layout.setStretch(1, 1)
    return layout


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
