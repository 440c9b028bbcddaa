"""A table has columns that work out a cell only when it is in view or saved."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import cycle
from typing import Any, Literal

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.base.errors import WorkbenchError
from workbench.gui.widgets.controls import FontWatch, tooltip
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.theme import Theme, current_theme
from workbench.tokenizer.display import BETWEEN, Section

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_NUMBER = re.compile(r"-?[0-9][0-9,]*(?:\.[0-9]+)?(?:e[+-][0-9]+)?%?")
_ISOLATES = re.compile("[\u2066-\u2069]")
_ROWS_SAVED_AT_ONCE = 200


@dataclass(frozen=True)
class Column:
    """A column says how each of its cells is shown and saved."""

    title: str
    text: Callable[[int], str]
    widest: str | None = None
    """A text as wide as any cell of a fixed column. Other columns share the remaining room."""
    leads_up: bool = False
    """Whether the text runs on into the next column, so that its end must be seen."""
    is_accent: bool = False
    alignment: Literal["left", "right"] | None = None
    """The alignment, if it is not the usual one: numbers right, and text left."""
    value: Callable[[int], object] | None = None
    """The function that gives the saved value, if that is more exact than the text."""
    shorter: Callable[[int], str] | None = None
    """The function that gives what is shown where the text does not fit."""
    is_split: bool = False
    """Whether the text is a word's tokens, which get colours."""

    def saved(self, row: int) -> object:
        """Return the value of a cell for a CSV file, as a number if it shows one."""
        if self.value:
            return self.value(row)
        text = _ISOLATES.sub("", self.text(row))
        if self.widest and self.is_flush_right and _NUMBER.fullmatch(text := text.strip()):
            return Decimal(text.replace(",", "").removesuffix("%")).scaleb(-2 * text.endswith("%"))
        return text

    @property
    def is_flush_right(self) -> bool:
        """Whether the cells are aligned to the right."""
        if self.alignment:
            return self.alignment == "right"
        return bool(self.widest or self.leads_up) and not self.is_accent


class Rows(QAbstractTableModel):
    """This model gives Qt the cells of a list of columns."""

    def __init__(self, parent: QObject, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.describe: Callable[[int], str] | None = None
        self._count = 0

    def set_count(self, count: int) -> None:
        """Set the number of rows. Adding rows keeps the scroll position and the selection."""
        if count > self._count:
            self.beginInsertRows(_ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginResetModel()
            self._count = count
            self.endResetModel()

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Replace the columns, and remove all rows."""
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


class Table(QTableView):
    """This table paints its rows itself, as Qt would call Python about ten times for each cell."""

    rows_chosen = Signal(object)
    """The user has selected these rows. `select_rows` does not emit it."""

    def __init__(self, name: str, columns: Sequence[Column], empty_text: str = "") -> None:
        super().__init__()
        self.empty_text = empty_text
        self.colours: Callable[[int, Theme], tuple[str, str]] = lambda _, it: (it.text, it.card)
        """The function that gives the text and background colours of a row that is not selected."""
        self.rows = Rows(self, [])
        self._is_updating = False
        self._fillings = 0
        self._narrowest_text = ""
        self.setAccessibleName(name)
        self.setModel(self.rows)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        # Otherwise each repaint of the header asks every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(4 * _padding(self.fontMetrics()))
        self.set_columns(columns)
        self._measure()
        self.selectionModel().selectionChanged.connect(self._announce)
        offer_saving(self)

    def savable(self) -> Savable:
        """Return the table's cells as something to save."""
        columns, count, filling = self.rows.columns, self.rows.rowCount(), self._fillings
        first = [[it.saved(at) for it in columns] for at in range(min(count, _ROWS_SAVED_AT_ONCE))]

        def rows() -> Iterator[Sequence[object]]:
            yield [" ".join(column.title.split()) for column in columns]
            yield from first
            # The cells are worked out from what the view holds at that moment.
            for at in range(len(first), count):
                try:
                    cells = [column.saved(at) for column in columns]
                finally:
                    if self._fillings != filling:
                        raise WorkbenchError("The table changed meanwhile. Pause, and save again.")
                yield cells

        return Savable(self.accessibleName(), rows)

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Replace the columns. If the headings differ from before, the table is also emptied."""
        layout = [(each.title, each.widest) for each in columns]
        if layout == [(each.title, each.widest) for each in self.rows.columns]:
            self.rows.columns = columns
            return
        self.rows.set_columns(columns)
        self._measure()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._measure()

    def _measure(self) -> None:
        self.verticalHeader().setDefaultSectionSize(_row_height(self.fontMetrics()))
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        for number, column in enumerate(self.rows.columns):
            header.setSectionResizeMode(number, mode.Fixed if column.widest else mode.Stretch)
            if column.widest:
                header.resizeSection(number, self._width_of(column.widest))
        self._hide_what_crowds()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._hide_what_crowds()
        current = self.currentIndex()
        was_in_view = 0 <= self.rowViewportPosition(current.row()) < event.oldSize().height()
        if was_in_view and current.row() in self.selected_rows():
            self.scrollTo(current)

    def moveCursor(self, move: QTableView.CursorAction, held: Qt.KeyboardModifier) -> QModelIndex:
        """Make Home and End go to the first and the last row, as in a list."""
        if move in (move.MoveHome, move.MoveEnd):
            held |= Qt.KeyboardModifier.ControlModifier
        return super().moveCursor(move, held)

    def _width_of(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + 2 * _padding(self.fontMetrics()) + 2

    def _hide_what_crowds(self) -> None:
        if not self._narrowest_text:
            return
        room, has_text = self.viewport().width(), False
        for number, column in enumerate(self.rows.columns):
            room -= self._width_of(column.widest or self._narrowest_text)
            self.setColumnHidden(number, has_text and room < 0)
            has_text |= not column.widest

    def show_rows(self, count: int) -> None:
        """Show so many rows, with their cells worked out anew."""
        self._fillings += 1
        self._is_updating = True
        self.rows.set_count(count)
        self._is_updating = False
        self.viewport().update()

    def select_rows(self, rows: Sequence[int]) -> None:
        """Select rows without emitting `rows_chosen`."""
        flag = QItemSelectionModel.SelectionFlag
        selection = QItemSelection()
        for number in rows:
            selection.select(self.rows.index(number, 0), self.rows.index(number, 0))
        self._is_updating = True
        if rows and self.currentIndex().row() not in rows:
            self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)
        self._is_updating = False

    def offer(self, actions: Sequence[QAction]) -> None:
        """Put actions into the context menu. Their shortcuts work while the table has the focus."""
        for each in actions:
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.insertActions(self.actions()[0], actions)

    def scroll_below(self, narrowest: str) -> None:
        """Scroll sideways before any column gets narrower than this text."""
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        limit = self.horizontalHeader().setMinimumSectionSize
        FontWatch(self, lambda font: limit(font.horizontalAdvance(narrowest) + 2 * _padding(font)))

    def hide_columns_below(self, narrowest: str) -> None:
        """Hide the last columns before a column of text gets narrower than this text."""
        self._narrowest_text = narrowest

    def limit_width(self, text: str) -> None:
        """Keep the table no wider than this text."""
        FontWatch(self, lambda font: self.setMaximumWidth(font.horizontalAdvance(text)))

    def fix_height(self, rows: int) -> None:
        """Make a table without a header exactly so many rows tall."""
        FontWatch(self, lambda font: self.setFixedHeight(rows * _row_height(font) + 8))

    def scroll_to_centre(self, row: int) -> None:
        """Scroll so that a row is in the middle."""
        # Rows that have just been added are not yet within the scroll bar's range.
        self.updateGeometries()
        self.scrollTo(self.rows.index(row, 0), self.ScrollHint.PositionAtCenter)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self.viewport()) as painter:
            # Qt would take each cell's direction from its text.
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            if self.rows.rowCount():
                self._paint_rows(painter, event.rect(), theme)
            else:
                painter.setPen(QColor(theme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                area = self.viewport().rect().adjusted(8, 0, -8, 0)
                painter.drawText(area, flags, self.empty_text)

    def _paint_rows(self, painter: QPainter, area: QRect, theme: Theme) -> None:
        metrics, height = self.fontMetrics(), self.verticalHeader().defaultSectionSize()
        padding = _padding(metrics)
        places = [
            (column, self.columnViewportPosition(n) + padding, self.columnWidth(n) - 2 * padding)
            for n, column in enumerate(self.rows.columns)
            if not self.isColumnHidden(n)
        ]
        # A common baseline: centring each text would let fallback fonts shift it.
        baseline = (height + metrics.ascent() - metrics.descent()) // 2
        selected, first = self.selected_rows(), self.rowAt(area.top())
        for row in range(first, self.rows.rowCount()) if first >= 0 else ():
            top = self.rowViewportPosition(row)
            if top > area.bottom():
                break
            text, back = (
                (theme.text, theme.selected) if row in selected else self.colours(row, theme)
            )
            painter.fillRect(0, top, self.viewport().width(), height, QColor(back))
            for column, left, width in places:
                painter.setPen(QColor(theme.accent if column.is_accent else text))
                elision = Qt.TextElideMode.ElideLeft if column.leads_up else self.textElideMode()
                shown = column.text(row)
                if column.shorter and metrics.horizontalAdvance(shown) > width:
                    shown = column.shorter(row)
                shown = metrics.elidedText(shown, elision, width)
                indent = width - metrics.horizontalAdvance(shown) if column.is_flush_right else 0
                if column.is_split:
                    _colour_tokens(painter, QRect(left, top + 2, width, height - 4), shown, theme)
                painter.drawText(left + indent, top + baseline, shown)

    def selected_rows(self) -> list[int]:
        """Return the selected rows in order."""
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def _announce(self) -> None:
        if not self._is_updating:
            self.rows_chosen.emit(self.selected_rows())


class SectionTable(Table):
    """This table shows one section of an explanation."""

    def __init__(self, name: str) -> None:
        super().__init__(name, [])
        self.setSelectionMode(self.SelectionMode.NoSelection)

    def show_section(self, section: Section) -> None:
        """Show a section's columns and rows, with its marked rows highlighted."""
        marked = set(section.marked)

        def cell(column: int) -> Callable[[int], str]:
            return lambda row: section.rows[row][column]

        self.show_rows(0)
        self.set_columns(
            [
                Column(title, cell(n), widest, is_split=n == section.split_column)
                for n, (title, widest) in enumerate(section.columns)
            ]
        )
        self.colours = lambda row, theme: (
            theme.text,
            theme.selected if row in marked else theme.card,
        )
        self.rows.describe = lambda row: "   ".join(section.rows[row])
        self.show_rows(len(section.rows))


def _colour_tokens(painter: QPainter, cell: QRect, text: str, theme: Theme) -> None:
    advance, left = painter.fontMetrics().horizontalAdvance, cell.left()
    margin, passed = advance(BETWEEN) // 3, ""
    for token, colour in zip(text.split(BETWEEN), cycle(theme.tokens)):
        start, width = left + advance(passed) - margin, advance(token) + 2 * margin
        painter.fillRect(start, cell.top(), width, cell.height(), QColor(colour))
        passed += token + BETWEEN


def _row_height(font: QFontMetrics) -> int:
    return font.height() + 6


def _padding(font: QFontMetrics) -> int:
    return round(0.3 * font.height())
