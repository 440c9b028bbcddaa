"""The grid shows one metric for each experiment and text. Names stay in view as it scrolls."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QPushButton, QTableView

from workbench.analysis.comparison.entries import Entry
from workbench.analysis.comparison.results import Results, Subject
from workbench.analysis.comparison.views import colour_of, title_of
from workbench.gui.widgets.controls import FontWatch, tooltip
from workbench.gui.widgets.layouts import STRETCH, holding, row
from workbench.gui.widgets.tables import Index
from workbench.gui.widgets.theme import current_theme
from workbench.reports.flags import explained
from workbench.reports.renderers import printable

Row = Entry | str
"""An entry, or the title of a group."""
_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag
_LEFT, _RIGHT = _ALIGN.AlignLeft | _ALIGN.AlignVCenter, _ALIGN.AlignRight | _ALIGN.AlignVCenter
_ROOT = QModelIndex()
_SHADE = "#1b9e8f"


class Cells(QAbstractTableModel):
    """This model works a cell out when it is first needed, and then keeps it."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.rows: Sequence[Row] = ()
        self.subjects: Sequence[Subject] = ()
        self._source: object = None
        self.take(Results(), "tokens")

    def take(self, results: Results, metric: str) -> None:
        """Show other figures in the same rows and columns."""
        self.results, self.metric = results, metric
        # Sorting changes no figure, so what has been worked out stays.
        source = (
            {*results.entries},
            results.texts,
            results.reference,
            results.cells_measured,
            metric,
        )
        if source == self._source:
            return
        self._source = source
        self.figure = cache(lambda entry, subject: results.figure(entry, subject, metric))
        self.standing = cache(self._standing)

    def _standing(self, subject: Subject) -> dict[Entry, float]:
        """Return each entry's place between the worst, 0, and the best, which alone has 1."""
        ranked = self.results.ranked(subject, self.metric)
        if not (best := self.results.winners(ranked, self.metric)):
            return {}
        first, last = ranked[0][0], ranked[-1][0]
        places = {entry: (last - value) / (last - first or 1) for value, entry in ranked}
        return places | dict.fromkeys(best, 1.0)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.subjects)

    def headerData(self, section: int, side: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if side == Qt.Orientation.Horizontal and section < len(self.subjects):
            alignment = _RIGHT if role == _ROLE.TextAlignmentRole else None
            return title_of(self.subjects[section]) if role == _ROLE.DisplayRole else alignment
        if side == Qt.Orientation.Vertical and role in (
            _ROLE.AccessibleTextRole,
            _ROLE.ToolTipRole,
        ):
            name = getattr(self.rows[section], "name", self.rows[section])
            return tooltip(str(name)) if role == _ROLE.ToolTipRole else name
        return None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.AccessibleTextRole, _ROLE.ToolTipRole):
            return None
        entry, subject = self.rows[index.row()], self.subjects[index.column()]
        if isinstance(entry, str):
            return ""
        figure = self.figure(entry, subject)
        if role != _ROLE.ToolTipRole:
            return figure.text
        lines = [f"{entry.name} on {title_of(subject)}: {figure.text}", explained(figure.flag)]
        return tooltip("\n".join(filter(None, lines)))


class Names(QHeaderView):
    """The rows' header has each experiment's colour, name and size, and the groups' titles."""

    def __init__(self, grid: "Grid") -> None:
        super().__init__(Qt.Orientation.Vertical, grid)
        self._grid = grid
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        grid, theme = self._grid, current_theme()
        entry, unit = grid.cells.rows[section], grid.fontMetrics().height()
        is_lit = isinstance(entry, Entry) and entry in grid.selected
        painter.fillRect(area, QColor(theme.selected if is_lit else theme.card))
        painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        painter.setFont(_bold(grid.font()) if isinstance(entry, str) else grid.font())
        painter.setPen(QColor(theme.muted if isinstance(entry, str) else theme.text))
        if isinstance(entry, str):
            sign = "▸" if entry in grid.folded else "▾"
            painter.drawText(area.adjusted(2, 0, 0, 0), _LEFT, f"{sign} {printable(entry)}")
            return
        colour = colour_of(entry)
        swatch = QRect(area.left() + 4, area.center().y() - unit // 4, unit // 2, unit // 2)
        painter.fillRect(
            swatch, QColor(theme.faint if colour is None else theme.series_colour(colour))
        )
        painter.drawText(area.adjusted(0, 0, -4, 0), _RIGHT, f"{entry.size:,}")
        room = area.adjusted(unit, 0, -grid.size_width, 0)
        flags, _ = _wrapped(grid.fontMetrics(), name := printable(entry.name), room.width())
        painter.drawText(room, _LEFT | flags, name)


def _wrapped(font: QFontMetrics, name: str, width: int) -> tuple[Qt.TextFlag, int]:
    """Return how to wrap a name, and its height. A word is broken only if one is too long."""
    for flags in (Qt.TextFlag.TextWordWrap, Qt.TextFlag.TextWrapAnywhere):
        if (needed := font.boundingRect(QRect(0, 0, width, 0), flags, name)).width() <= width:
            break
    return flags, needed.height()


class Grid(QTableView):
    """This view paints the cells itself, shaded by their standing and with the best in bold."""

    chosen = Signal()
    """The user has selected other rows, or moved to another column."""
    sorted_by = Signal(object)
    """A heading was clicked. The argument is a column's number, "name" or "size"."""
    folded_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setAccessibleName("Results")
        self.cells, self.empty_text = Cells(self), ""
        self.selected: list[Entry] = []
        self.folded: set[str] = set()
        self.size_width = 0
        self.copy: Callable[[], object] = bool
        """The function that Edit ▸ Copy calls."""
        self.setModel(self.cells)
        self.setVerticalHeader(Names(self))
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        header = self.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(self.cells, header))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.sectionPressed.disconnect()
        self._corner = holding(
            row(self._sorter("Experiment", "name"), STRETCH, self._sorter("Size", "size"))
        )
        self._corner.setParent(self)
        self.setCornerButtonEnabled(False)
        self._corner.setAutoFillBackground(True)
        self._corner.setBackgroundRole(self.viewport().backgroundRole())
        FontWatch(self, lambda _: self._fit())
        header.sectionClicked.connect(lambda at: self.sorted_by.emit(at))
        self.selectionModel().selectionChanged.connect(self._follow_selection)
        self.selectionModel().currentColumnChanged.connect(self._follow_selection)
        self.verticalHeader().sectionClicked.connect(self._fold)
        self.activated.connect(lambda index: self._fold(index.row()))

    @property
    def subject(self) -> Subject:
        """The column of the current cell. Before one is chosen it is the last."""
        return self.cells.subjects[self.currentIndex().column()] if self.cells.subjects else None

    def show_rows(self, results: Results, metric: str, rows: Sequence[Row]) -> None:
        """Show these rows. The selection and the current column stay as far as they can."""
        cells, column = self.cells, self.currentIndex().column()
        is_same = (cells.rows, cells.subjects) == (rows, results.subjects)
        if not is_same:
            cells.beginResetModel()
        cells.rows, cells.subjects = rows, results.subjects
        cells.take(results, metric)
        if not is_same:
            cells.endResetModel()
        self.selected = [it for it in rows if isinstance(it, Entry) and it in self.selected]
        self._fit()
        if not is_same:
            self.select(self.selected, column)
        self.viewport().update()
        self.verticalHeader().viewport().update()

    def select(self, entries: Sequence[Entry], column: int) -> None:
        """Select the rows of some entries, in a column, without emitting `chosen`."""
        cells, flag, selection = self.cells, QItemSelectionModel.SelectionFlag, QItemSelection()
        places = [at for at, it in enumerate(cells.rows) if isinstance(it, Entry) and it in entries]
        for at in places:
            selection.select(cells.index(at, 0), cells.index(at, 0))
        last = len(cells.subjects) - 1
        current = cells.index([*places, 0][0], column if 0 <= column <= last else last)
        with QSignalBlocker(self):
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(current, flag.NoUpdate)
            self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)
            self.setAutoScroll(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = current_theme(), self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not (self.cells.rows and self.cells.subjects):
                painter.setPen(QColor(theme.muted))
                painter.drawText(
                    area, _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty_text
                )
                return
            columns = _between(self.columnAt, area.right(), len(self.cells.subjects))
            for at in _between(self.rowAt, area.bottom(), len(self.cells.rows)):
                if isinstance(entry := self.cells.rows[at], Entry):
                    top, height = self.rowViewportPosition(at), self.rowHeight(at)
                    if entry in self.selected:
                        painter.fillRect(0, top, area.width(), height, QColor(theme.selected))
                    for column in columns:
                        self._paint_cell(painter, entry, self.cells.index(at, column))

    def _paint_cell(self, painter: QPainter, entry: Entry, index: QModelIndex) -> None:
        theme, subject = current_theme(), self.cells.subjects[index.column()]
        figure, standing = (
            self.cells.figure(entry, subject),
            self.cells.standing(subject).get(entry),
        )
        box, shade = self.visualRect(index).adjusted(2, 2, -2, -1), QColor(_SHADE)
        shade.setAlphaF(0 if standing is None else 0.04 + 0.26 * standing)
        is_current = index == self.currentIndex() and entry in self.selected
        painter.setPen(QColor(theme.accent) if is_current else Qt.PenStyle.NoPen)
        painter.setBrush(shade)
        painter.drawRoundedRect(box, 3, 3)
        (value, margin), box = figure.parts, box.adjusted(0, 0, -4, 0)
        painter.setFont(self.font())
        painter.setPen(QColor(theme.muted))
        painter.drawText(box, _RIGHT, margin)
        box.setRight(
            box.right() - self.fontMetrics().horizontalAdvance(f" {margin}") * bool(margin)
        )
        painter.setFont(_bold(self.font()) if standing == 1 else self.font())
        painter.setPen(QColor(theme.marker if figure.instead else theme.text))
        painter.drawText(box, _RIGHT, value if self.cells.results.of(entry, subject) else "…")

    def _fit(self) -> None:
        """Make room for every name and heading. A name that needs more takes further lines."""
        font, cells = self.fontMetrics(), self.cells
        self.size_width = font.horizontalAdvance("0,000,000")
        around = font.height() + self.size_width
        names = [printable(getattr(it, "name", "")) for it in cells.rows]
        widths = [font.horizontalAdvance(it) + 6 for it in names]
        usual = font.horizontalAdvance("*‡ 00.000 ±0.000") + 8
        columns = [max(usual, font.horizontalAdvance(title_of(it)) + 16) for it in cells.subjects]
        most = max(self.width() - sum(columns) - around - 12, self.width() // 5)
        room = min(max([*widths, 7 * font.height()]), most)
        self.verticalHeader().setFixedWidth(room + around)
        for at, name in enumerate(names):
            self.setRowHeight(at, max(_wrapped(font, name, room)[1], font.height()) + 5)
        spare = max(self.width() - room - around - 12 - sum(columns), 0) // max(len(columns), 1)
        for at, width in enumerate(columns):
            self.setColumnWidth(at, width + min(spare, usual // 2))
        self._corner.setGeometry(0, 0, room + around, self.horizontalHeader().sizeHint().height())
        self._corner.setVisible(bool(cells.rows and columns))

    def _sorter(self, title: str, key: str) -> QPushButton:
        widget = QPushButton(title)
        widget.setObjectName("columnTitle")
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        widget.clicked.connect(lambda: self.sorted_by.emit(key))
        return widget

    def _follow_selection(self) -> None:
        ranges = self.selectionModel().selection()
        places = sorted(
            {
                at
                for it in map(ranges.at, range(ranges.count()))
                for at in range(it.top(), it.bottom() + 1)
            }
        )
        self.selected = [it for at in places if isinstance(it := self.cells.rows[at], Entry)]
        self.viewport().update()
        self.verticalHeader().viewport().update()
        self.chosen.emit()

    def _fold(self, at: int) -> None:
        if isinstance(title := self.cells.rows[at], str):
            self.folded ^= {title}
            self.folded_changed.emit()


def _between(at: Callable[[int], int], end: int, count: int) -> range:
    """Return the rows or the columns that are in view."""
    return range(max(at(0), 0), at(end) + 1 or count)


def _bold(font: QFont) -> QFont:
    font.setBold(True)
    return font
