"""What a table holds: columns that work out a cell when it is asked for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)

from workbench.gui.widgets.controls import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_NUMBER = re.compile(r"-?[0-9][0-9,]*(?:\.[0-9]+)?(?:e[+-][0-9]+)?%?")
_ISOLATES = re.compile("[\u2066-\u2069]")


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[int], str]
    widest: str | None = None
    """For a column of figures, a text as wide as any. Other columns share the remaining room."""
    leads_up: bool = False
    """Its text runs on into the next column, so its end is what must be seen."""
    is_accent: bool = False
    alignment: Literal["left", "right"] | None = None
    """Usually figures are right, and text is left."""
    value: Callable[[int], object] | None = None
    """What is saved, if that is more exact than the text."""
    shorter: Callable[[int], str] | None = None
    """What is shown where the text does not fit."""
    is_split: bool = False
    """Its text is a word's tokens, which get colours."""

    def saved(self, row: int) -> object:
        if self.value:
            return self.value(row)
        text = _ISOLATES.sub("", self.text(row))
        if self.widest and self.is_flush_right and _NUMBER.fullmatch(text := text.strip()):
            return Decimal(text.replace(",", "").removesuffix("%")).scaleb(-2 * text.endswith("%"))
        return text

    @property
    def is_flush_right(self) -> bool:
        if self.alignment:
            return self.alignment == "right"
        return bool(self.widest or self.leads_up) and not self.is_accent


class Rows(QAbstractTableModel):
    def __init__(self, parent: QObject, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.describe: Callable[[int], str] | None = None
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

    def set_columns(self, columns: Sequence[Column]) -> None:
        self.beginResetModel()
        self.columns, self._count = columns, 0
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _ROLE.TextAlignmentRole:
            align = Qt.AlignmentFlag
            side = align.AlignRight if self.columns[section].is_flush_right else align.AlignLeft
            return side | align.AlignVCenter
        return self.columns[section].title if role == _ROLE.DisplayRole else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole):
            return self.columns[index.column()].text(index.row())
        if role == _ROLE.ToolTipRole and self.describe:
            return tooltip(self.describe(index.row()))
        return None
