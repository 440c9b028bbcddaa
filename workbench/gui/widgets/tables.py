"""Tables on screen. Only the cells that are in view are worked out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.base.errors import WorkbenchError
from workbench.gui.widgets.controls import FontWatch
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.table_model import Column, Rows
from workbench.gui.widgets.theme import Theme, current_theme
from workbench.tokenizer.display import BETWEEN, Section

_ROWS_SAVED_AT_ONCE = 200


class Table(QTableView):
    """It paints its rows itself: Qt would call into Python about ten times for each cell."""

    rows_chosen = Signal(object)
    """By the user, not by `select_rows`."""

    def __init__(self, name: str, columns: Sequence[Column], empty_text: str = "") -> None:
        super().__init__()
        self.empty_text = empty_text
        self.colours: Callable[[int, Theme], tuple[str, str]] = lambda _, it: (it.text, it.card)
        """A row's text and background, unless it is selected."""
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
        """Other headings than before also empty the table."""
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
        """Home and End go to the first and the last row, as in a list."""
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
        self._fillings += 1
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

    def offer(self, actions: Sequence[QAction]) -> None:
        """As its context menu. Their shortcuts work while it has the focus."""
        for each in actions:
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.insertActions(self.actions()[0], actions)

    def scroll_below(self, narrowest: str) -> None:
        """It scrolls sideways before any column gets narrower than this text."""
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        limit = self.horizontalHeader().setMinimumSectionSize
        FontWatch(self, lambda font: limit(font.horizontalAdvance(narrowest) + 2 * _padding(font)))

    def hide_columns_below(self, narrowest: str) -> None:
        """The last columns go before a column of text gets narrower than this."""
        self._narrowest_text = narrowest

    def limit_width(self, text: str) -> None:
        FontWatch(self, lambda font: self.setMaximumWidth(font.horizontalAdvance(text)))

    def fix_height(self, rows: int) -> None:
        """For a table without a header."""
        FontWatch(self, lambda font: self.setFixedHeight(rows * _row_height(font) + 8))

    def scroll_to_centre(self, row: int) -> None:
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
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def _announce(self) -> None:
        if not self._is_updating:
            self.rows_chosen.emit(self.selected_rows())


class SectionTable(Table):
    def __init__(self, name: str) -> None:
        super().__init__(name, [])
        self.setSelectionMode(self.SelectionMode.NoSelection)

    def show_section(self, section: Section) -> None:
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
