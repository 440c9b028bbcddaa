"""Passages are short texts whose tokens are coloured, one below the other."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.analysis.metrics.segmentation import Segmentation
from workbench.base.wording import counted
from workbench.gui.widgets.controls import OneLine, label, tooltip
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.token_editor import Coloured, TokenEditor
from workbench.tokenizer.display import split_text

_MOST_LISTED = 200


class Passage(QWidget):
    """A passage shows a short coloured text under a caption, and is as tall as that needs."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.totals = OneLine("title"), label(style="muted")
        self.editor = TokenEditor(is_read_only=True)
        self.editor.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(row(self.title, self.totals, stretch=[1]), self.editor, spacing=2))
        self.editor.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_tokens(self, title: str, shown: Segmentation) -> None:
        """Show a segmented text under this title."""
        totals = shown.evaluation
        loss = ", lossy" if totals.lossy else ", inexact" * (not shown.is_exact)
        loss = f", {totals.unknown:,} unknown" if totals.unknown else loss
        self.title.setText(title)
        self.totals.setText(counted(totals.tokens, "token") + loss)
        self.editor.show_text(shown.text)
        self.editor.show_tokens(Coloured.of(shown))
        self.editor.setToolTip(
            tooltip(split_text(shown.tokenizer.vocabulary, shown.ids[:_MOST_LISTED]))
        )
        self.editor.setAccessibleName(title)
        self._fit()

    def _fit(self) -> None:
        document, height = self.editor.document(), 0.0
        block = document.firstBlock()
        while block.isValid():
            height += document.documentLayout().blockBoundingRect(block).height()
            block = block.next()
        margins = 2 * (document.documentMargin() + self.editor.frameWidth())
        self.editor.setFixedHeight(round(height + margins))


class Passages(list[Passage]):
    """This list makes as many passages as it needs, and stacks them in the layout `box`."""

    def __init__(self) -> None:
        self.box = column()

    def show_all(self, shown: Sequence[tuple[str, Segmentation]]) -> None:
        """Show each segmented text under its title, and hide the passages that are left over."""
        while len(self) < len(shown):
            self.append(Passage())
            self.box.addWidget(self[-1])
        for passage, each in zip_longest(self, shown):
            passage.setVisible(each is not None)
            if each:
                passage.show_tokens(*each)
