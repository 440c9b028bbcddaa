"""Building blocks that give the panels one look, and keep users' text from being read as HTML."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from workbench.gui.widgets.layouts import column


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """`style` names a rule in theme.qss."""
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(style)
    widget.setText(text)
    return widget


class Notice(QLabel):
    """This wrapped label takes no room while it has nothing to say."""

    def __init__(self, style: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName(style)
        self.hide()

    def say(self, text: str) -> None:
        """Show the text, or hide the label if the text is empty."""
        self.setText(text)
        self.setVisible(bool(text))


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


def figure(value: QLabel, caption: str, tip: str) -> QBoxLayout:
    """A large number above its meaning."""
    meaning = label(caption, "muted")
    for widget in (value, meaning):
        widget.setToolTip(tooltip(tip))
    return column(value, meaning, spacing=0)


def search_box(placeholder: str) -> QLineEdit:
    """Return a box to type a search into."""
    return QLineEdit(placeholderText=placeholder, clearButtonEnabled=True, maxLength=200)


def place_box(name: str) -> "NumberBox":
    """Return a number box that groups thousands, and takes a number once it is entered."""
    box = NumberBox(minimum=1)
    box.setKeyboardTracking(False)
    box.setAccessibleName(name)
    box.setLocale(QLocale(QLocale.Language.English))
    box.setGroupSeparatorShown(True)
    return box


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


class NumberBox(QSpinBox):
    """A number out of range becomes the nearest. Qt would drop digits, and read 9000 as 900."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        verdict = super().validate(text, position)
        if verdict[0] == QValidator.State.Invalid and self._number_in(text) is not None:
            return QValidator.State.Intermediate, text, position
        return verdict

    def fixup(self, text: str) -> str:
        if (number := self._number_in(text)) is None:
            return text
        return f"{self.prefix()}{min(max(number, self.minimum()), self.maximum())}"

    def _number_in(self, text: str) -> int | None:
        digits = text.removeprefix(self.prefix()).replace(self.locale().groupSeparator(), "")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else None
