"""The Segmentation panel shows typed text with its tokens and totals at the current size."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QPushButton, QWidget

from workbench.analysis.metrics.segmentation import Segmentation
from workbench.base.jobs import Job
from workbench.gui.state.jobs import ViewJob
from workbench.gui.state.panel import Panel, Saved, State, offer_lookup, offer_row_lookup
from workbench.gui.widgets.commands import go_to, on_off
from workbench.gui.widgets.controls import (
    Notice,
    button,
    combo,
    figure,
    heading,
    label,
    refill,
    tooltip,
)
from workbench.gui.widgets.layouts import STRETCH, column, row
from workbench.gui.widgets.tables import TableView
from workbench.gui.widgets.texts import SHORT_RATIO, compression_text
from workbench.gui.widgets.token_editor import Coloured, TokenEditor, segment_with_spans
from workbench.reports.table import Column, LazyRows, Table
from workbench.reports.units import COUNT, ID, Figure
from workbench.tokenizer.display import PROBABILITY, TOKEN, token_text

EXAMPLE = (
    "A tokenizer decides what a model gets to read. Common words stay whole, while "
    "unfamiliarities such as Llanfairpwll or 3.14159 fall apart.\n"
    "Type or paste your own text here."
)

_LONGEST_SAVED = 10_000
_NO_TOKENIZER = "Press Train (F5), and this text will be shown as tokens."
_FIGURES = {
    "tokens": "How many tokens this text takes.",
    "bytes per token": "Its size in UTF-8, divided by its tokens. Higher is better.",
    "tokens per word": "A word is what stands between spaces. Some scripts have none.",
    "unknown": "Tokens that stand for text which the vocabulary cannot spell. That text is lost.",
    "round trip": "Whether the tokens decode to exactly this text. Some tokenizers lose spacing.",
}
_COLUMNS = TOKEN, Column("id", "Id", ID, width="000,000")
BEST_SPLITS = 10
_KINDS = {
    "": ("Deterministic", "The tokens that the tokenizer normally gives."),
    "longest_match": ("Longest match", "Take the longest token first, and do not merge by rank."),
    "dropout": ("Dropout", "Skip each merge with the probability p."),
    "nbest": ("Best splits", "The most probable splits of the whole text."),
    "alpha": (
        "Sampled",
        "Draw a random split. At α = 0 all are equally likely; at 1, each has its probability.",
    ),
}
_AMOUNTS = {"dropout": ("p = ", 1.0, 0.1), "alpha": ("α = ", 10.0, 0.2)}


class SegmentationPanel(Panel):
    """This panel holds the text editor, the list of tokens and the totals."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        workspace = state.workspace
        self._worker = ViewJob(self, self._segment, self._show, self._clear, when_hidden=True)
        self._is_edited = False
        self.editor = TokenEditor()
        self.editor.setPlainText(EXAMPLE)
        self.tokens = TableView("Tokens")
        self.tokens.limit_width("x" * 27)
        self.tokens.hide_columns_below("0" * 6)
        self.tokens.colours = lambda row, theme: (theme.text, self.editor.colour_of(row, theme))
        spaces, ids = "Show spaces, tabs and line ends.", "List the tokens with their ids."
        switches = state.commands.add(
            "display",
            on_off("&Whitespace", self.editor.show_whitespace, "Ctrl+Shift+W", spaces, False),
            on_off("Token &List", self.tokens.setVisible, "Ctrl+L", ids, True),
        )
        state.commands.add("go to", go_to("&Text", self.editor, "Ctrl+J"))
        state.saved["text"] = Saved(
            lambda: self.editor.text()[:_LONGEST_SAVED],
            lambda text: self.editor.setPlainText(text or EXAMPLE),
        )
        self.variations = VariationBar()
        self.hint = Notice("muted")
        self.figures = {name: label("–", "figure") for name in _FIGURES}
        figures = (figure(value, name, _FIGURES[name]) for name, value in self.figures.items())
        buttons = map(button, switches)
        title = row(heading("Segmentation"), STRETCH, self.variations.kind, *buttons)
        text = row(self.editor, self.tokens, stretch=[2, 1])
        totals = row(*figures, STRETCH, spacing=22)
        self.lay_out(column(title, self.variations, text, self.hint, totals))

        self.editor.textChanged.connect(self._text_changed)
        self.editor.token_chosen.connect(self.tokens.scroll_to_centre)
        self.editor.word_chosen.connect(workspace.word_chosen)
        self.variations.changed.connect(self._update)
        self.tokens.rows_chosen.connect(self._mark)
        offer_lookup(self.editor, workspace, self.editor.query)
        offer_row_lookup(self.tokens, workspace, self.editor.query_for)
        workspace.selection_changed.connect(self._worker.cancel)
        workspace.size_changed.connect(self._update)
        self._update()

    def _text_changed(self) -> None:
        self._is_edited = True
        self._update()

    def _update(self) -> None:
        tokenizer = self._workspace.sized
        self.variations.offer(tokenizer.spec.model.variations if tokenizer else ())
        if tokenizer is None:
            self._clear(self._workspace.invitation(_NO_TOKENIZER))
        elif not tokenizer.spec.model.variations:
            reason = str(tokenizer.engine.lacks("other ways to split"))
            self.variations.kind.setToolTip(tooltip(reason))
        self._worker.refresh()

    def _segment(self) -> Job[Coloured] | None:
        if (tokenizer := self._workspace.sized) is None:
            return None
        self._is_edited = False
        job = segment_with_spans(tokenizer, self.editor.text(), self.variations.options())
        return self._workspace.kernels.then(job, tokenizer.algorithm)

    def _show(self, coloured: Coloured) -> None:
        if self._is_edited:
            return
        shown, totals = coloured.segmentation, coloured.segmentation.evaluation
        self.editor.show_tokens(coloured)
        self.tokens.show_table(_tokens_table(shown))
        self.variations.show_probabilities(shown.probabilities)
        for name, text in {
            "tokens": COUNT.spell(totals.tokens),
            "unknown": COUNT.spell(totals.unknown),
            "bytes per token": compression_text(totals),
            "tokens per word": Figure(totals.tokens_per_word, SHORT_RATIO, totals.flag).text,
            "round trip": "Exact" if shown.is_exact else "Changed",
        }.items():
            self.figures[name].setText(text)
        hint = "Dotted characters take several tokens each." * (
            len(coloured.spans) < len(shown.ids)
        )
        if unshown := len(self.editor.unshown):
            hint = f"{unshown:,} more characters are not shown, but are counted and listed."
        self.hint.say(hint)

    def _clear(self, reason: str) -> None:
        self.tokens.show_table(Table("Tokens", _COLUMNS))
        self.editor.show_tokens(None)
        self.hint.say(reason)
        for value in self.figures.values():
            value.setText("–")

    def _mark(self, rows: list[int]) -> None:
        if rows:
            self.editor.mark_token(rows[0])


def _tokens_table(shown: Segmentation) -> Table:
    vocabulary = shown.tokenizer.vocabulary
    rows = LazyRows(shown.ids, lambda token_id: (token_text(vocabulary, token_id), token_id))

    def describe(at: int) -> str:
        text, token_id = rows[at]
        token = vocabulary.token(token_id, most_symbols=64)
        place = f"Token {at + 1:,} of the text, {token.kind.value}"
        return f"{text}\n{place}\nId: {token_id}\nBytes: {token.data.hex(' ').upper()}"

    return Table("Tokens", _COLUMNS, rows, describe=describe)


class VariationBar(QWidget):
    """This bar chooses another split than the usual one.

    Its drop-down `kind` goes in the panel's heading. The bar itself is shown only when the chosen
    kind has options.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._seed = 0
        self._offered: Sequence[str] | None = None
        self.kind = combo({}, "Which split")
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.amount = QDoubleSpinBox(singleStep=0.05)
        self.again = QPushButton("Draw Again")
        self.rank = combo({}, "Rank of the split")
        self.rank.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._seed_label = label(style="muted")
        self.setLayout(row(STRETCH, self._seed_label, self.amount, self.again, self.rank))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.amount.valueChanged.connect(self.changed)
        self.rank.currentIndexChanged.connect(self.changed)
        self.again.clicked.connect(lambda: self._draw(self._seed + 1))

    def offer(self, variations: Sequence[str]) -> None:
        """List the kinds of split that the tokenizer has."""
        if variations != self._offered:
            self._offered = variations
            offered = (name for name in _KINDS if name in ("", *variations))
            refill(self.kind, {name: _KINDS[name][0] for name in offered})
            self.kind.setEnabled(bool(variations))
            with QSignalBlocker(self):
                self._show_kind()

    def options(self) -> dict[str, Any]:
        """Return the options of `segment` that give the chosen split."""
        name = self.kind.currentData()
        if name in _AMOUNTS:
            return {name: self.amount.value(), "seed": self._seed}
        if name == "nbest":
            return {name: BEST_SPLITS, "rank": max(self.rank.currentIndex(), 0)}
        return {name: True} if name else {}

    def show_probabilities(self, probabilities: Sequence[float]) -> None:
        """List the best splits with their probabilities."""
        texts = {
            at: f"No. {at + 1}: {PROBABILITY.spell(it)}" for at, it in enumerate(probabilities)
        }
        refill(self.rank, texts, usual=min(self.rank.currentIndex(), len(texts) - 1))

    def _show_kind(self) -> None:
        name = self.kind.currentData()
        for widget in (self.kind, self.amount, self.rank):
            widget.setToolTip(tooltip(_KINDS[name][1]))
        if name in _AMOUNTS:
            prefix, most, usual = _AMOUNTS[name]
            with QSignalBlocker(self.amount):
                self.amount.setPrefix(prefix)
                self.amount.setMaximum(most)
                self.amount.setValue(usual)
        for control in (self._seed_label, self.amount, self.again):
            control.setVisible(name in _AMOUNTS)
        self.rank.setVisible(name == "nbest")
        self.setVisible(name in (*_AMOUNTS, "nbest"))
        self._draw(0)

    def _draw(self, seed: int) -> None:
        self._seed = seed
        self._seed_label.setText(f"Seed {seed}")
        self.changed.emit()
