"""Typed text, its tokens and its totals, at the current size."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout

from workbench.analysis.corpus.occurrences import Query, token_query
from workbench.analysis.metrics.segmentation import Segmentation, segment
from workbench.base.kernels import Int64s
from workbench.gui.lookup import offer_lookup, offer_row_lookup
from workbench.gui.segmentation.variations import VariationBar
from workbench.gui.table_model import Column
from workbench.gui.tables import Table
from workbench.gui.token_editor import TokenEditor, group_spans
from workbench.gui.widgets import (
    STRETCH,
    Card,
    action,
    button,
    column,
    figure,
    heading,
    label,
    row,
    tooltip,
    with_side,
)
from workbench.gui.workers import Worker, job_of
from workbench.gui.workspace import Workspace
from workbench.reports.flags import flagged
from workbench.tokenizer.display import token_text

EXAMPLE = (
    "A tokenizer decides what a model gets to read. Common words stay whole, while "
    "unfamiliarities such as Llanfairpwll or 3.14159 fall apart.\n"
    "Type or paste your own text here."
)

_NO_TOKENIZER = "Press Train (F5), and this text will be shown as tokens."
_FIGURES = {
    "tokens": "How many tokens this text takes.",
    "bytes per token": "Its size in UTF-8, divided by its tokens. Higher is better.",
    "tokens per word": "Words are what spaces separate; not shown for scripts without spaces.",
    "unknown": "Tokens that stand for text which the vocabulary cannot spell. That text is lost.",
    "round trip": "Whether the tokens decode to exactly this text. Some tokenizers lose spacing.",
}


class SegmentationPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker(self)
        self._is_edited = False
        self.segmentation: Segmentation | None = None
        self.editor = TokenEditor()
        self.editor.setPlainText(EXAMPLE)
        self.tokens = Table(
            "Tokens",
            [Column("Token", self._token), Column("Id", self._id, "000,000")],
        )
        self.tokens.limit_width("x" * 27)
        self.tokens.hide_columns_below("0" * 6)
        self.tokens.colours = lambda row, theme: (theme.text, self.editor.colour_of(row, theme))
        self.tokens.rows.describe = self._describe
        self.whitespace_action = action(
            self,
            "&Whitespace",
            lambda: self.editor.show_whitespace(self.whitespace_action.isChecked()),
            "Ctrl+Shift+W",
            "Show spaces, tabs and line ends.",
            checkable=True,
        )
        self.list_action = action(
            self,
            "Token &List",
            lambda: self.tokens.setVisible(self.list_action.isChecked()),
            "Ctrl+L",
            "List the tokens with their ids.",
            checkable=True,
        )
        self.list_action.setChecked(True)
        self.variations = VariationBar()
        self.hint = label(style="muted", wrap=True)
        self.figures = {name: label("–", "figure") for name in _FIGURES}
        totals = QHBoxLayout()
        totals.setSpacing(22)
        for name, value in self.figures.items():
            totals.addLayout(figure(value, name, _FIGURES[name]))
        totals.addStretch()
        toggles = (button(self.whitespace_action), button(self.list_action))
        self._heading = row(heading("Segmentation"), STRETCH, self.variations.kind, *toggles)
        self.lay_out(
            column(
                self._heading,
                self.variations,
                with_side(self.editor, self.tokens),
                self.hint,
                totals,
            )
        )

        self.editor.textChanged.connect(self._text_changed)
        self.editor.cursorPositionChanged.connect(self._follow_cursor)
        self.variations.changed.connect(self._update)
        self.tokens.rows_chosen.connect(self._mark)
        offer_lookup(self.editor, workspace, lambda: self.editor.query(self.segmentation))
        offer_row_lookup(self.tokens, workspace, self._query)
        workspace.selection_changed.connect(self._worker.cancel)
        workspace.size_changed.connect(self._update)
        self._update()

    def add_button(self, for_action: QAction) -> None:
        self._heading.addWidget(button(for_action))

    def _text_changed(self) -> None:
        self._is_edited = True
        self._update()

    def _update(self) -> None:
        tokenizer = self._workspace.sized
        self.variations.offer(tokenizer.variations if tokenizer else ())
        if tokenizer and tokenizer.limitation:
            self.variations.kind.setToolTip(
                tooltip(f"{tokenizer.limitation}, and it splits one way.")
            )
        if tokenizer is None:
            self._clear(self._workspace.invitation(_NO_TOKENIZER))
        elif not self._worker.defers(self._update):
            text, self._is_edited = self.editor.text(), False
            options = self.variations.options()

            def work() -> tuple[Segmentation, Int64s]:
                segmentation = segment(tokenizer, text, options)
                return segmentation, group_spans(segmentation)

            job = self._workspace.kernels.then(job_of(work), tokenizer.algorithm)
            self._worker.enqueue(job, lambda result: self._show(*result), self._fail)

    def _show(self, segmentation: Segmentation, spans: Int64s) -> None:
        if not self._is_edited:
            self.segmentation = segmentation
            self.editor.show_tokens(segmentation.groups, spans)
            self.tokens.show_rows(len(segmentation.ids))
            self.variations.show_probabilities(segmentation.probabilities)
            totals = segmentation.evaluation
            for name, text in {
                "tokens": f"{totals.tokens:,}",
                "unknown": f"{totals.unknown:,}",
                "bytes per token": _ratio(totals.bytes_per_token, totals.flag),
                "tokens per word": _ratio(totals.tokens_per_word, totals.flag),
                "round trip": "Exact" if segmentation.is_exact else "Changed",
            }.items():
                self.figures[name].setText(text)
            is_shared = len(spans) < len(segmentation.ids)
            hint = "Dotted characters take several tokens each." * is_shared
            if unshown := len(self.editor.unshown):
                hint = f"{unshown:,} more characters are not shown, but are counted and listed."
            self._set_hint(hint)

    def _fail(self, error: BaseException) -> None:
        self._clear(str(error))

    def _clear(self, reason: str) -> None:
        self.tokens.show_rows(0)
        self.segmentation = None
        self.editor.clear_tokens()
        self._set_hint(reason)
        for value in self.figures.values():
            value.setText("–")

    def _set_hint(self, text: str) -> None:
        self.hint.setText(text)
        self.hint.setVisible(bool(text))

    def _mark(self, rows: list[int]) -> None:
        if rows:
            self.editor.mark_token(rows[0])
            self._explain(rows[0])

    def _explain(self, token: int) -> None:
        if shown := self.segmentation:
            self._workspace.word_chosen.emit(shown.text, int(shown.offsets[token].sum()) // 2)

    def _follow_cursor(self) -> None:
        token = self.editor.token_at_cursor()
        if token is not None and self.editor.hasFocus():
            self.tokens.scroll_to_centre(token)
            self._explain(token)

    def _token(self, row: int) -> str:
        shown = self.segmentation
        return token_text(shown.tokenizer, int(shown.ids[row])) if shown else ""

    def _query(self, row: int) -> Query | None:
        shown = self.segmentation
        return token_query(shown.tokenizer, int(shown.ids[row])) if shown else None

    def _id(self, row: int) -> str:
        return str(self.segmentation.ids[row]) if self.segmentation else ""

    def _describe(self, row: int) -> str:
        if self.segmentation is None:
            return ""
        token = self.segmentation.tokenizer.token(int(self.segmentation.ids[row]), most_symbols=64)
        data = token.data.hex(" ").upper()
        place = f"Token {row + 1:,} of the text, {token.kind.value}"
        return f"{self._token(row)}\n{place}\nId: {self._id(row)}\nBytes: {data}"


def _ratio(value: float | None, flag: str) -> str:
    return "–" if value is None else flagged(f"{value:.2f}", flag)
