"""A lesson's explanation, which is as tall as it needs to be, in whole lines."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from workbench.gui.widgets import label

_FEWEST_LINES = 5
"""The corpus beside it needs them."""


class Story(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._most_height = 0
        self.text = label(style="story", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setObjectName("plain")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self.text)
        self.text.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def set_text(self, text: str) -> None:
        self.text.setText(text)
        self.updateGeometry()

    def set_most_height(self, height: int) -> None:
        """Beyond it, it scrolls."""
        self._most_height = height
        self.updateGeometry()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        line = self.text.fontMetrics().lineSpacing()
        # With room for the scroll bar, or its coming and going would change the answer.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        needed = max(self.text.heightForWidth(width), _FEWEST_LINES * line)
        return QSize(0, min(needed, self._most_height // line * line))
