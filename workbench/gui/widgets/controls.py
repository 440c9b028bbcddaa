"""These controls give the panels one look, and keep users' text from being read as HTML."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPlainTextEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from workbench.gui.widgets.layouts import column


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label of plain text. `style` names a rule in theme.qss."""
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
    """This label ends in dots if its text does not fit, and then has it all in its tooltip."""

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
    """This object calls `fit` now, and again whenever a widget's font changes."""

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
    """Return a panel's heading, in small capitals."""
    widget = label(text.upper(), "heading")
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * 0.9)
    widget.setFont(font)
    return widget


def tooltip(text: str) -> str:
    """Return a tooltip that shows this text literally."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>'


def button(for_action: QAction, style: str = "") -> QToolButton:
    """Return a button that runs an action and follows its state."""
    widget = QToolButton()
    widget.setObjectName(style)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    widget.setDefaultAction(for_action)
    return widget


def menu_button(text: str, actions: Sequence[QAction], tip: str) -> QToolButton:
    """Return a button that opens a menu of actions."""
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
    """Return a layout with a large number above its caption."""
    meaning = label(caption, "muted")
    for widget in (value, meaning):
        widget.setToolTip(tooltip(tip))
    return column(value, meaning, spacing=0)


class TickList(QListWidget):
    """Each row of this list has a box to tick."""

    def fill(self, rows: Iterable[tuple[str, bool]]) -> None:
        """Replace the rows with these texts, each ticked or not."""
        with QSignalBlocker(self):
            self.clear()
            for text, is_ticked in rows:
                state = Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
                QListWidgetItem(text, self).setCheckState(state)

    def ticks(self) -> list[bool]:
        """Return whether each row is ticked."""
        return [self.item(at).checkState() == Qt.CheckState.Checked for at in range(self.count())]


def check_box(text: str, tip: str) -> QCheckBox:
    """Return a box to tick, with its tooltip."""
    box = QCheckBox(text)
    box.setToolTip(tooltip(tip))
    return box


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
    """Return the text of a box exactly as it was typed."""
    # toPlainText() would turn no-break spaces into spaces.
    return box.document().toRawText().replace("\u2029", "\n")


def combo(labels: Mapping[str, str], name: str) -> QComboBox:
    """Return a drop-down in which each key is its item's data."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    refill(widget, labels)
    return widget


def chooser(name: str, tip: str, characters: int = 10) -> QComboBox:
    """Return an empty drop-down for names of any length, which must not widen the window."""
    widget = QComboBox(minimumContentsLength=characters)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setAccessibleName(name)
    widget.setToolTip(tip and tooltip(tip))
    return widget


def refill(box: QComboBox, labels: Mapping[Any, str], usual: Any = None) -> None:
    """Replace a drop-down's items, and keep the choice if possible, or else take `usual`."""
    before = box.currentData()
    keys = list(labels)
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != [*labels.items()]:
        with QSignalBlocker(box):
            box.clear()
            for key, text in labels.items():
                box.addItem(text, key)
            box.setCurrentIndex(next((keys.index(it) for it in (before, usual) if it in keys), 0))


class NumberBox(QSpinBox):
    """This box takes a number out of range as the nearest one. Qt would read 9000 as 900."""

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
