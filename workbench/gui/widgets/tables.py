"""A table view shows any `reports.table.Table`, and reads a row only when it is in view."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.gui.widgets.controls import FontWatch, tooltip
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.theme import Theme, current_theme
from workbench.reports.table import NO_TABLE, Table
from workbench.tokenizer.display import BETWEEN

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole


class Rows(QAbstractTableModel):
    """This model gives Qt the headings, cells and tooltips of a table."""

    table = NO_TABLE
    _count = 0

    def set_table(self, table: Table) -> None:
        """Hold another table. Qt is told only of added rows if that is all it needs to know."""
        count = len(table.rows)
        if count < self._count or _layout(table) != _layout(self.table):
            self.beginResetModel()
            self.table, self._count = table, count
            self.endResetModel()
        elif count > self._count:
            self.beginInsertRows(_ROOT, self._count, count - 1)
            self.table, self._count = table, count
            self.endInsertRows()
        self.table = table

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        column, align = self.table.columns[section], Qt.AlignmentFlag
        if role == _ROLE.TextAlignmentRole:
            return (align.AlignRight if column.is_right else align.AlignLeft) | align.AlignVCenter
        if role == _ROLE.ToolTipRole and column.title:
            return tooltip(column.description or column.title)
        return column.title if role == _ROLE.DisplayRole else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        table, row = self.table, index.row()
        if role in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole):
            return table.columns[index.column()].text(table.rows[row][index.column()])
        if role == _ROLE.ToolTipRole:
            return tooltip(table.describe(row) if table.describe else spelled_out(table, row))
        return None


def spelled_out(table: Table, row: int) -> str:
    """Return a row with a line for each cell. It is the tooltip of a table without `describe`."""
    cells = zip(table.columns, table.texts(row), strict=True)
    return "\n".join(f"{it.title}: {text}" if it.title else text for it, text in cells if text)


class TableView(QTableView):
    """This view shows a table, and lets the user select its rows and save it as CSV.

    Make it once, and call `show_table` with a new `Table` whenever the contents change::

        view = TableView("Corpora", "Drop text files here.")
        columns = [Column("name", "Name"), Column("size", "Size", BYTES)]
        view.show_table(Table("Corpora", columns, [("novel", 1200)], describe=tip_of_row))

    Rows may be `LazyRows`. Saving reads them in a worker, so they must not depend on anything that
    changes later. The view paints them itself, as Qt would call Python about ten times a cell.
    """

    rows_chosen = Signal(object)
    """The user has selected these rows. `select_rows` and `show_table` do not emit it."""

    def __init__(self, name: str, empty_text: str = "", *, is_selectable: bool = True) -> None:
        super().__init__()
        self.empty_text = empty_text
        """The text that is shown while there are no rows."""
        self.colours: Callable[[int, Theme], tuple[str, str]] = lambda _, it: (it.text, it.card)
        """The function that gives a row's text and background colours, unless it is highlighted."""
        self.rows = Rows(self)
        self._narrowest_text = ""
        self.setAccessibleName(name)
        self.setModel(self.rows)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        mode = self.SelectionMode
        self.setSelectionMode(mode.SingleSelection if is_selectable else mode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        # Otherwise each repaint of the header asks every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(4 * _padding(self.fontMetrics()))
        FontWatch(self, lambda _: self._measure())
        self.rows.modelReset.connect(self._measure)
        self.selectionModel().selectionChanged.connect(self._announce)
        offer_saving(self)

    @property
    def table(self) -> Table:
        """The table that is shown."""
        return self.rows.table

    def show_table(self, table: Table) -> None:
        """Show a table, with its marked rows highlighted. Its notes are left to the caller.

        The scroll position and the selection stay if the headings are the same and there are no
        fewer rows. Call `clear` first to start at the top.
        """
        with QSignalBlocker(self):
            self.rows.set_table(table)
        self.viewport().update()

    def clear(self) -> None:
        """Remove the rows, and keep the headings."""
        self.show_table(Table(self.table.title, self.table.columns))

    def savable(self) -> Savable:
        """Return the table as something to save."""
        table = self.table
        return Savable(self.accessibleName(), lambda: table)

    def _measure(self) -> None:
        self.verticalHeader().setDefaultSectionSize(_row_height(self.fontMetrics()))
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        for number, column in enumerate(self.table.columns):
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
        for number, column in enumerate(self.table.columns):
            room -= self._width_of(column.widest or self._narrowest_text)
            self.setColumnHidden(number, has_text and room < 0)
            has_text |= not column.widest

    def select_rows(self, rows: Sequence[int]) -> None:
        """Select rows without emitting `rows_chosen`."""
        flag = QItemSelectionModel.SelectionFlag
        selection = QItemSelection()
        for number in rows:
            selection.select(self.rows.index(number, 0), self.rows.index(number, 0))
        with QSignalBlocker(self):
            if rows and self.currentIndex().row() not in rows:
                self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), flag.NoUpdate)
            self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)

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
        table, padding = self.table, _padding(metrics)
        places = [
            (n, self.columnViewportPosition(n) + padding, self.columnWidth(n) - 2 * padding)
            for n in range(len(table.columns))
            if not self.isColumnHidden(n)
        ]
        # A common baseline: centring each text would let fallback fonts shift it.
        baseline = (height + metrics.ascent() - metrics.descent()) // 2
        selected, first = self.selected_rows(), self.rowAt(area.top())
        for row in range(first, self.rows.rowCount()) if first >= 0 else ():
            top = self.rowViewportPosition(row)
            if top > area.bottom():
                break
            is_lit = row in selected or row in table.marked
            text, back = (theme.text, theme.selected) if is_lit else self.colours(row, theme)
            painter.fillRect(0, top, self.viewport().width(), height, QColor(back))
            cells = table.rows[row]
            for n, left, width in places:
                column = table.columns[n]
                painter.setPen(QColor(theme.accent if column.style == "match" else text))
                shown, elision = column.text(cells[n]), self.textElideMode()
                if column.style == "before":
                    elision = Qt.TextElideMode.ElideLeft
                shown = metrics.elidedText(shown, elision, width)
                indent = width - metrics.horizontalAdvance(shown) if column.is_right else 0
                if column.style == "tokens" and shown:
                    _colour_tokens(painter, QRect(left, top + 2, width, height - 4), shown, theme)
                painter.drawText(left + indent, top + baseline, shown)

    def selected_rows(self) -> list[int]:
        """Return the selected rows in order."""
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def _announce(self) -> None:
        self.rows_chosen.emit(self.selected_rows())


def _layout(table: Table) -> list[tuple[str, str]]:
    return [(column.title, column.widest) for column in table.columns]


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
