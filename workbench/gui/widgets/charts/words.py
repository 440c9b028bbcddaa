"""The words view draws split words as tiles, as large as its room allows."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from workbench.gui.widgets.charts.pictures import of_painting
from workbench.gui.widgets.controls import FontWatch
from workbench.gui.widgets.saving import Savable, offer_saving
from workbench.gui.widgets.theme import THEMES, Theme, current_theme
from workbench.reports.splits import SplitWord, SplitWords

_ENLARGEMENTS = (4, 3.3, 2.7, 2.2, 1.8, 1.5, 1.25, 1, 0.8)
_MOST_UNBROKEN = 12
"""Up to this many tiles, the text gets smaller before a word runs over two lines."""
_LABEL_SCALE, _LEAST_LABEL_POINTS = 0.55, 9


class Tile(NamedTuple):
    """A tile is one token, or a word's label, in its place."""

    text: str
    area: QRectF
    is_token: bool
    is_lit: bool


class WordsView(QAbstractScrollArea):
    """This widget shows words token by token. It scrolls only if small text does not fit either."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The words")
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.words, self.tiles, self.tile_font = SplitWords(), list[Tile](), self.font()
        FontWatch(self, lambda _: self._lay_out())
        offer_saving(self)

    def show_words(self, words: SplitWords) -> None:
        """Show other words."""
        self.words = words
        self.setAccessibleDescription("\n".join(" ".join(it.tokens) for it in words.words))
        self._lay_out()

    def savable(self) -> Savable:
        """Return the drawing and the words as something to save."""
        tiles, font = self.tiles, self.tile_font
        size = QSize(self.width(), _height_of(tiles) + 1)

        def draw(suffix: str) -> bytes:
            return of_painting(lambda it: _paint(it, tiles, font, THEMES["light"]), size, suffix)

        return Savable("Words", self.words.table, draw)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(current_theme().card))
            painter.translate(0, -self.verticalScrollBar().value())
            _paint(painter, self.tiles, self.tile_font, current_theme())

    def _lay_out(self) -> None:
        # The scroll bar's room is always left, or its coming and going would change the layout.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        for factor in _ENLARGEMENTS:
            self.tile_font = _scaled(self.font(), factor)
            self.tiles, is_good = [], True
            for tile, is_broken in self._flow(width):
                self.tiles.append(tile)
                is_good = is_good and not is_broken and tile.area.bottom() <= self.height()
                if not is_good and factor != _ENLARGEMENTS[-1]:
                    break
            if is_good:
                break
        bar = self.verticalScrollBar()
        bar.setRange(0, max(_height_of(self.tiles) - self.height(), 0))
        bar.setPageStep(self.height())
        bar.setSingleStep(self.fontMetrics().height())
        self.viewport().update()

    def _flow(self, width: float) -> Iterator[tuple[Tile, bool]]:
        """Place the words in lines. Each tile comes with whether a word was broken before it."""
        metrics, small = QFontMetricsF(self.tile_font), QFontMetricsF(_label_font(self.tile_font))
        height = 1.1 * metrics.height()
        gap, x, y = 0.1 * height, 0.0, 0.0

        def parts(word: SplitWord) -> Iterator[tuple[str, float, bool, bool]]:
            for at, token in enumerate(word.tokens):
                is_lit = any(start <= at < end for start, end in word.lit)
                yield token, metrics.horizontalAdvance(token) + 3 * gap, True, is_lit
            if word.label:
                yield word.label, small.horizontalAdvance(word.label) + gap, False, False

        for word in self.words.words:
            own = [*parts(word)]
            if x and (word.starts_line or x + sum(it[1] + gap for it in own) > width):
                x, y = 0, y + 1.35 * height
            for text, wide, is_token, is_lit in own:
                if is_broken := bool(x and x + wide > width):
                    x, y = 0, y + 1.1 * height
                yield (
                    Tile(text, QRectF(x, y, wide, height), is_token, is_lit),
                    is_broken and len(own) <= _MOST_UNBROKEN,
                )
                x += wide + gap
            x += 0.7 * height


def _paint(painter: QPainter, tiles: list[Tile], font: QFont, theme: Theme) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    label_font = _label_font(font)
    for text, area, is_token, is_lit in tiles:
        if is_token:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent if is_lit else theme.selected))
            painter.drawRoundedRect(area, area.height() / 8, area.height() / 8)
        painter.setFont(font if is_token else label_font)
        painter.setPen(
            QColor(theme.on_accent if is_lit else theme.text if is_token else theme.muted)
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def _height_of(tiles: list[Tile]) -> int:
    return round(tiles[-1].area.bottom()) if tiles else 0


def _label_font(font: QFont) -> QFont:
    return _scaled(font, max(_LABEL_SCALE, min(_LEAST_LABEL_POINTS / font.pointSizeF(), 1)))


def _scaled(font: QFont, factor: float) -> QFont:
    scaled = QFont(font)
    scaled.setPointSizeF(factor * font.pointSizeF())
    return scaled
