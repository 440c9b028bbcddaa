"""Tables whose cells are worked out only when they are on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.gui.theme import current_theme
from workbench.gui.widgets import tooltip
from workbench.models.tokenizer import Tokenizer
from workbench.models.tokens import readable

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT, _FOREGROUND, _BACKGROUND, _TOOLTIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Foreground", "Background", "ToolTip")
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SHOWN_BYTES = 120
_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}\p{bc=AN}]")


def token_text(tokenizer: Tokenizer, token_id: int) -> str:
    data = tokenizer.token(token_id, most_bytes=_SHOWN_BYTES + 1).data
    text = readable(data[:_SHOWN_BYTES]) + "…" * (len(data) > _SHOWN_BYTES)
    # Isolated, so that right-to-left tokens do not swap places with their neighbours.
    return f"\u2068{text}\u2069" if _RIGHT_TO_LEFT.search(text) else text


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[int], str]
    widest: str | None = None
    """For a column of figures, a text as wide as any. Other columns share the remaining room."""


class Rows(QAbstractTableModel):
    def __init__(self, parent: QObject, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.describe: Callable[[int], str] | None = None
        self.foreground: Callable[[int], str | None] = lambda _: None
        self.background: Callable[[int], str | None] = lambda _: None
        self._count = 0

    def set_count(self, count: int) -> None:
        """Rows are added in place, which keeps the scroll position and the selection."""
        if count > self._count:
            self.beginInsertRows(_ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginResetModel()
            self._count = count
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _ALIGNMENT:
            return _RIGHT if self.columns[section].widest else _LEFT
        return self.columns[section].title if role == _DISPLAY else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.columns[index.column()].text(index.row())
        if role == _ALIGNMENT:
            return _RIGHT if self.columns[index.column()].widest else _LEFT
        if role in (_FOREGROUND, _BACKGROUND):
            colour = (self.foreground if role == _FOREGROUND else self.background)(index.row())
            return QColor(colour) if colour else None
        if role == _TOOLTIP and self.describe:
            return tooltip(self.describe(index.row()))
        return None


class Table(QTableView):
    rows_chosen = Signal(object)
    """By the user, not by `select_rows`."""

    def __init__(self, name: str, columns: Sequence[Column], empty_text: str = "") -> None:
        super().__init__()
        self.empty_text = empty_text
        self.rows = Rows(self, columns)
        self._is_updating = False
        self.setAccessibleName(name)
        self.setModel(self.rows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        # Otherwise each repaint of the header asks every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setSectionsClickable(False)
        for number, column in enumerate(columns):
            if column.widest:
                header.resizeSection(
                    number, self.fontMetrics().horizontalAdvance(column.widest) + 12
                )
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_rows(self, count: int) -> None:
        self._is_updating = True
        self.rows.set_count(count)
        self._is_updating = False
        self.viewport().update()

    def select_rows(self, rows: Sequence[int]) -> None:
        flag = QItemSelectionModel.SelectionFlag
        selection = QItemSelection()
        for number in rows:
            selection.select(self.rows.index(number, 0), self.rows.index(number, 0))
        self._is_updating = True
        if rows and self.currentIndex().row() not in rows:
            self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)
        self._is_updating = False

    def scroll_to_centre(self, row: int) -> None:
        # Rows that have just been added are not yet within the scroll bar's range.
        self.updateGeometries()
        self.scrollTo(self.rows.index(row, 0), self.ScrollHint.PositionAtCenter)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(current_theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.viewport().rect().adjusted(8, 0, -8, 0), flags, self.empty_text
                )

    def _announce(self) -> None:
        if not self._is_updating:
            self.rows_chosen.emit(sorted(i.row() for i in self.selectionModel().selectedRows()))
