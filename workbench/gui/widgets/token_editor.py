"""The token editor is a text box that colours its tokens.

It uses extra selections, because character formats would break the shaping of Arabic, Devanagari
and Burmese. Those are slow, so only the visible text gets them.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from workbench.analysis.corpus.queries import Query, Search, token_query
from workbench.analysis.metrics.segmentation import LONGEST_SHOWN, Segmentation, segment
from workbench.base.jobs import Job
from workbench.base.kernels import Int64s
from workbench.gui.widgets.controls import typed_text
from workbench.gui.widgets.theme import RESTYLING, Theme, current_theme
from workbench.gui.widgets.workers import job_of
from workbench.text.ragged import bounds_of
from workbench.text.unicode import code_points
from workbench.tokenizer.tokenizer import Tokenizer

_MOST_COLOURED = 4000
_LONGEST_SOUGHT = 200
_STAND_INS = str.maketrans("\r\0\ufeff\ufdd0\ufdd1", "␍␀\u2060\ufffd\ufffd")
"""The replacements for characters that Qt would drop or act on, and so shift the colours."""
_WHITESPACE_FLAGS = (
    QTextOption.Flag.ShowTabsAndSpaces | QTextOption.Flag.ShowLineAndParagraphSeparators
)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Coloured(NamedTuple):
    """This is a segmentation that is ready for an editor to colour."""

    segmentation: Segmentation
    spans: Int64s
    """Each group's start and end in UTF-16 units, which is how Qt counts."""

    @classmethod
    def of(cls, shown: Segmentation) -> Self:
        """Find the spans of a segmentation."""
        position_of = bounds_of(1 + (code_points(shown.text) > 0xFFFF))
        starts, ends = shown.offsets[shown.groups[:-1], 0], shown.offsets[shown.groups[1:] - 1, 1]
        return cls(shown, np.take(position_of, np.column_stack([starts, ends])))


def segment_with_spans(tokenizer: Tokenizer, text: str, options: dict[str, Any]) -> Job[Coloured]:
    """Segment a text, and find the spans that an editor colours."""
    return job_of(lambda: Coloured.of(segment(tokenizer, text, options)))


class TokenEditor(QPlainTextEdit):
    """This editor colours each token, or each group of tokens that share a character."""

    token_chosen = Signal(int)
    """The user has moved the cursor to the token at this place."""
    word_chosen = Signal(object, object)
    """A word was chosen. The arguments are the text and a position in it."""

    def __init__(self, *, is_read_only: bool = False) -> None:
        """Make an editor to type in, or a read-only one for text that comes from `show_text`."""
        super().__init__(readOnly=is_read_only, undoRedoEnabled=not is_read_only)
        self.setObjectName("document" if is_read_only else "editor")
        self.setAccessibleName("Document" if is_read_only else "Text to segment")
        self.setPlaceholderText("" if is_read_only else "Type or paste any text to see its tokens.")
        by_keys = Qt.TextInteractionFlag.TextSelectableByKeyboard
        self.setTextInteractionFlags(self.textInteractionFlags() | by_keys)
        self.setTabChangesFocus(True)
        # Dropped files are for the window, which imports them.
        self.setAcceptDrops(False)
        self.segmentation: Segmentation | None = None
        self._groups: Int64s = np.zeros(1, np.int64)
        self._spans: Int64s | None = None
        """The span of each group, or None while the text is newer than its segmentation."""
        self._marked_token: int | None = None
        self._recolour_soon = QTimer(self, singleShot=True, interval=0)
        self._recolour_soon.timeout.connect(self._recolour)
        self.verticalScrollBar().valueChanged.connect(lambda: self._recolour_soon.start())
        self.textChanged.connect(self._forget_spans)
        self.cursorPositionChanged.connect(self._follow_cursor)
        self.unshown = ""
        """The rest of a paste that is too long for Qt to lay out. It follows the text on show."""
        self.document().contentsChange.connect(self._drop_unshown)

    def text(self) -> str:
        """Return the whole text, including the part of a long paste that is not shown."""
        return typed_text(self) + self.unshown

    def insertFromMimeData(self, source: QMimeData) -> None:
        cursor, pasted = self.textCursor(), source.text()
        room = max(LONGEST_SHOWN - cursor.selectionStart(), 0)
        if len(pasted) <= room:
            super().insertFromMimeData(source)
            return
        after = QTextCursor(self.document())
        after.setPosition(cursor.selectionEnd())
        after.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        is_kept = after.hasSelection() or not cursor.hasSelection()
        following = after.selectedText().replace("\u2029", "\n") + self.unshown * is_kept
        pasted = pasted.replace("\r\n", "\n").replace("\r", "\n")
        cursor.setPosition(cursor.selectionStart())
        cursor.setPosition(after.position(), QTextCursor.MoveMode.KeepAnchor)
        with QSignalBlocker(self):
            cursor.insertText(pasted[:room])
        self.unshown = pasted[room:] + following
        self.textChanged.emit()

    def _drop_unshown(self, position: int, removed: int, added: int) -> None:
        """Drop the unshown text when more than one character is removed at the end."""
        if removed > 1 and position + added >= self.document().characterCount() - 1:
            self.unshown = ""

    def show_text(self, text: str) -> None:
        """Show a text without colours, and with stand-ins for what Qt cannot hold."""
        self.setPlainText(text.translate(_STAND_INS))
        self.show_tokens(None)

    def highlight(self, before: str, match: str) -> None:
        """Select `match`, which follows the text `before`, and scroll to it."""
        cursor, start = self.textCursor(), _units(before)
        cursor.setPosition(min(start + _units(match), self.document().characterCount() - 1))
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)
        self.centerCursor()

    def query(self) -> Query | None:
        """Return a search for the selected text, or else for the token at the cursor."""
        if selected := self.textCursor().selectedText():
            return Search(selected.replace("\u2029", "\n")[:_LONGEST_SOUGHT]).in_text()
        token = self.token_at_cursor()
        return None if token is None else self.query_for(token)

    def query_for(self, token: int) -> Query | None:
        """Return a search for the token at this place among the text's tokens."""
        shown = self.segmentation
        return token_query(shown.tokenizer, int(shown.ids[token])) if shown else None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if is_mouse and not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.pos()))
        menu = self.createStandardContextMenu()
        menu.insertActions(first := menu.actions()[0], self.actions())
        menu.insertSeparator(first)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())

    def show_tokens(self, shown: Coloured | None) -> None:
        """Colour the text by a segmentation, or else remove the colours."""
        self.segmentation, self._spans = shown or (None, np.zeros((0, 2), np.int64))
        self._groups = shown.segmentation.groups if shown else self._groups
        self._marked_token = None
        self._recolour()

    def show_whitespace(self, visible: bool) -> None:
        """Show or hide the marks for spaces, tabs and line ends."""
        option = self.document().defaultTextOption()
        option.setFlags(_WHITESPACE_FLAGS if visible else QTextOption.Flag(0))
        self.document().setDefaultTextOption(option)

    def mark_token(self, token: int) -> None:
        """Highlight the token at this place in the text, and move the cursor to it."""
        if self._spans is not None:
            cursor = self.textCursor()
            cursor.setPosition(self._within(self._spans[self._group_of(token), 0]))
            self.setTextCursor(cursor)
            self._marked_token = token
            self._recolour()
        self._choose_word(token)

    def token_at_cursor(self) -> int | None:
        """Return the place of the token at the cursor, or None if the text has no tokens yet."""
        if self._spans is None or not len(self._spans):
            return None
        position = self.textCursor().position()
        group = int(self._spans[:, 0].searchsorted(position, "right")) - 1
        return int(self._groups[max(group, 0)])

    def colour_of(self, token: int, theme: Theme) -> str:
        """Return the background colour of the token at this place."""
        return theme.tokens[self._group_of(token) % len(theme.tokens)]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._recolour_soon.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in RESTYLING:
            self._recolour_soon.start()

    def _follow_cursor(self) -> None:
        if self.hasFocus() and (token := self.token_at_cursor()) is not None:
            self.token_chosen.emit(token)
            self._choose_word(token)

    def _choose_word(self, token: int) -> None:
        if shown := self.segmentation:
            self.word_chosen.emit(shown.text, int(shown.offsets[token].sum()) // 2)

    def _within(self, position: int) -> int:
        return min(int(position), self.document().characterCount() - 1)

    def _group_of(self, token: int) -> int:
        return int(self._groups.searchsorted(token, "right")) - 1

    def _forget_spans(self) -> None:
        self._spans = None

    def _visible_groups(self, spans: Int64s) -> range:
        # Either corner may be a line's start, as the line may run from right to left.
        right, bottom = self.viewport().width(), self.viewport().height()
        top_line = self.cursorForPosition(QPoint(0, 0))
        top_line.movePosition(QTextCursor.MoveOperation.StartOfLine)
        bottom_line = self.cursorForPosition(QPoint(right, bottom))
        bottom_line.movePosition(QTextCursor.MoveOperation.EndOfLine)
        first = int(spans[:, 1].searchsorted(top_line.position(), "right"))
        after = int(spans[:, 0].searchsorted(bottom_line.position(), "right"))
        return range(first, min(after, first + _MOST_COLOURED))

    def _recolour(self) -> None:
        if self._spans is None:
            return
        theme = current_theme()
        marked = None if self._marked_token is None else self._group_of(self._marked_token)
        selections = []
        for group in self._visible_groups(self._spans):
            style = QTextCharFormat()
            style.setBackground(QColor(theme.tokens[group % len(theme.tokens)]))
            if self._groups[group + 1] - self._groups[group] > 1:
                style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
                style.setUnderlineColor(QColor(theme.text))
            if group == marked:
                style.setBackground(QColor(theme.accent))
                style.setForeground(QColor(theme.on_accent))
            start, end = map(self._within, self._spans[group].tolist())
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
        self.setExtraSelections(selections)
