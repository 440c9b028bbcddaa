"""A short text coloured by its tokens, under a caption, and as tall as it needs to be."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.analysis.metrics.segmentation import Segmentation
from workbench.base.wording import counted
from workbench.gui.token_editor import TokenEditor, group_spans
from workbench.gui.widgets import OneLine, column, label, row, tooltip
from workbench.tokenizer.display import BETWEEN, token_text

_MOST_LISTED = 200


class Passage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.totals = OneLine("title"), label(style="muted")
        self.editor = TokenEditor()
        self.editor.show_only()
        self.editor.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        caption = row(self.title, self.totals)
        caption.setStretch(0, 1)
        self.setLayout(layout := column(caption, self.editor))
        layout.setSpacing(2)
        self.editor.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_tokens(self, title: str, shown: Segmentation) -> None:
        totals = shown.evaluation
        loss = ", lossy" if totals.lossy else ", inexact" * (not shown.is_exact)
        loss = f", {totals.unknown:,} unknown" if totals.unknown else loss
        self.title.setText(title)
        self.totals.setText(counted(totals.tokens, "token") + loss)
        self.editor.show_text(shown.text)
        self.editor.show_tokens(shown.groups, group_spans(shown))
        tokens = (token_text(shown.tokenizer, it) for it in shown.ids[:_MOST_LISTED].tolist())
        self.editor.setToolTip(tooltip(BETWEEN.join(tokens)))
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
